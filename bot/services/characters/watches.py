"""`/watch`: a rota of shifts, alone or in teams, once or until ended."""

import re
from collections.abc import Iterator, Sequence

from bot.services.advance.giving_orders import Asked, as_on_arrival, give
from bot.services.characters import cautions, rota_advice
from bot.services.characters.character_commands import footer_for, lines_for, reported, subjects
from bot.services.characters.rota_advice import Rota
from bot.services.characters.rota_members import on_rotas_of, shifts_of, teams_among, unused_rota_id
from bot.services.core import who
from bot.services.core.projection import sides
from bot.services.core.report import Caution, Line, Remedy, Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine import plan
from rules.engine.best_rota import MOST_SHIFTS, Prospect
from rules.engine.character import Character
from rules.engine.facts import GotUp, LayDown
from rules.engine.orders import JoinRota, LeaveRota, TakePlace
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import HOUR, hours
from rules.names import means_off, name_key
from rules.wording import dotted, listed

# A longer rota may be the only one that rests everyone, but it is offered, and not assumed.
LONGEST_CAMP = 16 * HOUR
# "Mira and John, Vex and Kell". In a plain list, "and" comes only after the last comma.
_PAIRS_WITH_AND = re.compile(r"(\sand\s|&)[^,]*,", re.IGNORECASE)


@use_case
def set_watch(
    work: UnitOfWork,
    names: str,
    duration: str | None = None,
    shift: str | None = None,
    every: str | None = None,
) -> WorkAnd[Report]:
    arrived = as_on_arrival(work)
    watchers, reader = who.controlled(arrived, names), arrived.reader()
    if every and means_off(every):
        return _end(work, watchers)
    _refuse_pairs_with_and(names, watchers)
    teams, turn = who.teams(arrived, names), reader.duration(shift) if shift else None
    interval = reader.interval(every) if every else None
    if duration:
        length = reader.length_or_end(duration).minutes
    elif turn and interval:
        # Repeating shifts of a set length make a whole round.
        length = turn * len(teams)
    else:
        length = min(plan.NIGHT, interval or plan.NIGHT)
    return _post(work, Rota(teams, length, turn, interval))


@use_case
def set_best_watch(work: UnitOfWork) -> WorkAnd[Report]:
    """The best rota for the party, from the GM's panel."""
    work.require_gm("set a watch for the party")
    arrived = as_on_arrival(work)
    party = able_to_watch(arrived)
    if len(party) < 2:
        raise Refusal("A rota needs two characters who can keep watch. One alone never sleeps.")
    teams: rota_advice.Teams = [party[first::MOST_SHIFTS] for first in range(MOST_SHIFTS)]
    teams = teams[: len(party)]
    best = rota_advice.best_for(arrived, teams, LONGEST_CAMP)
    if best and best.minutes:
        return _post(work, Rota([teams[index] for index in best.order], best.minutes))
    return _post(work, Rota(teams, plan.NIGHT))


def able_to_watch(work: UnitOfWork) -> list[Character]:
    return [one for one in who.party(work) if not one.activity.knocked_out(work.world.destination)]


@use_case
def accept_offered_rota(work: UnitOfWork, offer: str) -> WorkAnd[Report]:
    """`offer` is as `rota_advice` writes it: the night, its repeat, and the teams by id."""
    try:
        length, every, order = offer.split("/")
        ids = [[int(key) for key in team.split("+")] for team in order.split(",")]
        chosen = subjects(work.picking([key for team in ids for key in team]), None)
        by_id = {character.id: character for character in chosen}
        offered = Rota([[by_id[key] for key in team] for team in ids], int(length))
        offered = offered._replace(every=int(every) or None)
    except (ValueError, KeyError):
        raise Refusal("That offer is out of date. The GM can set a new watch.") from None
    return _post(work, offered)


@use_case
def share_out_shifts(work: UnitOfWork) -> WorkAnd[Report]:
    """Those who are left on the picked characters' rota split all of its shifts between them."""
    work.require_gm("share a rota out again")
    arrived = as_on_arrival(work)
    members = next(iter(on_rotas_of(arrived, who.controlled(arrived, None))), [])
    teams, shift = teams_among(members, arrived.world.clock), _shift(members)
    if len(teams) < 2:
        raise Refusal("That rota is over, or has too few left on it. The GM can set a new watch.")
    places = {member.id: place for place, team in enumerate(teams) for member in team}
    asked = [(one, [TakePlace(places[one.id], len(teams), shift)]) for one in members]
    work, given = give(work, asked)
    return reported(work, "/watch shared out ·", given)


@use_case
def end_all(work: UnitOfWork) -> WorkAnd[Report]:
    work.require_gm("end every rota")
    return _end(work, as_on_arrival(work).world.playing)


def about_empty_shifts(work: UnitOfWork, leaving: Sequence[Character]) -> Iterator[Caution]:
    """For those who have just been benched or removed, as they were before that."""
    now = work.world.clock
    for leaver in leaving:
        members = next(iter(on_rotas_of(work, [leaver])), [])
        shifts = shifts_of(leaver, now)
        if members and shifts and all(shifts_of(member, now) != shifts for member in members):
            can_share = len(teams_among(members, now)) > 1
            remedy = (
                Remedy("share", (members[0].id,))
                if can_share
                else Remedy("end rota", (members[0].id,))
            )
            yield Caution(f"Nobody stands the shifts of {leaver.name} now.", remedy).about(leaver)


@use_case
def end_picked(work: UnitOfWork) -> WorkAnd[Report]:
    return _end(work, subjects(work, None))


