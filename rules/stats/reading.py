"""One character's stats, from typed text or from the cells of a row."""

import re
from collections.abc import Sequence

from rules.errors import Refusal, quoted
from rules.stats.fields import Derived, Field
from rules.stats.profiles import entries, split_bracket
from rules.stats.writing import hint

MAX_STATS_TEXT = 1000

_TIMES = re.compile(r"[x×*]([0-9]{1,2})|([0-9]{1,2})[x×]")
# The multipliers that people write without an x.
_USUAL_MULTIPLIERS = (2, 3)


def read_stats(fields: Sequence[Field], text: str) -> dict[str, int | str]:
    """The stats in typed text or a pasted profile, in any order and case."""
    reader = StatsReader(fields)
    reader.add_text(text)
    if values := reader.values():
        return values
    raise Refusal(f"No stats were given that these rules use. {hint(fields)}")


class StatsReader:
    """Gathers stats piece by piece, since a bonus can depend on a stat that comes later."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self._fields = fields
        self._bonuses = {field.derived.source: field for field in fields if field.derived}
        self._values: dict[str, int | str] = {}
        self._traits: list[tuple[Field, str]] = []

    def add_text(self, text: str) -> None:
        if len(text) > MAX_STATS_TEXT:
            raise Refusal(
                f"Stats can be {MAX_STATS_TEXT:,} characters at most. {hint(self._fields)}"
            )
        for entry in entries(self._fields, text):
            if entry.field:
                (self.add_trait if entry.is_trait else self.add_stat)(entry.field, entry.value)

    def add_stat(self, field: Field, text: str) -> None:
        """A value. In a game with bonuses, it may have its bonus in brackets."""
        may_have_bonus = self._bonuses and not field.derived
        number, bracket = split_bracket(text) if may_have_bonus else (text, "")
        value = field.read(number)
        self._keep(field, value)
        bonus = self._bonuses.get(field.key)
        if not (bracket and bonus and bonus.derived):
            return
        plain = int(value) // bonus.derived.divisor
        if _TIMES.fullmatch(_squeezed(bracket)):
            self.add_trait(bonus, bracket)
        elif bracket.isdecimal() and int(bracket) >= plain:
            self._keep(bonus, bonus.read(bracket))
        else:
            raise Refusal(
                f"The bracket in {quoted(text)} must hold the whole {bonus.label}, which is"
                f" {plain} or more. Write it like {value} ({2 * plain})."
            )

    def add_trait(self, bonus: Field, text: str) -> None:
        """What a trait does to a bonus: `x2`, `+4` or `(4)`."""
        self._traits.append((bonus, text))

    def values(self) -> dict[str, int | str]:
        for bonus, text in self._traits:
            if bonus.derived:
                self._apply_trait(bonus, bonus.derived, text)
        return self._values

    def _keep(self, field: Field, value: int | str) -> None:
        if (earlier := self._values.setdefault(field.key, value)) != value:
            raise Refusal(f"{field.label} is given twice, as {earlier} and as {value}. Keep one.")

    def _apply_trait(self, bonus: Field, derived: Derived, text: str) -> None:
        trait = derived.trait[0]
        if derived.source not in self._values:
            source = next(field.label for field in self._fields if field.key == derived.source)
            raise Refusal(f"{trait} needs {source} beside it. Give that too, or the {bonus.label}.")
        plain = int(self._values[derived.source]) // derived.divisor
        readings = _readings(_squeezed(text), plain)
        given = self._values.get(bonus.key)
        if readings == {plain} or given in readings or (given is not None and not readings):
            return
        if len(readings) != 1:
            raise Refusal(
                f"I can't tell what {trait} {quoted(text)} does, since editions differ. Write x2"
                f" to double the {bonus.label}, or +2 to add 2. A spreadsheet drops a plus sign,"
                f" so there give the {bonus.label} a column."
            )
        self._keep(bonus, bonus.read(str(*readings)))


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def _readings(text: str, plain: int) -> set[int]:
    """Every bonus that a trait's text could mean, where it would otherwise be `plain`."""
    inner = text.removeprefix("(").removesuffix(")")
    if times := _TIMES.fullmatch(inner):
        return {plain * max(1, int(times[1] or times[2]))}
    if not (added := re.fullmatch(r"(\+)?([0-9]{1,3})(?:[.,]0{1,2})?", inner)):
        return set()
    number = int(added[2])
    readings = {plain + number}
    if not added[1] and inner == text:
        if number in _USUAL_MULTIPLIERS:
            readings.add(plain * number)
        # A 1 may be a tick, and twice the plain bonus may be the result.
        if number in (1, 2 * plain):
            readings.add(2 * plain)
    return readings
