"""A character as a file describes them, before they join a campaign."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rules.character import MAX_CRASH
from rules.ruleset import Ruleset
from rules.stats import Field, Values


@dataclass(frozen=True, slots=True)
class Recruit:
    name: str
    stats: Values
    awake: int = 0
    npc: bool = False
    group: str = ""
    # For `Ruleset.adjust`, once the body is made. A change of zero is left out.
    changes: Mapping[str, int] = field(default_factory=dict)


def change_fields(rules: Ruleset) -> list[Field]:
    """What a file may adjust from the start. A word that also names a stat means the stat."""
    return [
        Field(key, key.replace("_", " ").capitalize(), high=MAX_CRASH)
        for key in rules.adjustable
        if not any(stat.is_called(key) for stat in rules.stats)
    ]
