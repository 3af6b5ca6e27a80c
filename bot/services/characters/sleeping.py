"""`/sleep`, `/wake`, `/rest` and `/routine`. They start now, or when an open advance arrives."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal

from msgspec.structs import replace

from bot.services.advance import arrival_orders
from bot.services.characters import cautions
from bot.services.characters.character_commands import carry_out
from bot.services.core import who
from bot.services.core.report import Line, Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine.character import Character
from rules.engine.orders import Order, obey
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import HOUR
from rules.gametime.typed_text import tidy
from rules.wording import listed

BEDTIME_BEFORE_MIDNIGHT = 2 * HOUR
FOR_ARRIVAL = "It waits for the advance to arrive, moves with an extension and lapses with a stop."


@use_case
def sleep(work: UnitOfWork, names: str | None, duration: str | None = None) -> Change[Report]:
    return _give(work, names, _lasting(work, Order(0, "sleep"), duration))


@use_case
def rest(work: UnitOfWork, names: str | None, duration: str | None = None) -> Change[Report]:
    return _give(work, names, _lasting(work, Order(0, "rest"), duration))


@use_case
def wake(work: UnitOfWork, names: str | None) -> Change[Report]:
    return _give(work, names, Order(0, "wake"))


@use_case
def routine(
    work: UnitOfWork,
    names: str | None,
    pattern: Literal["nightly", "catnap", "cycle", "none"],
    at: str | None = None,
    awake: str | None = None,
    asleep: str | None = None,
) -> Change[Report]:
    if pattern == "cycle" and not (awake and asleep):
        raise Refusal("A cycle needs both awake and asleep, such as awake: 4h asleep: 30m.")
    if pattern == "nightly" and awake:
        raise Refusal("A nightly routine takes at and asleep. For a time awake, use cycle.")
    if pattern == "none" and (at or awake or asleep):
        raise Refusal("none ends a routine, and takes no times. Leave them out.")
    reader = work.reader(work.world.destination)
    usual = work.table.calendar.day_length(reader.now) - BEDTIME_BEFORE_MIDNIGHT
    hour = reader.time_of_day(at) if at else usual if pattern == "nightly" else None
    up, down = (reader.duration(text) if text else None for text in (awake, asleep))
    habit = None if pattern == "none" else pattern
    return _give(work, names, Order(0, "routine", down, pattern=habit, at=hour, awake=up))


@use_case
def sleep_longer(work: UnitOfWork) -> Change[Report]:
    """The same routines, with each sleep lasting until rested."""
    orders = work.world.orders if work.world.is_waiting else ()
    waiting, longer = {o.character_id: o for o in orders if o.command == "routine"}, []
    for character in who.controlled(work, None):
        habit = waiting.get(character.id, character.routine)
        if habit is None or habit.pattern is None:
            raise Refusal(f"{character.name} keeps no routine now. /routine starts one.")
        pattern = "cycle" if habit.pattern == "catnap" else habit.pattern
        longer.append(
            Order(character.id, "routine", pattern=pattern, at=habit.at, awake=habit.awake)
        )
    return _give_each(work, None, longer)


def can_take_orders(work: UnitOfWork, character: Character) -> bool:
    """While an advance is open, that takes having finished rolling."""
    if not who.is_active(work, character):
        return False
    if (advance := work.world.open_advance) is None:
        return True
    busy = {run.start.id for run in advance.waiting}.union(work.world.obeyed)
    return character.id in work.world.amendable - busy


def _lasting(work: UnitOfWork, order: Order, duration: str | None) -> Order:
    if tidy(duration or "") in ("", "until rested", "rested"):
        return order
    minutes, is_end = work.reader(work.world.destination).length_or_end(duration or "")
    if is_end and work.world.is_waiting:
        return replace(order, until=work.world.destination + minutes)
    return replace(order, minutes=minutes)


def _give(work: UnitOfWork, names: str | None, order: Order) -> Change[Report]:
    work.require_confirmed()
    mine = [c for c in who.owned(work) if who.is_active(work, c)]
    if mine and not (names or work.caller.picked or any(can_take_orders(work, c) for c in mine)):
        work.require_arrived()
    characters = who.controlled(work, names, prefer=_apt(work, order))
    return _give_each(work, names, [replace(order, character_id=c.id) for c in characters])


def _apt(work: UnitOfWork, order: Order) -> list[int]:
    """Those for whom it would do something, so that a picker offers nobody else."""
    ordered = {o.character_id for o in work.world.orders} if work.world.is_waiting else set()
    idle = {"sleep": "asleep", "wake": "awake"}.get(order.command)
    return [
        c.id
        for c in who.known(work)
        if can_take_orders(work, c) and (c.activity.posture != idle or c.watch or c.id in ordered)
    ]


def _give_each(work: UnitOfWork, names: str | None, given: Sequence[Order]) -> Change[Report]:
    """The orders are all of one command."""
    orders, kind = {o.character_id: replace(o, by_gm=work.is_gm) for o in given}, given[0].command
    by_id = {character.id: character for character in work.world.characters}
    characters = [by_id[key] for key in orders]
    who.require_in_play(work, characters)
    if not all(can_take_orders(work, character) for character in characters):
        work.require_arrived()
    timelines = [work.timeline(character, work.world.destination) for character in characters]
    skipped = _not_to_be_roused(work, names, timelines) if kind in ("wake", "rest") else {}
    timelines = [timeline for timeline in timelines if timeline.character.id not in skipped]
    checked = [(timeline.fork(), timeline) for timeline in timelines[: cautions.MOST_CHECKED]]
    if work.world.is_waiting:
        work, report = _queue(work, timelines, orders)
    else:
        work, report = carry_out(
            work, f"/{kind}", timelines, lambda one: obey(one, orders[one.character.id])
        )
    if not (report.lines or skipped):
        awake = listed([character.name for character in characters])
        raise Refusal(f"Already awake: {awake}. /sleep sends them to sleep.")
    report.private = not report.lines
    report.lines += skipped.values()
    found = (cautions.about_order(orders[was.character.id], was, now) for was, now in checked)
    return cautions.cautioned(work, report, chain.from_iterable(found))


def _queue(
    work: UnitOfWork, timelines: Sequence[Timeline], orders: Mapping[int, Order]
) -> Change[Report]:
    for timeline in timelines:
        obey(timeline, orders[timeline.character.id])
    # To one who has an order already, /wake takes its place.
    ordered = {other.character_id for other in work.world.orders if other.command != "routine"}
    takers = [one.character for one in timelines if one.events or one.character.id in ordered]
    if not takers:
        return work, Report()
    taken, arrival = [orders[taker.id] for taker in takers], work.world.destination
    lines = [
        about(
            taker, f"on arrival, at {work.moment(arrival)}, {work.narrator().order(order, arrival)}"
        )
        for taker, order in zip(takers, taken, strict=True)
    ]
    work = arrival_orders.queue(work, taken).as_step_for(
        f"/{taken[0].command} on arrival ·", takers
    )
    return work, Report("", lines, FOR_ARRIVAL)


def _not_to_be_roused(
    work: UnitOfWork, names: str | None, timelines: Sequence[Timeline]
) -> dict[int, Line]:
    """Only the GM ends a knockout, and a deep one only by naming the character."""
    in_groups, skipped = who.reached_by_group(work, names), {}
    for timeline in timelines:
        character, activity = timeline.character, timeline.activity
        if not activity.knocked_out(timeline.now):
            continue
        state = work.narrator().knockout(timeline)
        if not work.is_gm:
            raise Refusal(f"{character.name} is {state}, and only the GM can wake them.")
        if character.id in in_groups and activity.knockout in timeline.simulation.deep_knockouts:
            skipped[character.id] = about(
                character, f"is {state}, which ends only if you name them"
            )
    return skipped
