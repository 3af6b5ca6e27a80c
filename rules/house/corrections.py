"""Works out what a mistyped line of a rule file should be, so that a refusal can show it."""

import re
from decimal import Decimal
from math import ceil

import tomli

from rules.gametime import DAY, HOUR

_KEY_AND_VALUE = re.compile(r"(?P<key>[\w.\- ]{1,40}?) *[=:] *(?P<value>.{1,200})")
_COMMENT = re.compile(r" +#[^\"“”]*$")
_LENGTH = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,4})?) ?([a-z]*)")
_HOURS_AND_MINUTES = re.compile(r"([0-9]{1,4}) ?[h:] ?([0-5][0-9]) ?m?")
_MINUTES_IN = {
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 1),
    **dict.fromkeys(["", "h", "hr", "hrs", "hour", "hours"], HOUR),
    **dict.fromkeys(["d", "day", "days"], DAY),
}
_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("“”„«»", '"'))
_HOW_TO_WRITE = "Write key = value, with text, dice and formulas in quotes"


def advice_for_line(line: str) -> str:
    """Tell the author how to fix a line that is not valid TOML, with the fixed line if possible."""
    if parts := _KEY_AND_VALUE.fullmatch(_COMMENT.sub("", line.strip())):
        key = re.sub("[ -]+", "_", parts["key"])
        advice, value = _correct_value(parts["value"])
        if (corrected := f"{key} = {value}") != line.strip() and _is_toml(corrected):
            return f"{advice}: {corrected}"
    if re.search("[“”‘’„]", line):
        return 'Put text in straight quotes, "like this", not curly ones.'
    return f'{_HOW_TO_WRITE}: dice = "3d6"'


def as_bare_hours(text: str) -> str | None:
    """Turn `20 hours`, `7h30` or `45 minutes` into the number of hours that a rule file takes.

    Returns None if the text is not a length of time with a unit.
    """
    text = _with_decimal_point(text.strip().casefold())
    if clock := _HOURS_AND_MINUTES.fullmatch(text):
        minutes = Decimal(int(clock[1]) * HOUR + int(clock[2]))
    elif (length := _LENGTH.fullmatch(text)) and length[2] in _MINUTES_IN and not text.isdecimal():
        minutes = Decimal(length[1]) * _MINUTES_IN[length[2]]
    else:
        return None
    # Only a multiple of 3 minutes is an exact decimal of an hour. Any other is written as a
    # fraction.
    whole_minutes = ceil(minutes)
    return f'"{whole_minutes}/60"' if whole_minutes % 3 else f"{Decimal(whole_minutes) / HOUR}"


def _correct_value(value: str) -> tuple[str, str]:
    """Guess what is wrong with a value. Returns a piece of advice, and the corrected value."""
    if _is_toml(f"key = {value}"):
        return "Write it like this", value
    if value.casefold() in _TRUTHS:
        return "Write true or false, in lower case", _TRUTHS[value.casefold()]
    if (straight := _with_straight_quotes(value)) != value:
        return "Use straight quotes, not curly ones", straight
    if _is_toml(f"key = {(plain := re.sub('[−–—]', '-', value))}"):
        return "Use the keyboard's minus sign", plain
    if (pointed := _with_decimal_point(value)) != value:
        return "Use a decimal point", pointed
    if re.fullmatch(r"[-+]?[0-9]{1,3}([, ][0-9]{3})+|0[0-9]+", value):
        number = int(re.sub("[, ]", "", value))
        return "Write the number with no separator or leading 0", str(number)
    if bare := as_bare_hours(value):
        return "Write hours as a bare number", bare
    if value.startswith("{"):
        return _HOW_TO_WRITE, re.sub(r"= *([^\s\"',{}][^\",{}]*?)(?= *[,}])", r'= "\1"', value)
    return _HOW_TO_WRITE, value if value.startswith("[") else '"' + value.strip('"') + '"'


def _with_straight_quotes(value: str) -> str:
    """Replace curly quotation marks with straight ones. An apostrophe inside a word is kept."""
    return re.sub(r"(?<!\w)[‘’]|[‘’](?!\w)", '"', value.translate(_STRAIGHT_QUOTES))


def _with_decimal_point(text: str) -> str:
    """Replace the decimal comma in a leading number, so that `7,5` becomes `7.5`."""
    return re.sub(r"^([-+]?[0-9]+),([0-9]{1,2})(?![0-9,])", r"\1.\2", text)


def _is_toml(line: str) -> bool:
    try:
        tomli.loads(line)
    except (tomli.TOMLDecodeError, RecursionError):
        return False
    return True
