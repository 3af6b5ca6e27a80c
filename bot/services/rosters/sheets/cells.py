"""Reads one row of a spreadsheet as a character: name, stats, group and starting state.

Who plays the character is decided separately, in `pc_or_npc.py`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bot.services.rosters.recruit import Recruit, StartingLevel
from bot.services.rosters.sheets.columns import (
    AWAKE,
    GROUP,
    HIDDEN,
    NAME,
    PROFILE,
    VISIBLE,
    Column,
    Columns,
)
from bot.services.rosters.sheets.csv_rows import Row
from bot.services.rosters.sheets.header import Header
from rules.errors import Refusal, quoted
from rules.gametime import Calendar
from rules.gametime.grammar import Reader
from rules.names import clean_group, clean_name, name_key
from rules.stats import (
    MAX_STATS_TEXT,
    NumberRole,
    StatName,
    StatsReader,
    looks_like_a_score,
    require_all,
)

MAX_CELL = 200

YES = ("yes", "y", "true", "1", "x", "✓", "✔", "☑", "✅")
NO = ("no", "n", "false", "0", "☐")
NOTHING = ("", "-", "--", "–", "—", "n/a", "none", "nobody")


@contextmanager
def prefix_refusals(place: str) -> Iterator[None]:
    """Put a place, such as `Row 5`, in front of the text of any `Refusal` raised inside.

    The same exception is raised again, so a subclass such as `ScoreOrBonus` keeps its type.
    """
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"{place}: {refusal}",)
        raise


def describe_cell(header: Header, row: Row, position: int) -> str:
    return f"Row {row.number}, column {header.label(position)}"


def has_scores(header: Header, rows: Sequence[Row]) -> bool:
    """Whether a column such as Con, which could hold scores or bonuses, has a likely score."""
    return any(
        looks_like_a_score(row.cells.get(at, ""))
        for at, column in header.columns.items()
        if column.stat and column.field and column.stat.role is NumberRole.SCORE_OR_BONUS
        for row in rows
    )


def read_row(columns: Columns, header: Header, row: Row, *, column_has_scores: bool) -> Recruit:
    """Read a row as a character. A `Refusal` names the cell that is at fault."""
    name, group, awake, changes, starting_cells = "", "", 0, {}, []
    stats = StatsReader(columns.rules.stats, columns.answer, column_has_scores=column_has_scores)
    for at, column, cell in _filled_cells(columns, header, row):
        with prefix_refusals(describe_cell(header, row, at)):
            if column is NAME:
                name = clean_name(cell)
            elif column is GROUP and name_key(cell) != "npcs":
                group = clean_group(cell)
            elif column is AWAKE:
                awake = _read_awake(cell)
            elif column is PROFILE:
                stats.add_text(cell)
            elif column.level and (level := _read_level(column.level, cell)):
                changes[column.level.field.key] = level
            elif column.stat and not _says_no_trait(column.stat, cell):
                stats.add(column.stat, cell)
        if column.level or column in (AWAKE, HIDDEN, VISIBLE):
            starting_cells.append(header.label(at))
    with prefix_refusals(f"Row {row.number}"):
        given = stats.finish()
        require_all(columns.rules.stats, given.values)
    return Recruit(
        name,
        given.values,
        awake,
        group=group,
        changes=changes,
        notes=given.notes,
        stats_in_file={column.field.key for column in header.columns.values() if column.field},
        has_group_column=bool(header.positions(GROUP)),
        starting_cells=starting_cells,
    )


def _filled_cells(columns: Columns, header: Header, row: Row) -> Iterator[tuple[int, Column, str]]:
    """Yield the position, column and text of each cell that has something to read.

    Raises a `Refusal` if a cell is too long, or if a required one is empty.
    """
    for at, column in header.columns.items():
        cell = row.cells.get(at, "")
        longest = MAX_STATS_TEXT if column is PROFILE else MAX_CELL
        is_blank = cell.casefold() in NOTHING
        is_needed = is_blank and _is_needed(header, row, column)
        with prefix_refusals(describe_cell(header, row, at)):
            if len(cell) > longest:
                raise Refusal(f"{quoted(cell)} is over {longest:,} characters long. Shorten it.")
            if is_needed and not cell:
                heading = columns.heading(column)
                raise Refusal(f"The cell is empty. Fill in {heading} for every character.")
        if is_needed or not is_blank:
            yield at, column, cell


def _says_no_trait(stat: StatName, cell: str) -> bool:
    """Whether this is a cell such as `no`, under a trait's heading such as Unnatural Toughness."""
    return stat.role is NumberRole.TRAIT and cell.casefold() in NO


def _is_needed(header: Header, row: Row, column: Column) -> bool:
    """Whether the column gives the name, or a required stat that the row gives nowhere else."""
    if not (column.field and column.field.required):
        return column is NAME
    others = header.positions(PROFILE) + header.positions_of_stats(column.field)
    return all(row.cells.get(at, "").casefold() in NOTHING for at in others)


def _read_level(level: StartingLevel, cell: str) -> int:
    word = cell.casefold()
    if word in NO:
        return 0
    if level.is_yes_or_no and (word in YES or word == level.field.label.casefold()):
        return 1
    return int(level.field.read(cell))


def _read_awake(cell: str) -> int:
    """Read a time awake, as minutes. `27:30` is a length here, and never a time of day.

    `27:30:00` is accepted too, because spreadsheets add the seconds.
    """
    span = re.sub(r"^([0-9]+):([0-5][0-9])(?::00)?$", r"\1h \2m", cell)
    return Reader(Calendar(), 0).time_awake(span)
