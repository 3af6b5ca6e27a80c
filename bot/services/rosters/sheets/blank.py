"""The template that `/character import` gives when it has no file."""

import csv
import io

from bot.services.rosters.recruit import RosterRules
from bot.services.rosters.sheets.columns import AWAKE, GROUP, NAME, NPC, PLAYER, Columns
from rules.engine.ruleset import Ruleset
from rules.stats import usual_values


def template(rules: Ruleset) -> bytes:
    """The usual headings, and one example row. Excel needs the byte-order mark to see UTF-8."""
    columns = Columns(RosterRules.of(rules))
    usual = usual_values(columns.rules.stats)
    examples = {
        NAME: "Example",
        PLAYER: None,
        **{column: usual.get(key) for key, column in columns.stats.items()},
        **dict.fromkeys([*columns.levels, AWAKE, NPC, GROUP]),
    }
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_not_a_formula(columns.heading(column)) for column in examples)
    writer.writerow(map(_not_a_formula, examples.values()))
    return sheet.getvalue().encode("utf-8-sig")


def _not_a_formula(value: int | str | None) -> int | str | None:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
