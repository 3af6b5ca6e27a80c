"""What a file holds, and what its readers need to know of the campaign's rules."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rules.engine.character import MAX_CRASH
from rules.engine.ruleset import Ruleset
from rules.stats import Field, Values, field_called, usual_values


@dataclass(frozen=True, slots=True)
class Recruit:
    """A character as a file describes them, before they join a campaign."""

    name: str
    stats: Values
    awake: int = 0
    npc: bool = False
    group: str = ""
    # The levels that they start with, such as Fatigue, as `/adjust` would add them.
    changes: Mapping[str, int] = field(default_factory=dict)
    # A mention, an id or a name. An NPC has none.
    player: str = ""
    # The file had an id that a spreadsheet has rounded, so the player must be asked for.
    player_lost: bool = False
    # An NPC that the file says is not hidden.
    revealed: bool = False
    # The stats that couldn't be worked out, each with the reason. They are not in `stats`.
    unknown: Mapping[str, str] = field(default_factory=dict)
    # What the reply should say about how their stats were read.
    notes: Sequence[str] = field(default=(), compare=False)

    # The rest matters only when the file updates a character who is here already.

    # The stats that the file has a place for. An update clears those that it leaves empty.
    stats_in_file: Collection[str] = field(default=(), compare=False)
    has_group_column: bool = field(default=False, compare=False)
    # The headings of filled cells that say how a new character starts, which an update ignores.
    starting_cells: Sequence[str] = field(default=(), compare=False)


class Roster(NamedTuple):
    recruits: Sequence[Recruit]
    # Sentences for the importer alone, since they can give hidden NPCs away.
    remarks: Sequence[str] = ()
    # Why the rows may not be characters. If there is any reason, the importer gets a preview.
    doubts: Sequence[str] = ()


class Level(NamedTuple):
    """Something that a character can start with levels of, such as Fatigue."""

    field: Field
    # It has only one level, as Pathfinder's Fatigued does, so a sheet may just tick it.
    is_yes_or_no: bool = False


class RosterRules(NamedTuple):
    title: str
    stats: Sequence[Field]
    levels: Sequence[Level]

    @classmethod
    def of(cls, rules: Ruleset) -> "RosterRules":
        sheet = rules.sheet
        typical = sheet.create(usual_values(sheet.stats), 0)
        highest = {reading.name: reading.high for reading in sheet.readings(typical)}
        levels = [
            Level(Field(key, level.label, high=MAX_CRASH), highest.get(level.label) == 1)
            for key, level in sheet.adjustable.items()
            # END can be adjusted too, but a column of that name means the stat.
            if not field_called(sheet.stats, key)
        ]
        return cls(rules.title, sheet.stats, levels)
