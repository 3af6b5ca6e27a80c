"""`/watch`: a rota of shifts, alone or in teams, once or until ended."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bot.services.advance.giving_orders import as_on_arrival, give
from bot.services.characters import cautions, rota_advice
from bot.services.characters.character_commands import (
    chosen_characters,
    report_given,
)
from bot.services.characters.rota_advice import OfferedRota, Rota
from bot.services.characters.rota_members import (
    members_of_rotas,
    shifts_of,
    teams_among,
)
from bot.services.characters.starting_rotas import others_on_rota, start_rota
from bot.services.core import who
from bot.services.core.report import Caution, Remedy, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine import plan
from rules.engine.best_rota import MOST_SHIFTS
from rules.engine.character import Character
from rules.engine.orders import LeaveRota, TakePlace
from rules.errors import Refusal
from rules.gametime import HOUR
from rules.names import means_off, name_key
from rules.wording import listed

# **Set a watch** picks no rota longer than this. If only a longer one rests everyone, that is
# offered with a button.
LONGEST_CAMP = 16 * HOUR
# Finds teams that are joined by "and", as in "Mira and John, Vex and Kell". In an ordinary list of
# names, "and" comes only after the last comma.
_PAIRS_WITH_AND = re.compile(r"(\sand\s|&)[^,]*,", re.IGNORECASE)


@use_case
def set_watch(
    work: UnitOfWork,
    names: str,
    duration: str | None = None,
    shift: str | None = None,
    every: str | None = None,
) -> WorkAnd[Report]:
    """Start the rota that `/watch` describes. `every: off` ends the characters' rota instead."""
    arrived = as_on_arrival(work)
    watchers, reader = who.controlled(arrived, names), arrived.reader()
    if every and means_off(every):
        return _end_rotas(work, watchers)
    _refuse_pairs_with_and(names, watchers)
    teams, turn = who.teams(arrived, names), reader.duration(shift) if shift else None
    interval = reader.interval(every) if every else None
    if duration:
        length = reader.length_or_end(duration).minutes
    elif turn and interval:
        # With no duration given, a round is one shift for each team.
        length = turn * len(teams)
    else:
        length = min(plan.NIGHT, interval or plan.NIGHT)
    return start_rota(work, Rota(teams, length, turn, interval))


@use_case
def set_best_watch(work: UnitOfWork) -> WorkAnd[Report]:
    """Start the best rota for the party, from the GM's panel."""
    work.require_gm("set a watch for the party")
    arrived = as_on_arrival(work)
    party = able_to_watch(arrived)
    if len(party) < 2:
        raise Refusal("A rota needs two characters who can keep watch. One alone never sleeps.")
    # Everyone gets a shift of their own. In a party too large for that, shifts are shared.
    teams: rota_advice.Teams = [party[first::MOST_SHIFTS] for first in range(MOST_SHIFTS)]
    teams = teams[: len(party)]
    best = rota_advice.best_rota_for(arrived, teams, LONGEST_CAMP)
    if best and best.minutes:
        return start_rota(work, Rota([teams[index] for index in best.order], best.minutes))
    return start_rota(work, Rota(teams, plan.NIGHT))


def able_to_watch(work: UnitOfWork) -> list[Character]:
    """The party, apart from those who are knocked out."""
    return [one for one in who.party(work) if not one.activity.knocked_out(work.world.destination)]


@use_case
def accept_offered_rota(work: UnitOfWork, offer: str) -> WorkAnd[Report]:
    """Start the rota on a suggestion's button. `offer` comes from `OfferedRota.write`."""
    try:
        offered = OfferedRota.read(offer)
        ids = [character_id for team in offered.teams for character_id in team]
        by_id = {one.id: one for one in chosen_characters(work.picking(ids), None)}
        teams = [[by_id[character_id] for character_id in team] for team in offered.teams]
    except (ValueError, KeyError):
        raise Refusal("That offer is out of date. The GM can set a new watch.") from None
    return start_rota(work, Rota(teams, offered.length, every=offered.every))


