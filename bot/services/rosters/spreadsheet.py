"""A CSV roster: a header, then one character a row."""

from collections.abc import Iterator

from bot.services.rosters.columns import NAME, recruit_from
from bot.services.rosters.header import Header, find_header
from bot.services.rosters.recruit import Recruit
from bot.services.rosters.rows import Row, filled_rows, split_sep_line
from rules.errors import Refusal, quoted
from rules.names import name_key
from rules.ruleset import Ruleset
from rules.stats import Field

MAX_RECRUITS = 250

_SUMMARIES = ("total", "totals", "subtotal", "grand total", "sum", "average", "avg", "mean")


def read_spreadsheet(rules: Ruleset, text: str) -> list[Recruit]:
    delimiters, table = split_sep_line(text)
    header = find_header(rules, table, delimiters)
    recruits: list[Recruit] = []
    rows_by_name: dict[str, int] = {}
    for row in _character_rows(header, table):
        if len(recruits) == MAX_RECRUITS:
            raise Refusal(
                f"A file can hold {MAX_RECRUITS} characters at most, and row {row.number} is one"
                " more. Import fewer."
            )
        _check_shape(header, row)
        recruit = recruit_from(rules, _read_cells(header, row))
        first = rows_by_name.setdefault(name_key(recruit.name), row.number)
        if first != row.number:
            raise Refusal(
                f"Rows {first} and {row.number} are both named {quoted(recruit.name)}."
                " Rename or remove one."
            )
        recruits.append(recruit)
    if not recruits:
        raise Refusal(
            f"There are no characters below the header in row {header.row.number}."
            " Give each character a row."
        )
    return recruits


def _character_rows(header: Header, table: str) -> Iterator[Row]:
    """Not the header again, nor a row with only a side note or an unticked box in it."""
    required = [at for at, column in header.columns.items() if column.field.required]
    for row in filled_rows(table, header.delimiter, strict=True):
        is_below = row.number > header.row.number and row.cells != header.row.cells
        if is_below and any(at in row.cells for at in required):
            yield row


def _check_shape(header: Header, row: Row) -> None:
    name = next(row.cells.get(at, "") for at, column in header.columns.items() if column is NAME)
    if name and (len(row.cells) == 1 or name.casefold().rstrip(":") in _SUMMARIES):
        raise Refusal(
            f"Row {row.number}, {quoted(name)}, looks like a note or a total. Remove it, or give"
            " it a character's name and stats."
        )
    last = max(row.cells)
    if last >= header.row.width:
        raise Refusal(
            f"Row {row.number} has more cells than the header: {quoted(row.cells[last])} is in no"
            f" column. Put quotation marks around a value that has “{header.delimiter}” in it."
        )


def _read_cells(header: Header, row: Row) -> dict[Field, int | str]:
    values = {}
    for position, column in header.columns.items():
        try:
            value = column.read(row.cells.get(position, ""))
        except Refusal as refusal:
            heading = quoted(header.row.cells[position])
            raise Refusal(f"Row {row.number}, column {heading}: {refusal}") from None
        if value is not None:
            values[column.field] = value
    return values
