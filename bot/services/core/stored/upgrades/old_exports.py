"""What the import must know about exports of version 1, apart from upgrading their JSON.

Version 1 had no `table`, `people` or `world`. Their fields were directly in the game.
"""

import re

from msgspec import Struct


class _TableHead(Struct):
    ruleset: str = ""


class GameHead(Struct):
    """Just enough of an exported game, of any version, to find its ruleset before it is read."""

    ruleset: str = ""
    table: _TableHead | None = None

    def find_ruleset(self, version: int) -> str:
        return self.table.ruleset if version > 1 and self.table else self.ruleset


def path_in_file(path: str, version: int) -> str:
    """Translate a path in the upgraded game into the path that the user's own file has.

    For version 1, `.table.reminders.0` becomes `.notes.0`.
    """
    if version == 1:
        return re.sub(r"^\.(table|people|world)", "", path).replace("reminders", "notes")
    return path
