"""The columns that a roster can have, and the headings that people give them."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from bot.services.rosters.recruit import RosterRules
from rules.stats import Field, field_called, fold

MAX_HEADING = 60

# What may follow a heading in brackets without changing its meaning.
_ASIDE = re.compile(r"yn|yesno|yesorno|optional|required|total")


@dataclass(frozen=True, eq=False)
class Column:
    headings: tuple[str, ...]
    # For a column that the rules bring: the field, and what its cells say about it.
    field: Field | None = None
    gives: Literal["stat", "trait", "level", ""] = ""


def _column(*lines: str) -> Column:
    return Column(tuple(", ".join(lines).split(", ")))


NAME = _column(
    "Name, Character, Character name, Char, Char name, Full name, Names, Characters",
    "PC name, NPC name",
)
PLAYER = _column(
    "Player, Played by, Owner, Player name, Players name, Player id, Players, Owned by, Run by",
    "Controlled by, Controller, User, Username, User id, Discord, Discord id, Discord name",
    "Discord user, Discord username, Discord user id, Discord handle, Discord tag",
)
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

# A sheet may have several of each of these, such as Player and Discord ID.
REPEATABLE = (PLAYER, NPC, PC, PC_OR_NPC, HIDDEN, VISIBLE)


class Columns:
    """One ruleset's columns. Where two share a heading, it means the stat."""

    def __init__(self, rules: RosterRules) -> None:
        self.rules = rules
        self.stats = {f.key: Column((f.label, *f.names), f, "stat") for f in rules.stats}
        self.levels = [Column(_level_headings(f), f, "level") for f in rules.levels]
        self.required = [self.stats[f.key] for f in rules.stats if f.required]
        traits = [Column(f.derived.trait, f, "trait") for f in rules.stats if f.derived]
        common = (NAME, AWAKE, GROUP, PROFILE, *REPEATABLE)
        self._by_heading = {
            fold(heading): column
            for column in (*common, *self.levels, *traits)
            for heading in column.headings
        }
        for name in (name for field in rules.stats for name in field.names):
            if meant := field_called(rules.stats, name):
                self._by_heading[fold(name)] = self.stats[meant.key]
        long = {(fold(name), field.key) for field in rules.stats for name in field.long_names}
        stats_named = Counter(name for name, _ in long)
        for name, key in long:
            if stats_named[name] == 1:
                self._by_heading.setdefault(name, self.stats[key])

    def headed(self, heading: str) -> Column | None:
        if len(heading) > MAX_HEADING:
            return None
        if column := self._by_heading.get(fold(heading)):
            return column
        # Both halves of "Grit (G)" must agree, so that "Grit (current)" is not Grit.
        first, _, aside = map(fold, heading.partition("("))
        column = self._by_heading.get(first)
        agrees = self._by_heading.get(aside) is column or _ASIDE.fullmatch(aside)
        return column if agrees else None

    def heading(self, column: Column) -> str:
        """The first of a column's headings that no other column has taken."""
        return next((h for h in column.headings if self.headed(h) is column), column.headings[0])


def _level_headings(field: Field) -> tuple[str, ...]:
    forms = ("{}", "{} level", "{} levels", "{} lvl", "Levels of {}", "Current {}", "{} current")
    return tuple(form.format(name) for name in (field.label, *field.names) for form in forms)
