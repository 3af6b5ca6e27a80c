"""Reads an uploaded file of characters, after telling its format from its contents."""

import json
import re

from bot.services.rosters.recruit import Roster, RosterRules
from bot.services.rosters.sheets.columns import Columns
from rules.engine.ruleset import Ruleset
from rules.errors import Refusal
from rules.stats import NumberKind

MAX_ROSTER_BYTES = 2 * 2**20

# The first bytes of a zip archive, which .xlsx and .ods files are, and of the container in which
# Excel keeps a workbook that has a password.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Matches the start of JSON. A bracket alone is not enough, since a CSV file may start with a title
# such as "[Draft] Our party".
_JSON_START = re.compile(r'\s*(\{|\[\s*[\[\]{"])')
_EXPORT_HINT = "A whole campaign from /export goes to /import."
_NOT_TEXT = (
    "This file is not UTF-8 text or a workbook. In your spreadsheet, choose Save As or Download,"
    f" then “CSV UTF-8”, .xlsx or .ods. {_EXPORT_HINT}"
)


def read_roster(rules: Ruleset, data: bytes, answer: NumberKind | None = None) -> Roster:
    """Read every character in a file, or raise a `Refusal`. This blocks, so call it in a thread.

    If an earlier try raised `ScoreOrBonus`, `answer` is the user's reply to that question.
    """
    if len(data) > MAX_ROSTER_BYTES:
        raise Refusal(
            f"A file of characters can be {MAX_ROSTER_BYTES // 2**20} MiB at most. Remove the"
            f" columns or items that I don't need. {_EXPORT_HINT}"
        )
    roster = _read_any_format(Columns(RosterRules.from_ruleset(rules), answer), data)
    if not roster.recruits:
        raise Refusal("There are no characters below the header. Give each character a row.")
    return roster


def _read_any_format(columns: Columns, data: bytes) -> Roster:
    # These are imported on first use, since they take memory that an idle bot need not spend.
    from bot.services.rosters.foundry.actor import read_actor
    from bot.services.rosters.sheets.csv_file import read_csv
    from bot.services.rosters.sheets.workbook import read_workbook

    if data.startswith(_WORKBOOK_STARTS):
        return read_workbook(columns, data)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise Refusal(_NOT_TEXT) from None
    if "\0" in text:
        raise Refusal(_NOT_TEXT)
    if not text.strip():
        raise Refusal("This file is empty. Attach a roster or a Foundry VTT actor export.")
    return read_actor(columns.rules, text) if _JSON_START.match(text) else read_csv(columns, text)
