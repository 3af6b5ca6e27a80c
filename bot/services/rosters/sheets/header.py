"""Finding a roster's header, below any title."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from bot.services.rosters.sheets.columns import NAME, PROFILE, REPEATABLE, Column, Columns
from bot.services.rosters.sheets.csv_rows import Row, column_letter
from rules.errors import Refusal, quoted
from rules.stats import ABILITIES, fold
from rules.wording import listed

MAX_TITLE_ROWS = 20


class Header(NamedTuple):
    row: Row
    columns: dict[int, Column]
    # The headings of the required stats that it lacks.
    absent: list[str]

    @property
    def is_whole(self) -> bool:
        return not self.absent or PROFILE in self.columns.values()

    def positions(self, *columns: Column) -> list[int]:
        return [at for at, column in self.columns.items() if column in columns]

    def label(self, position: int) -> str:
        """A column as a reply names it."""
        heading = self.row.cells.get(position)
        return quoted(heading) if heading else column_letter(position)


def candidates(columns: Columns, rows: Iterable[Row]) -> Iterator[Header]:
    """The rows near the top that have a Name heading."""
    for row in islice(rows, MAX_TITLE_ROWS + 1):
        found = {at: column for at, cell in row.cells.items() if (column := columns.headed(cell))}
        if NAME in found.values():
            found = _without_bare_keys(row, found)
            absent = [columns.heading(c) for c in columns.required if c not in found.values()]
            yield Header(row, found, absent)


def no_header(columns: Columns, near_misses: Iterable[Header], where: str) -> Refusal:
    headings = listed([columns.heading(column) for column in (NAME, *columns.required)])
    if closest := min(near_misses, key=lambda header: len(header.absent), default=None):
        absent = listed(closest.absent, "or")
        cause = f"The header in row {closest.row.number} has no {absent} column."
    else:
        cause = f"This file has no {columns.heading(NAME)} heading near the top, {where}."
    return Refusal(
        f"{cause} A roster for {columns.rules.title} needs the headings {headings}."
        " For a template, use /character import with no file."
    )


def refuse_repeats(header: Header) -> None:
    positions: dict[Column, int] = {}
    for at, column in header.columns.items():
        first = positions.setdefault(column, at)
        if first != at and column not in REPEATABLE:
            raise Refusal(
                f"Row {header.row.number}: the columns {header.label(first)} and"
                f" {header.label(at)} both mean {column.headings[0]}. Remove or rename one."
            )


def refuse_scores(header: Header) -> None:
    """Beside STR and DEX, a bare CON is a score, which no rule turns into the bonus."""
    others = {fold(cell) for at, cell in header.row.cells.items() if at not in header.columns}
    for at, column in header.columns.items():
        field, is_bare = column.field, _is_bare_key(column, header.row.cells[at])
        if field and is_bare and field.is_named_like_a_score and others & ABILITIES:
            raise Refusal(
                f"Row {header.row.number}: {header.label(at)} stands among ability scores, so I"
                f" take it for a score. These rules need the {field.label}: give that in a column"
                f" headed {quoted(field.long_names[0])}."
            )


def _without_bare_keys(row: Row, found: dict[int, Column]) -> dict[int, Column]:
    """Where a sheet has both CON and Con Save, only the second is the stat."""
    bare = {at for at, column in found.items() if _is_bare_key(column, row.cells[at])}
    named_in_full = {column for at, column in found.items() if at not in bare}
    return {at: c for at, c in found.items() if not (at in bare and c in named_in_full)}


def _is_bare_key(column: Column, heading: str) -> bool:
    """It is the key of a stat whose label says more."""
    field = column.field
    if not (field and field.long_names and column.gives == "stat"):
        return False
    parts = {fold(part) for part in (heading, *heading.split("("))}
    return fold(field.key) in parts and parts.isdisjoint(map(fold, field.long_names))
