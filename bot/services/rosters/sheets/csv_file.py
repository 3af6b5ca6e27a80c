"""Reads the characters in a CSV file."""

from bot.services.rosters.recruit import Roster
from bot.services.rosters.sheets.columns import Columns
from bot.services.rosters.sheets.csv_rows import csv_rows, filled_rows, split_sep_line
from bot.services.rosters.sheets.header import no_header_refusal, possible_headers
from bot.services.rosters.sheets.read_table import read_table


def read_csv(columns: Columns, text: str) -> Roster:
    """Read a CSV file with the first delimiter that gives a usable header, or raise a `Refusal`."""
    delimiters, table = split_sep_line(text)
    near_misses = []
    for delimiter in delimiters:
        # With the wrong delimiter, correct quoting looks broken. So it isn't checked while
        # searching.
        top = filled_rows(csv_rows(table, delimiter, strict=False))
        for header in possible_headers(columns, top):
            if header.is_usable:
                rows = filled_rows(csv_rows(table, delimiter, strict=True))
                return read_table(columns, header, rows)
            near_misses.append(header)
    where = "in a row split by commas, semicolons or tabs, and is not a Foundry export"
    raise no_header_refusal(columns, near_misses, where)
