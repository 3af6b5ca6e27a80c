"""What a file holds, and what its readers need to know of the campaign's rules."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rules.engine.character import MAX_CRASH
from rules.engine.ruleset import Ruleset
from rules.stats import Field, Values, field_called


@dataclass(frozen=True, slots=True)
class Recruit:
    """A character as a file describes them, before they join a campaign."""

    name: str
    stats: Values
    awake: int = 0
    npc: bool = False
    group: str = ""
    # For `Ruleset.adjust`, once the body is made. A change of zero is left out.
    changes: Mapping[str, int] = field(default_factory=dict)
    # A mention, an id or a name. An NPC has none.
    player: str = ""
    # The file had an id that a spreadsheet has rounded, so the player must be asked for.
    player_lost: bool = False
    # An NPC that the file says is not hidden.
    revealed: bool = False
    # The stats to ask for, each with the reason. They are not in `stats`.
    unknown: Mapping[str, str] = field(default_factory=dict)
    # The stats that the file has a place for. An update clears those that it leaves empty.
    covered: Collection[str] = field(default=(), compare=False)


class Roster(NamedTuple):
    recruits: Sequence[Recruit]
    # Plain sentences for the importer alone: they can give hidden NPCs away.
    remarks: Sequence[str] = ()


class RosterRules(NamedTuple):
    title: str
    stats: Sequence[Field]
    # What a file may adjust from the start.
    levels: Sequence[Field]

    @classmethod
    def of(cls, rules: Ruleset) -> "RosterRules":
        """An adjustment that is named as a stat is left out: in a file, that means the stat."""
        levels = [
            Field(key, level.label, high=MAX_CRASH)
            for key, level in rules.sheet.adjustable.items()
            if not field_called(rules.sheet.stats, key)
        ]
        return cls(rules.title, rules.sheet.stats, levels)
