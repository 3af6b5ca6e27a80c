"""Writes the CSV template that `/character import` sends when it is given no file."""

import csv
import io

from bot.services.rosters.recruit import RosterRules
from bot.services.rosters.sheets.columns import AWAKE, GROUP, NAME, NPC, PLAYER, Columns
from rules.engine.ruleset import Ruleset
from rules.stats import usual_values


def template(rules: Ruleset) -> bytes:
    """Write a CSV file with these rules' usual headings and one example row.

    It starts with a byte-order mark, without which Excel doesn't read it as UTF-8.
    """
    columns = Columns(RosterRules.from_ruleset(rules))
    usual = usual_values(columns.rules.stats)
    examples = {
        NAME: "Example",
        PLAYER: None,
        **{column: usual.get(key) for key, column in columns.stats.items()},
        **dict.fromkeys([*columns.levels, AWAKE, NPC, GROUP]),
    }
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_escape_formula(columns.heading(column)) for column in examples)
    writer.writerow(map(_escape_formula, examples.values()))
    return sheet.getvalue().encode("utf-8-sig")


def _escape_formula(value: int | str | None) -> int | str | None:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
