"""Reads a rule file's text into a `Rule`, or raises a refusal that names each mistake."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

# The standard library's TOML reader accepts more from Python 3.15 on. With tomli, a file loads in
# the same way on every version.
import tomli
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rules.errors import Refusal, quoted
from rules.house.corrections import advice_for_line
from rules.house.file_format import Rule, Section, Sleep, SleepTest, Stat, StatsAlone, Track
from rules.house.formula import closest_spelling
from rules.wording import listed

MAX_TEXT = 16_000
# Lines are limited because the TOML reader takes quadratic time on one long dotted key.
MAX_LINE = 2000
MISTAKES_SHOWN = 5

# How a file starts if it is rich text, a PDF or a web page.
_FORMATTED_FILES = ("{\\rtf", "%PDF", "<")
_SECTIONS: dict[str, type[Section]] = {
    "": Rule,
    "stats": Stat,
    "track": Track,
    "test": SleepTest,
    "sleep": Sleep,
}
# Our words for each type of pydantic's errors.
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
    """Parse and check a rule file. Raises a `Refusal` that lists its mistakes, if it has any."""
    document = _parse_toml(text)
    try:
        stats = StatsAlone.model_validate(document).stats if "stats" in document else {}
        return Rule.model_validate(document, context={k: stat.usual for k, stat in stats.items()})
    except ValidationError as error:
        mistakes = list(_describe_errors(error.errors(), has_stats="stats" in document))
        raise refusal_for_mistakes(mistakes) from None


def refusal_for_mistakes(mistakes: Sequence[str]) -> Refusal:
    """Build one refusal that lists the first few mistakes. Each must start with its key."""
    shown = list(map(_with_full_stop, mistakes[:MISTAKES_SHOWN]))
    if not shown[1:]:
        return Refusal(f"In the rule file, {shown[0]}")
    more = [f"There are {len(mistakes) - len(shown)} more."] if mistakes[MISTAKES_SHOWN:] else []
    return Refusal("\n".join(["In the rule file:", *(f"• {one}" for one in shown), *more]))


def _with_full_stop(mistake: str) -> str:
    """End a mistake with a full stop, unless it ends in a question or in a line to be copied."""
    return mistake if re.search(r"\?$|: \w+ = .+$", mistake) else f"{mistake}."


def _parse_toml(text: str) -> dict[str, Any]:
    """Parse a rule file's TOML, and put its keys in lower case. Raises a `Refusal` if it can't."""
    lines = text.split("\n")
    if text.lstrip().startswith(_FORMATTED_FILES):
        raise Refusal(
            "That file has formatting, such as rich text. Save it as plain text, and send that."
            " In TextEdit, choose Format, then Make Plain Text."
        )
    if len(text) > MAX_TEXT or max(map(len, lines)) > MAX_LINE:
        raise Refusal(
            f"A rule file can have {MAX_TEXT:,} characters, and {MAX_LINE:,} on one line."
        )
    # Text that is copied from a web page or a chat often has odd spaces and code fences.
    text = re.sub(r"(?m)^ *```\w* *$", "", re.sub(r"[^\S\n]", " ", text))
    try:
        # With a newline added, a mistake on the last line is not reported as the end of the file.
        document = tomli.loads(f"{text}\n", parse_float=Decimal)
    except (RecursionError, ArithmeticError):
        raise Refusal("The rule file has a list or a number that is far too large.") from None
    except tomli.TOMLDecodeError as error:
        raise Refusal(_explain_toml_error(error, text.split("\n"))) from None
    if not document:
        raise Refusal("The rule file has no keys. /rules offers one to start from.")
    return _with_keys_in_lower_case(document)


def _explain_toml_error(error: tomli.TOMLDecodeError, lines: list[str]) -> str:
    if error.lineno > len(lines):
        return "The rule file ends inside a text or a list. Close its quotes or its bracket."
    line = lines[error.lineno - 1]
    if re.search("overwrite|twice|Duplicate", error.msg):
        advice = "That is given twice. Keep one."
    elif re.match("Unclosed", error.msg):
        advice = "A comma or a closing bracket is missing, on that line or above it."
    else:
        advice = advice_for_line(line)
    return f"Line {error.lineno} of the rule file, {quoted(line)}, is not TOML. {advice}"


def _with_keys_in_lower_case(document: dict[str, Any]) -> dict[str, Any]:
    """Put keys in lower case, because phones and word processors add capitals.

    The names that the author chose for stats and modifiers keep their capitals.
    """
    document = _lower_keys(document, "")
    for name in ("track", "test", "sleep"):
        if isinstance(document.get(name), dict):
            document[name] = _lower_keys(document[name], f"{name}.")
    if isinstance(stats := document.get("stats"), dict):
        document["stats"] = {
            key: _lower_keys(stat, f"stats.{key}.") if isinstance(stat, dict) else stat
            for key, stat in stats.items()
        }
    return document


def _lower_keys(table: dict[str, Any], path: str) -> dict[str, Any]:
    """Put one table's keys in lower case. `path`, such as `test.`, names the table in a refusal."""
    lowered = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise refusal_for_mistakes(
                [f"{_write_path([path + key.lower()])} is given twice. Keep one"]
            )
        lowered[key.lower()] = value
    return lowered


def _describe_errors(errors: list[ErrorDetails], has_stats: bool) -> Iterator[str]:
    """Put pydantic's errors into words for the GM, with unknown keys first.

    If `evry` is reported as a misspelling of `every`, then `every` is not also reported as missing.
    """
    meant = set()
    for error in sorted(errors, key=lambda error: error["type"] != "extra_forbidden"):
        parts = [part for part in error["loc"] if part != "[key]"]
        if error["type"] == "extra_forbidden":
            key, advice = _guess_key([str(part) for part in parts])
            meant.add(key)
            yield f"{_write_path(parts)} is not a key that I know. {advice}"
        elif error["type"] == "missing" and _write_path(parts) in meant:
            continue
        # If the file has no stats, errors in values are left out. Otherwise every formula that uses
        # a stat would be reported as well.
        elif has_stats or error["type"] != "value_error":
            cause = _CAUSES.get(error["type"], "is not what this key takes")
            yield f"{_write_path(parts) or 'the rule'} {cause.format(**error.get('ctx', {}))}"


def _guess_key(parts: list[str]) -> tuple[str, str]:
    """Guess which key an unknown one was meant to be. Returns that key, or "", and advice."""
    *above, key = parts
    known = list(_SECTIONS[above[0] if above else ""].model_fields)
    homes = [name for name, section in _SECTIONS.items() if key in section.model_fields]
    if homes and (home := homes[0]):
        heading = "a stat's heading, such as [stats.GRIT]" if home == "stats" else f"[{home}]"
        return f"{home}.{key}", f"It belongs under {heading}"
    if homes:
        return key, "It belongs at the top, above every heading"
    if spelling := closest_spelling(key, known):
        return ".".join([*above, spelling]), f"Did you mean {spelling}?"
    return "", f"Here I know {listed(known)}"


def _write_path(parts: Sequence[int | str]) -> str:
    """Write where a value is in the file: `test.every`, or `track.levels.2` for a list's second."""
    words = (str(part + 1) if isinstance(part, int) else quoted(part)[1:-1] for part in parts)
    return ".".join(words)
