"""A script: a workbook on standard input, and its cells as JSON on standard output.

A few kilobytes of workbook can describe gigabytes of cells. calamine builds them all before it
returns, and aborts if it can't, so it runs here, where that can't take the bot down.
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

# calamine leaves an .ods duration of a day or more as it is stored.
_STORED_DURATION = re.compile(r"PT([0-9]+)H([0-9]{2})M([0-9]{2})(?:\.0+)?S")
_XLSX_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")


def main() -> int:
    import python_calamine as calamine

    data = sys.stdin.buffer.read()
    _limit_memory()
    sheets: list[tuple[str, list[list[str]] | None]] = []
    cells = text = 0
    try:
        book = calamine.load_workbook(io.BytesIO(data))
        if len(book.sheets_metadata) > MAX_SHEETS:
            return TOO_LARGE
        for about in book.sheets_metadata:
            is_grid = about.typ == calamine.SheetTypeEnum.WorkSheet
            if not is_grid or about.visible != calamine.SheetVisibleEnum.Visible:
                sheets.append((about.name, None))
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if (cells := cells + (last_row + 1) * (last_column + 1)) > MAX_CELLS:
                return TOO_LARGE
            grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [
                [c.value if isinstance(c, calamine.CellError) else _as_text(c) for c in row]
                for row in grid
            ]
            if (text := text + sum(len(cell) for row in rows for cell in row)) > MAX_TEXT:
                return TOO_LARGE
            sheets.append((about.name, rows))
        if data.startswith(b"PK") and _has_formula_without_result(data):
            return UNCALCULATED
        sys.stdout.write(json.dumps(sheets))
    except calamine.PasswordError:
        return LOCKED
    except calamine.CalamineError as error:
        return TOO_LARGE if "limit" in str(error) else DAMAGED
    except BaseException:  # Out of memory, or a Rust panic, which is no Exception.
        return CRASHED
    return 0


def _has_formula_without_result(data: bytes) -> bool:
    """calamine reads such an .xlsx cell as an empty one, and shows no formulas."""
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
    if sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MAX_MEMORY,) * 2)


def _as_text(value: object) -> str:
    """The cell as a spreadsheet would save it in a CSV file."""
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
