"""How a ruleset describes its stats and options."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.wording import listed

Values = Mapping[str, int | str]

_ABILITIES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
# The six scores of d20 games, in full and in short.
ABILITIES = frozenset(name for full in _ABILITIES for name in (full, full[:3]))

_WHOLE_NUMBER = re.compile(r"(?:\+|([-−–]))?(\d{1,6})(?:[.,]0{1,2})?")


def fold(text: str) -> str:
    """Letters and digits alone, so that `O’Hara`, `o'hara` and `OHARA` are one word."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


class Derived(NamedTuple):
    """A bonus that is the stat `source` // `divisor`, unless a sheet gives another."""

    source: str
    divisor: int
    # The names of the trait that multiplies it or adds to it.
    trait: tuple[str, ...] = ()


class FoundrySystem(NamedTuple):
    """What an actor's shape doesn't show about the Foundry VTT system that wrote it."""

    id: str
    # It stores how many advances were bought, and not the points that they gave.
    counts_advances: bool = False
    # It adds up a stat before active effects apply. Others add up what the effects leave.
    effects_change_totals: bool = False


class Notation(NamedTuple):
    """How a game's own profiles are written."""

    # What else a profile lists. These are skipped, while an unknown word is refused.
    unused: tuple[str, ...] = ()
    # The words for 0, 1, 2… advances in a stat, and what each advance adds.
    advances: tuple[str, ...] = ()
    advance_points: int = 0
    foundry: tuple[FoundrySystem, ...] = ()
    # What those systems call the part of a stat that adds to its bonus.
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
    # A stat's example, or the value that an option starts with.
    usual: int | str | None = None
    # A stat may be left out if it has either of these.
    default: int | str | None = None
    derived: Derived | None = None
    notation: Notation | None = None

    @property
    def required(self) -> bool:
        return self.default is None and self.derived is None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.short, self.label, self.key, *self.aliases)))

    @property
    def long_names(self) -> list[str]:
        """`CON save`, `Constitution save` and so on, for `Constitution save bonus`."""
        words = self.label.split()
        return [
            " ".join([first, *words[1:end]])
            for end in range(2, len(words) + 1)
            for first in (self.key, words[0])
        ]

    @property
    def is_named_like_a_score(self) -> bool:
        """A bonus whose key alone, such as CON, doesn't say that it is one."""
        return self.low < 0 and bool(self.long_names) and fold(self.key) in ABILITIES

    def explained(self, value: int | str) -> str:
        meaning = dict(zip(self.choices, self.meanings, strict=False)).get(str(value))
        return f"{meaning} ({value})" if meaning else str(value)

    def is_called(self, word: str) -> bool:
        return fold(word) in filter(None, map(fold, self.names))

    def choice(self, word: str) -> str | None:
        return next((choice for choice in self.choices if fold(choice) == fold(word)), None)

    def read(self, text: str) -> int | str:
        if self.choices:
            if choice := self.choice(text):
                return choice
            allowed = listed(self.choices, "or")
        else:
            if number := _WHOLE_NUMBER.fullmatch(text.strip()):
                value = -int(number[2]) if number[1] else int(number[2])
                if self.low <= value <= self.high:
                    return value
            allowed = f"a whole number from {self.low} to {self.high}"
        raise Refusal(f"{self.label} must be {allowed}, not {quoted(text)}.")


def field_called(fields: Sequence[Field], word: str) -> Field | None:
    """Where two fields share a word, a short name or a key counts before a label."""
    called = [field for field in fields if field.is_called(word)]
    return min(called, key=lambda f: fold(word) not in (fold(f.short), fold(f.key)), default=None)


def notation_of(fields: Sequence[Field]) -> Notation:
    return next((field.notation for field in fields if field.notation), Notation())


def usual_values(fields: Sequence[Field]) -> dict[str, int | str]:
    examples = {field.key: field.usual for field in fields if field.usual is not None}
    return with_defaults(fields, examples)


def with_defaults(fields: Sequence[Field], values: Values) -> dict[str, int | str]:
    """Readers leave defaults out, so that an edit changes only the stats that it names."""
    return {f.key: f.default for f in fields if f.default is not None} | dict(values)
