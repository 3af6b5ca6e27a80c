"""A CSV roster. Its delimiter is the one that gives a usable header."""

from bot.services.rosters.recruit import Roster
from bot.services.rosters.sheets.columns import Columns
from bot.services.rosters.sheets.csv_rows import csv_rows, filled_rows, split_sep_line
from bot.services.rosters.sheets.header import no_header, possible_headers
from bot.services.rosters.sheets.read_table import read_table


def read_csv(columns: Columns, text: str) -> Roster:
    delimiters, table = split_sep_line(text)
    near_misses = []
    for delimiter in delimiters:
        # Good quoting looks broken under the wrong delimiter, so the search forgives it.
        top = filled_rows(csv_rows(table, delimiter, strict=False))
        for header in possible_headers(columns, top):
            if header.is_usable:
                rows = filled_rows(csv_rows(table, delimiter, strict=True))
                return read_table(columns, header, rows)
            near_misses.append(header)
    where = "in a row split by commas, semicolons or tabs, and is not a Foundry export"
    raise no_header(columns, near_misses, where)