@use_case
def share_out_shifts(work: UnitOfWork) -> WorkAnd[Report]:
    """After a watcher has left a rota, split its shifts among those who remain."""
    work.require_gm("share a rota out again")
    arrived = as_on_arrival(work)
    members = next(iter(members_of_rotas(arrived, who.controlled(arrived, None))), [])
    teams, shift = teams_among(members, arrived.world.clock), _find_shift_length(members)
    if len(teams) < 2:
        raise Refusal("That rota is over, or has too few left on it. The GM can set a new watch.")
    places = {member.id: place for place, team in enumerate(teams) for member in team}
    asked = [(one, [TakePlace(places[one.id], len(teams), shift)]) for one in members]
    work, given = give(work, asked)
    return report_given(work, "/watch shared out ·", given)


@use_case
def end_all(work: UnitOfWork) -> WorkAnd[Report]:
    """End every rota in the campaign, from the GM's panel."""
    work.require_gm("end every rota")
    return _end_rotas(work, as_on_arrival(work).world.playing)


def warn_of_empty_shifts(work: UnitOfWork, leaving: Sequence[Character]) -> Iterator[Caution]:
    """Warn of shifts that nobody stands now that these characters are benched or removed.

    `leaving` must be the characters as they were before that, with their shifts.
    """
    now, teams = work.world.clock, defaultdict(list)
    for leaver in leaving:
        teams[leaver.rota_id, shifts_of(leaver, now)].append(leaver)
    for (_, shifts), team in teams.items():
        members = next(iter(members_of_rotas(work, team)), [])
        if members and shifts and all(shifts_of(member, now) != shifts for member in members):
            can_share = len(teams_among(members, now)) > 1
            # The button needs only one member, from whom it finds the rota.
            remedy = Remedy("share" if can_share else "end rota", (members[0].id,))
            names = listed([one.name for one in team], most=4)
            yield Caution(f"Nobody stands the shifts of {names} now.", remedy).about(*team)


@use_case
def end_picked(work: UnitOfWork) -> WorkAnd[Report]:
    """End the rota of the characters whom a warning's button names."""
    return _end_rotas(work, chosen_characters(work, None))


def _find_shift_length(members: Sequence[Character]) -> int | None:
    """The length of one shift, if each member stands several. None if each stands only one."""
    for member in members:
        sleeps = member.watch.sleeps if member.watch else ()
        if member.rota and len(member.rota.shifts) > 1:
            start, end = member.rota.shifts[0]
            return end - start
        if not member.rota and len(sleeps) > 2:
            # A whole shift lies between two sleeps that are still to come.
            (_, wakes), (sleeps_again, _) = sleeps[1:3]
            return sleeps_again - wakes
    return None


def _refuse_pairs_with_and(names: str, watchers: Sequence[Character]) -> None:
    """Refuse "A and B, C and D", which looks like two teams but would be read as four."""
    # A character's own name may have "and" in it, so the names are taken out first.
    rest = name_key(names)
    for watcher in watchers:
        rest = rest.replace(name_key(watcher.name), "name")
    if _PAIRS_WITH_AND.search(rest):
        example = " + ".join(watcher.name for watcher in watchers[:2])
        raise Refusal(
            f"Join those who stand a shift together with +, as in {example}, and put commas "
            "between the shifts."
        )


def _end_rotas(work: UnitOfWork, named: Sequence[Character]) -> WorkAnd[Report]:
    """End each rota that these characters are on, for all its members. Sleepers sleep on."""
    others = others_on_rota(as_on_arrival(work), named)
    members = [one for one in (*named, *others) if one.rota_id is not None]
    if not members:
        raise Refusal("None of them is on a rota.")
    work, given = give(work, [(member, [LeaveRota("left")]) for member in members])
    work, report = report_given(work, "/watch ended ·", given)
    timelines = [one.after for one in given]
    for_good = any(m.rota or (m.watch and m.watch.kind == "all day") for m in members)
    return cautions.add_cautions(
        work, report, cautions.warn_of_no_sleep_planned(timelines, for_good=for_good)
    )
