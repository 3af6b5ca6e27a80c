"""`/character import`: characters join from a file, or are brought up to date by it."""

import dataclasses
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from bot.services.characters import editing, joining, names, roster_changes
from bot.services.characters.roster_changes import Changes, Update, Upload
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, query, service, slow_use_case, use_case
from bot.services.rosters import Recruit, Roster, read_roster, template
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.stats import NumberKind, StatsReader, Values, require_all, write_each
from rules.wording import listed

# Looks up what a file's Player cells say, and gives the user id for each that it finds.
FindPlayers = Callable[[Collection[str]], Awaitable[Mapping[str, int]]]


class Imported(NamedTuple):
    """The import is done."""

    report: Report
    remarks: Collection[str]
    # For each player who wasn't found on the server, the ids of their characters. These belong to
    # the user who imported them until they are handed over.
    unmatched: Mapping[str, list[int]]


class NeedsTap(NamedTuple):
    """Nothing changes until the importer has seen this preview and tapped a button under it."""

    upload: Upload
    preview: Report
    offers_renaming: bool


class NeedsStats(NamedTuple):
    """The file's one character has stats that couldn't be worked out, so a form asks for them."""

    upload: Upload
    form: joining.StatsForm
    reasons: Collection[str]


Result = Imported | NeedsTap | NeedsStats


@query
def make_blank_roster(work: UnitOfWork) -> bytes:
    """An empty spreadsheet with this ruleset's columns, to fill in and import."""
    return template(work.rules)


@service
async def import_file(
    campaigns: Campaigns,
    caller: Caller,
    fetch: Callable[[], Awaitable[bytes]],
    find: FindPlayers,
    answer: NumberKind | None = None,
) -> Done[Result]:
    """Download and read a file, look up its players, and import it. See `import_roster`.

    `answer` is the user's reply, if they were asked whether the file's numbers are scores or
    bonuses.
    """
    roster = (await _read_file(await fetch(), answer)(campaigns, caller)).result
    players = await find({recruit.player for recruit in roster.recruits if recruit.player})
    return await import_roster(Upload(roster, players))(campaigns, caller)


@use_case
def continue_with_stats(
    work: UnitOfWork, upload: Upload, typed: Values, answer: NumberKind | None = None
) -> WorkAnd[Result]:
    """Go on with an import once the form of `NeedsStats` has been filled in."""
    (recruit,) = upload.roster.recruits
    stats = StatsReader(work.rules.sheet.stats, answer).read(typed).values
    whole = dataclasses.replace(recruit, stats=stats, unknown={})
    return import_roster.act(work, upload._replace(roster=upload.roster._replace(recruits=[whole])))


@use_case
def import_roster(
    work: UnitOfWork, upload: Upload, shown: Report | None = None, *, rename: bool = False
) -> WorkAnd[Result]:
    """Import a file that has been read, unless the user must first give stats or confirm it.

    `shown` is the preview that the user has confirmed, if there was one. `rename` says that they
    chose to rename the characters whom that preview asked about.
    """
    _require_rights(work, upload)
    if needs_stats := _ask_for_unknown_stats(work, upload):
        return work, needs_stats
    changes = roster_changes.find_changes(work, upload)
    _require_free_names(work, [newcomer.recruit for newcomer in changes.newcomers])
    _require_a_change(changes)
    if needs_tap := _ask_for_confirmation(work, upload, changes, shown):
        return work, needs_tap
    return _apply_changes(work, upload, changes.with_renaming() if rename else changes)


@slow_use_case
def _read_file(work: UnitOfWork, data: bytes, answer: NumberKind | None) -> WorkAnd[Roster]:
    work.require_confirmed()
    return work, read_roster(work.rules, data, answer)


