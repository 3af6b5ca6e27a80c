"""Splits CSV text into rows, which are numbered from 1 as a spreadsheet numbers them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from rules.errors import Refusal

MAX_ROWS = 10_000
MAX_COLUMNS = 200
DELIMITERS = ",;\t"

_SEP_LINE = re.compile(r'"?sep=([,;\t|])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)


class Row(NamedTuple):
    number: int
    # The cells that hold something, by position.
    cells: dict[int, str]
    # How many cells it has, empty ones included.
    width: int


def split_sep_line(text: str) -> tuple[str, str]:
    """Return the delimiters to try, and the text without any first line such as `sep=;`.

    Excel reads such a line as naming the delimiter, and gives it no row number.
    """
    declared = _SEP_LINE.match(text)
    return (declared[1], text[declared.end() :]) if declared else (DELIMITERS, text)


def csv_rows(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    """Yield each row's cells. Broken quoting is refused if `strict`, and otherwise tolerated."""
    lines = io.StringIO(text, newline="")
    number = 1
    try:
        for record in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            yield record
            number += 1
    except csv.Error as error:
        raise Refusal(
            f"Row {number} has a stray quotation mark, is cut short or holds a huge cell"
            f" ({error}). Save the file again from your spreadsheet, as CSV."
        ) from None


def filled_rows(records: Iterable[Sequence[str]]) -> Iterator[Row]:
    """The rows that hold anything. A table with too many rows or columns is refused."""
    filled: set[int] = set()
    for number, record in enumerate(records, 1):
        if number > MAX_ROWS:
            raise Refusal(
                f"A roster can have {MAX_ROWS:,} rows at most, blank ones included."
                " Copy the characters to a new sheet."
            )
        cells = {at: cell for at, cell in enumerate(map(str.strip, record)) if cell}
        filled.update(cells)
        if len(filled) > MAX_COLUMNS:
            raise Refusal(
                f"By row {number} there are over {MAX_COLUMNS} columns. Remove those I don't need."
            )
        if cells:
            yield Row(number, cells, len(record))


def column_letter(position: int) -> str:
    """A spreadsheet's name for the column at this position: A for 0, and AA for 26."""
    rest, last = divmod(position, 26)
    return (column_letter(rest - 1) if rest else "") + ascii_uppercase[last]
