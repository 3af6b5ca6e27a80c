"""Splits typed stats, or a stat block pasted from a book, into names and their values."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.stats.fields import Field, fold
from rules.stats.numbers import BRACKET, looks_like_a_score, split_bracket
from rules.stats.stat_names import NumberRole, StatName, stat_names
from rules.stats.writing import hint

_LETTER = r"[^\W\d_]"
_NUMBER = r"[-−–+]?[0-9]+(?:\.[0-9]+)?"
_VALUE = "|".join(
    [
        r"[x×*] ?[0-9]+|[0-9]+[x×](?!\w)",  # x2
        rf"(?:{BRACKET} ?)?{_NUMBER}(?: ?{BRACKET}(?![0-9]))?",  # 42, 42 (8) or (8) 42
        BRACKET,  # (x2)
        r"[-−–—]+",  # The dash that a profile prints for a missing stat.
    ]
)
_DIE = r"d[0-9]+"
_SEPARATORS = r"\s,;/|·•:="
_SAVES_HEADING = re.compile(r"(?<![a-z])(?:saving throws?|saves?)\b", re.IGNORECASE)
# Matches the start of a Markdown table: its headings, which have no digits, and the `---|---` line
# below them.
_TABLE_DIVIDER = re.compile(r"^(?P<headings>\D*?):?[-–—]+:?(?: ?\| ?:?[-–—]+:?)+")
# Matches headings such as `Stat | Value`, which name no stat themselves.
_TWO_COLUMN_HEADINGS = re.compile(r"\W*(?:stat|characteristic|ability)s?\W+(?:value|score)s?", re.I)


class NamedValue(NamedTuple):
    """A stat's name, and the text of the value that was written for it."""

    name: StatName
    value: str


class _SavesHeading:
    """The token for a heading such as `Saving Throws`, after which `Con +5` means the save."""


def read_named_values(fields: Sequence[Field], text: str) -> Iterator[NamedValue]:
    """Yield each stat's name with its value. Raises a `Refusal` if they can't be paired up.

    Names and values may alternate, as in `T 45 WP 30`. Or the names may come first, as in
    `T WP 45 30`, which is how a pasted table reads.
    """
    names: list[StatName] = []
    values: list[str] = []
    is_under_saves = False
    for token in _tokenize(fields, text):
        if isinstance(token, NamedValue):
            yield token
        elif isinstance(token, str):
            values.append(token)
        else:
            if values:
                yield from _pair_up(fields, names, values, is_under_saves)
                names, values = [], []
            if isinstance(token, _SavesHeading):
                is_under_saves = True
            else:
                names.append(token)
    yield from _pair_up(fields, names, values, is_under_saves)


def _tokenize(
    fields: Sequence[Field], text: str
) -> Iterator[StatName | str | NamedValue | _SavesHeading]:
    """Yield the names, values and headings in the text. An unknown word raises a `Refusal`.

    A value is a string. A choice, such as `Human`, is a `NamedValue`, since it needs no name.
    """
    pattern, meanings = _build_vocabulary(tuple(fields))
    for token in pattern.finditer(_tidy(_without_markdown(text))):
        if token["value"]:
            yield token["value"]
        elif token["saves"] and any(field.ability for field in fields):
            yield _SavesHeading()
        elif not (meaning := _meaning_of(token, meanings)):
            raise Refusal(f"I don't know {quoted(token[0])}. {hint(fields)}")
        elif isinstance(meaning, NamedValue) or not (meaning.field and meaning.field.choices):
            # A choice shows which stat it is for, so a name such as Species is passed over.
            yield meaning


def _meaning_of(
    token: re.Match[str], meanings: dict[str, StatName | NamedValue]
) -> StatName | NamedValue | None:
    """What a token's name stands for, or None if it is not a known name.

    A bracket may finish a name, as in `Con (save)`, or repeat it, as in `Toughness (T)`.
    """
    if not token["name"]:
        return None
    if whole := meanings.get(fold(token[0])):
        return whole
    name, repeat = meanings.get(fold(token["name"])), meanings.get(fold(token["bracket"] or ""))
    if isinstance(name, StatName) and isinstance(repeat, StatName) and name.field == repeat.field:
        return name
    return None


