"""Finding a roster's header, below any title, and with it the delimiter."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bot.services.rosters.columns import NAME, Column, columns_of
from bot.services.rosters.rows import Row, filled_rows
from rules.errors import Refusal, quoted
from rules.ruleset import Ruleset
from rules.wording import listed

MAX_TITLE_ROWS = 20
MAX_COLUMNS = 200
# Rows that hold a Name heading. Matching one against every column is the slow part.
MAX_CANDIDATES = 4

_TEMPLATE_HINT = "For a template, use /character import with no file."


class Header(NamedTuple):
    row: Row
    delimiter: str
    columns: dict[int, Column]


def find_header(rules: Ruleset, text: str, delimiters: str) -> Header:
    """The first row that has every required heading, under any of the delimiters."""
    columns = columns_of(rules)
    required = [column for column in columns if column.field.required]
    near_misses = []
    for header in islice(_candidates(columns, text, delimiters), MAX_CANDIDATES):
        missing = [c.field.label for c in required if c not in header.columns.values()]
        if not missing:
            _refuse_repeats(header)
            return header
        near_misses.append((missing, header.row.number))
    labels = listed([column.field.label for column in required])
    needs = f"A roster for {rules.title} needs the headings {labels}. {_TEMPLATE_HINT}"
    if not near_misses:
        raise Refusal(
            "This file is not a Foundry export, and has no Name heading near the top, in a row"
            f" split by commas, semicolons or tabs. {needs}"
        )
    missing, number = min(near_misses, key=lambda miss: len(miss[0]))
    raise Refusal(f"The header in row {number} has no {listed(missing, 'or')} column. {needs}")


def _candidates(columns: Sequence[Column], text: str, delimiters: str) -> Iterator[Header]:
    for delimiter in delimiters:
        # Under the wrong delimiter, sound quoting looks broken.
        for row in islice(filled_rows(text, delimiter, strict=False), MAX_TITLE_ROWS + 1):
            if len(row.cells) > MAX_COLUMNS:
                raise Refusal(
                    f"Row {row.number} has over {MAX_COLUMNS} columns. Remove those I don't need."
                )
            if any(map(NAME.is_headed, row.cells.values())):
                yield Header(row, delimiter, _recognise(columns, row))


def _recognise(columns: Sequence[Column], row: Row) -> dict[int, Column]:
    return {
        position: column
        for position, heading in row.cells.items()
        if (column := next((c for c in columns if c.is_headed(heading)), None))
    }


def _refuse_repeats(header: Header) -> None:
    headings: dict[Column, str] = {}
    for position, column in header.columns.items():
        heading = quoted(header.row.cells[position])
        if column in headings:
            raise Refusal(
                f"Row {header.row.number}: the columns {headings[column]} and {heading} both mean"
                f" {column.field.label}. Remove or rename one."
            )
        headings[column] = heading
