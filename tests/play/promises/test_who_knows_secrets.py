"""Few places know that a character can be hidden, so few can forget it."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[3]
PROJECTION = "bot/services/core/projection.py"

# Any other file asks the projection: `is_secret`, `visible` or `secret`.
MAY_READ_HIDDEN = {
    "rules/engine/character/record.py": "holds the flag",
    "rules/engine/obeying.py": "hides and reveals a character",
    "bot/services/characters/editing.py": "reads the `hidden` option of /character edit",
    "bot/services/history/log.py": "reads a log entry's note that its character was hidden",
}


def files_that_read(attribute, *folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return {
        path.relative_to(ROOT).as_posix()
        for path in paths
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr == attribute
    }


def test_only_the_listed_files_ask_whether_a_character_is_hidden():
    assert files_that_read("hidden", "bot", "rules") == {PROJECTION, *MAY_READ_HIDDEN}


def test_nothing_that_draws_or_sends_reads_the_campaign_with_its_secrets():
    assert files_that_read("whole", "bot/services"), "Done.whole has another name now"
    assert not files_that_read("whole", "bot/views", "bot/cogs", "bot/delivery")
