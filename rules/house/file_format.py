"""The pydantic models of a rule file: its sections, their keys, and what each key accepts.

GMs' own files use these keys, so none may be renamed. `docs/house-rules.md` explains each.

The text of a `ValueError` here is shown to the GM after the name of the key at fault, as in "track
has both knockout and final".
"""

import keyword
import re
from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    field_validator,
    model_validator,
)
from pydantic import Field as Key

from rules.gametime import DAY, HOUR, YEAR
from rules.house.body import LONGEST_WAIT, MAX_LEVEL, MAX_STATS
from rules.house.formula import LARGEST_NUMBER, Bounds, Formula
from rules.house.values import (
    MOST_SIDES,
    DiceFormula,
    formula_of,
    number_without_quotes,
    read_dice_formula,
    sides_of_die,
    text_of_up_to,
)
from rules.stats import fold

MAX_STAT = 1000
MAX_MODIFIERS = 8
MAX_FILE_OPERATIONS = 100
# The fewest minutes that a file may put between two tests.
SHORTEST_GAP = 10
LONGEST_SLEEP = 30 * DAY

_ANY = Bounds(-LARGEST_NUMBER, LARGEST_NUMBER)
_LEVELS = Bounds(0, LARGEST_NUMBER)
_ONE_LEVEL = Formula("1", _LEVELS, {})
_RESERVED = ("level", "n", "min", "max", *map(fold, keyword.kwlist))
_KEYS_THAT_NEED_DICE = (
    *("at_least", "at_most", "modifiers", "hits", "explode", "wild"),
    *("worst_of_two", "best_of_two", "reroll"),
)


def _check_stat_key(key: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,11}", key):
        raise ValueError("must be named by up to 12 of A to Z, digits and _, with a letter first")
    if fold(key) in _RESERVED:
        raise ValueError("has a name that formulas use for something else. Choose another")
    return key


StatValue = Annotated[int, Key(ge=-MAX_STAT, le=MAX_STAT), BeforeValidator(number_without_quotes)]
Name = Annotated[str, text_of_up_to(30)]
TestHours = Annotated[Formula, formula_of(Bounds(SHORTEST_GAP, YEAR, of_hours=True), "level", "n")]
TestNumber = Annotated[Formula, formula_of(_ANY, "level", "n")]
Condition = Annotated[Formula, formula_of(_ANY, "level", "n", is_condition=True)]
Sides = Annotated[
    Formula, formula_of(Bounds(0, MOST_SIDES), "level", "n"), BeforeValidator(sides_of_die)
]


class Section(BaseModel):
    """The base of every part of a rule file. It refuses unknown keys and values of a wrong type."""

    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, arbitrary_types_allowed=True
    )


class Stat(Section):
    """A `[stats.NAME]` section: one number that each character has."""

    label: Name
    low: StatValue
    high: StatValue
    default: StatValue | None = None

    @property
    def usual(self) -> int:
        """A typical character's value: the default, or else the middle of the range.

        A stat that can be negative is taken to be a bonus, so its typical value is at most 2.
        """
        if self.default is not None:
            return self.default
        middle = (self.low + self.high) // 2
        return min(middle, 2) if self.low < 0 else middle

    @model_validator(mode="after")
    def _check_label_and_bounds(self) -> Self:
        if fold(self.label)[:1].isdigit():
            raise ValueError("has a label that starts with a digit, which reads as its value")
        if self.low > self.high:
            raise ValueError(f"has a low of {self.low}, which is above its high of {self.high}")
        if not self.low <= self.usual <= self.high:
            raise ValueError(f"has a default of {self.default}, outside its low and high")
        return self


def _check_and_capitalize_stats(stats: dict[str, Stat]) -> dict[str, Stat]:
    """Return the stats with their keys in capitals, or raise if two have names that look alike.

    Players may type either a stat's key or its label, so each of those must mean only one stat.
    """
    owners: dict[str, str] = {}
    for key, stat in stats.items():
        for word in filter(None, (fold(key), fold(stat.label))):
            if owners.setdefault(word, key) != key:
                raise ValueError(
                    f"has {owners[word]} and {key}, whose names or labels look alike. Rename one"
                )
    return {key.upper(): stat for key, stat in stats.items()}


StatTable = Annotated[
    dict[Annotated[str, AfterValidator(_check_stat_key)], Stat],
    Key(min_length=1, max_length=MAX_STATS),
    AfterValidator(_check_and_capitalize_stats),
]


class Track(Section):
    """The `[track]` section: the levels of tiredness, and what happens at the highest one."""

    name: Name
    limit: Annotated[Formula, formula_of(Bounds(1, MAX_LEVEL))]
    at_limit: Annotated[str, text_of_up_to(50)]
    knockout: (
        Annotated[Formula, formula_of(Bounds(1, LONGEST_SLEEP, of_hours=True), "level")] | None
    ) = None
    final: bool = False
    levels: Annotated[list[Annotated[str, text_of_up_to(120)]], Key(max_length=20)] = []

    @model_validator(mode="after")
    def _check_ending(self) -> Self:
        if self.knockout and self.final:
            raise ValueError("has both knockout and final. Keep one")
        return self


