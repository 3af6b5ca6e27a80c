"""`/character import`: characters join from a file, or have their stats brought up to date."""

import dataclasses
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import NamedTuple

from bot.services.characters import joining, names
from bot.services.core import who
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Line, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, query, service, slow_use_case, use_case
from bot.services.rosters import Recruit, Roster, read_roster, template
from rules.engine.character import Character
from rules.engine.facts import Remark
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.names import name_key
from rules.stats import Values, require_all, write_stats
from rules.wording import listed

FindPlayers = Callable[[Collection[str]], Awaitable[Mapping[str, int]]]


class Upload(NamedTuple):
    roster: Roster
    # The users that its Player cells were matched to.
    players: Mapping[str, int]


class Imported(NamedTuple):
    report: Report
    remarks: Collection[str]
    # By each name that matched nobody, the ids of its characters. The importer has them for now.
    unmatched: Mapping[str, list[int]]


class NeedsTap(NamedTuple):
    """Some are here already. Nothing changes until the importer taps **Update**."""

    upload: Upload
    changes: Report


class NeedsStats(NamedTuple):
    """The file's one character has a total that can't be worked out."""

    upload: Upload
    form: joining.StatsForm
    reasons: Collection[str]


Result = Imported | NeedsTap | NeedsStats


@query
def blank_roster(work: UnitOfWork) -> bytes:
    return template(work.rules)


@service
async def import_file(
    campaigns: Campaigns, caller: Caller, fetch: Callable[[], Awaitable[bytes]], find: FindPlayers
) -> Done[Result]:
    roster = (await _read(await fetch())(campaigns, caller)).result
    players = await find({recruit.player for recruit in roster.recruits if recruit.player})
    return await admit(Upload(roster, players))(campaigns, caller)


@use_case
def complete(work: UnitOfWork, upload: Upload, typed: Values) -> Change[Result]:
    (recruit,), stats = upload.roster.recruits, joining.stats_from(work, typed)
    whole = dataclasses.replace(recruit, stats=stats, unknown={})
    return admit.act(work, upload._replace(roster=upload.roster._replace(recruits=[whole])))


@use_case
def admit(work: UnitOfWork, upload: Upload, shown: Report | None = None) -> Change[Result]:
    """`shown` is the preview on which the importer tapped **Update**."""
    work.require_confirmed()
    work.require_arrived()
    recruits, fields = upload.roster.recruits, work.rules.sheet.stats
    if npcs := [recruit.name for recruit in recruits if recruit.npc]:
        work.require_gm(f"import NPCs, and this file marks {listed(npcs, most=3)} so")
    if others := [name for name, user in upload.players.items() if user != work.caller.user_id]:
        work.require_gm(
            f"import other players' characters, and this file names {listed(others, most=3)}"
        )
    for recruit in recruits:
        if recruit.unknown:
            form = joining.StatsForm(
                recruit.name, fields, recruit.stats, required=tuple(recruit.unknown)
            )
            return work, NeedsStats(upload, form, recruit.unknown.values())
        require_all(fields, recruit.stats)

    mine = who.known(work) if work.is_gm else who.owned(work)
    here = {(name_key(character.name), character.identity.npc): character for character in mine}
    known = {r.name: here[key] for r in recruits if (key := (name_key(r.name), r.npc)) in here}
    new = [recruit for recruit in recruits if recruit.name not in known]
    names.require_free(work, [recruit.name for recruit in new if not recruit.npc], hidden_too=False)
    names.require_free(work, [recruit.name for recruit in new if recruit.npc], hidden_too=True)
    updates = (_updated(work, known[r.name], r) for r in recruits if r.name in known)
    updated = [timeline for timeline in updates if timeline.events]
    if not (new or updated):
        there = f"This campaign already has {listed(list(known))}, with just these stats."
        raise Refusal(f"{there} To change a player, use /character edit.")
    preview = _preview(work, updated, new)
    if shown and shown.lines != preview.lines:
        preview.title = "The characters have changed since. Update like this?"
        return work, NeedsTap(upload, preview)
    if updated and not shown:
        return work, NeedsTap(upload, preview)

    owners = [upload.players.get(recruit.player, work.caller.user_id) for recruit in new]
    first_id = work.campaign.last_character_id + 1
    work, report = joining.enlist(
        work, "/character import", list(zip(new, owners, strict=True)), updated
    )
    unmatched = defaultdict(list)
    for number, recruit in enumerate(new, first_id):
        if recruit.player_lost or (recruit.player and recruit.player not in upload.players):
            unmatched[recruit.player or f"the player of {recruit.name}"].append(number)
    changed = {timeline.character.id for timeline in updated}
    same = [character.name for character in known.values() if character.id not in changed]
    remarks = [*upload.roster.remarks, *([f"Already up to date: {listed(same)}."] if same else [])]
    return work, Imported(report, remarks, unmatched)


@slow_use_case
def _read(work: UnitOfWork, data: bytes) -> Change[Roster]:
    work.require_confirmed()
    work.require_arrived()
    return work, read_roster(work.rules, data)


def _updated(work: UnitOfWork, character: Character, recruit: Recruit) -> Timeline:
    timeline, sheet = work.timeline(character), work.rules.sheet
    old = sheet.stats_of(character.body)
    kept = {key: value for key, value in old.items() if key not in recruit.covered}
    timeline.body = sheet.restat(character.body, {**kept, **recruit.stats})
    was, now = (
        write_stats(sheet.stats, sheet.stats_of(b)) for b in (character.body, timeline.body)
    )
    if was != now:
        timeline.tell(Remark(f"{was} → {now}"))
    return timeline


def _preview(work: UnitOfWork, updated: list[Timeline], new: list[Recruit]) -> Report:
    lines = [Line(one.character.name, work.narrator().event(one.events[0])) for one in updated]
    lines += [Line(recruit.name, "joins") for recruit in new]
    footer = "Nothing has changed yet. Update keeps each one's tiredness, player and group."
    return Report("Update from this file?", lines, footer, private=True)