def _pair_up(
    fields: Sequence[Field], names: list[StatName], values: list[str], is_under_saves: bool
) -> list[NamedValue]:
    """Pair a run of names with the run of values after it.

    Raises a `Refusal` if they don't match.
    """
    if len(names) > 1 and len(values) > 1 and len(names) != len(values):
        raise Refusal(
            f"There are {len(names)} names from {names[0].label} to {names[-1].label}, but"
            f" {len(values)} numbers after them. Give each one number. {hint(fields)}"
        )
    if len(names) > len(values):
        raise Refusal(f"{names[0].label} needs a number. {hint(fields)}")
    if len(values) > len(names):
        raise Refusal(f"I don't know what {quoted(values[len(names)])} is for. {hint(fields)}")
    pairs = list(map(NamedValue, names, values))
    _refuse_unclear_bracket(fields, pairs)
    return list(map(_read_as_save, pairs)) if is_under_saves else pairs


def _refuse_unclear_bracket(fields: Sequence[Field], pairs: list[NamedValue]) -> None:
    """Raise a `Refusal` if a bonus in brackets could belong to the number on either side of it.

    Some books print a bonus before its number, so in `35 (8) 42` the 8 could go with either.
    """
    with_bonus = {field.derived.source for field in fields if field.derived}
    for left, right in pairwise(pairs):
        field = right.name.field
        if field and field.key in with_bonus and " (" in left.value and "(" not in right.value:
            raise Refusal(
                f"The bracket in {quoted(f'{left.value} {right.value}')} could belong to"
                f" {left.name.label} or to {right.name.label}. Join it to its number, as in 42(8)."
            )


def _read_as_save(pair: NamedValue) -> NamedValue:
    """Give a pair the meaning that it has under `Saving Throws`, where `Con +5` is the save.

    A save that the rules don't use is marked as unused. Scores may follow the saves with no heading
    of their own, so a number that could be the stat's score is left to be asked about.
    """
    name, value = pair
    # A bracket, as in `7 (-2)`, shows a score with its modifier.
    could_be_score = looks_like_a_score(value) or bool(split_bracket(value)[1])
    if name.role is not NumberRole.SCORE_OR_BONUS or (name.field and could_be_score):
        return pair
    if name.field and name.field.is_save:
        return NamedValue(name._replace(role=NumberRole.VALUE), value)
    return NamedValue(StatName(name.label, NumberRole.UNUSED), value)


@lru_cache(maxsize=64)
def _build_vocabulary(
    fields: tuple[Field, ...],
) -> tuple[re.Pattern[str], dict[str, StatName | NamedValue]]:
    """Build the pattern that finds these stats' tokens, and a table of what each name means."""
    words: dict[str, StatName | NamedValue] = {
        choice: NamedValue(StatName(field.label, NumberRole.VALUE, field), choice)
        for field in fields
        for choice in field.choices
    }
    words |= stat_names(fields)
    names = "|".join(map(_name_pattern, sorted(words, key=len, reverse=True)))
    values = f"{_VALUE}|{_DIE}" if any(field.is_die for field in fields) else _VALUE
    pattern = (
        rf"(?P<name>{names})(?:(?!{_LETTER})|(?=x[0-9]))(?: ?\((?P<bracket>{_LETTER}+)\))?"
        rf"|(?P<value>{values})|(?P<saves>{_SAVES_HEADING.pattern})|[^{_SEPARATORS}]+"
    )
    meanings = {fold(word): meaning for word, meaning in words.items()}
    return re.compile(pattern, re.IGNORECASE), meanings


def _name_pattern(name: str) -> str:
    """A regular expression for a name, with a space, `_`, `-` or nothing between its words."""
    name = _tidy(name)
    loose = "[ _-]?".join(re.findall(r"[^\W_]+", name)) or re.escape(name)
    return f"(?:{re.escape(name)}|{loose}){'(?![0-9])' if name[-1:].isdigit() else ''}"


def _without_markdown(text: str) -> str:
    """Remove bold marks, and a Markdown table's divider, so that names and values are left."""
    text = text.replace("**", "")
    if not (table := _TABLE_DIVIDER.match(text)):
        return text
    headings = _TWO_COLUMN_HEADINGS.sub("", table["headings"], count=1)
    # A bracket at the end of a cell belongs to that cell's number, so it is joined to it.
    cells = re.sub(rf" (?={BRACKET} *\|)", "", text[table.end() :])
    return f"{headings} {cells}"


def _tidy(text: str) -> str:
    """Put text on one line, without apostrophes.

    A raised digit is a bonus, so `42⁸` becomes `42(8)`.
    """
    text = re.sub("[⁰¹²³⁴-⁹]+", r"(\g<0>)", text)
    return " ".join(re.sub(r"['’‘\u02bc`]", "", unicodedata.normalize("NFKC", text)).split())
