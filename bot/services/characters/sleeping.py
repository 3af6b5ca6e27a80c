"""`/sleep`, `/wake`, `/rest` and `/routine`. They start now, or when an open advance arrives."""

from collections.abc import Sequence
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
from rules.gametime.spelling import tidy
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
    """The same routine, with each sleep lasting until rested."""
    first = who.controlled(work, None)[0]
    waiting = (o for o in work.world.orders if (o.character_id, o.command) == (first.id, "routine"))
    habit = next(waiting, first.routine) if work.world.is_waiting else first.routine
    if habit is None or habit.pattern is None:
        raise Refusal(f"{first.name} keeps no routine now. /routine starts one.")
    pattern = "cycle" if habit.pattern == "catnap" else habit.pattern
    return _give(work, None, Order(0, "routine", pattern=pattern, at=habit.at, awake=habit.awake))


def can_take_orders(work: UnitOfWork, character: Character) -> bool:
    """While an advance is open, that takes having finished rolling."""
    if character.benched or work.rules.simulation.is_out(character.body):
        return False
    if (advance := work.world.open_advance) is None:
        return True
    busy = {run.start.id for run in advance.waiting}.union(work.world.obeyed)
    return character.id in work.world.amendable - busy


def _lasting(work: UnitOfWork, order: Order, duration: str | None) -> Order:
    if tidy(duration or "") in ("", "until rested", "rested"):
        return order
    minutes, is_end = work.reader(work.world.destination).length_or_end(duration or "")
    # An end is read again on arrival, which an extension may have moved.
    words = tidy(duration or "")
    until = words if words.startswith(("until", "till")) else f"until {words.removeprefix('to ')}"
    return (
        replace(order, until=until)
        if is_end and work.world.is_waiting
        else replace(order, minutes=minutes)
    )


def _give(work: UnitOfWork, names: str | None, order: Order) -> Change[Report]:
    characters = who.controlled(work, names)
    if out := [c.name for c in characters if work.rules.simulation.is_out(c.body)]:
        raise Refusal(f"Out of play: {listed(out)}. The GM can bring them back with /adjust.")
    if work.world.is_waiting and not all(can_take_orders(work, c) for c in characters):
        work.require_arrived()
    timelines = [work.timeline(character, work.world.destination) for character in characters]
    skipped = _not_to_be_roused(work, names, timelines) if order.command in ("wake", "rest") else {}
    timelines = [timeline for timeline in timelines if timeline.character.id not in skipped]
    checked = [(timeline.fork(), timeline) for timeline in timelines[: cautions.MOST_CHECKED]]
    order, command = replace(order, by_gm=work.is_gm), f"/{order.command}"
    if work.world.is_waiting:
        work, report = _queue(work, timelines, order, command)
    else:
        work, report = carry_out(work, command, timelines, lambda timeline: obey(timeline, order))
    if not (report.lines or skipped):
        awake = listed([character.name for character in characters])
        raise Refusal(f"Already awake: {awake}. /sleep sends them to sleep.")
    report.private = not report.lines
    report.lines += skipped.values()
    found = (one for before, after in checked for one in cautions.about_order(order, before, after))
    return cautions.cautioned(work, report, found)


def _queue(
    work: UnitOfWork, timelines: Sequence[Timeline], order: Order, command: str
) -> Change[Report]:
    for timeline in timelines:
        obey(timeline, order)
    # To one who has an order already, /wake takes its place.
    ordered = {other.character_id for other in work.world.orders if other.command != "routine"}
    takers = [one.character for one in timelines if one.events or one.character.id in ordered]
    if not takers:
        return work, Report()
    work = arrival_orders.queue(work, [replace(order, character_id=taker.id) for taker in takers])
    text = f"on arrival, at {work.moment(work.world.destination)}, {work.narrator().order(order)}"
    report = Report("", [about(taker, text) for taker in takers], FOR_ARRIVAL)
    return work.as_step_for(f"{command} on arrival ·", takers), report


def _not_to_be_roused(
    work: UnitOfWork, names: str | None, timelines: Sequence[Timeline]
) -> dict[int, Line]:
    """Only the GM ends a knockout, and a deep one only by naming the character."""
    in_groups, skipped = who.reached_by_group(work, names), {}
    for timeline in timelines:
        character, activity = timeline.character, timeline.activity
        if not activity.knocked_out(timeline.now):
            continue
        state = work.narrator().activity(timeline)
        if not work.is_gm:
            raise Refusal(f"{character.name} is {state}, and only the GM can wake them.")
        if character.id in in_groups and activity.knockout in timeline.simulation.deep_knockouts:
            skipped[character.id] = about(
                character, f"is {state}, which ends only if you name them"
            )
    return skipped
