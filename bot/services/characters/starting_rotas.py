"""Starts a watch rota once its teams and length are chosen, and makes the reply."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bot.services.advance.giving_orders import Asked, as_on_arrival, give
from bot.services.characters import cautions, rota_advice
from bot.services.characters.reply_lines import (
    describe_given,
    note_on_waiting_orders,
)
from bot.services.characters.rota_advice import Rota
from bot.services.characters.rota_members import (
    members_of_rotas,
    unused_rota_id,
)
from bot.services.core import who
from bot.services.core.projection import sides
from bot.services.core.report import Line, Report, about, about_all
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine import plan
from rules.engine.best_rota import Prospect
from rules.engine.character import Character
from rules.engine.facts import GotUp, LayDown, TestEnded
from rules.engine.orders import JoinRota, LeaveRota
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import HOUR, hours
from rules.wording import dotted, listed

IF_TESTS_ARE_PASSED = "I have supposed that everyone passes the tests that are still to be rolled."


def start_rota(work: UnitOfWork, planned: Rota) -> WorkAnd[Report]:
    """Put the watchers on this rota, end any rota that they were on, and reply with advice."""
    arrived = as_on_arrival(work)
    _check_rota(arrived, planned)
    expected = rota_advice.foresee_sleep(arrived, planned)
    work, joined = give(work, _orders_to_join(planned, unused_rota_id(arrived)))
    others = others_on_rota(arrived, planned.watchers)
    work, left_out = give(work, [(one, [LeaveRota("replaced")]) for one in others])

    watchers = [one.after for one in joined]
    lines = [_describe_watcher(work, one, expected.get(one.identity.id)) for one in watchers]
    lines += _describe_ended_tests(work, watchers)
    notes = [
        _describe_repeats(arrived, planned),
        IF_TESTS_ARE_PASSED if work.world.is_waiting else "",
        note_on_waiting_orders(joined),
    ]
    footer = " ".join(filter(None, notes))
    report = Report(_title(work, planned), lines + describe_given(work, left_out), footer)

    report.cautions += rota_advice.warn_of_gaps(arrived, watchers)
    report.cautions += rota_advice.suggest_better_rota(arrived, planned, expected)
    unplanned = _warn_of_those_left_out(arrived, planned, [one.after for one in left_out])
    found = [*cautions.warn_of_certain_downfall(arrived, watchers), *unplanned]
    return cautions.add_cautions(work.as_step_for("/watch", joined), report, found)


def others_on_rota(work: UnitOfWork, characters: Sequence[Character]) -> list[Character]:
    """The others on these characters' rotas. A player is refused if any is not their own."""
    ids = {character.id for character in characters}
    others = [
        one for rota in members_of_rotas(work, characters) for one in rota if one.id not in ids
    ]
    if not work.is_gm and (theirs := [c.name for c in others if c.owner != work.caller.user_id]):
        raise Refusal(f"That would end the rota of {listed(theirs)}, which only the GM can do.")
    return others


def _check_rota(work: UnitOfWork, planned: Rota) -> None:
    """Refuse a rota that mixes hidden and visible characters, or that repeats too soon."""
    if len(list(sides(planned.watchers))) > 1:
        raise Refusal(
            "The gaps in that rota would give a hidden NPC away. "
            "Give the hidden ones a rota of their own, or reveal them first."
        )
    who.require_in_play(work, planned.watchers)
    if planned.every and planned.every < (soonest := max(planned.length, HOUR)):
        raise Refusal(
            f"One round of this rota takes {hours(planned.length)}, so it can repeat every "
            f"{hours(soonest)} at the soonest."
        )


def _orders_to_join(planned: Rota, rota_id: int) -> list[Asked]:
    shifts = planned.shifts_by_watcher(0)
    return [
        (one, [JoinRota(tuple(shifts[one.id]), planned.length, rota_id, planned.every)])
        for one in planned.watchers
    ]


def _title(work: UnitOfWork, planned: Rota) -> str:
    start = work.world.destination
    when = f" from the arrival at {work.moment(start)}" if work.world.is_waiting else ""
    return f"Watch{when} until {work.moment(start + planned.length)}"


def _describe_watcher(work: UnitOfWork, watcher: Timeline, prospect: Prospect | None) -> Line:
    """A line with a watcher's shifts, and the sleep that they will get between them."""
    character = watcher.character
    narrator = work.narrator_for(character)
    events = [
        event
        for event in watcher.events
        if not isinstance(event.facts[0], LayDown | TestEnded)
        and event.facts[0] != GotUp("asleep", 0)
    ]
    is_down = watcher.activity.knocked_out(watcher.now)
    state = f"⚠️ {narrator.describe_knockout(watcher)}" if is_down else ""
    outlook = narrator.describe_prospect(prospect) if prospect else ""
    return about(character, dotted(narrator.describe_events(events), state, outlook))


def _describe_ended_tests(work: UnitOfWork, watchers: Sequence[Timeline]) -> Iterator[Line]:
    """One line for each repeating test, such as a forced march, that making camp has ended."""
    ended: dict[str, list[Timeline]] = defaultdict(list)
    for watcher in watchers:
        for event in watcher.events:
            if isinstance(event.facts[0], TestEnded):
                ended[work.narrator_for(watcher).describe_event(event)].append(watcher)
    return (about_all(group, text) for text, group in ended.items())


def _describe_repeats(work: UnitOfWork, planned: Rota) -> str:
    """The reply's footer: whether the rota repeats, and what time is unwatched between rounds."""
    if not planned.every:
        return "The night passes as the GM advances time."
    now, calendar = work.world.clock, work.table.calendar
    repeats = f"It repeats every {calendar.span(planned.every, now)}, until it is ended."
    if planned.every == planned.length:
        return repeats
    start, end = now + planned.length, now + planned.every
    gap = work.narrator().describe_period(start, end, now, end)
    return f"{repeats} No watch is kept between rounds: {gap}, or {hours(end - start)} each time."


def _warn_of_those_left_out(
    work: UnitOfWork, planned: Rota, left_out: Sequence[Timeline]
) -> Iterator[cautions.CharacterCaution]:
    """Warn of characters who are not on the night's rota and have no other way to get to bed."""
    others = {timeline.character.id: timeline for timeline in left_out}
    is_for_party = any(not watcher.identity.npc for watcher in planned.watchers)
    if is_for_party and len(planned.teams) > 1 and planned.length >= plan.SHORTEST_NIGHT:
        watchers = {watcher.id for watcher in planned.watchers}
        idle = (one for one in who.party(work) if one.rota_id is None and one.id not in watchers)
        others |= {one.id: work.timeline(one) for one in idle}
    return cautions.warn_of_no_sleep_planned(
        list(others.values()), for_good=planned.every is not None
    )
