"""Works out what an imported file of characters would change, and makes the preview of that."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.characters import editing
from bot.services.core import who
from bot.services.core.projection import is_secret
from bot.services.core.report import Line, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.rosters import Recruit, Roster
from rules.engine.character import Character
from rules.engine.obeying import identity_after
from rules.engine.orders import AnyDeed
from rules.errors import quoted
from rules.names import name_key
from rules.stats import (
    Values,
    changed_bonuses,
    changed_stats,
    without_ordinary_bonuses,
    write_stats,
)
from rules.wording import dotted, listed


class Upload(NamedTuple):
    """A file of characters that has been read, with the players whom it names looked up."""

    roster: Roster
    # The id of the member that each Player cell names, where one was found.
    players: Mapping[str, int]


class Update(NamedTuple):
    """A row of the file that describes an existing character, and what it would make of them."""

    recruit: Recruit
    before: Character
    deeds: list[AnyDeed]
    after: Character
    # The row's cells that the update doesn't use, as the preview names them.
    ignored: list[str]

    @property
    def changes_anything(self) -> bool:
        return self.after != self.before

    @property
    def new_player(self) -> int | None:
        """The user who gets the character by this update. None if the player stays the same."""
        owner = self.after.owner
        return owner if owner != self.before.owner else None


class Newcomer(NamedTuple):
    """A row with a name that no character has. It is a new character, or one who was renamed."""

    recruit: Recruit
    # The characters who may have been renamed: those missing from the file who have this row's
    # stats and player.
    lookalikes: list[Character]
    # The update that gives a lookalike this row's name. It is set only if the row has just one
    # lookalike, and no other row has the same one.
    renaming: Update | None


class Changes(NamedTuple):
    """All the rows of a file, divided into existing characters and new names."""

    updates: list[Update]
    newcomers: list[Newcomer]

    @property
    def needs_preview(self) -> bool:
        """Whether the user must confirm the import, because it does more than add characters."""
        # If a row for an existing NPC is not marked as one, the new rows may be unmarked NPCs too.
        misses_an_npc = any(u.before.identity.npc and not u.recruit.npc for u in self.updates)
        return (
            misses_an_npc
            or any(update.changes_anything for update in self.updates)
            or any(newcomer.lookalikes for newcomer in self.newcomers)
        )

    @property
    def offers_renaming(self) -> bool:
        return any(newcomer.renaming for newcomer in self.newcomers)

    def with_renaming(self) -> "Changes":
        """The changes with each clear lookalike renamed, and not added as a new character."""
        renamed = [newcomer.renaming for newcomer in self.newcomers if newcomer.renaming]
        return Changes(self.updates + renamed, [n for n in self.newcomers if not n.renaming])


def find_changes(work: UnitOfWork, upload: Upload) -> Changes:
    """Match the file's rows by name to the characters whom the caller may edit."""
    editable = who.known(work) if work.is_gm else who.owned(work)
    unmatched = {name_key(character.name): character for character in editable}
    updates, new_rows = [], []
    for recruit in upload.roster.recruits:
        character = unmatched.get(name_key(recruit.name))
        if character and _can_row_mean(recruit, character):
            del unmatched[name_key(recruit.name)]
            updates.append(_make_update(work, upload, recruit, character))
        else:
            new_rows.append(recruit)
    missing = list(unmatched.values())
    return Changes(
        updates,
        _match_renamed_characters(work, upload, new_rows, missing, is_reimport=bool(updates)),
    )


def make_preview(work: UnitOfWork, roster: Roster, changes: Changes) -> Report:
    """A private report of what the import would do, for the user to confirm."""
    lines = [
        _describe_update(work, update)
        for update in changes.updates
        if update.changes_anything or update.ignored or is_secret(update.before)
    ]
    lines += [_describe_newcomer(work, newcomer) for newcomer in changes.newcomers]
    lines += [Line("", text) for text in (*roster.doubts, *roster.remarks)]
    title = "Import this file?" if roster.doubts else "Update from this file?"
    footer = "Nothing has changed yet. Those already here stay as tired as they are."
    return Report(title, lines, footer, private=True)


def describe_ignored_cells(updates: Sequence[Update]) -> Iterator[str]:
    """A sentence for each set of cells that these updates leave unused."""
    for cells in dict.fromkeys(tuple(update.ignored) for update in updates if update.ignored):
        names = [update.recruit.name for update in updates if tuple(update.ignored) == cells]
        yield f"Ignored for {listed(names)}: {listed(cells)}."


def _can_row_mean(recruit: Recruit, character: Character) -> bool:
    """Whether the row may update this character. A row marked NPC can't update a player's.

    An unmarked row may update an NPC, who then stays an NPC.
    """
    return character.identity.npc or not recruit.npc


