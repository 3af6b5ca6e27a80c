"""One character's stats, from typed text, a form or the cells of a row."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.stats.bonuses import (
    bonus_from_trait,
    given_twice,
    read_multiple,
    require_bonuses_in_range,
)
from rules.stats.fields import Field, Values
from rules.stats.profiles import named_values, split_bracket
from rules.stats.scores import NumberKind, ability_bonus
from rules.stats.stat_names import Gives, StatName
from rules.stats.writing import hint

MAX_STATS_TEXT = 1000


class GivenStats(NamedTuple):
    values: dict[str, int | str]
    # What the reply should say about how they were read.
    notes: list[str]


def read_stats(fields: Sequence[Field], text: str) -> dict[str, int | str]:
    """The stats in typed text or a pasted profile, in any order and case."""
    return StatsReader(fields).read(text).values


class StatsReader:
    """Gathers one character's stats piece by piece, since a piece can depend on a later one.

    `answer` is the user's reply to an earlier `ScoreOrBonus` about the same input.
    """

    def __init__(self, fields: Sequence[Field], answer: NumberKind | None = None) -> None:
        self._fields, self._answer = fields, answer
        self._bonus_of = {field.derived.source: field for field in fields if field.derived}
        self._values: dict[str, int | str] = {}
        self._traits: list[tuple[Field, str]] = []
        self._abilities: dict[Field, dict[Gives, str]] = defaultdict(dict)
        # What was given for any of the six abilities, where it could be a score.
        self._possible_scores: list[tuple[Field | None, str]] = []

    def read(self, typed: str | Values) -> GivenStats:
        """The stats in a line of text, or in a form's boxes, by the key of each box."""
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
        for name, value in named_values(self._fields, text):
            self.add(name, value)

    def add(self, name: StatName, text: str) -> None:
        """Take one value, as it was written beside that name or under it."""
        field = name.field
        if name.gives in (Gives.SCORE, Gives.SCORE_OR_BONUS):
            self._possible_scores.append((field, text))
        if field is None:
            return
        if field.ability:
            earlier = self._abilities[field].setdefault(name.gives, text)
            if earlier != text:
                raise given_twice(name.label, earlier, text)
        elif name.gives is Gives.TRAIT:
            self._traits.append((field, text))
        elif field.derived:
            self._add_bonus(field, text)
        else:
            self._add_stat(field, text)

    def finish(self) -> GivenStats:
        """All that was added. Stats that weren't given are left out, even if they have defaults."""
        for field, text in self._traits:
            self._apply_trait(field, text)
        require_bonuses_in_range(self._fields, self._values)
        notes = []
        for field, given in self._abilities.items():
            others = [text for other, text in self._possible_scores if other != field]
            self._values[field.key], note = ability_bonus(field, given, others, self._answer)
            notes += [note] if note else []
        return GivenStats(self._values, notes)

    def _add_form(self, boxes: Values) -> None:
        for field in self._fields:
            # People type their score into the box, whatever its label asks for.
            gives = Gives.SCORE_OR_BONUS if field.ability else Gives.VALUE
            if field.key in boxes:
                self.add(StatName(field.label, gives, field), str(boxes[field.key]))

    def _add_stat(self, field: Field, text: str) -> None:
        """`42`. In a game with bonuses, also `42 (8)` or `42 (x2)`."""
        number, bracket = split_bracket(text) if self._bonus_of else (text, "")
        value = field.read(number)
        self._keep(field, value)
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
        """`8`, `x2` or `8 (x2)`."""
        number, bracket = split_bracket(text)
        if read_multiple(text):
            self._traits.append((field, text))
        elif read_multiple(bracket):
            self._keep(field, field.read(number))
            self._traits.append((field, bracket))
        else:
            self._keep(field, field.read(text))

    def _apply_trait(self, field: Field, text: str) -> None:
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

    def _keep(self, field: Field, value: int | str) -> None:
        earlier = self._values.setdefault(field.key, value)
        if earlier != value:
            raise given_twice(field.label, earlier, value)
