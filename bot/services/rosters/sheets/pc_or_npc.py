"""Whose each row is: a player's or the GM's. An NPC that is missed here would be made public."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.services.rosters.npc_words import Side, mentions_npc, names_gm, side_of
from bot.services.rosters.recruit import Recruit
from bot.services.rosters.sheets.cells import NO, NOTHING, YES, blamed
from bot.services.rosters.sheets.columns import (
    GROUP,
    HIDDEN,
    NAME,
    NPC,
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

# What yes and no mean in each column. An NPC need not be hidden, but only an NPC can be.
_ANSWERS = {
    NPC: (Side.NPC, Side.PC),
    PC: (Side.PC, Side.NPC),
    HIDDEN: (Side.NPC, None),
    VISIBLE: (None, Side.NPC),
    PC_OR_NPC: (Side.UNCLEAR, Side.UNCLEAR),
}
# Headings that may say PC or NPC, but may as well hold a career or a home world.
_KIND = re.compile(r"(?:character|char|actor)?(?:type|kind|category|role)|side|visibility")
_ID = re.compile(r"<@!?[0-9]{15,20}>|[0-9]{15,20}")
# Spreadsheets keep 15 digits of a number, and write the rest as zeros or as an exponent.
_ROUNDED_ID = re.compile(
    r"[0-9][.,]?[0-9]*e\+?[0-9]{2,3}|[0-9]{15}0+|[0-9]{16,}[.,]0+|[0-9]{1,3}(?:\W[0-9]{3}){5,}",
    re.I,
)


class Mark(NamedTuple):
    side: Side
    # What says so, as a reply words it.
    source: str
    player: str = ""


class Owners:
    """The marks of a whole table, since what one cell means can depend on its column's others."""

    def __init__(
        self, header: Header, rows: Sequence[Row], sheet: str, titles: Sequence[str]
    ) -> None:
        self._header = header
        self._kinds = {at for at, cell in header.row.cells.items() if _KIND.fullmatch(fold(cell))}
        self._kinds -= header.columns.keys()
        self._marks = {row.number: dict(self._read_marks(row)) for row in rows}
        self._doubt_gaps(rows)
        self._titles = list(_title_marks(titles))
        if side := side_of(sheet, is_about_side=True):
            self._titles.append(Mark(side, "the sheet's name"))
        # A title such as "PCs and NPCs" leaves no doubt where the rows say which are which.
        sides = {mark.side for marks in self._marks.values() for mark in marks.values()}
        heeded = (Side.NPC,) if Side.NPC in sides else (Side.NPC, Side.UNCLEAR)
        self._titles = [mark for mark in self._titles if mark.side in heeded]

    def marked(self, position: int) -> bool:
        """Whether a column says whose any row is."""
        return any(position in marks for marks in self._marks.values())

    def assign(self, recruit: Recruit, row: Row, dividers: Sequence[Mark]) -> Recruit:
        own = self._marks[row.number].values()
        with blamed(row):
            if _is_npc({mark.side: mark for mark in (*dividers, *self._titles, *own)}):
                return replace(recruit, npc=True, revealed=self._is_shown(row))
        players = [mark.player for mark in own if mark.player]
        whole = [player for player in players if not _ROUNDED_ID.fullmatch(player)]
        player = min(whole, key=lambda player: not _ID.fullmatch(player), default="")
        return replace(recruit, player=player, player_lost=bool(players) and not player)

    def _is_shown(self, row: Row) -> bool:
        answers = [
            row.cells.get(at, "").casefold() in (NO if column is HIDDEN else YES)
            for at, column in self._header.columns.items()
            if column in (HIDDEN, VISIBLE)
        ]
        return bool(answers) and all(answers)

    def _read_marks(self, row: Row) -> Iterator[tuple[int, Mark]]:
        for at, cell in row.cells.items():
            column, label = self._header.columns.get(at), self._header.label(at)
            if cell.casefold() in NOTHING:
                continue
            if column is PLAYER:
                side, player = _read_player(cell)
                yield at, Mark(side, f"{quoted(cell)} under {label}", player)
                continue
            with blamed(row, label):
                said = _answer(column, cell) if column in _ANSWERS else self._aside(at, cell)
            if said:
                yield at, Mark(said, f"{quoted(cell)} under {label}")

    def _aside(self, at: int, cell: str) -> Side | None:
        """What a cell says of its owner, in a column that is not meant for that."""
        column, heading = self._header.columns.get(at), self._header.row.cells.get(at, "")
        if column is NAME:
            text = heading if mentions_npc(heading) else cell
            return side_of(text, is_about_side=False) if mentions_npc(text) else None
        if column not in (None, GROUP):
            return None
        side = side_of(cell, is_about_side=at in self._kinds)
        if column is GROUP:  # An NPC may well travel in a group called Players.
            return None if side is Side.PC else side
        # A tick says what its heading says, such as "GM-controlled".
        if cell.casefold() in YES:
            return Side.NPC if fold(heading) == "secret" else side_of(heading, is_about_side=False)
        if cell.casefold() in NO:
            return Side.NPC if side_of(heading, is_about_side=False) is Side.PC else None
        return side or (Side.UNCLEAR if mentions_npc(heading) else None)

    def _doubt_gaps(self, rows: Sequence[Row]) -> None:
        """In a column that marks player characters, a row that it doesn't mark may be an NPC."""
        for at in (*self._kinds, *self._header.positions(PC_OR_NPC, PC, PLAYER)):
            column = [self._marks[row.number].get(at) for row in rows]
            if not any(mark and mark.side is Side.PC for mark in column):
                continue
            label, above = self._header.label(at), None
            for row, mark in zip(rows, column, strict=True):
                cell = row.cells.get(at, "")
                # A merged cell is saved in its first row alone.
                is_gap = above is Side.NPC or self._header.columns.get(at) is PC
                if not mark and (is_gap or cell.casefold() not in NOTHING):
                    source = f"{quoted(cell) if cell else 'the empty cell'} under {label}"
                    self._marks[row.number][at] = Mark(Side.UNCLEAR, source)
                above = mark.side if mark else above


def divider_marks(number: int, opening: str) -> list[Mark]:
    """A row that is no character may head a section of NPCs, and then opens by saying so."""
    return [Mark(Side.UNCLEAR, f"{m.source} in row {number}") for m in _title_marks([opening])]


def _title_marks(titles: Iterable[str]) -> Iterator[Mark]:
    for title in titles:
        # The GM of "GM | Dave" is a credit, and hides nobody.
        is_credit = names_gm(title) and "only" not in title.casefold() and not mentions_npc(title)
        side = None if is_credit else side_of(title, is_about_side=False)
        if side and side is not Side.PC:
            yield Mark(side, f"the title {quoted(title)}")


def _answer(column: Column, cell: str) -> Side | None:
    word = cell.casefold()
    if word in YES + NO:
        return _ANSWERS[column][word in NO]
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


def _is_npc(marks: dict[Side, Mark]) -> bool:
    if Side.NPC in marks and Side.PC in marks:
        raise Refusal(
            f"This is an NPC by {marks[Side.NPC].source}, but a player's character by"
            f" {marks[Side.PC].source}. Change one, or empty it."
        )
    if marks.keys() == {Side.UNCLEAR}:
        raise Refusal(
            f"I can't tell from {marks[Side.UNCLEAR].source} whether this is an NPC. Write PC or"
            " NPC for this row, in a column headed PC/NPC."
        )
    return Side.NPC in marks
