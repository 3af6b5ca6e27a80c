"""The `Field` type, with which a ruleset describes each of its stats and options."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.wording import listed

# The values of stats or options, by the key of each one's field.
Values = Mapping[str, int | str]

# The six abilities of d20 games. Each is also known by its first three letters.
ABILITIES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
# Few characters have an ability score below this, and few have a bonus this high. So an unsigned
# number from here up may well be a score.
LOWEST_LIKELY_SCORE = 8

# A spreadsheet may write 32 as 32.0 or 32,00.
_WHOLE_NUMBER = re.compile(r"(?:\+|(?P<minus>[-−–]))?(?P<digits>\d{1,6})(?:[.,]0{1,2})?")


def whole_number(text: str) -> int | None:
    """The number that the text holds, or None if it holds anything else."""
    if not (found := _WHOLE_NUMBER.fullmatch(text.strip())):
        return None
    return -int(found["digits"]) if found["minus"] else int(found["digits"])


def fold(text: str) -> str:
    """Reduce text to lower-case letters and digits, so that `O’Hara` and `OHARA` compare equal."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


class Derived(NamedTuple):
    """A bonus that is ordinarily the stat `source` divided by `divisor`, rounded down."""

    source: str
    divisor: int
    # The names of a trait that multiplies the bonus or adds to it, such as Unnatural Toughness.
    trait: tuple[str, ...] = ()
    # The least that the bonus counts as in play, even if it works out lower.
    lowest: int = 0

    def bonus(self, stat: int, written: int | str | None = None) -> int:
        """The bonus for this value of the stat.

        `written` is what the sheet says: a number is the bonus itself, `x2` doubles the ordinary
        bonus, and None leaves it ordinary.
        """
        if isinstance(written, int):
            return written
        return stat // self.divisor * (int(written.removeprefix("x")) if written else 1)


class FoundrySystem(NamedTuple):
    """How one game system for Foundry VTT adds up a stat, where its exported files don't say."""

    id: str
    # The system stores how many advances (upgrades) were bought, and not the points that they gave.
    counts_advances: bool = False
    # The system's active effects change a stat's total. In other systems they change the parts that
    # are added up to make the total.
    effects_change_totals: bool = False


class Notation(NamedTuple):
    """How a game's books and Foundry VTT systems write a profile, which is a character's stats."""

    # The names of the game's stats that the sleep rules don't use. These are skipped in a pasted
    # profile, while an unknown word is refused.
    unused: tuple[str, ...] = ()
    # The game's words for having bought 0, 1, 2… advances (upgrades) in a stat, and the points that
    # each advance adds.
    advances: tuple[str, ...] = ()
    advance_points: int = 0
    foundry: tuple[FoundrySystem, ...] = ()
    # The key under which those Foundry systems store an addition to a stat's bonus.
    bonus_part: str = ""


@dataclass(frozen=True, slots=True)
class Field:
    """A stat or a rule option: one of `choices`, or a whole number from `low` to `high`."""

    key: str
    label: str
    short: str = ""
    aliases: tuple[str, ...] = ()
    low: int = 0
    high: int = 0
    choices: tuple[str, ...] = ()
    # What each of an option's choices means, in a few words.
    meanings: tuple[str, ...] = ()
    # For a stat, a typical value to show in examples. For an option, the value that it starts with.
    usual: int | str | None = None
    # A stat may be left out if it has a default, or is derived from another stat.
    default: int | str | None = None
    derived: Derived | None = None
    notation: Notation | None = None
    # The stat is the size of a die, so `d8` is read as 8.
    is_die: bool = False

    @property
    def required(self) -> bool:
        return self.default is None and self.derived is None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.short, self.label, self.key, *self.aliases)))

    @property
    def ability(self) -> str | None:
        """The d20 ability, such as `constitution`, that this stat is a bonus for, or None.

        A stat counts if it can be negative, has a label of several words, and is keyed by an
        ability's name, such as CON. People may then type their ability score for it by mistake.
        """
        if self.low >= 0 or " " not in self.label:
            return None
        return next((name for name in ABILITIES if fold(self.key) in (name, name[:3])), None)

    @property
    def is_save(self) -> bool:
        """Whether the label says that this stat is a saving throw."""
        return not {"save", "saves", "saving"}.isdisjoint(self.label.casefold().split())

    def explained(self, value: int | str) -> str:
        """Write an option's value as `meaning (value)`, or alone if no meaning is listed."""
        meaning = dict(zip(self.choices, self.meanings, strict=False)).get(str(value))
        return f"{meaning} ({value})" if meaning else str(value)

    def is_called(self, word: str) -> bool:
        return fold(word) in filter(None, map(fold, self.names))

    def find_choice(self, word: str) -> str | None:
        """The choice that a typed word means, in its proper spelling, or None if there is none."""
        return next((choice for choice in self.choices if fold(choice) == fold(word)), None)

    def read(self, text: str) -> int | str:
        """Read this field's value from text.

        Raises a `Refusal` unless the field allows that value.
        """
        if self.choices:
            if choice := self.find_choice(text):
                return choice
            allowed = listed(self.choices, "or")
        else:
            number = whole_number(re.sub(r"^ *[dD]", "", text) if self.is_die else text)
            if number is not None and self.low <= number <= self.high:
                return number
            allowed = f"a whole number from {self.low} to {self.high}"
        raise Refusal(f"{self.label} must be {allowed}, not {quoted(text)}.")


def field_called(fields: Sequence[Field], word: str) -> Field | None:
    """The field with that name. If it is one field's key and another's label, the key wins."""
    called = [field for field in fields if field.is_called(word)]
    return min(called, key=lambda f: fold(word) not in (fold(f.short), fold(f.key)), default=None)


def notation_of(fields: Sequence[Field]) -> Notation:
    """The game's notation, which any one of its fields may carry. It is empty if none does."""
    return next((field.notation for field in fields if field.notation), Notation())


def usual_values(fields: Sequence[Field]) -> dict[str, int | str]:
    """An everyday value for each field: its example if it has one, or else its default."""
    examples = {field.key: field.usual for field in fields if field.usual is not None}
    return with_defaults(fields, examples)


def with_defaults(fields: Sequence[Field], values: Values) -> dict[str, int | str]:
    """The values, with a default for each field that has one and was not given."""
    return {f.key: f.default for f in fields if f.default is not None} | dict(values)
