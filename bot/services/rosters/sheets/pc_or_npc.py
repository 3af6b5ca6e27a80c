"""Decides whether each row is a player's character or an NPC.

An NPC that is missed here would be posted for everyone to see, so any doubt is refused.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.services.rosters.npc_words import Side, mentions_npc, names_gm, side_of
from bot.services.rosters.recruit import Recruit
from bot.services.rosters.sheets.cells import NO, NOTHING, YES, naming_the_place, place_of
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

# What yes and what no mean in each column. Only an NPC can be hidden, but anyone can be visible.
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
# Spreadsheets keep 15 digits of a number, and write the rest as zeros or as an exponent.
_ROUNDED_ID = re.compile(
    r"[0-9][.,]?[0-9]*e\+?[0-9]{2,3}|[0-9]{15}0+|[0-9]{16,}[.,]0+|[0-9]{1,3}(?:\W[0-9]{3}){5,}",
    re.I,
)


class Clue(NamedTuple):
    """Something in the table that says whose a row is."""

    side: Side
    # Where it stands, as a refusal words it: “NPC” under “Type”.
    source: str
    player: str = ""


class Owners:
    """Says whose each row of a table is. It needs them all: an empty cell under `NPC` is a clue.

    `note_rows` holds the first words of each row that is not a character, by the row's number.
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
        # By row number, and then by position in the row.
        self._clues = {row.number: dict(self._clues_in(row)) for row in rows}
        for at in (*self._type_columns, *header.positions(PC_OR_NPC, PC, PLAYER, OWNER)):
            self._doubt_unmarked_cells(at, rows)
        self._table_clues = self._clues_for_whole_table(sheet, titles)
        self._npc_section = _first_npc_section(note_rows)

    def has_clues_in(self, position: int) -> bool:
        return any(position in clues for clues in self._clues.values())

    def assign(self, recruit: Recruit, row: Row) -> Recruit:
        """The recruit as an NPC, or with the player whom their row names."""
        own = self._clues[row.number].values()
        section = [clue for start, clue in self._npc_section if start < row.number]
        with naming_the_place(f"Row {row.number}"):
            if _is_npc({clue.side: clue for clue in (*section, *self._table_clues, *own)}):
                return replace(recruit, npc=True, revealed=self._is_revealed(row))
        players = [clue.player for clue in own if clue.player]
        usable = [player for player in players if not _ROUNDED_ID.fullmatch(player)]
        # An id is surer than a name.
        player = min(usable, key=lambda player: not _ID.fullmatch(player), default="")
        return replace(recruit, player=player, player_lost=bool(players) and not player)

    def _is_revealed(self, row: Row) -> bool:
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
                with naming_the_place(place_of(self._header, row, at)):
                    side = _read_yes_or_no(column, cell)
            else:
                side = self._side_in_other_column(at, cell)
            if side:
                yield at, Clue(side, f"{quoted(cell)} under {self._header.label(at)}", player)

    def _side_in_other_column(self, at: int, cell: str) -> Side | None:
        """What a cell says in a column that is meant for something else, such as Name or Notes."""
        column, heading = self._header.columns.get(at), self._header.row.cells.get(at, "")
        if column is NAME:
            text = heading if mentions_npc(heading) else cell
            return side_of(text, is_about_side=False) if mentions_npc(text) else None
        if column not in (None, GROUP):
            return None
        side = side_of(cell, is_about_side=at in self._type_columns)
        if column is GROUP:  # An NPC may well travel in a group called Players.
            return None if side is Side.PC else side
        # A tick says what its heading says, such as "GM-controlled".
        if cell.casefold() in YES:
            return Side.NPC if fold(heading) == "secret" else side_of(heading, is_about_side=False)
        if cell.casefold() in NO:
            return Side.NPC if side_of(heading, is_about_side=False) is Side.PC else None
        return side or (Side.UNCLEAR if mentions_npc(heading) else None)

    def _doubt_unmarked_cells(self, at: int, rows: Sequence[Row]) -> None:
        """In a column that marks some rows as players', a row that it doesn't may be an NPC."""
        clues = [self._clues[row.number].get(at) for row in rows]
        if not any(clue and clue.side is Side.PC for clue in clues):
            return
        label, side_above = self._header.label(at), None
        for row, clue in zip(rows, clues, strict=True):
            if clue:
                side_above = clue.side
                continue
            cell = row.cells.get(at, "")
            # A merged cell is saved in its first row alone, so an empty one may continue `NPC`.
            blank_may_mean_npc = side_above is Side.NPC or self._header.columns.get(at) is PC
            if blank_may_mean_npc or cell.casefold() not in NOTHING:
                source = f"{quoted(cell) if cell else 'the empty cell'} under {label}"
                self._clues[row.number][at] = Clue(Side.UNCLEAR, source)

    def _clues_for_whole_table(self, sheet: str, titles: Sequence[str]) -> list[Clue]:
        clues = [clue for title in titles if (clue := _clue_in_title(title))]
        if side := side_of(sheet, is_about_side=True):
            clues.append(Clue(side, "the sheet's name"))
        # A title such as "PCs and NPCs" leaves no doubt if the rows say which are the NPCs.
        rows_mark_npcs = any(
            clue.side is Side.NPC for in_row in self._clues.values() for clue in in_row.values()
        )
        heeded = (Side.NPC,) if rows_mark_npcs else (Side.NPC, Side.UNCLEAR)
        return [clue for clue in clues if clue.side in heeded]


def _first_npc_section(note_rows: Mapping[int, str]) -> list[tuple[int, Clue]]:
    """The first row such as `NPCs` between the characters, if any. It casts doubt on all below."""
    for number, words in note_rows.items():
        if clue := _clue_in_title(words):
            return [(number, Clue(Side.UNCLEAR, f"{clue.source} in row {number}"))]
    return []


def _clue_in_title(title: str) -> Clue | None:
    # A title such as "GM: Dave" only says who runs the game, while "GM only" hides the rows.
    if names_gm(title) and "only" not in title.casefold() and not mentions_npc(title):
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
    """Whose the row is, and the player if the cell names one."""
    if names_gm(cell) or cell.casefold() in ("no", "false"):
        return Side.NPC, ""
    side = Side.PC if cell.casefold() in ("yes", "true") else side_of(cell, is_about_side=False)
    if side in (Side.PC, Side.NPC):
        return side, ""
    # People keep an id whole by typing it as '123 or ="123".
    guarded = re.fullmatch(r"""(?:'|=")([0-9]+)"?""", cell)
    return side or Side.PC, guarded[1] if guarded else cell


def _is_npc(clues: dict[Side, Clue]) -> bool:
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
