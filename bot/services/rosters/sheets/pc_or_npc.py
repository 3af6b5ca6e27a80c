"""Decides whether each row of a spreadsheet is a player's character (PC) or an NPC.

An NPC that was taken for a PC would be shown to all the players. So a row is refused if there is
any doubt.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.services.rosters.npc_words import Side, mentions_npc, refers_to_gm, side_of
from bot.services.rosters.recruit import Recruit
from bot.services.rosters.sheets.cells import NO, NOTHING, YES, describe_cell, prefix_refusals
from bot.services.rosters.sheets.columns import (
    GROUP,
    HIDDEN,
    NAME,
    NPC,
    OWNER,
    PC,
    PC_OR_NPC,
    PLAYER,
    VISIBLE,
    Column,
)
from bot.services.rosters.sheets.csv_rows import Row
from bot.services.rosters.sheets.header import Header
from rules.errors import Refusal, quoted
from rules.stats import fold

# For each yes-or-no column: what a yes says about the character, and what a no says. None means
# that it says nothing. For example, only an NPC can be hidden, but anyone can be visible.
_YES_AND_NO = {
    NPC: (Side.NPC, Side.PC),
    PC: (Side.PC, Side.NPC),
    HIDDEN: (Side.NPC, None),
    VISIBLE: (None, Side.NPC),
    PC_OR_NPC: (Side.UNCLEAR, Side.UNCLEAR),
}
# Headings such as Type, whose cells may say PC or NPC, but may as well hold a career.
_TYPE_HEADING = re.compile(r"(?:character|char|actor)?(?:type|kind|category|role)|side|visibility")
_ID = re.compile(r"<@!?[0-9]{15,20}>|[0-9]{15,20}")
# Matches a Discord id that a spreadsheet has spoiled. Spreadsheets keep only 15 digits of a number,
# and write the rest as zeros or as an exponent.
_ROUNDED_ID = re.compile(
    r"[0-9][.,]?[0-9]*e\+?[0-9]{2,3}|[0-9]{15}0+|[0-9]{16,}[.,]0+|[0-9]{1,3}(?:\W[0-9]{3}){5,}",
    re.I,
)


class Clue(NamedTuple):
    """Something in the table that says whether a row is a PC or an NPC."""

    side: Side
    # Words for the clue, for use in a refusal: “NPC” under “Type”.
    source: str
    player: str = ""


class _NpcSection(NamedTuple):
    """A subtitle such as `NPCs`. It has no clear end, so every row below it may be an NPC."""

    row_number: int
    clue: Clue


class Owners:
    """Decides who plays the character in each row of one table.

    It looks at all the rows together, because an empty cell can be a clue if others in its column
    are filled. `titles` are the cells above the header. `note_rows` holds the first words of each
    row that is not a character, by the row's number.
    """

    def __init__(
        self,
        header: Header,
        rows: Sequence[Row],
        sheet: str,
        titles: Sequence[str],
        note_rows: Mapping[int, str],
    ) -> None:
        self._header = header
        self._type_columns = {
            at
            for at, cell in header.row.cells.items()
            if _TYPE_HEADING.fullmatch(fold(cell)) and at not in header.columns
        }
        # The clues in each row: by the row's number, and then by position in the row.
        self._clues = {row.number: dict(self._clues_in(row)) for row in rows}
        for at in (*self._type_columns, *header.positions(PC_OR_NPC, PC, PLAYER, OWNER)):
            self._doubt_unmarked_cells(at, rows)
        self._table_clues = self._clues_for_whole_table(sheet, titles)
        self._npc_section = _first_npc_section(note_rows)

    def has_clues_in(self, position: int) -> bool:
        """Whether the column at this position says of any row that it is a PC or an NPC."""
        return any(position in clues for clues in self._clues.values())

    def assign(self, recruit: Recruit, row: Row) -> Recruit:
        """Mark the recruit as an NPC, or give them the player that their row names.

        Raises a `Refusal` if the clues disagree or leave a doubt.
        """
        own = self._clues[row.number].values()
        section = self._npc_section
        from_section = [section.clue] if section and section.row_number < row.number else []
        with prefix_refusals(f"Row {row.number}"):
            if _is_npc({clue.side: clue for clue in (*from_section, *self._table_clues, *own)}):
                return replace(recruit, npc=True, revealed=self._is_revealed(row))
        players = [clue.player for clue in own if clue.player]
        usable = [player for player in players if not _ROUNDED_ID.fullmatch(player)]
        # If the row has both a Discord id and a name, the id is used, because it can't be mistaken.
        player = min(usable, key=lambda player: not _ID.fullmatch(player), default="")
        return replace(recruit, player=player, player_lost=bool(players) and not player)

    def _is_revealed(self, row: Row) -> bool:
        """Whether there are Hidden or Visible columns, and all say that this row is visible."""
        answers = [
            row.cells.get(at, "").casefold() in (NO if column is HIDDEN else YES)
            for at, column in self._header.columns.items()
            if column in (HIDDEN, VISIBLE)
        ]
        return bool(answers) and all(answers)

    def _clues_in(self, row: Row) -> Iterator[tuple[int, Clue]]:
        for at, cell in row.cells.items():
            if cell.casefold() in NOTHING:
                continue
            column, player = self._header.columns.get(at), ""
            side: Side | None
            if column in (PLAYER, OWNER):
                side, player = _read_player(cell)
            elif column in _YES_AND_NO:
                with prefix_refusals(describe_cell(self._header, row, at)):
                    side = _read_yes_or_no(column, cell)
            else:
                side = self._side_in_other_column(at, cell)
            if side:
                yield at, Clue(side, f"{quoted(cell)} under {self._header.label(at)}", player)

    def _side_in_other_column(self, at: int, cell: str) -> Side | None:
        """Whether a cell says PC or NPC, in a column meant for something else, such as Notes."""
        column, heading = self._header.columns.get(at), self._header.row.cells.get(at, "")
        if column is NAME:
            text = heading if mentions_npc(heading) else cell
            return side_of(text, is_about_side=False) if mentions_npc(text) else None
        if column not in (None, GROUP):
            return None
        side = side_of(cell, is_about_side=at in self._type_columns)
        if column is GROUP:  # An NPC may well travel in a group called Players.
            return None if side is Side.PC else side
        # A yes or a tick means whatever its heading says, such as "GM-controlled".
        if cell.casefold() in YES:
            return Side.NPC if fold(heading) == "secret" else side_of(heading, is_about_side=False)
        if cell.casefold() in NO:
            return Side.NPC if side_of(heading, is_about_side=False) is Side.PC else None
        return side or (Side.UNCLEAR if mentions_npc(heading) else None)

    def _doubt_unmarked_cells(self, at: int, rows: Sequence[Row]) -> None:
        """If a column marks some rows as PCs, mark as unclear those others that may be NPCs.

        A filled cell that says neither is unclear. An empty one is unclear only in a PC column, or
        below an NPC.
        """
        clues = [self._clues[row.number].get(at) for row in rows]
        if not any(clue and clue.side is Side.PC for clue in clues):
            return
        label, side_above = self._header.label(at), None
        for row, clue in zip(rows, clues, strict=True):
            if clue:
                side_above = clue.side
                continue
            cell = row.cells.get(at, "")
            # A merged cell is saved only in its first row, so an empty cell below `NPC` may mean
            # NPC too.
            blank_may_mean_npc = side_above is Side.NPC or self._header.columns.get(at) is PC
            if blank_may_mean_npc or cell.casefold() not in NOTHING:
                source = f"{quoted(cell) if cell else 'the empty cell'} under {label}"
                self._clues[row.number][at] = Clue(Side.UNCLEAR, source)

    def _clues_for_whole_table(self, sheet: str, titles: Sequence[str]) -> list[Clue]:
        """The clues in the sheet's name and its titles, which apply to every row."""
        clues = [clue for title in titles if (clue := _clue_in_title(title))]
        if side := side_of(sheet, is_about_side=True):
            clues.append(Clue(side, "the sheet's name"))
        # A title such as "PCs and NPCs" leaves no doubt if the rows say which are the NPCs.
        rows_mark_npcs = any(
            clue.side is Side.NPC for in_row in self._clues.values() for clue in in_row.values()
        )
        heeded = (Side.NPC,) if rows_mark_npcs else (Side.NPC, Side.UNCLEAR)
        return [clue for clue in clues if clue.side in heeded]


