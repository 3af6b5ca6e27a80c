"""The roster that users start from."""

import csv
import io

from bot.services.rosters.columns import columns_of
from rules.ruleset import Ruleset


def template(rules: Ruleset) -> bytes:
    """Every heading, and one example row. Excel needs the byte-order mark to see UTF-8."""
    fields = [column.field for column in columns_of(rules)]
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_inert(field.label) for field in fields)
    writer.writerow(_inert(field.usual) for field in fields)
    return sheet.getvalue().encode("utf-8-sig")


def _inert(value: int | str | None) -> int | str | None:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
