"""An .xlsx or .ods workbook, in which any visible sheet may be a roster."""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.services.rosters.npc_words import names_characters, side_of
from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets import workbook_process as process
from bot.services.rosters.sheets.cells import naming_the_place
from bot.services.rosters.sheets.columns import OWNER, OWNERSHIP, PLAYER, Columns
from bot.services.rosters.sheets.csv_rows import filled_rows
from bot.services.rosters.sheets.header import Header, no_header, possible_headers
from bot.services.rosters.sheets.read_table import MAX_RECRUITS, read_table, sentences_naming
from rules.errors import Refusal, quoted
from rules.names import name_key

MAX_SECONDS = 10

_CSV_HINT = "Save the roster's sheet as “CSV UTF-8”, and import that."
_CRASHED = f"This workbook is too large once unpacked, or is damaged. {_CSV_HINT}"
_CAUSES = {
    process.TOO_LARGE: (
        f"This workbook is too large once unpacked. I read {process.MAX_SHEETS} sheets,"
        f" {process.MAX_TEXT:,} characters and {process.MAX_CELLS:,} cells at most, counted from"
        f" A1 to each sheet's last filled row and column. {_CSV_HINT}"
    ),
    process.LOCKED: "This workbook has a password. Save a copy without one, and import that.",
    process.UNCALCULATED: (
        "This workbook has a formula with no saved result, so I can't tell its value. Open it in a"
        " spreadsheet, save it, and import that."
    ),
    process.DAMAGED: f"This file is damaged, or is not an .xlsx or .ods workbook. {_CSV_HINT}",
}


class Table(NamedTuple):
    """A sheet that has a roster's header."""

    name: str
    header: Header
    records: list[list[str]]

    @property
    def shows_characters(self) -> bool:
        return self.header.shows_characters or names_characters(self.name)


def read_workbook(columns: Columns, data: bytes) -> Roster:
    sheets = _sheets(data)
    tables = _tables(columns, sheets)
    rosters: dict[str, Roster] = {}
    left_out: dict[str, list[str]] = defaultdict(list)
    any_shows_characters = any(table.shows_characters for table in tables)
    for table in tables:
        is_further = any(roster.recruits for roster in rosters.values())
        # A list of equipment may also come before the party.
        may_be_equipment = any_shows_characters and table.header.positions(OWNER)
        if (is_further or may_be_equipment) and (reason := _reason_to_skip(table)):
            left_out[reason].append(quoted(table.name))
            continue
        with naming_the_place(f"Sheet {quoted(table.name)}"):
            rows = filled_rows(table.records)
            rosters[table.name] = read_table(columns, table.header, rows, table.name)
        if sum(len(roster.recruits) for roster in rosters.values()) > MAX_RECRUITS:
            raise Refusal(f"A file can hold {MAX_RECRUITS} characters at most. Import fewer.")
    others = [quoted(name) for name in sheets if all(name != table.name for table in tables)]
    remarks = list(sentences_naming("Skipped", "sheet", others))
    for reason, names in left_out.items():
        remarks += sentences_naming(f"{reason}, I skipped", "sheet", names)
    return _joined(rosters, remarks)


def _tables(columns: Columns, sheets: Mapping[str, list[list[str]]]) -> list[Table]:
    tables, near_misses = [], []
    for name, records in sheets.items():
        with naming_the_place(f"Sheet {quoted(name)}"):
            headers = list(possible_headers(columns, filled_rows(records)))
        near_misses += headers
        if header := next((header for header in headers if header.is_usable), None):
            tables.append(Table(name, header, records))
    if not tables:
        raise no_header(columns, near_misses, "on any visible sheet")
    return tables


def _reason_to_skip(table: Table) -> str:
    """Why a further sheet is not read, or "" if it is."""
    if not (table.shows_characters or table.header.positions(PLAYER)):
        return "With nothing to show that the rows are characters"
    # A sheet such as "Cultists" is often the GM's own, and its rows must not join in public.
    if not (table.header.positions(*OWNERSHIP) or side_of(table.name, is_about_side=True)):
        return "With no Player or NPC column to go by"
    return ""


def _joined(rosters: Mapping[str, Roster], about_sheets: Sequence[str]) -> Roster:
    recruits = [recruit for roster in rosters.values() for recruit in roster.recruits]
    _refuse_namesakes(recruits)
    remarks = [
        f"Sheet {quoted(name)}: {remark}" if len(rosters) > 1 else remark
        for name, roster in rosters.items()
        for remark in roster.remarks
    ]
    doubts = [doubt for roster in rosters.values() for doubt in roster.doubts]
    return Roster(recruits, [*remarks, *about_sheets], doubts)


def _refuse_namesakes(recruits: list[Recruit]) -> None:
    counts = Counter(name_key(recruit.name) for recruit in recruits)
    if twice := [recruit.name for recruit in recruits if counts[name_key(recruit.name)] > 1]:
        raise Refusal(f"{quoted(twice[0])} is on two sheets. Remove one, or hide its sheet.")


def _sheets(data: bytes) -> dict[str, list[list[str]]]:
    """Each sheet's rows, by its name. A hidden sheet or a chart has no rows."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", process.__file__],
            input=data,
            capture_output=True,
            timeout=MAX_SECONDS,
            env=os.environ | {"RUST_BACKTRACE": "0"},
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"This workbook takes over {MAX_SECONDS} s to read. {_CSV_HINT}") from None
    if done.returncode == 1:  # Python itself failed, which is no fault of the file.
        raise RuntimeError(done.stderr.decode(errors="replace"))
    if done.returncode:
        raise Refusal(_CAUSES.get(done.returncode, _CRASHED))
    sheets = json.loads(done.stdout)
    if len(dict(sheets)) < len(sheets):  # No spreadsheet gives two sheets one name.
        raise Refusal(_CAUSES[process.DAMAGED])
    return dict(sheets)
