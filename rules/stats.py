"""A ruleset's stats and options, and how typed text becomes their values."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rules.errors import Refusal, quoted
from rules.wording import listed

MAX_STATS_TEXT = 200

Values = Mapping[str, int | str]

# A word, with its number if one follows: T32, T 32, Toughness: 32, Human.
_TOKEN = re.compile(r"([^\W\d_]+)\s*[:=]?\s*([-−+]?[0-9]+(?:\.[0-9]+)?)?|([^\s,;/|·:=]+)")


def fold(text: str) -> str:
    """Letters and digits alone, so that `H’Reli`, `h'reli` and `HRELI` are one word."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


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
    # An option's default, or a stat's example. A stat without one may be left out.
    usual: int | str | None = None

    @property
    def required(self) -> bool:
        return self.usual is not None

    def is_called(self, word: str) -> bool:
        names = (self.key, self.label, self.short or self.key, *self.aliases)
        return fold(word) in map(fold, names)

    def choice(self, word: str) -> str | None:
        return next((choice for choice in self.choices if fold(choice) == fold(word)), None)

    def read(self, text: str) -> int | str:
        if self.choices:
            if choice := self.choice(text):
                return choice
            allowed = listed(self.choices, "or")
        else:
            number = re.fullmatch(r"\+?([0-9]{1,6})(?:[.,]0{1,2})?", text.strip())
            if number and self.low <= int(number[1]) <= self.high:
                return int(number[1])
            allowed = f"a whole number from {self.low} to {self.high}"
        raise Refusal(f"{self.label} must be {allowed}, not {quoted(text)}.")


def read_stats(fields: Sequence[Field], text: str) -> dict[str, int | str]:
    """The stats named in `T32 WP35 Int30` or `Human CON12 END20`, in any order and case."""
    if len(text) > MAX_STATS_TEXT:
        raise Refusal(f"Stats can be {MAX_STATS_TEXT} characters at most. {_hint(fields)}")
    values: dict[str, int | str] = {}
    for word, number, stray in _TOKEN.findall(_join_names(fields, text)):
        named = next((field for field in fields if word and field.is_called(word)), None)
        if named and named.choices and not number:
            continue  # The "Species" of "Species: Human".
        chosen = next((field for field in fields if field.choice(word) and not number), None)
        field = named or chosen
        if field is None:
            raise Refusal(f"I don't know {quoted(word + number or stray)}. {_hint(fields)}")
        if named and not number:
            raise Refusal(f"{field.label} needs a number. {_hint(fields)}")
        if field.key in values:
            raise Refusal(f"{field.label} is given twice in {quoted(text)}.")
        values[field.key] = field.read(number or word)
    if not values:
        raise Refusal(f"No stats were given. {_hint(fields)}")
    return values


def require_all(fields: Sequence[Field], values: Values) -> None:
    if missing := [field.label for field in fields if field.required and field.key not in values]:
        verb = "are" if missing[1:] else "is"
        raise Refusal(f"{listed(missing)} {verb} missing. {_hint(fields)}")


def usual_values(fields: Sequence[Field]) -> dict[str, int | str]:
    return {field.key: field.usual for field in fields if field.usual is not None}


def write_stats(fields: Sequence[Field], values: Values) -> str:
    """The text that `read_stats` reads back."""
    return " ".join(
        f"{'' if field.choices else field.short or field.label}{values[field.key]}"
        for field in fields
        if field.key in values
    )


def _join_names(fields: Sequence[Field], text: str) -> str:
    """Make one word of `H'Reli` and of `Toughness Bonus`."""
    words = re.sub(r"['’‘\u02bc`]", "", unicodedata.normalize("NFKC", text))
    for field in fields:
        for name in (field.label, *field.aliases, *field.choices):
            if " " in name:
                words = re.sub(rf"\b{re.escape(name)}", fold(name), words, flags=re.IGNORECASE)
    return words


def _hint(fields: Sequence[Field]) -> str:
    choices = [f" {f.label}: {listed(f.choices, 'or')}." for f in fields if f.choices]
    return f"Write stats like {write_stats(fields, usual_values(fields))}.{''.join(choices)}"
