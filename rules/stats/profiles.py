"""Splitting typed stats or a pasted profile into names and their values."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.stats.fields import Field, field_called, fold, notation_of
from rules.stats.writing import hint

_LETTER = r"[^\W\d_]"
_NUMBER = r"[-−–+]?[0-9]+(?:\.[0-9]+)?"
_BRACKET = r"\([^()]{1,12}\)"
# `42`, `42 (8)` or `(8) 42`; what a trait gives, `(x2)` or `x2`; or the dash of a missing stat.
_VALUE = (
    rf"[x×*] ?[0-9]+|[0-9]+[x×](?!\w)"
    rf"|(?:{_BRACKET} ?)?{_NUMBER}(?: ?{_BRACKET}(?![0-9]))?|{_BRACKET}|[-−–—]+"
)
_SEPARATORS = r"\s,;/|·•:="


class Entry(NamedTuple):
    """`field` is None for a name that the rules don't use."""

    name: str
    field: Field | None
    is_trait: bool = False
    value: str = ""


def entries(fields: Sequence[Field], text: str) -> Iterator[Entry]:
    """Each name with its value, whether they alternate or all the names come first."""
    names: list[Entry] = []
    values: list[str] = []
    for token in _tokens(fields, text):
        if isinstance(token, str):
            values.append(token)
        elif token.value:
            yield token
        elif values:
            yield from _paired(fields, names, values)
            names, values = [token], []
        else:
            names.append(token)
    yield from _paired(fields, names, values)


def split_bracket(value: str) -> tuple[str, str]:
    """The `42` and the `8` of `42 (8)`."""
    bracket = re.search(_BRACKET, value)
    number = f"{value[: bracket.start()]} {value[bracket.end() :]}".strip() if bracket else ""
    return (number, bracket[0][1:-1].strip()) if bracket and number else (value, "")


def _tokens(fields: Sequence[Field], text: str) -> Iterator[Entry | str]:
    """Names and values. A choice is a name that comes with its value."""
    pattern, meanings = _vocabulary(tuple(fields))
    for token in pattern.finditer(_tidy(text)):
        if token["value"]:
            yield token["value"]
            continue
        entry = meanings.get(fold(token["name"] or ""))
        # A sheet may repeat a name in brackets, in short.
        echo = meanings.get(fold(token["echo"])) if token["echo"] else entry
        if entry is None or echo is None or echo.field != entry.field:
            raise Refusal(f"I don't know {quoted(token[0])}. {hint(fields)}")
        if entry.value or not (entry.field and entry.field.choices):
            yield entry


def _paired(fields: Sequence[Field], names: list[Entry], values: list[str]) -> list[Entry]:
    if len(names) > 1 and len(values) > 1 and len(names) != len(values):
        raise Refusal(
            f"There are {len(names)} names from {names[0].name} to {names[-1].name}, but"
            f" {len(values)} numbers after them. Give each one number. {hint(fields)}"
        )
    if len(names) > len(values):
        raise Refusal(f"{names[0].name} needs a number. {hint(fields)}")
    if len(values) > len(names):
        raise Refusal(f"I don't know what {quoted(values[len(names)])} is for. {hint(fields)}")
    paired = [name._replace(value=value) for name, value in zip(names, values, strict=True)]
    # Books print a bonus before its number, so in a row of numbers it may be the next one's.
    sources = {field.derived.source for field in fields if field.derived}
    for left, right in pairwise(paired):
        may_own = right.field and right.field.key in sources and "(" not in right.value
        if may_own and " (" in left.value:
            raise Refusal(
                f"The bracket in {quoted(f'{left.value} {right.value}')} could belong to"
                f" {left.name} or to {right.name}. Join it to its number, as in 42(8)."
            )
    return paired


@lru_cache(maxsize=64)
def _vocabulary(fields: tuple[Field, ...]) -> tuple[re.Pattern[str], dict[str, Entry]]:
    """The pattern of one token, and what each folded name means. Later meanings win."""
    words = [(name, Entry(name, None)) for name in notation_of(fields).unused]
    for field in fields:
        trait = field.derived.trait if field.derived else ()
        words += [(name, Entry(trait[0], field, is_trait=True)) for name in trait]
        words += [(choice, Entry(field.label, field, value=choice)) for choice in field.choices]
    for name in (name for field in fields for name in field.names):
        if meant := field_called(fields, name):
            words.append((name, Entry(meant.label, meant)))
    names = "|".join(map(_spellings, sorted((w for w, _ in words), key=len, reverse=True)))
    pattern = (
        rf"(?P<name>{names})(?!{_LETTER})(?: ?\((?P<echo>{_LETTER}+)\))?"
        rf"|(?P<value>{_VALUE})|[^{_SEPARATORS}]+"
    )
    return re.compile(pattern, re.IGNORECASE), {fold(word): entry for word, entry in words}


def _spellings(name: str) -> str:
    """A pattern for the name as it stands, or with other gaps between its words."""
    name = _tidy(name)
    loose = "[ _-]?".join(re.findall(r"[^\W_]+", name)) or re.escape(name)
    return f"(?:{re.escape(name)}|{loose}){'(?![0-9])' if name[-1:].isdigit() else ''}"


def _tidy(text: str) -> str:
    """One line, without apostrophes. A raised digit is a bonus, and not part of its number."""
    text = re.sub("[⁰¹²³⁴-⁹]+", r"(\g<0>)", text)
    return " ".join(re.sub(r"['’‘\u02bc`]", "", unicodedata.normalize("NFKC", text)).split())
