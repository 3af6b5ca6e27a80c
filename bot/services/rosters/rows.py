"""CSV text as rows, numbered as a spreadsheet numbers them."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.errors import Refusal

MAX_ROWS = 10_000
DELIMITERS = ",;\t"

_SEP_LINE = re.compile(r'"?sep=([,;\t|])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)


class Row(NamedTuple):
    number: int
    # The cells that hold something, by position.
    cells: dict[int, str]
    width: int


def split_sep_line(text: str) -> tuple[str, str]:
    """The possible delimiters, and the table. Excel gives a `sep=` line no row number."""
    declared = _SEP_LINE.match(text)
    return (declared[1], text[declared.end() :]) if declared else (DELIMITERS, text)


def filled_rows(text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    number = 0
    try:
        for record in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            number += 1
            if number > MAX_ROWS:
                raise Refusal(
                    f"A roster can have {MAX_ROWS:,} rows at most, blank ones included."
                    " Copy the characters to a new sheet."
                )
            if cells := {at: cell for at, cell in enumerate(map(str.strip, record)) if cell}:
                yield Row(number, cells, len(record))
    except csv.Error as error:
        raise Refusal(
            f"Row {number + 1} has a stray quotation mark, is cut short or holds a huge cell"
            f" ({error}). Save the file again from your spreadsheet, as CSV."
        ) from None
