"""`/sleep`, `/wake`, `/rest`, `/routine`, **Back to sleep** and **Stay up**.

Each gives an order, which is carried out now or when an open advance arrives.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal

from msgspec.structs import replace

from bot.services.advance import arrival_orders
from bot.services.characters import broken_nights, cautions
from bot.services.characters.character_commands import carry_out
from bot.services.core import who
from bot.services.core.report import Line, Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine import waking
from rules.engine.character import Character
from rules.engine.orders import Command, Order, obey
from rules.engine.schedule import usual_bedtime
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime.typed_text import tidy
from rules.wording import listed

FOR_ARRIVAL = (
    "If the GM advances further, this happens at the new time. If they stop early, it is cancelled."
)
_NOTHING_TO_DO = {
    "wake": "Already awake: {names}.",
    "back to sleep": "No broken sleep is left for {names} to go back to. Sleep starts a new one.",
    "stay up": "No night's sleep is planned for {names}, so there is none to skip.",
}
_NAMES_IN_THE_LOG = {"back to sleep": "Back to sleep ·", "stay up": "Stay up ·"}


@use_case
def sleep(work: UnitOfWork, names: str | None, duration: str | None = None) -> Change[Report]:
    return _give(work, names, _lasting(work, Order(0, "sleep"), duration))


@use_case
def rest(work: UnitOfWork, names: str | None, duration: str | None = None) -> Change[Report]:
    return _give(work, names, _lasting(work, Order(0, "rest"), duration))


@use_case
def wake(work: UnitOfWork, names: str | None, until: str | None = None) -> Change[Report]:
    end = work.reader(work.world.destination).future(until) if until else None
    return _give(work, names, Order(0, "wake", until=end))


@use_case
def order_all(work: UnitOfWork, command: Command, *, whole_party: bool) -> Change[Report]:
    """A panel's button: for all of the party, or of the caller's own, whom it would affect."""
    work.require_confirmed()
    if whole_party:
        work.require_gm("give the whole party an order")
    characters = who.party(work) if whole_party else who.owned(work)
    if not (apt := [one for one in characters if would_affect(work, one, command)]):
        names = listed([character.name for character in characters]) or "anyone here"
        raise Refusal(_NOTHING_TO_DO.get(command, "That does nothing now.").format(names=names))
    return _give_each(work, "party" if whole_party else None, [Order(c.id, command) for c in apt])


@use_case
def back_to_sleep(work: UnitOfWork) -> Change[Report]:
    """The button on the reply to a `/wake`: for those woken whom the caller may act for."""
    picked = [one for one in who.known(work) if one.id in work.caller.picked]
    mine = [one.id for one in picked if work.is_gm or one.owner == work.caller.user_id]
    characters = who.controlled(work.picking(mine) if mine else work, None)
    return _give_each(work, None, [Order(one.id, "back to sleep") for one in characters])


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
    usual = usual_bedtime(work.table.calendar, reader.now) if pattern == "nightly" else None
    hour = reader.time_of_day(at) if at else usual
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


def would_affect(work: UnitOfWork, character: Character, command: Command) -> bool:
    """Whether to offer this order for them, going by how they will be once earlier ones are met."""
    if not can_take_orders(work, character):
        return False
    timeline = work.timeline(character, work.world.destination)
    for order in work.world.orders_of(character.id):
        obey(timeline, order)
    activity = timeline.activity
    if activity.knocked_out(timeline.now):
        is_deep = activity.knockout in timeline.simulation.deep_knockouts
        return command == "wake" and work.is_gm and not is_deep
    match command:
        case "sleep":
            return not activity.asleep
        case "rest":
            return activity.posture != "resting"
        case "wake":
            is_keeping_a_night = timeline.situation.on_watch and not waking.is_all_day(timeline)
            return activity.posture != "awake" or is_keeping_a_night
        case "back to sleep":
            return timeline.interruption is not None and not activity.asleep
        case "stay up":
            return timeline.interruption is None and waking.end_of_next_night(timeline) is not None
    return True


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
    candidates = [] if names or work.caller.picked else mine or who.party(work)
    apt = [one.id for one in candidates if would_affect(work, one, order.command)]
    characters = who.controlled(work, names, prefer=apt)
    return _give_each(work, names, [replace(order, character_id=c.id) for c in characters])


def _give_each(work: UnitOfWork, names: str | None, given: Sequence[Order]) -> Change[Report]:
    """The orders are all of one command."""
    command = given[0].command
    orders = {order.character_id: order for order in broken_nights.for_whole_rotas(work, given)}
    by_id = {character.id: character for character in work.world.characters}
    characters = [by_id[key] for key in orders]
    who.require_in_play(work, characters)
    if not all(can_take_orders(work, character) for character in characters):
        work.require_arrived()
    timelines = [work.timeline(character, work.world.destination) for character in characters]
    skipped = _not_to_be_roused(work, names, timelines) if command in ("wake", "rest") else {}
    timelines = [timeline for timeline in timelines if timeline.character.id not in skipped]
    checked = [(timeline.fork(), timeline) for timeline in timelines[: cautions.MOST_CHECKED]]
    action = _NAMES_IN_THE_LOG.get(command, f"/{command}")
    if work.world.is_waiting:
        work, report = _queue(work, action, timelines, orders)
    else:
        work, report = carry_out(
            work, action, timelines, lambda one: obey(one, orders[one.character.id])
        )
    if not (report.lines or skipped):
        raise Refusal(_NOTHING_TO_DO[command].format(names=listed([c.name for c in characters])))
    report.private = not report.lines
    report.lines += skipped.values()
    report.cautions += broken_nights.advice(work, command, checked)
    found = (cautions.about_order(orders[was.character.id], was, now) for was, now in checked)
    return cautions.cautioned(work, report, chain.from_iterable(found))


def _queue(
    work: UnitOfWork, action: str, timelines: Sequence[Timeline], orders: Mapping[int, Order]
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
    action = f"{action.removesuffix(' ·')} on arrival ·"
    return arrival_orders.queue(work, taken).as_step_for(action, takers), Report(
        "", lines, FOR_ARRIVAL
    )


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
