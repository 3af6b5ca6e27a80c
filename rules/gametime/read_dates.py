"""Reads a typed date, with or without a time: `Day 3 14:00`, `tonight`, `15 Mirtul 6am`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.gametime.calendar import Calendar
from rules.gametime.dates import Days, Imperial, WithMonths
from rules.gametime.read_month_dates import read_days
from rules.gametime.read_times import TIME, UNTIL, is_after_midnight, read_time_at_night
from rules.gametime.units import time_of_day

_DAYS_FROM_TODAY = {
    "yesterday": -1,
    "today": 0,
    "tomorrow": 1,
    "next day": 1,
    "day after tomorrow": 2,
}
_IMPERIAL = re.compile(
    r"(?:(?:(?P<check>\d)[. ]*)?(?P<fraction>\d{3})[. ]*)?(?P<year>\d{3})[. /]*m\.? ?(?P<m>-?\d+)"
)


class TypedDate(NamedTuple):
    """A date that has been read, with its time of day still as text."""

    # The moment at which the date begins. A weekday gives its next two dates, because the first may
    # be today, and the typed time may have passed already.
    starts: tuple[int, ...]
    # The time of day that was typed with it, or "".
    time: str
    is_imperial: bool = False
    check_digit: int | None = None


def read_date(calendar: Calendar, now: int, words: str, *, ahead: bool) -> TypedDate | None:
    """Read a date, or return None if the words are not one.

    If `ahead` is true, a date with no year is the next such date. Otherwise it is a nearby one,
    which may be in the past, or else this year's.
    """
    words = " ".join(words.replace(",", " ").split())
    # The words are tried as they stand before `until`, `to` or `night` is given a meaning, because
    # a festival may be called To Arms or Long Night.
    phrases = dict.fromkeys((words, UNTIL.sub("", words)))
    for read in (_read_plain_date, _read_night):
        for date, time in (split for phrase in phrases for split in _split_date_and_time(phrase)):
            if found := read(calendar, now, date, time, ahead):
                return found
    return None


def _split_date_and_time(words: str) -> Iterator[tuple[str, str]]:
    """Yield each way to split the words into a date and a time, the likeliest first."""
    yield words, ""
    gaps = re.finditer(r" |(?<=\d)t(?=\d\d:)", words)  # The t is that of 2024-03-05T14:00.
    cuts = [(words[: gap.start()], words[gap.end() :]) for gap in gaps]
    yield from ((date, time) for date, time in reversed(cuts) if TIME.fullmatch(time))
    for time, date in cuts:
        # A plain number before a date is a part of it, unless it is written like 0600.
        if TIME.fullmatch(time) and not re.fullmatch(r"\d{1,3}|[1-9]\d+", time):
            yield date.removeprefix("on "), time


def _read_plain_date(
    calendar: Calendar, now: int, words: str, time: str, ahead: bool
) -> TypedDate | None:
    dates = calendar.dates
    if isinstance(dates, Imperial) and (found := _read_imperial(dates, now, words, time)):
        return found
    days = _read_day_numbers(calendar, calendar.day(now), words, time, ahead)
    return TypedDate(tuple(map(calendar.midnight, days)), time) if days else None


def _read_night(
    calendar: Calendar, now: int, words: str, time: str, ahead: bool
) -> TypedDate | None:
    """Read `tonight` or `Friday night`, which begins at dusk and runs on into the next date."""
    if not (found := re.fullmatch("tonight|(?P<date>.+) night", words)):
        return None
    today, is_tonight = calendar.day(now), not found["date"]
    days = [today] if is_tonight else _read_day_numbers(calendar, today, found["date"], time, ahead)
    when = read_time_at_night(time) if time else "dusk"
    if not days or when is None:
        return None
    if is_tonight and not time and ahead and now >= calendar.on_day(today, "dusk"):
        when = "midnight"
    # The night may have begun yesterday. At 01:00, "tonight at 3" is only two hours away.
    is_under_way = is_tonight and now < calendar.on_day(today, when)
    if is_after_midnight(when) and not is_under_way:
        days = [day + 1 for day in days]
    starts = tuple(map(calendar.midnight, days))
    return TypedDate(starts, when if isinstance(when, str) else time_of_day(when))


def _read_imperial(dates: Imperial, now: int, words: str, time: str) -> TypedDate | None:
    """Read an Imperial date, such as `3.412.815.M41` or `412.815`. None for anything else."""
    check = None
    if found := _IMPERIAL.fullmatch(words):
        year = (int(found["m"]) - 1) * 1000 + int(found["year"])
        check = int(found["check"]) if found["check"] else None
    elif found := re.fullmatch(r"(?P<fraction>\d{3})\.(?P<year>\d{3})", words):
        # No millennium was typed, so take the one that puts the year within 500 years of the
        # present.
        earliest = dates.thousandths(now) // 1000 - 500
        year = earliest + (int(found["year"]) - earliest) % 1000
    else:
        return None
    start = dates.start(year * 1000 + int(found["fraction"] or 0))
    return TypedDate((start,), time, is_imperial=True, check_digit=check)


def _read_day_numbers(
    calendar: Calendar, today: int, words: str, time: str, ahead: bool
) -> list[int]:
    """The day that a date such as `Day 3` or `tomorrow` names, in a list that is empty if none.

    A weekday gives its next two days. `time` is the time of day typed with the date, or "".
    """
    dates = calendar.dates
    if isinstance(dates, Days):
        # `d6 14:00` is on Day 6, but `d6` alone is a die.
        if found := re.fullmatch(r"(?:day|d) ?(-?\d+)" if time else r"day ?(-?\d+)", words):
            return [int(found[1]) - 1 - dates.offset]
    elif isinstance(dates, WithMonths) and (days := read_days(dates, today, words, ahead=ahead)):
        return days
    if words == "this" and time:  # As in "this evening".
        return [today]
    shift = _DAYS_FROM_TODAY.get(words.removeprefix("the "))
    return [] if shift is None else [today + shift]
