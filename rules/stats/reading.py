"""Reads one character's stats from typed text, a form or the cells of a spreadsheet row."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.stats.bonuses import (
    bonus_from_trait,
    given_twice_refusal,
    read_multiple,
    require_bonuses_in_range,
)
from rules.stats.fields import Field, Values
from rules.stats.numbers import split_bracket
from rules.stats.profiles import read_named_values
from rules.stats.scores import Clues, NumberKind, read_ability_bonus
from rules.stats.stat_names import NumberRole, StatName
from rules.stats.writing import hint

MAX_STATS_TEXT = 1000


class GivenStats(NamedTuple):
    """The stats that were read for one character, by their keys."""

    values: dict[str, int | str]
    # Sentences for the reply about how a number was understood, such as "CON is the modifier."
    notes: list[str]


def read_stats(fields: Sequence[Field], text: str) -> dict[str, int | str]:
    """Read the stats in typed text or a pasted stat block. Their order and case don't matter."""
    return StatsReader(fields).read(text).values


class StatsReader:
    """Collects one character's stats with `add` or `add_text`, and works them out in `finish`.

    There are two steps because a value can depend on a later one, as a trait does on its stat. Use
    a new reader for each character.

    If an earlier try raised `ScoreOrBonus`, `answer` is the user's reply to that question.
    `column_has_scores` says that the character is in a table where some have ability scores.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        answer: NumberKind | None = None,
        *,
        column_has_scores: bool = False,
    ) -> None:
        self._fields, self._answer, self._column_has_scores = fields, answer, column_has_scores
        # The field of each stat's bonus, by the key of the stat.
        self._bonus_of = {field.derived.source: field for field in fields if field.derived}
        self._values: dict[str, int | str] = {}
        self._traits: list[tuple[Field, str]] = []
        self._abilities: dict[Field, dict[NumberRole, str]] = defaultdict(dict)
        # Every number given for a d20 ability that could be a score. If the other abilities look
        # like scores, an unclear `Con 12` is taken as a score too.
        self._possible_scores: list[tuple[Field | None, str]] = []

    def read(self, typed: str | Values) -> GivenStats:
        """Read all of a character's stats at once, from text or from a form's boxes by key."""
        if not isinstance(typed, str):
            self._add_form(typed)
            return self.finish()
        self.add_text(typed)
        stats = self.finish()
        if not stats.values:
            raise Refusal(f"No stats were given that these rules use. {hint(self._fields)}")
        return stats

    def add_text(self, text: str) -> None:
        if len(text) > MAX_STATS_TEXT:
            raise Refusal(
                f"Stats can be {MAX_STATS_TEXT:,} characters at most. {hint(self._fields)}"
            )
        for name, value in read_named_values(self._fields, text):
            self.add(name, value)

    def add(self, name: StatName, text: str) -> None:
        """Add one value, given the name that it was written beside, or its column's heading."""
        field = name.field
        if name.role in (NumberRole.SCORE, NumberRole.SCORE_OR_BONUS):
            self._possible_scores.append((field, text))
        if field is None:
            return
        if field.ability:
            earlier = self._abilities[field].setdefault(name.role, text)
            if earlier != text:
                raise given_twice_refusal(name.label, earlier, text)
        elif name.role is NumberRole.TRAIT:
            self._traits.append((field, text))
        elif field.derived:
            self._add_bonus(field, text)
        else:
            self._add_stat(field, text)

    def finish(self) -> GivenStats:
        """Work out the stats from everything that was added. Defaults are not filled in."""
        for field, text in self._traits:
            self._apply_trait(field, text)
        require_bonuses_in_range(self._fields, self._values)
        notes = []
        for field, given in self._abilities.items():
            others = [text for other, text in self._possible_scores if other != field]
            clues = Clues(others, self._column_has_scores, self._answer)
            self._values[field.key], note = read_ability_bonus(field, given, clues)
            notes += [note] if note else []
        return GivenStats(self._values, notes)

    def _add_form(self, boxes: Values) -> None:
        for field in self._fields:
            # People may type their ability score into a box, even if its label asks for a bonus.
            role = NumberRole.SCORE_OR_BONUS if field.ability else NumberRole.VALUE
            if field.key in boxes:
                self.add(StatName(field.label, role, field), str(boxes[field.key]))

    def _add_stat(self, field: Field, text: str) -> None:
        """Add a stat written as `42`, or together with its bonus as `42 (8)` or `42 (x2)`."""
        number, bracket = split_bracket(text) if self._bonus_of else (text, "")
        value = field.read(number)
        self._set_once(field, value)
        bonus = self._bonus_of.get(field.key)
        if not (bracket and bonus and bonus.derived):
            return
        ordinary = bonus.derived.bonus(int(value))
        if not (read_multiple(bracket) or (bracket.isdecimal() and int(bracket) >= ordinary)):
            raise Refusal(
                f"The bracket in {quoted(text)} must hold the whole {bonus.label}, which is"
                f" {ordinary} or more. Write it like {value} ({2 * ordinary})."
            )
        self._add_bonus(bonus, bracket)

    def _add_bonus(self, field: Field, text: str) -> None:
        """Add a bonus written as `8`, `x2` or `8 (x2)`. A multiple is worked out in `finish`."""
        number, bracket = split_bracket(text)
        if read_multiple(text):
            self._traits.append((field, text))
        elif read_multiple(bracket):
            self._set_once(field, field.read(number))
            self._traits.append((field, bracket))
        else:
            self._set_once(field, field.read(text))

    def _apply_trait(self, field: Field, text: str) -> None:
        """Set the bonus `field` from a trait's text, such as the `x2` of Unnatural Toughness."""
        assert field.derived
        source = field.derived.source
        if source in self._values:
            stat, given = int(self._values[source]), self._values.get(field.key)
            self._values[field.key] = bonus_from_trait(field, text, stat, given)
        elif multiple := read_multiple(text):
            self._values[field.key] = multiple
        else:
            label = next(other.label for other in self._fields if other.key == source)
            raise Refusal(
                f"{field.derived.trait[0]} needs {label} beside it. Give that too, or the"
                f" {field.label}."
            )

    def _set_once(self, field: Field, value: int | str) -> None:
        """Record a stat's value. Raises a `Refusal` if it was already given a different one."""
        earlier = self._values.setdefault(field.key, value)
        if earlier != value:
            raise given_twice_refusal(field.label, earlier, value)
