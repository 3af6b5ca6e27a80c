"""The types that the readers of character files share: their results, and the rules to read by."""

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
    # The minutes that they have been awake.
    awake: int = 0
    npc: bool = False
    group: str = ""
    # The levels that they start with, such as Fatigue, as `/adjust` would add them.
    changes: Mapping[str, int] = field(default_factory=dict)
    # Their player, as a Discord mention, an id or a name. It is empty for an NPC.
    player: str = ""
    # A spreadsheet has rounded the player's Discord id, so the importer must be asked who it is.
    player_lost: bool = False
    # They are an NPC, and the file says that players may see them.
    revealed: bool = False
    # The stats that couldn't be worked out, each with the reason. They are not in `stats`.
    unknown: Mapping[str, str] = field(default_factory=dict)
    # Sentences for the reply about how a number was understood, such as "CON is the modifier."
    notes: Sequence[str] = field(default=(), compare=False)

    # The fields below matter only when the file updates a character who is in the campaign already.

    # The keys of the stats that the file has a column for. An update clears any that are left
    # empty.
    stats_in_file: Collection[str] = field(default=(), compare=False)
    has_group_column: bool = field(default=False, compare=False)
    # The headings of this row's filled cells that apply only to a new character, such as Awake. An
    # update ignores those cells.
    starting_cells: Sequence[str] = field(default=(), compare=False)


class Roster(NamedTuple):
    """The characters that were read from one file."""

    recruits: Sequence[Recruit]
    # Sentences about how the file was read. Only the importer may see them, because they can give
    # hidden NPCs away.
    remarks: Sequence[str] = ()
    # Reasons to suspect that the rows are not characters. If there are any, the importer is shown a
    # preview first.
    doubts: Sequence[str] = ()


class StartingLevel(NamedTuple):
    """Something that a character can start with levels of, such as Fatigue."""

    field: Field
    # It has only one level, as Pathfinder's Fatigued does, so a sheet may just tick it.
    is_yes_or_no: bool = False


class RosterRules(NamedTuple):
    """The parts of a campaign's ruleset that are needed to read a file of characters."""

    title: str
    stats: Sequence[Field]
    levels: Sequence[StartingLevel]

    @classmethod
    def from_ruleset(cls, rules: Ruleset) -> "RosterRules":
        sheet = rules.sheet
        typical = sheet.create(usual_values(sheet.stats), 0)
        highest = {reading.name: reading.high for reading in sheet.readings(typical)}
        levels = [
            StartingLevel(Field(key, level.label, high=MAX_CRASH), highest.get(level.label) == 1)
            for key, level in sheet.adjustable.items()
            # A stat such as END can be adjusted too, but a column with its name means the stat.
            if not field_called(sheet.stats, key)
        ]
        return cls(rules.title, sheet.stats, levels)