def _require_rights(work: UnitOfWork, upload: Upload) -> None:
    """Refuse a player's file if it has NPCs or other players' characters in it."""
    work.require_confirmed()
    if npcs := [recruit.name for recruit in upload.roster.recruits if recruit.npc]:
        work.require_gm(f"import NPCs, and this file marks {listed(npcs, most=3)} so")
    if others := [name for name, user in upload.players.items() if user != work.caller.user_id]:
        work.require_gm(
            f"import other players' characters, and this file names {listed(others, most=3)}"
        )


def _ask_for_unknown_stats(work: UnitOfWork, upload: Upload) -> NeedsStats | None:
    """A form for stats that couldn't be worked out, if any. Other missing stats are refused."""
    fields = work.rules.sheet.stats
    for recruit in upload.roster.recruits:
        if recruit.unknown:
            known = write_each(fields, recruit.stats)
            form = joining.StatsForm(recruit.name, fields, known, required=tuple(recruit.unknown))
            return NeedsStats(upload, form, recruit.unknown.values())
        require_all(fields, recruit.stats)
    return None


def _require_free_names(work: UnitOfWork, recruits: Sequence[Recruit]) -> None:
    names.require_free(work, [one.name for one in recruits if not one.npc], hidden_too=False)
    names.require_free(work, [one.name for one in recruits if one.npc], hidden_too=True)


def _require_a_change(changes: Changes) -> None:
    if changes.newcomers or any(update.changes_anything for update in changes.updates):
        return
    here = listed([update.before.name for update in changes.updates])
    sentences = [f"This campaign already has {here}, with just these stats."]
    if ignored := list(roster_changes.describe_ignored_cells(changes.updates)):
        sentences += [*ignored, "Use /adjust or /character edit for those."]
    raise Refusal(" ".join(sentences))


def _ask_for_confirmation(
    work: UnitOfWork, upload: Upload, changes: Changes, shown: Report | None
) -> NeedsTap | None:
    """The preview to confirm. None if none is needed, or if the one `shown` is still true."""
    if not (shown or changes.needs_preview or upload.roster.doubts):
        return None
    preview = roster_changes.make_preview(work, upload.roster, changes)
    if shown:
        if shown.lines == preview.lines:
            return None
        preview.title = "The characters have changed since. Update like this?"
    return NeedsTap(upload, preview, changes.offers_renaming)


def _apply_changes(work: UnitOfWork, upload: Upload, changes: Changes) -> WorkAnd[Result]:
    """Update the existing characters and add the new ones, all as one undo step."""
    updates = [update for update in changes.updates if update.changes_anything]
    recruits = [newcomer.recruit for newcomer in changes.newcomers]
    owners = [upload.players.get(recruit.player, work.caller.user_id) for recruit in recruits]
    work, updated = editing.save_edits(work, [(update.before, update.deeds) for update in updates])
    work, joined = joining.add_recruits(work, list(zip(recruits, owners, strict=True)))
    work, report = joining.report_characters(work, "/character import", updated, joined)
    remarks = [*upload.roster.remarks, *_describe_unchanged(changes.updates)]
    return work, Imported(report, remarks, _find_unmatched_players(upload, recruits, joined))


def _find_unmatched_players(
    upload: Upload, recruits: Sequence[Recruit], joined: Sequence[Timeline]
) -> dict[str, list[int]]:
    """The ids of the new characters of each player who wasn't found on the server."""
    unmatched = defaultdict(list)
    for recruit, timeline in zip(recruits, joined, strict=True):
        if recruit.player_lost or (recruit.player and recruit.player not in upload.players):
            player = recruit.player or f"the player of {recruit.name}"
            unmatched[player].append(timeline.identity.id)
    return unmatched


def _describe_unchanged(updates: Sequence[Update]) -> list[str]:
    """Sentences about the rows and cells that changed nothing."""
    same = [u.before.name for u in updates if not (u.changes_anything or u.ignored)]
    up_to_date = [f"Already up to date: {listed(same)}."] if same else []
    return [*up_to_date, *roster_changes.describe_ignored_cells(updates)]
