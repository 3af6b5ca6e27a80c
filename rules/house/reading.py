"""A rule file's text to a `Rule`, or to a refusal that names each mistake."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rules.errors import Refusal, quoted
from rules.house.file_format import Rule, Section, Sleep, SleepTest, Stat, StatsAlone, Track
from rules.house.formula import near
from rules.wording import listed

MAX_TEXT = 16_000
# tomllib takes quadratic time on one long dotted key.
MAX_LINE = 2000
MISTAKES_TOLD = 5

_SECTIONS: dict[str, type[Section]] = {
    "": Rule,
    "stats": Stat,
    "track": Track,
    "test": SleepTest,
    "sleep": Sleep,
}
# By the type of pydantic's error.
_CAUSES = {
    "missing": "is missing",
    "string_type": "must be text in quotes",
    "int_type": "must be a whole number, and not a formula",
    "bool_type": "must be true or false, with no quotes",
    "list_type": 'must be a list, such as ["tired", "worn out"]',
    "dict_type": "must be a table of names, each with its value",
    "model_type": "must be a heading in single square brackets, with its keys below",
    "too_short": "needs at least one entry, such as [stats.GRIT]",
    "too_long": "can have {max_length} entries at most",
    "greater_than_equal": "can be {ge:,} at the lowest",
    "less_than_equal": "can be {le:,} at the highest",
    "value_error": "{error}",
}


def read_rule(text: str) -> Rule:
    document = _document(text)
    try:
        stats = StatsAlone.model_validate(document).stats if "stats" in document else {}
        return Rule.model_validate(document, context={k: stat.usual for k, stat in stats.items()})
    except ValidationError as error:
        raise refusal(list(_mistakes(error.errors(), "stats" in document))) from None


def refusal(mistakes: Sequence[str]) -> Refusal:
    told = [one if one.endswith("?") else f"{one}." for one in mistakes[:MISTAKES_TOLD]]
    if not told[1:]:
        return Refusal(f"In the rule file, {told[0]}")
    more = [f"There are {len(mistakes) - len(told)} more."] if mistakes[MISTAKES_TOLD:] else []
    return Refusal("\n".join(["In the rule file:", *(f"• {one}" for one in told), *more]))


def _document(text: str) -> dict[str, Any]:
    lines = text.split("\n")
    if len(text) > MAX_TEXT or max(map(len, lines)) > MAX_LINE:
        raise Refusal(
            f"A rule file can have {MAX_TEXT:,} characters, and {MAX_LINE:,} on one line."
        )
    # Copying from a web page or a chat brings odd spaces and code fences along.
    text = re.sub(r"(?m)^ *```\w* *$", "", re.sub(r"[^\S\n]", " ", text))
    try:
        # The last newline gives a mistake on the last line its number.
        document = tomllib.loads(f"{text}\n", parse_float=Decimal)
    except (RecursionError, ArithmeticError):
        raise Refusal("The rule file has a list or a number that is far too large.") from None
    except tomllib.TOMLDecodeError as error:
        raise Refusal(_not_toml(str(error), lines)) from None
    if not document:
        raise Refusal("The rule file has no keys. /rules offers one to start from.")
    return document


def _not_toml(error: str, lines: list[str]) -> str:
    if not (place := re.search(r" \(at line (\d+), column \d+\)$", error)):
        return "The rule file ends inside a text or a list. Close its quotes or its bracket."
    line = "".join(lines[int(place[1]) - 1 : int(place[1])])
    if "overwrite" in error or "twice" in error or "Duplicate" in error:
        advice = "That is given twice. Keep one."
    elif re.search("[“”‘’„]", line):
        advice = 'Put text in straight quotes, "like this", not curly ones.'
    elif line.count("{") > line.count("}"):
        advice = "Keep everything from { to } on one line."
    else:
        advice = 'Write key = value, with text, dice and formulas in quotes: dice = "3d6".'
    cause = error[: place.start()][:100]
    return f"Line {place[1]} of the rule file, {quoted(line)}, is not TOML ({cause}). {advice}"


def _mistakes(errors: list[ErrorDetails], has_stats: bool) -> Iterator[str]:
    """Unknown keys come first, and the key that one was meant to be is not also called missing."""
    meant = set()
    for error in sorted(errors, key=lambda error: error["type"] != "extra_forbidden"):
        parts = [part for part in error["loc"] if part != "[key]"]
        if error["type"] == "extra_forbidden":
            key, advice = _meant([str(part) for part in parts])
            meant.add(key)
            yield f"{_path(parts)} is not a key that I know. {advice}"
        elif error["type"] == "missing" and _path(parts) in meant:
            continue
        elif has_stats or error["type"] != "value_error":
            cause = _CAUSES.get(error["type"], "is not what this key takes")
            yield f"{_path(parts) or 'the rule'} {cause.format(**error.get('ctx', {}))}"


def _meant(parts: list[str]) -> tuple[str, str]:
    """The key that an unknown one may stand for, and what to do about it."""
    *above, key = parts
    known = list(_SECTIONS[above[0] if above else ""].model_fields)
    homes = [name for name, section in _SECTIONS.items() if key in section.model_fields]
    if homes and (home := homes[0]):
        heading = "a stat's heading, such as [stats.GRIT]" if home == "stats" else f"[{home}]"
        return f"{home}.{key}", f"It belongs under {heading}"
    if homes:
        return key, "It belongs at the top, above every heading"
    if spelling := near(key, known):
        return ".".join([*above, spelling]), f"Did you mean {spelling}?"
    return "", f"Here I know {listed(known)}"


def _path(parts: Sequence[int | str]) -> str:
    """`test.every`, or `track.levels.2` for the second of a list."""
    words = (str(part + 1) if isinstance(part, int) else quoted(part)[1:-1] for part in parts)
    return ".".join(words)
