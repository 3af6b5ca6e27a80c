"""The columns that a spreadsheet of characters can have, and their usual headings."""

import re
from dataclasses import dataclass

from bot.services.rosters.recruit import RosterRules, StartingLevel
from rules.stats import Field, NumberKind, NumberRole, StatName, fold, stat_names

MAX_HEADING = 60

# Words that may follow a heading in brackets without changing its meaning, as in "NPC (y/n)". They
# are matched without case or punctuation.
_ASIDE = re.compile(r"yn|yesno|yesorno|optional|required|total")


@dataclass(frozen=True, eq=False)
class Column:
    """One kind of column, with the headings that mean it. Columns are compared by identity."""

    headings: tuple[str, ...]
    # One of these is set if the column holds a stat, or a starting level such as Fatigue.
    stat: StatName | None = None
    level: StartingLevel | None = None

    @property
    def field(self) -> Field | None:
        """The stat that this column gives a number for, if any."""
        return self.stat.field if self.stat else None

    @property
    def is_unused(self) -> bool:
        """Whether this is a stat that the rules don't use, such as Str in a D&D roster.

        Its numbers are looked at only to tell whether Con is a score or a bonus.
        """
        return self.stat is not None and self.field is None


def _column(*lines: str) -> Column:
    """Make a column from lines of headings that are separated by commas."""
    return Column(tuple(", ".join(lines).split(", ")))


NAME = _column(
    "Name, Character, Character name, Char, Char name, Full name, Names, Characters",
    "PC name, NPC name",
)
PLAYER = _column(
    "Player, Played by, Player name, Players name, Player id, Players, Run by",
    "Controlled by, Controller, User, Username, User id, Discord, Discord id, Discord name",
    "Discord user, Discord username, Discord user id, Discord handle, Discord tag",
)
# Owner is read like Player, but is kept apart because a list of equipment can have it too.
OWNER = _column("Owner, Owned by")
AWAKE = _column(
    "Awake, Hours awake, Time awake, Awake hours, Awake h, Awake hrs, Hrs awake, Awake for",
    "Hours without sleep, Time without sleep, Hours since sleep, Hours since last sleep",
    "Time since sleep, Sleepless hours",
)
GROUP = _column("Group, Group name")
PROFILE = _column("Stats, Profile, Characteristics, Stat line, Stat block, Attributes")
NPC = _column("NPC, Is NPC, Is an NPC, NPCs, Non-player, Non-player character")
PC = _column("PC, Is PC, Is a PC, Is player")
PC_OR_NPC = _column("PC/NPC, NPC/PC, PC or NPC, NPC or PC, Player/NPC, Player or NPC")
HIDDEN = _column("Hidden, Is hidden, Hide, Hidden NPC, Hidden from players, GM only")
VISIBLE = _column("Visible, Is visible, Visible to players, Revealed, Public")

# These columns say who plays a character. A sheet may have several of each kind, such as both
# Player and Discord ID.
OWNERSHIP = (PLAYER, OWNER, NPC, PC, PC_OR_NPC, HIDDEN, VISIBLE)


class Columns:
    """All the columns that a spreadsheet can have under one ruleset, looked up by heading.

    `answer` is the importer's reply, if they were asked whether the file gives scores or bonuses.
    """

    def __init__(self, rules: RosterRules, answer: NumberKind | None = None) -> None:
        self.rules, self.answer = rules, answer
        self.stats = {
            field.key: Column(
                (field.label, *field.names), StatName(field.label, NumberRole.VALUE, field)
            )
            for field in rules.stats
        }
        self.levels = [Column(_level_headings(level.field), level=level) for level in rules.levels]
        self.required = [field for field in rules.stats if field.required]
        self._by_heading = {
            fold(heading): column
            for column in (NAME, AWAKE, GROUP, PROFILE, *OWNERSHIP, *self.levels)
            for heading in column.headings
        }
        self._add_stat_headings()

    def find_by_heading(self, heading: str) -> Column | None:
        """The column that a heading means, if any."""
        if len(heading) > MAX_HEADING:
            return None
        if column := self._by_heading.get(fold(heading)):
            return column
        # In a heading such as "Grit (G)", both halves must mean the same stat. So "Grit (current)"
        # is not taken for Grit.
        first, _, aside = map(fold, heading.partition("("))
        column, other = self._by_heading.get(first), self._by_heading.get(aside)
        is_same_stat = column and other and column.field and column.field == other.field
        return column if other is column or is_same_stat or _ASIDE.fullmatch(aside) else None

    def heading(self, column: Column) -> str:
        """The heading to show for a column: the first of its own that no other column has taken."""
        return next(
            (h for h in column.headings if self.find_by_heading(h) is column), column.headings[0]
        )

    def _add_stat_headings(self) -> None:
        """Register every name for a stat as a heading.

        If a stat's own key or label is also another column's heading, such as Group, the stat wins.
        """
        columns = {(column.field, NumberRole.VALUE): column for column in self.stats.values()}
        for name, meaning in stat_names(tuple(self.rules.stats)).items():
            field, column = meaning.field, Column((meaning.label,), meaning)
            if field:
                column = columns.setdefault((field, meaning.role), column)
            if field and field.is_called(name):
                self._by_heading[fold(name)] = column
            elif meaning.role is not NumberRole.UNUSED:
                self._by_heading.setdefault(fold(name), column)
            if field and field.ability:
                # A heading may put the ability last, as in "Save (Con)".
                ability, _, kind = name.partition(" ")
                self._by_heading.setdefault(fold(f"{kind} {ability}"), column)


def _level_headings(field: Field) -> tuple[str, ...]:
    forms = ("{}", "{} level", "{} levels", "{} lvl", "Levels of {}", "Current {}", "{} current")
    return tuple(form.format(name) for name in (field.label, *field.names) for form in forms)
