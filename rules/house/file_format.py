"""The keys of a rule file, and what each takes. Users' files rely on them.

Each `ValueError` here finishes a sentence that starts with its key.
"""

import keyword
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    model_validator,
)
from pydantic import Field as Key
from pydantic import ValidationInfo as Info

from rules.engine.dice import Dice
from rules.errors import Refusal, quoted
from rules.gametime import DAY, HOUR, YEAR
from rules.house.body import LONGEST_WAIT, MAX_LEVEL, MAX_STATS
from rules.house.formula import LARGEST_NUMBER, Bounds, Formula
from rules.names import clean_text
from rules.stats import fold

MAX_STAT = 1000
MAX_MODIFIERS = 8
MAX_DICE = 10
MAX_SIDES = 100
MAX_FILE_OPERATIONS = 100
SHORTEST_GAP = 10
LONGEST_SLEEP = 30 * DAY

_ANY = Bounds(-LARGEST_NUMBER, LARGEST_NUMBER)
_LEVELS = Bounds(0, LARGEST_NUMBER)
_RESERVED = ("level", "n", "min", "max", *map(fold, keyword.kwlist))


def _text(longest: int) -> AfterValidator:
    def tidy(text: str) -> str:
        try:
            return clean_text(text, longest, "text")
        except Refusal:
            raise ValueError(f"must have 1 to {longest} characters: {quoted(text)}") from None

    return AfterValidator(tidy)


def _formula(bounds: Bounds, *names: str, is_condition: bool = False) -> PlainValidator:
    """`names` are what it may use besides the stats, which are the validation's context."""

    def read(value: object, info: Info) -> Formula:
        if isinstance(value, bool) and is_condition:
            value = int(value)
        if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) < 10:
            exact = Fraction(value)
            if exact.denominator > 1 and not bounds.of_hours:
                raise ValueError(f"must be a whole number, not {quoted(str(value))}")
            value = str(Fraction(ceil(exact * HOUR), HOUR))
        if type(value) is int and abs(value) > LARGEST_NUMBER:
            raise ValueError(f"takes numbers up to {LARGEST_NUMBER:,}")
        if type(value) not in (int, str):
            raise ValueError("must be a number, or a formula in quotes")
        return Formula(str(value), bounds, {**(info.context or {}), **dict.fromkeys(names, 0)})

    return PlainValidator(read)


def _dice(value: object) -> Dice:
    typed = "".join(value.casefold().split()).replace("%", "100") if isinstance(value, str) else ""
    if not (dice := re.fullmatch(r"([0-9]{0,6})d([0-9]{1,6})", typed)):
        raise ValueError(
            'must be dice in quotes, such as "3d6" or "d20". A bonus goes in modifiers'
        )
    count, sides = int(dice[1] or 1), int(dice[2])
    if not (1 <= count <= MAX_DICE and 2 <= sides <= MAX_SIDES):
        raise ValueError(f"takes 1 to {MAX_DICE} dice of 2 to {MAX_SIDES} sides, not {typed}")
    return Dice(sides, count)


def _unquoted(value: object) -> object:
    is_number = isinstance(value, str) and re.fullmatch(r" *[-−+]?[0-9]{1,9} *", value)
    return int(str(value).replace("−", "-")) if is_number else value


def _stat_key(key: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,11}", key):
        raise ValueError("must be named by up to 12 of A to Z, digits and _, with a letter first")
    if fold(key) in _RESERVED:
        raise ValueError("has a name that formulas use for something else. Choose another")
    return key


StatValue = Annotated[int, Key(ge=-MAX_STAT, le=MAX_STAT), BeforeValidator(_unquoted)]
Name = Annotated[str, _text(30)]
TestHours = Annotated[Formula, _formula(Bounds(SHORTEST_GAP, YEAR, True), "level", "n")]
TestNumber = Annotated[Formula, _formula(_ANY, "level", "n")]
Condition = Annotated[Formula, _formula(_ANY, "level", "n", is_condition=True)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, arbitrary_types_allowed=True
    )


class Stat(Section):
    label: Name
    low: StatValue
    high: StatValue
    default: StatValue | None = None

    @property
    def usual(self) -> int:
        """A typical character's. A stat that can be negative is a bonus, and those are small."""
        if self.default is not None:
            return self.default
        middle = (self.low + self.high) // 2
        return min(middle, 2) if self.low < 0 else middle

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if fold(self.label)[:1].isdigit():
            raise ValueError("has a label that starts with a digit, which reads as its value")
        if self.low > self.high:
            raise ValueError(f"has a low of {self.low}, which is above its high of {self.high}")
        if not self.low <= self.usual <= self.high:
            raise ValueError(f"has a default of {self.default}, outside its low and high")
        return self