def _make_update(
    work: UnitOfWork, upload: Upload, recruit: Recruit, character: Character, name: str = ""
) -> Update:
    """Work out what the row would do to the character. `name` is set if it renames them."""
    sheet, ignored = work.rules.sheet, list(recruit.starting_cells)
    player = upload.players.get(recruit.player)
    if recruit.player and character.identity.npc:
        # Giving an NPC to a player would reveal them, which a file must not do by accident.
        player = None
        ignored.append(f"the player {quoted(recruit.player)} (an NPC has none)")
    elif recruit.player and not player:
        ignored.append(f"the player {quoted(recruit.player)} (not found on this server)")
    is_regrouped = recruit.has_group_column and recruit.group != character.identity.group
    change = editing.Edit(
        name=name or None,
        player=player if player != character.owner else None,
        group=recruit.group if is_regrouped else None,
    )
    old = sheet.stats_of(character.body)
    stats = changed_stats(sheet.stats, old, recruit.stats, cleared=recruit.stats_in_file)
    deeds = editing.deeds_for(work, character, change, stats)
    return Update(
        recruit, character, deeds, _character_after(work, character, deeds, stats), ignored
    )


def _character_after(
    work: UnitOfWork, character: Character, deeds: Sequence[AnyDeed], stats: Values
) -> Character:
    """The character with the new identity and stats, and otherwise unchanged."""
    sheet, identity = work.rules.sheet, reduce(identity_after, deeds, character.identity)
    body = sheet.with_stats(character.body, stats)
    has_new_stats = sheet.stats_of(body) != sheet.stats_of(character.body)
    return replace(character, identity=identity, body=body if has_new_stats else character.body)


def _match_renamed_characters(
    work: UnitOfWork,
    upload: Upload,
    recruits: Sequence[Recruit],
    missing: Sequence[Character],
    *,
    is_reimport: bool,
) -> list[Newcomer]:
    """For each row with a new name, find the characters whom it may only be renaming.

    `missing` are the characters who are not in the file. `is_reimport` says that other rows of the
    file match existing characters.
    """
    sheet = work.rules.sheet
    stats_by_id = {character.id: sheet.stats_of(character.body).items() for character in missing}

    def lookalikes_of(recruit: Recruit) -> list[Character]:
        stats = without_ordinary_bonuses(sheet.stats, recruit.stats).items()
        return [
            character
            for character in missing
            if stats <= stats_by_id[character.id]
            and _has_same_player(work, upload, recruit, character, is_reimport=is_reimport)
        ]

    found = [lookalikes_of(recruit) for recruit in recruits]
    rows_that_fit = Counter(character.id for lookalikes in found for character in lookalikes)
    newcomers = []
    for recruit, lookalikes in zip(recruits, found, strict=True):
        is_clear = len(lookalikes) == 1 and rows_that_fit[lookalikes[0].id] == 1
        renaming = (
            _make_update(work, upload, recruit, lookalikes[0], recruit.name) if is_clear else None
        )
        newcomers.append(Newcomer(recruit, lookalikes, renaming))
    return newcomers


def _has_same_player(
    work: UnitOfWork, upload: Upload, recruit: Recruit, character: Character, *, is_reimport: bool
) -> bool:
    """Whether the row and the character could have the same player, or are both NPCs."""
    if recruit.npc:
        return character.identity.npc
    if recruit.player in upload.players:
        return character.owner == upload.players[recruit.player]
    # The file doesn't say who plays them, and the GM may have handed them over since last time.
    return is_reimport or character.owner == work.caller.user_id


def _describe_update(work: UnitOfWork, update: Update) -> Line:
    text = dotted(
        "stays an NPC" if update.before.identity.npc else "", *_list_differences(work, update)
    )
    if not update.changes_anything:
        text = dotted(text, "no change")
    return Line(
        update.before.name,
        text,
        users=(update.new_player,) if update.new_player else (),
        below=_ignored_note(update),
    )


def _ignored_note(update: Update) -> str:
    return f"Ignored: {listed(update.ignored)}." if update.ignored else ""


def _list_differences(work: UnitOfWork, update: Update) -> Iterator[str]:
    """The changes of stats, group and player that the update makes, in words."""
    sheet, before, after = work.rules.sheet, update.before, update.after
    old, new = sheet.stats_of(before.body), sheet.stats_of(after.body)
    if old != new:
        yield f"{write_stats(sheet.stats, old)} → {write_stats(sheet.stats, new)}"
        yield from changed_bonuses(sheet.stats, old, new)
    if before.identity.group != after.identity.group:
        yield f"group {before.identity.group or 'none'} → {after.identity.group or 'none'}"
    if update.new_player:
        yield "new player"


def _describe_newcomer(work: UnitOfWork, newcomer: Newcomer) -> Line:
    recruit, lookalikes, renaming = newcomer
    joins = "joins as an NPC" if recruit.npc else "joins as a player's character"
    if not lookalikes:
        return Line(recruit.name, joins)
    names = listed([character.name for character in lookalikes], most=3)
    likeness = f"has the stats and player of {names}, whom this file leaves out"
    if renaming:
        question = f"Is this a new name for {names}? If not, {recruit.name} {joins}."
        if_renamed = dotted(*_list_differences(work, renaming), _ignored_note(renaming))
        below = f"{question}\nIf renamed: {if_renamed}" if if_renamed else question
        return Line(recruit.name, likeness, below=below)
    advice = "If this is only a new name, give it with /character edit first."
    return Line(recruit.name, f"{joins}, but {likeness}", below=advice)
