"""A script that reads a workbook from standard input, and writes its cells as JSON.

A few kilobytes of workbook can describe gigabytes of cells. The calamine library builds them all
before it returns, and aborts the process if memory runs out. So the bot runs this script in a
process of its own, with a limit on memory.
"""

import io
import json
import re
import sys
import zipfile
from datetime import time, timedelta
from pathlib import Path
from xml.etree import ElementTree

MAX_MEMORY = 96 * 2**20
MAX_SHEETS = 50
MAX_CELLS = 250_000
MAX_TEXT = 2 * 2**20

# Exit codes. Running out of memory inside calamine ends in a signal instead.
DAMAGED, LOCKED, TOO_LARGE, CRASHED, UNCALCULATED = 10, 11, 12, 13, 14

# calamine gives an .ods duration of a day or more as the text that is stored: PT27H30M00S.
_STORED_DURATION = re.compile(r"PT([0-9]+)H([0-9]{2})M([0-9]{2})(?:\.0+)?S")
_XLSX_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")


Rows = list[list[str]]


class TooLarge(Exception):
    """The workbook is past one of the limits above."""


def main() -> int:
    """Convert the workbook, and return the exit code: 0, or one of the codes above."""
    # Imported here, since the bot imports this module for its constants and needs no calamine.
    import python_calamine as calamine

    data = sys.stdin.buffer.read()
    _limit_memory()
    try:
        sheets = _read_sheets(data)
        if data.startswith(b"PK") and _has_formula_without_result(data):
            return UNCALCULATED
        sys.stdout.write(json.dumps(sheets))
    except TooLarge:
        return TOO_LARGE
    except calamine.PasswordError:
        return LOCKED
    except calamine.CalamineError as error:
        return TOO_LARGE if "limit" in str(error) else DAMAGED
    except BaseException:  # Out of memory, or a Rust panic, which is no Exception.
        return CRASHED
    return 0


def _read_sheets(data: bytes) -> list[tuple[str, Rows]]:
    """Each sheet's name and rows. A hidden sheet or a chart gets no rows."""
    import python_calamine as calamine

    workbook = calamine.load_workbook(io.BytesIO(data))
    if len(workbook.sheets_metadata) > MAX_SHEETS:
        raise TooLarge
    sheets: list[tuple[str, Rows]] = []
    cell_count = text_length = 0
    for about in workbook.sheets_metadata:
        is_grid = about.typ == calamine.SheetTypeEnum.WorkSheet
        if not is_grid or about.visible != calamine.SheetVisibleEnum.Visible:
            sheets.append((about.name, []))
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        cell_count += (last_row + 1) * (last_column + 1)
        if cell_count > MAX_CELLS:
            raise TooLarge
        rows = [
            [cell.value if isinstance(cell, calamine.CellError) else _as_text(cell) for cell in row]
            for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
        ]
        text_length += sum(len(cell) for row in rows for cell in row)
        if text_length > MAX_TEXT:
            raise TooLarge
        sheets.append((about.name, rows))
    return sheets


def _has_formula_without_result(data: bytes) -> bool:
    """Whether an .xlsx file has a formula whose result was not saved.

    calamine would read that cell as empty, and doesn't show formulas, so this looks at the XML.
    """
    archive = zipfile.ZipFile(io.BytesIO(data))
    for part in filter(_XLSX_SHEET.fullmatch, archive.namelist()):
        for _, element in ElementTree.iterparse(archive.open(part)):
            if element.tag.endswith("}row"):
                for cell in element.iterfind("*[{*}f]"):
                    result = cell.findtext("{*}v")
                    # Only a text result can be empty.
                    if result is None or not (result or cell.get("t") == "str"):
                        return True
                element.clear()
    return False


def _limit_memory() -> None:
    """On Linux, let this process take only `MAX_MEMORY` more than it has now."""
    if sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MAX_MEMORY,) * 2)


def _as_text(value: object) -> str:
    """Write a cell's value as a spreadsheet would save it in a CSV file."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value:.15G}"
    if isinstance(value, time):
        value = timedelta(0, value.second, value.microsecond, 0, value.minute, value.hour)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    stored = _STORED_DURATION.fullmatch(str(value))
    return ":".join(stored.groups()) if stored else str(value)


if __name__ == "__main__":
    sys.exit(main())