def _told_apart(stats: dict[str, Stat]) -> dict[str, Stat]:
    """By key in capitals. Players type a key or a label, in any case."""
    owners: dict[str, str] = {}
    for key, stat in stats.items():
        for word in filter(None, (fold(key), fold(stat.label))):
            if owners.setdefault(word, key) != key:
                raise ValueError(
                    f"has {owners[word]} and {key}, whose names or labels look alike. Rename one"
                )
    return {key.upper(): stat for key, stat in stats.items()}


StatTable = Annotated[
    dict[Annotated[str, AfterValidator(_stat_key)], Stat],
    Key(min_length=1, max_length=MAX_STATS),
    AfterValidator(_told_apart),
]


class Track(Section):
    name: Name
    limit: Annotated[Formula, _formula(Bounds(1, MAX_LEVEL))]
    at_limit: Annotated[str, _text(50)]
    knockout: Annotated[Formula, _formula(Bounds(1, LONGEST_SLEEP, True), "level")] | None = None
    final: bool = False
    levels: Annotated[list[Annotated[str, _text(120)]], Key(max_length=20)] = []

    @model_validator(mode="after")
    def _one_ending(self) -> Self:
        if self.knockout and self.final:
            raise ValueError("has both knockout and final. Keep one")
        return self


class SleepTest(Section):
    name: Name
    first: TestHours
    every: TestHours | None = None
    dice: Annotated[Dice, PlainValidator(_dice)] | None = None
    at_least: TestNumber | None = None
    at_most: TestNumber | None = None
    modifiers: Annotated[dict[Name, TestNumber], Key(max_length=MAX_MODIFIERS)] = {}
    worst_of_two: Condition | None = None
    best_of_two: Condition | None = None
    failure: Annotated[Formula, _formula(_LEVELS, "level", "n")] = Formula("1", _LEVELS, {})
    reroll: Name = ""

    @model_validator(mode="after")
    def _fits_its_dice(self) -> Self:
        for key in ("at_least", "at_most", "modifiers", "worst_of_two", "best_of_two", "reroll"):
            if getattr(self, key) and not self.dice:
                raise ValueError(f'has {key} but no dice. Add some, as in dice = "3d6"')
        if self.dice and bool(self.at_least) == bool(self.at_most):
            raise ValueError("has dice, so it needs either at_least or at_most, and not both")
        return self


class Sleep(Section):
    hours: Annotated[Formula, _formula(Bounds(HOUR, LONGEST_SLEEP, True), "level")]
    asleep: Annotated[Formula, _formula(Bounds(0, LONGEST_SLEEP, True), "level")] | None = None
    removes: Annotated[Formula, _formula(_LEVELS, "level")] = Formula("1", _LEVELS, {})
    wait: Annotated[Formula, _formula(Bounds(0, LONGEST_WAIT, True), "level")] | None = None
    pause: Annotated[Formula, _formula(Bounds(0, LONGEST_WAIT, True), "level")] | None = None
    pause_costs: Annotated[Formula, _formula(Bounds(0, DAY, True), "level")] | None = None

    @model_validator(mode="after")
    def _sleep_fits(self) -> Self:
        if self.asleep and self.hours.fixed and (self.asleep.fixed or 0) > self.hours.fixed:
            raise ValueError("has more asleep than hours, though asleep is a part of them")
        if self.pause_costs and not self.pause:
            raise ValueError("has pause_costs but no pause. Add one, as in pause = 1")
        return self


class StatsAlone(BaseModel):
    """Read first, since formulas need the stats' names."""

    stats: StatTable


class Rule(Section):
    title: Annotated[str, _text(60)]
    credit: Annotated[str, _text(400)] = ""
    stats: StatTable
    track: Track
    test: SleepTest
    sleep: Sleep

    def formulas(self) -> Iterator[tuple[str, Formula]]:
        """Each with its key, such as `test.every`."""
        modifiers = ("test.modifiers", self.test.modifiers.items())
        sections = ("track", self.track), ("test", self.test), modifiers, ("sleep", self.sleep)
        for section, entries in sections:
            yield from ((f"{section}.{k}", v) for k, v in entries if isinstance(v, Formula))

    @property
    def operations(self) -> int:
        return sum(formula.operations for _, formula in self.formulas())

    @model_validator(mode="after")
    def _quick_enough(self) -> Self:
        if (count := self.operations) > MAX_FILE_OPERATIONS:
            raise ValueError(
                f"has {count} operations in its formulas, and can have {MAX_FILE_OPERATIONS}"
            )
        return self
