"""Finds the header row in a spreadsheet of characters, which may be below some titles."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bot.services.rosters.sheets.columns import (
    AWAKE,
    NAME,
    NPC,
    OWNERSHIP,
    PC,
    PC_OR_NPC,
    PROFILE,
    Column,
    Columns,
)
from bot.services.rosters.sheets.csv_rows import Row, column_letter
from rules.errors import Refusal, quoted
from rules.stats import Field, fold
from rules.wording import listed

MAX_TITLE_ROWS = 20

# Headings that the rules don't use, but that only a list of characters has.
_CHARACTER_HEADINGS = ("class", "ancestry", "heritage", "race", "species", "background", "career")
# Headings that a list of characters shares with lists of spells, items and so on.
_COMMON_HEADINGS = ("level", "hp", "hitpoints", "ac", "armorclass", "armourclass", "speed")


class Header(NamedTuple):
    """A row that has a Name heading, and so may be the table's header."""

    row: Row
    # The columns that were recognised, by position.
    columns: dict[int, Column]
    # The headings of the required stats that it lacks.
    absent: list[str]
    # The table is turned on its side: its headings run down the column under Name.
    is_sideways: bool

    @property
    def is_usable(self) -> bool:
        """Whether characters can be read below this row: it has a column for each required stat.

        One Stats column, which holds all of a character's stats as text, will do instead.
        """
        return not self.is_sideways and (not self.absent or PROFILE in self.columns.values())

    @property
    def shows_characters(self) -> bool:
        """Whether some heading is one that a list of characters has, and a list of items lacks."""
        return any(fold(cell) in _CHARACTER_HEADINGS for cell in self.row.cells.values()) or any(
            column.stat or column.level or column in (PROFILE, AWAKE, NPC, PC, PC_OR_NPC)
            for column in self.columns.values()
        )

    def positions(self, *columns: Column) -> list[int]:
        """The positions in the row at which any of these columns stand."""
        return [at for at, column in self.columns.items() if column in columns]

    def positions_of_stats(self, *fields: Field) -> list[int]:
        """The positions of these stats' columns. A stat can have several: Con and Con Save."""
        return [at for at, column in self.columns.items() if column.field in fields]

    def label(self, position: int) -> str:
        """Name a column for a reply: by its heading, or by its letter if it has none."""
        heading = self.row.cells.get(position)
        return quoted(heading) if heading else column_letter(position)


def possible_headers(columns: Columns, rows: Iterable[Row]) -> Iterator[Header]:
    """The rows near the top that have a Name heading."""
    top = list(islice(rows, MAX_TITLE_ROWS + 1))
    for index, row in enumerate(top):
        found = {
            at: column
            for at, cell in row.cells.items()
            if (column := columns.find_by_heading(cell))
        }
        if NAME in found.values():
            present = [column.field for column in found.values()]
            absent = [_heading_of(columns, f) for f in columns.required if f not in present]
            yield Header(row, found, absent, _is_sideways(columns, row, top[index + 1 :]))


def no_header_refusal(columns: Columns, near_misses: Sequence[Header], where: str) -> Refusal:
    """The refusal for a file with no usable header.

    `near_misses` are the rows that had a Name heading, and the best of them is explained. If there
    are none, `where` is used to say where the header was looked for.
    """
    closest = min(near_misses, key=lambda header: len(header.absent), default=None)
    if closest is None:
        cause = f"This file has no {columns.heading(NAME)} heading near the top, {where}."
    elif closest.is_sideways:
        cause = (
            "This table has a column for each character, and I need a row for each. Copy it, and"
            " turn it with your spreadsheet's Paste Special, Transpose."
        )
    else:
        absent = listed(closest.absent, "or")
        cause = f"The header in row {closest.row.number} has no {absent} column."
    headings = [columns.heading(NAME), *(_heading_of(columns, f) for f in columns.required)]
    return Refusal(
        f"{cause} A roster for {columns.rules.title} needs the"
        f" {'headings' if headings[1:] else 'heading'} {listed(headings)}."
        " For a template, use /character import with no file."
    )


def refuse_repeated_columns(header: Header) -> None:
    first_positions: dict[Column, int] = {}
    for at, column in header.columns.items():
        first = first_positions.setdefault(column, at)
        if first != at and column not in OWNERSHIP and not column.is_unused:
            raise Refusal(
                f"Row {header.row.number}: the columns {header.label(first)} and"
                f" {header.label(at)} both mean {column.headings[0]}. Remove or rename one."
            )


def _heading_of(columns: Columns, field: Field) -> str:
    return columns.heading(columns.stats[field.key])


def _is_sideways(columns: Columns, row: Row, below: Sequence[Row]) -> bool:
    """Whether the table has a column for each character, with its headings down the side.

    It does if more headings stand under this row's first cell than beside it.
    """

    def count_headings(cells: Iterable[str]) -> int:
        return sum(
            columns.find_by_heading(cell) not in (None, NAME)
            or fold(cell) in _CHARACTER_HEADINGS + _COMMON_HEADINGS
            for cell in cells
        )

    first = min(row.cells)
    under = count_headings(other.cells.get(first, "") for other in below)
    beside = count_headings(row.cells.values())
    # A character's name can look like a heading, as Will does. So a sideways table may have one
    # heading beside Name.
    return len(row.cells) > 1 and under > beside and beside <= 1