class SleepTest(Section):
    """The `[test]` section: when a character who stays awake is tested, and with what dice."""

    name: Name
    first: TestHours
    every: TestHours | None = None
    dice: Annotated[DiceFormula, PlainValidator(read_dice_formula)] | None = None
    hits: Annotated[Formula, formula_of(Bounds(1, MOST_SIDES), "level", "n")] | None = None
    explode: bool = False
    wild: Sides | None = None
    at_least: TestNumber | None = None
    at_most: TestNumber | None = None
    modifiers: Annotated[dict[Name, TestNumber], Key(max_length=MAX_MODIFIERS)] = {}
    worst_of_two: Condition | None = None
    best_of_two: Condition | None = None
    failure: Annotated[Formula, formula_of(_LEVELS, "level", "n", "margin")] = _ONE_LEVEL
    reroll: Name = ""

    @property
    def by_margin(self) -> bool:
        """Whether the cost of a failure depends on how far the roll missed."""
        return "margin" in self.failure.names

    @field_validator("modifiers", mode="before")
    @classmethod
    def _check_modifiers_have_names(cls, value: object) -> object:
        if isinstance(value, str | int) and len(formula := " ".join(str(value).split())) <= 60:
            name = formula if re.fullmatch("[A-Za-z]+", formula) else "bonus"
            raise ValueError(f'needs a name for each: modifiers = {{ {name} = "{formula}" }}')
        return value

    @model_validator(mode="after")
    def _check_dice(self) -> Self:
        for key in _KEYS_THAT_NEED_DICE:
            if getattr(self, key) and not self.dice:
                raise ValueError(f'has {key} but no dice. Add some, as in dice = "3d6"')
        if self.dice and bool(self.at_least) == bool(self.at_most):
            raise ValueError("has dice, so it needs either at_least or at_most, and not both")
        if self.by_margin and not self.dice:
            raise ValueError('has a failure by margin but no dice. Add some, as in dice = "d6"')
        return self

    @model_validator(mode="after")
    def _check_kind_of_dice(self) -> Self:
        if self.hits and (self.explode or (self.wild and self.wild.fixed != 0)):
            other = "explode" if self.explode else "wild"
            raise ValueError(f"has both hits and {other}, which don't work together. Keep one")
        if self.explode and self.at_most:
            raise ValueError("has explode, which works only with at_least")
        return self


class Sleep(Section):
    """The `[sleep]` section: how long a full rest takes, and what sleep does for a character."""

    hours: Annotated[Formula, formula_of(Bounds(HOUR, LONGEST_SLEEP, of_hours=True), "level")]
    asleep: (
        Annotated[Formula, formula_of(Bounds(0, LONGEST_SLEEP, of_hours=True), "level")] | None
    ) = None
    removes: Annotated[Formula, formula_of(_LEVELS, "level")] = _ONE_LEVEL
    heals: Annotated[Formula, formula_of(_LEVELS, "level", "slept")] | None = None
    nap: Annotated[Formula, formula_of(Bounds(0, YEAR, of_hours=True), "level", "slept")] | None = (
        None
    )
    wait: Annotated[Formula, formula_of(Bounds(0, LONGEST_WAIT, of_hours=True), "level")] | None = (
        None
    )
    pause: (
        Annotated[Formula, formula_of(Bounds(0, LONGEST_WAIT, of_hours=True), "level")] | None
    ) = None
    pause_costs: Annotated[Formula, formula_of(Bounds(0, DAY, of_hours=True), "level")] | None = (
        None
    )

    @model_validator(mode="before")
    @classmethod
    def _remove_nothing_by_default_if_it_heals(cls, keys: object) -> object:
        return {"removes": 0} | keys if isinstance(keys, dict) and "heals" in keys else keys

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.asleep and self.hours.fixed and (self.asleep.fixed or 0) > self.hours.fixed:
            raise ValueError("has more asleep than hours, though asleep is a part of them")
        if self.pause_costs and not self.pause:
            raise ValueError("has pause_costs but no pause. Add one, as in pause = 1")
        return self


class StatsAlone(BaseModel):
    """Only the stats of a rule file. They are read first, because formulas need their names."""

    stats: StatTable


class Rule(Section):
    """A whole rule file, checked and with its formulas compiled."""

    title: Annotated[str, text_of_up_to(60)]
    credit: Annotated[str, text_of_up_to(400)] = ""
    stats: StatTable
    track: Track
    test: SleepTest
    sleep: Sleep

    def formulas(self) -> Iterator[tuple[str, Formula]]:
        """Every formula in the file with its key, such as `test.every`."""
        for part in self.test.dice or ():
            yield "test.dice", part
        modifiers = ("test.modifiers", self.test.modifiers.items())
        sections = ("track", self.track), ("test", self.test), modifiers, ("sleep", self.sleep)
        for section, entries in sections:
            yield from ((f"{section}.{k}", v) for k, v in entries if isinstance(v, Formula))

    @property
    def operations(self) -> int:
        """The number of operations in all the file's formulas, as a measure of how slow it is."""
        return sum(formula.operations for _, formula in self.formulas())

    @model_validator(mode="after")
    def _check_operations(self) -> Self:
        if (count := self.operations) > MAX_FILE_OPERATIONS:
            raise ValueError(
                f"has {count} operations in its formulas, and can have {MAX_FILE_OPERATIONS}"
            )
        return self