def _shift(members: Sequence[Character]) -> int | None:
    """The length of a shift, on a rota where each stands several. Otherwise None."""
    for member in members:
        sleeps = member.watch.sleeps if member.watch else ()
        if member.rota and len(member.rota.shifts) > 1:
            return member.rota.shifts[0][1] - member.rota.shifts[0][0]
        if not member.rota and len(sleeps) > 2:
            return sleeps[2][0] - sleeps[1][1]
    return None


def _refuse_pairs_with_and(names: str, watchers: Sequence[Character]) -> None:
    rest = name_key(names)
    for watcher in watchers:
        rest = rest.replace(name_key(watcher.name), "name")
    if _PAIRS_WITH_AND.search(rest):
        example = " + ".join(watcher.name for watcher in watchers[:2])
        raise Refusal(
            f"Join those who stand a shift together with +, as in {example}, and put commas "
            "between the shifts."
        )


def _post(work: UnitOfWork, planned: Rota) -> WorkAnd[Report]:
    arrived = as_on_arrival(work)
    _check(arrived, planned)
    now, expected = arrived.world.clock, rota_advice.prospects(arrived, planned)
    work, joined = give(work, _joining(planned, unused_rota_id(arrived)))
    others = _others_on_rota(arrived, planned.watchers)
    work, left_out = give(work, [(one, [LeaveRota("replaced")]) for one in others])

    watchers = [one.after for one in joined]
    lines = [_line(work, one, expected.get(one.identity.id)) for one in watchers]
    start = f" from the arrival at {work.moment(now)}" if work.world.is_waiting else ""
    title = f"Watch{start} until {work.moment(now + planned.length)}"
    footer = f"{_footer(arrived, planned)} {footer_for(joined)}".strip()
    report = Report(title, lines + lines_for(work, left_out), footer)
    report.cautions += rota_advice.unwatched(arrived, watchers)
    report.cautions += rota_advice.better_rota(arrived, planned, expected)
    unplanned = _about_others(arrived, planned, [one.after for one in left_out])
    found = [*cautions.about_state(arrived, watchers), *unplanned]
    return cautions.cautioned(work.as_step_for("/watch", joined), report, found)


def _joining(planned: Rota, rota_id: int) -> list[Asked]:
    shifts = planned.shifts_by_watcher(0)
    return [
        (one, [JoinRota(tuple(shifts[one.id]), planned.length, rota_id, planned.every)])
        for one in planned.watchers
    ]


def _check(work: UnitOfWork, planned: Rota) -> None:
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


def _footer(work: UnitOfWork, planned: Rota) -> str:
    if not planned.every:
        return "The night passes as the GM advances time."
    now, calendar = work.world.clock, work.table.calendar
    repeats = f"It repeats every {calendar.span(planned.every, now)}, until it is ended."
    if planned.every == planned.length:
        return repeats
    start, end = now + planned.length, now + planned.every
    gap = work.narrator().describe_period(start, end, now, end)
    return f"{repeats} No watch is kept between rounds: {gap}, or {hours(end - start)} each time."


def _about_others(
    work: UnitOfWork, planned: Rota, left_out: Sequence[Timeline]
) -> Iterator[cautions.Found]:
    """Whoever is not on a night's rota needs some other way to get to bed."""
    others = {timeline.character.id: timeline for timeline in left_out}
    is_for_party = any(not watcher.identity.npc for watcher in planned.watchers)
    if is_for_party and len(planned.teams) > 1 and planned.length >= plan.SHORTEST_NIGHT:
        watchers = {watcher.id for watcher in planned.watchers}
        idle = (one for one in who.party(work) if one.rota_id is None and one.id not in watchers)
        others |= {one.id: work.timeline(one) for one in idle}
    return cautions.about_no_plan(list(others.values()), for_good=planned.every is not None)


def _end(work: UnitOfWork, named: Sequence[Character]) -> WorkAnd[Report]:
    """Those who shared a rota with any of these leave it too. A sleep under way goes on."""
    others = _others_on_rota(as_on_arrival(work), named)
    members = [one for one in (*named, *others) if one.rota_id is not None]
    if not members:
        raise Refusal("None of them is on a rota.")
    work, given = give(work, [(member, [LeaveRota("left")]) for member in members])
    work, report = reported(work, "/watch ended ·", given)
    timelines = [one.after for one in given]
    for_good = any(m.rota or (m.watch and m.watch.kind == "all day") for m in members)
    return cautions.cautioned(work, report, cautions.about_no_plan(timelines, for_good=for_good))


def _others_on_rota(work: UnitOfWork, characters: Sequence[Character]) -> list[Character]:
    """Those who share a rota with any of these, if the caller may take them off it."""
    ids = {character.id for character in characters}
    others = [one for rota in on_rotas_of(work, characters) for one in rota if one.id not in ids]
    if not work.is_gm and (theirs := [c.name for c in others if c.owner != work.caller.user_id]):
        raise Refusal(f"That would end the rota of {listed(theirs)}, which only the GM can do.")
    return others


def _line(work: UnitOfWork, watcher: Timeline, prospect: Prospect | None) -> Line:
    """A watcher's shifts, and what the rest of the time earns them."""
    character = watcher.character
    narrator = work.narrator_for(character)
    events = [
        event
        for event in watcher.events
        if not isinstance(event.facts[0], LayDown) and event.facts[0] != GotUp("asleep", 0)
    ]
    is_down = watcher.activity.knocked_out(watcher.now)
    state = f"⚠️ {narrator.describe_knockout(watcher)}" if is_down else ""
    outlook = narrator.describe_prospect(prospect) if prospect else ""
    return about(character, dotted(narrator.describe_events(events), state, outlook))
