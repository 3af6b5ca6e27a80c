"""The columns that a ruleset's roster can have, and what their cells mean."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from bot.services.rosters.recruit import Recruit, change_fields
from rules.errors import Refusal, quoted
from rules.grammar import parse_duration
from rules.names import clean_group, clean_name
from rules.ruleset import Ruleset
from rules.stats import Field

MAX_CELL = 200
MAX_HEADING = 40

_YES = ("yes", "y", "true", "1", "x", "✓", "✔", "npc")
_NO = ("no", "n", "false", "0", "pc")
_NOTHING = ("-", "–", "—", "n/a")


class Column(NamedTuple):
    """`field` gives the headings, the example and whether it is required."""

    field: Field
    parse: Callable[[str], int | str]

    def is_headed(self, heading: str) -> bool:
        if not 0 < len(heading) <= MAX_HEADING:
            return False
        # Both halves of "Toughness (T)" must agree, so that "END (current)" is not END.
        halves = heading.split("(", 1)
        return self.field.is_called(heading) or (
            len(halves) == 2 and all(map(self.field.is_called, halves))
        )

    def read(self, cell: str) -> int | str | None:
        """None for an optional cell that is left out."""
        if len(cell) > MAX_CELL:
            raise Refusal(f"{quoted(cell)} is over {MAX_CELL} characters long. Shorten it.")
        if not self.field.required and (not cell or cell.casefold() in _NOTHING):
            return None
        if not cell:
            raise Refusal(f"The cell is empty. Fill in {self.field.label} for every character.")
        return self.parse(cell)


def _read_awake(cell: str) -> int:
    # Spreadsheets turn a typed 27:30 into 27:30:00.
    return parse_duration(re.sub(r"^([0-9]+:[0-9]{2}):00$", r"\1", cell), allow_zero=True)


def _read_npc(cell: str) -> bool:
    if cell.casefold() not in _YES + _NO:
        raise Refusal(f"NPC must be yes or no, not {quoted(cell)}.")
    return cell.casefold() in _YES


_AWAKE_HEADINGS = ("hours awake", "time awake", "awake hours", "awake h")

NAME = Column(
    Field("name", "Name", aliases=("character", "character name"), usual="Example"), clean_name
)
AWAKE = Column(Field("awake", "Awake", aliases=_AWAKE_HEADINGS), _read_awake)
NPC = Column(Field("npc", "NPC", aliases=("is NPC",)), _read_npc)
GROUP = Column(Field("group", "Group"), clean_group)


def columns_of(rules: Ruleset) -> list[Column]:
    fields = (*rules.stats, *change_fields(rules))
    return [NAME, *(Column(field, field.read) for field in fields), AWAKE, NPC, GROUP]


def recruit_from(rules: Ruleset, values: Mapping[Field, int | str]) -> Recruit:
    """The character in one row, from what its columns read."""
    return Recruit(
        name=str(values[NAME.field]),
        stats={stat.key: values[stat] for stat in rules.stats if stat in values},
        awake=int(values.get(AWAKE.field, 0)),
        npc=bool(values.get(NPC.field)),
        group=str(values.get(GROUP.field, "")),
        changes={f.key: int(values[f]) for f in change_fields(rules) if values.get(f)},
    )
