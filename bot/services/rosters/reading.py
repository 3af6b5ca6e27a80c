"""From an uploaded file to the reader for its format."""

import json
import re

from bot.services.rosters.foundry import read_actor
from bot.services.rosters.recruit import Recruit
from bot.services.rosters.spreadsheet import read_spreadsheet
from rules.errors import Refusal
from rules.ruleset import Ruleset

MAX_ROSTER_BYTES = 2 * 2**20

# A bracket alone is not enough: a sheet's title can be "[Draft] Our party".
_JSON_START = re.compile(r'\s*(\{|\[\s*[\[\]{"])')
_EXPORT_HINT = "A whole campaign from /export goes to /import."
_NOT_TEXT = (
    "This file is not UTF-8 text. In your spreadsheet, choose Save As or Download, then"
    f" “CSV UTF-8”: I can't read a workbook such as .xlsx, or an older encoding. {_EXPORT_HINT}"
)


def read_roster(rules: Ruleset, data: bytes) -> list[Recruit]:
    """Every character in a CSV roster or a Foundry actor export, or else a Refusal."""
    if len(data) > MAX_ROSTER_BYTES:
        raise Refusal(
            f"A file of characters can be {MAX_ROSTER_BYTES // 2**20} MiB at most. Remove the"
            f" columns or items that I don't need. {_EXPORT_HINT}"
        )
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise Refusal(_NOT_TEXT) from None
    if "\0" in text:
        raise Refusal(_NOT_TEXT)
    if not text.strip():
        raise Refusal("This file is empty. Attach a CSV roster or a Foundry VTT actor export.")
    if _JSON_START.match(text):
        return [read_actor(rules, text)]
    return read_spreadsheet(rules, text)
