"""The columns that a roster can have, and the headings that people give them."""

import re
from dataclasses import dataclass

from bot.services.rosters.recruit import Level, RosterRules
from rules.stats import Field, NumberKind, NumberRole, StatName, fold, stat_names

MAX_HEADING = 60

# What may follow a heading in brackets without changing its meaning, once it is folded.
_ASIDE = re.compile(r"yn|yesno|yesorno|optional|required|total")


@dataclass(frozen=True, eq=False)
class Column:
    headings: tuple[str, ...]
    # A column that belongs to the rules has one of these.
    stat: StatName | None = None
    level: Level | None = None

    @property
    def field(self) -> Field | None:
        """The stat that its cells say something about."""
        return self.stat.field if self.stat else None

    @property
    def is_unused(self) -> bool:
        """A column such as Str, which is looked at only to tell whether Con is a score."""
        return self.stat is not None and self.field is None


def _column(*lines: str) -> Column:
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
# It is read like Player, but a list of equipment can have it too.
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

# These say whose a row is. A sheet may have several of each, such as Player and Discord ID.
OWNERSHIP = (PLAYER, OWNER, NPC, PC, PC_OR_NPC, HIDDEN, VISIBLE)


class Columns:
    """The columns of one ruleset's rosters.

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

    def headed(self, heading: str) -> Column | None:
        """The column that a heading means, if any."""
        if len(heading) > MAX_HEADING:
            return None
        if column := self._by_heading.get(fold(heading)):
            return column
        # Both halves of "Grit (G)" must agree, so that "Grit (current)" is not Grit.
        first, _, aside = map(fold, heading.partition("("))
        column, other = self._by_heading.get(first), self._by_heading.get(aside)
        is_same_stat = column and other and column.field and column.field == other.field
        return column if other is column or is_same_stat or _ASIDE.fullmatch(aside) else None

    def heading(self, column: Column) -> str:
        """The first of a column's headings that no other column has taken."""
        return next((h for h in column.headings if self.headed(h) is column), column.headings[0])

    def _add_stat_headings(self) -> None:
        """A stat's own key or label wins over any other column that is called the same."""
        columns = {(column.field, NumberRole.VALUE): column for column in self.stats.values()}
        for name, meaning in stat_names(tuple(self.rules.stats)).items():
            field, column = meaning.field, Column((meaning.label,), meaning)
            if field:
                column = columns.setdefault((field, meaning.role), column)
            if field and field.is_called(name):
                self._by_heading[fold(name)] = column
            elif meaning.role is not NumberRole.UNUSED:
                self._by_heading.setdefault(fold(name), column)


def _level_headings(field: Field) -> tuple[str, ...]:
    forms = ("{}", "{} level", "{} levels", "{} lvl", "Levels of {}", "Current {}", "{} current")
    return tuple(form.format(name) for name in (field.label, *field.names) for form in forms)
