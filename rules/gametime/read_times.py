"""Reads typed times of day, such as `6am`, `0600` or `dawn`, and tells them from lengths."""

import re

from rules.gametime.calendar import NamedTime
from rules.gametime.read_lengths import IN_HOURS
from rules.gametime.typed_text import Ambiguous
from rules.gametime.units import HOUR, hours, time_of_day

NAMED_TIMES: dict[str, NamedTime] = {
    **dict.fromkeys(("dawn", "sunrise", "morning", "daybreak", "first light"), "dawn"),
    **dict.fromkeys(("noon", "midday"), "noon"),
    **dict.fromkeys(("dusk", "sunset", "evening", "nightfall", "sundown"), "dusk"),
    "midnight": "midnight",
}
# Words such as `until`, which show that a moment follows and not a length.
UNTIL = re.compile(r"^(?:(?:until|till|'?til|to|at|on|by) )+")

_FIGURES = r"(?P<hour>[0-9]{1,2})(?:(?P<mark>[:.]?)(?P<minute>[0-9]{2})(?::00)?)?"
_AM_OR_PM = r" ?(?P<am_pm>[ap])(?:\.?m\.?)?"
_OCLOCK = r" ?(?P<oclock>o'? ?clock)"
# `0600 hours` can be a time of day and `6 hours` can't, so "hours" is matched only after minutes.
_HOURS_AFTER_MINUTES = rf"(?(minute){IN_HOURS}|(?!))"
TIME = re.compile(
    rf"(?:at )?(?:the )?(?:next )?(?:(?P<name>{'|'.join(NAMED_TIMES)})"
    rf"|{_FIGURES}(?:{_AM_OR_PM}|{_OCLOCK}|{_HOURS_AFTER_MINUTES})?)"
)

_NOON = 12 * HOUR
# "Tonight at 5" is 17:00, and "tonight at 4" is 04:00.
_EARLIEST_EVENING = 5 * HOUR
# A bare number up to this, such as `120`, is a number of hours. A higher one, such as `600`, could
# just as well be a time of day.
_LONGEST_COUNT_OF_HOURS = 499


def read_time(words: str) -> int | NamedTime | None:
    """Read a time of day as minutes after midnight, or as a name such as "dawn". None if neither.

    A bare `22` is 22:00. The caller must check that the day is long enough for the result.
    """
    if not (found := TIME.fullmatch(words)):
        return None
    if found["name"]:
        return NAMED_TIMES[found["name"]]
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if minute >= HOUR:
        return None
    if not found["am_pm"]:
        return hour * HOUR + minute
    if not 1 <= hour <= 12:
        return None
    return hour % 12 * HOUR + minute + (_NOON if found["am_pm"] == "p" else 0)


def read_time_at_night(words: str) -> int | NamedTime | None:
    """Like `read_time`, for the time in "tonight at 9", where 9 is 21:00 and 12 is midnight."""
    found, time = TIME.fullmatch(words), read_time(words)
    if not (found and isinstance(time, int)) or found["am_pm"] or found["hour"].startswith("0"):
        return time
    if _EARLIEST_EVENING <= time < _NOON:
        return time + _NOON
    return time - _NOON if time // HOUR == 12 else time


def is_after_midnight(time: int | NamedTime) -> bool:
    """Whether a time during a night comes after midnight, and so belongs to the next date."""
    return time < _NOON if isinstance(time, int) else time in ("midnight", "dawn")


def has_time_word(found: re.Match[str]) -> bool:
    """Whether a match of `TIME` has a word that only a time has: `dawn`, `pm`, `o'clock`."""
    return bool(found["name"] or found["am_pm"] or found["oclock"])


def is_time_of_day(found: re.Match[str], text: str, day_length: int) -> bool:
    """Whether a match of `TIME` is a time, where a length could be meant instead.

    Raises `Ambiguous` if it could be either. `text` is what the user typed.
    """
    if has_time_word(found):
        return True
    if not found["minute"]:
        return False
    if _is_written_as_on_a_clock(found):
        return True
    time = read_time(found[0])
    if not isinstance(time, int) or time > day_length:
        return False
    if _has_two_digit_hour(found) and int(found["hour"]) < 10:
        return True  # Nobody puts a zero before a length, as in `06.30` or `0600 hours`.
    if found["mark"]:
        _refuse_time_or_fraction(found, text, time)
        return False
    _refuse_time_or_count_of_hours(found, text, time)
    return _has_two_digit_hour(found)  # `1800 hours` is a time, and `120 hours` is a length.


def _is_written_as_on_a_clock(found: re.Match[str]) -> bool:
    """Whether the match looks like `6:30` or `1800`, with no unit after it."""
    is_four_digits = not found["mark"] and _has_two_digit_hour(found)
    return not _has_unit(found) and (found["mark"] == ":" or is_four_digits)


def _refuse_time_or_fraction(found: re.Match[str], text: str, time: int) -> None:
    """Raise `Ambiguous` for text such as `6.30`, which could be a time of day or a length.

    `1.25`, `0.45` and `1:30 hours` are let through, as lengths.
    """
    minutes = int(found["minute"])
    decimals = minutes if found["mark"] == "." else None
    is_short_with_unit = _has_unit(found) and not _has_two_digit_hour(found)
    if is_short_with_unit or time < HOUR or decimals == 25:
        return
    as_a_half = [f"{found['hour']}.5h"] if decimals == 50 else []
    raise Ambiguous(text, f"until {time_of_day(time)}", hours(time), *as_a_half)


def _refuse_time_or_count_of_hours(found: re.Match[str], text: str, time: int) -> None:
    """Raise `Ambiguous` for text such as `600`, which could be 06:00 or 600 hours.

    `1800h` is refused too, because that is how the bot itself writes 75 days.
    """
    count = int(found["hour"] + found["minute"])
    is_large_and_bare = not _has_unit(found) and count > _LONGEST_COUNT_OF_HOURS
    if is_large_and_bare or re.fullmatch("[0-9]{4}h", found[0]):
        raise Ambiguous(text, f"until {time_of_day(time)}", f"+{count}h")


def _has_unit(found: re.Match[str]) -> bool:
    return not found[0][-1].isdigit()


def _has_two_digit_hour(found: re.Match[str]) -> bool:
    return len(found["hour"]) == 2
