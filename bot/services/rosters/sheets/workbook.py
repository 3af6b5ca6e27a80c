"""Reads the characters in an .xlsx or .ods workbook, from any of its visible sheets."""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.services.rosters.npc_words import sheet_lists_characters, side_of
from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets import workbook_process as process
from bot.services.rosters.sheets.cells import prefix_refusals
from bot.services.rosters.sheets.columns import OWNER, OWNERSHIP, PLAYER, Columns
from bot.services.rosters.sheets.csv_rows import filled_rows
from bot.services.rosters.sheets.header import Header, no_header_refusal, possible_headers
from bot.services.rosters.sheets.read_table import MAX_RECRUITS, list_in_sentences, read_table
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


class RosterSheet(NamedTuple):
    """A sheet in which a usable header was found. `records` holds all its rows' cells."""

    name: str
    header: Header
    records: list[list[str]]

    @property
    def shows_characters(self) -> bool:
        return self.header.shows_characters or sheet_lists_characters(self.name)


def read_workbook(columns: Columns, data: bytes) -> Roster:
    """Read every sheet that lists characters into one roster, and say which were skipped."""
    sheets = _unpack_sheets(data)
    tables = _find_roster_sheets(columns, sheets)
    rosters: dict[str, Roster] = {}
    skipped_by_reason: dict[str, list[str]] = defaultdict(list)
    any_shows_characters = any(table.shows_characters for table in tables)
    for table in tables:
        # The first table is normally taken to be the party. The exception is one with an Owner
        # column, which may be a list of equipment that comes before the party's sheet.
        has_found_party = any(roster.recruits for roster in rosters.values())
        may_be_equipment = any_shows_characters and table.header.positions(OWNER)
        if (has_found_party or may_be_equipment) and (reason := _reason_to_skip(table)):
            skipped_by_reason[reason].append(table.name)
            continue
        rosters[table.name] = _read_sheet(columns, table)
        if sum(len(roster.recruits) for roster in rosters.values()) > MAX_RECRUITS:
            raise Refusal(f"A file can hold {MAX_RECRUITS} characters at most. Import fewer.")
    without_header = [name for name in sheets if all(name != table.name for table in tables)]
    return _merge_rosters(rosters, _describe_skipped_sheets(without_header, skipped_by_reason))


def _read_sheet(columns: Columns, table: RosterSheet) -> Roster:
    with prefix_refusals(f"Sheet {quoted(table.name)}"):
        return read_table(columns, table.header, filled_rows(table.records), table.name)


def _describe_skipped_sheets(
    without_header: Sequence[str], skipped_by_reason: Mapping[str, Sequence[str]]
) -> list[str]:
    remarks = list(list_in_sentences("Skipped", "sheet", list(map(quoted, without_header))))
    for reason, names in skipped_by_reason.items():
        remarks += list_in_sentences(f"{reason}, I skipped", "sheet", list(map(quoted, names)))
    return remarks


def _find_roster_sheets(
    columns: Columns, sheets: Mapping[str, list[list[str]]]
) -> list[RosterSheet]:
    """Find the sheets that have a usable header. Raises a `Refusal` if none has."""
    tables, near_misses = [], []
    for name, records in sheets.items():
        with prefix_refusals(f"Sheet {quoted(name)}"):
            headers = list(possible_headers(columns, filled_rows(records)))
        near_misses += headers
        if header := next((header for header in headers if header.is_usable), None):
            tables.append(RosterSheet(name, header, records))
    if not tables:
        raise no_header_refusal(columns, near_misses, "on any visible sheet")
    return tables


def _reason_to_skip(table: RosterSheet) -> str:
    """Why a sheet is not safe to read as more characters, or "" if it is safe."""
    if not (table.shows_characters or table.header.positions(PLAYER)):
        return "With nothing to show that the rows are characters"
    # A sheet such as "Cultists" is often the GM's secret. With nothing to mark its rows as NPCs,
    # they would be added as PCs for everyone to see.
    if not (table.header.positions(*OWNERSHIP) or side_of(table.name, is_about_side=True)):
        return "With no Player or NPC column to go by"
    return ""


def _merge_rosters(rosters: Mapping[str, Roster], about_sheets: Sequence[str]) -> Roster:
    """Merge each sheet's roster into one. `about_sheets` holds remarks to add at the end."""
    recruits = [recruit for roster in rosters.values() for recruit in roster.recruits]
    _refuse_duplicate_names(recruits)
    remarks = [
        f"Sheet {quoted(name)}: {remark}" if len(rosters) > 1 else remark
        for name, roster in rosters.items()
        for remark in roster.remarks
    ]
    doubts = [doubt for roster in rosters.values() for doubt in roster.doubts]
    return Roster(recruits, [*remarks, *about_sheets], doubts)


def _refuse_duplicate_names(recruits: list[Recruit]) -> None:
    counts = Counter(name_key(recruit.name) for recruit in recruits)
    if twice := [recruit.name for recruit in recruits if counts[name_key(recruit.name)] > 1]:
        raise Refusal(f"{quoted(twice[0])} is on two sheets. Remove one, or hide its sheet.")


def _unpack_sheets(data: bytes) -> dict[str, list[list[str]]]:
    """Unpack a workbook in a separate process, into each sheet's rows by its name.

    A hidden sheet or a chart has no rows. `workbook_process.py` says why a process is used.
    """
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
