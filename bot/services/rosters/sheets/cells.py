"""What the cells of one row say about a character, apart from whether they are an NPC."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bot.services.rosters.recruit import Recruit
from bot.services.rosters.sheets.columns import AWAKE, GROUP, NAME, PROFILE, Columns
from bot.services.rosters.sheets.csv_rows import Row
from bot.services.rosters.sheets.header import Header
from rules.errors import Refusal, quoted
from rules.gametime import Calendar
from rules.gametime.grammar import Reader
from rules.names import clean_group, clean_name, name_key
from rules.stats import MAX_STATS_TEXT, StatsReader, require_all

MAX_CELL = 200

YES = ("yes", "y", "true", "1", "x", "✓", "✔", "☑", "✅")
NO = ("no", "n", "false", "0", "☐")
NOTHING = ("", "-", "--", "–", "—", "n/a", "none", "nobody")


@contextmanager
def blamed(row: Row, column: str = "") -> Iterator[None]:
    """Put the place in front of a refusal."""
    try:
        yield
    except Refusal as refusal:
        place = f"Row {row.number}, column {column}" if column else f"Row {row.number}"
        raise Refusal(f"{place}: {refusal}") from None


def read_row(columns: Columns, header: Header, row: Row) -> Recruit:
    name, group, awake, changes = "", "", 0, {}
    reader = StatsReader(columns.rules.stats)
    has_profile = any(at in row.cells for at in header.positions(PROFILE))
    needed = [NAME] if has_profile else [NAME, *columns.required]
    for at, column in header.columns.items():
        cell, field = row.cells.get(at, ""), column.field
        with blamed(row, header.label(at)):
            if len(cell) > (longest := MAX_STATS_TEXT if column is PROFILE else MAX_CELL):
                raise Refusal(f"{quoted(cell)} is over {longest:,} characters long. Shorten it.")
            if column in needed and not cell:
                heading = columns.heading(column)
                raise Refusal(f"The cell is empty. Fill in {heading} for every character.")
            if column not in needed and cell.casefold() in NOTHING:
                continue
            if column is NAME:
                name = clean_name(cell)
            elif column is GROUP and name_key(cell) != "npcs":
                group = clean_group(cell)
            elif column is AWAKE:
                awake = _read_awake(cell)
            elif column is PROFILE:
                reader.add_text(cell)
            elif field and column.gives == "stat":
                reader.add_stat(field, cell)
            elif field and column.gives == "trait" and cell.casefold() not in NO:
                reader.add_trait(field, cell)
            elif field and column.gives == "level" and (level := int(field.read(cell))):
                changes[field.key] = level
    with blamed(row):
        stats = reader.values()
        require_all(columns.rules.stats, stats)
    covered = {c.field.key for c in header.columns.values() if c.field and c.gives != "level"}
    return Recruit(name, stats, awake, group=group, changes=changes, covered=covered)


def _read_awake(cell: str) -> int:
    """Spreadsheets turn a typed 27:30 into 27:30:00. Here it is never a time of day."""
    span = re.sub(r"^([0-9]+):([0-5][0-9])(?::00)?$", r"\1h \2m", cell)
    return Reader(Calendar(), 0).time_awake(span)
