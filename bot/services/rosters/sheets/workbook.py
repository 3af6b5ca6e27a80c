"""An .xlsx or .ods workbook, in which any visible sheet may be a roster."""

import json
import os
import subprocess
import sys
from collections import Counter

from bot.services.rosters.npc_words import side_of
from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets import workbook_process as process
from bot.services.rosters.sheets.columns import REPEATABLE, Columns
from bot.services.rosters.sheets.csv_rows import filled_rows
from bot.services.rosters.sheets.header import Header, candidates, no_header
from bot.services.rosters.sheets.read_table import MAX_RECRUITS, naming, read_table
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


def read_workbook(columns: Columns, data: bytes) -> Roster:
    rosters: dict[str, Roster] = {}
    near_misses: list[Header] = []
    skipped, unmarked = [], []
    for name, records in _sheets(data):
        try:
            headers = list(candidates(columns, filled_rows(records or ())))
            header = next((header for header in headers if header.is_whole), None)
            near_misses += headers
            if header is None:
                skipped.append(quoted(name))
            elif any(r.recruits for r in rosters.values()) and not _says_whose(name, header):
                unmarked.append(quoted(name))
            else:
                rosters[name] = read_table(columns, header, filled_rows(records or ()), name)
        except Refusal as refusal:
            raise Refusal(f"Sheet {quoted(name)}: {refusal}") from None
        if sum(len(roster.recruits) for roster in rosters.values()) > MAX_RECRUITS:
            raise Refusal(f"A file can hold {MAX_RECRUITS} characters at most. Import fewer.")
    if not rosters:
        raise no_header(columns, near_misses, "on any visible sheet")
    recruits = [recruit for roster in rosters.values() for recruit in roster.recruits]
    _refuse_namesakes(recruits)
    remarks = [
        f"Sheet {quoted(name)}: {remark}" if len(rosters) > 1 else remark
        for name, roster in rosters.items()
        for remark in roster.remarks
    ]
    remarks += naming("Skipped", "sheet", skipped)
    remarks += naming("With no Player or NPC column to go by, I skipped", "sheet", unmarked)
    return Roster(recruits, remarks)


def _says_whose(name: str, header: Header) -> bool:
    """A further sheet, such as "Cultists", is often the GM's own."""
    return bool(header.positions(*REPEATABLE) or side_of(name, is_about_side=True))


def _refuse_namesakes(recruits: list[Recruit]) -> None:
    counts = Counter(name_key(recruit.name) for recruit in recruits)
    if twice := [recruit.name for recruit in recruits if counts[name_key(recruit.name)] > 1]:
        raise Refusal(f"{quoted(twice[0])} is on two sheets. Remove one, or hide its sheet.")


def _sheets(data: bytes) -> list[tuple[str, list[list[str]] | None]]:
    """Each sheet's name and rows. A hidden sheet or a chart has no rows."""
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
    return [(name, rows) for name, rows in json.loads(done.stdout)]