def _first_npc_section(note_rows: Mapping[int, str]) -> _NpcSection | None:
    """Find the first row among the characters that is a subtitle such as `NPCs`."""
    for number, words in note_rows.items():
        if clue := _clue_in_title(words):
            return _NpcSection(number, Clue(Side.UNCLEAR, f"{clue.source} in row {number}"))
    return None


def _clue_in_title(title: str) -> Clue | None:
    """A clue if a title, such as `NPCs`, suggests that the rows below it are NPCs."""
    # A title such as "GM: Dave" only says who runs the game, while "GM only" hides the rows.
    if refers_to_gm(title) and "only" not in title.casefold() and not mentions_npc(title):
        return None
    side = side_of(title, is_about_side=False)
    return Clue(side, f"the title {quoted(title)}") if side and side is not Side.PC else None


def _read_yes_or_no(column: Column, cell: str) -> Side | None:
    if_yes, if_no = _YES_AND_NO[column]
    if cell.casefold() in YES + NO:
        return if_yes if cell.casefold() in YES else if_no
    if (side := side_of(cell, is_about_side=True)) in (Side.PC, Side.NPC):
        return side
    answers = "PC or NPC" if column is PC_OR_NPC else "yes or no"
    raise Refusal(f"This must be {answers}, not {quoted(cell)}.")


def _read_player(cell: str) -> tuple[Side, str]:
    """Read a cell under Player: whether the row is a PC or an NPC, and any player that it names."""
    if refers_to_gm(cell) or cell.casefold() in ("no", "false"):
        return Side.NPC, ""
    side = Side.PC if cell.casefold() in ("yes", "true") else side_of(cell, is_about_side=False)
    if side in (Side.PC, Side.NPC):
        return side, ""
    # People stop a spreadsheet from rounding an id by typing it as '123 or ="123".
    guarded = re.fullmatch(r"""(?:'|=")([0-9]+)"?""", cell)
    return side or Side.PC, guarded[1] if guarded else cell


def _is_npc(clues: dict[Side, Clue]) -> bool:
    """Decide from a row's clues whether it is an NPC. Refuses if they disagree or are unclear."""
    if Side.NPC in clues and Side.PC in clues:
        raise Refusal(
            f"This is an NPC by {clues[Side.NPC].source}, but a player's character by"
            f" {clues[Side.PC].source}. Change one, or empty it."
        )
    if clues.keys() == {Side.UNCLEAR}:
        raise Refusal(
            f"I can't tell from {clues[Side.UNCLEAR].source} whether this is an NPC. Write PC or"
            " NPC for this row, in a column headed PC/NPC."
        )
    return Side.NPC in clues
