"""Times of day and dates as people type them: `6am`, `0600`, `Mirtul 15th 1492 at dawn`."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar, NamedTime
from rules.gametime.dates import WEEKDAYS, Days, Gregorian, Imperial, WithMonths, near_days
from rules.gametime.read_lengths import IN_HOURS, UNITS
from rules.gametime.typed_text import Ambiguous, fold
from rules.gametime.units import HOUR
from rules.wording import listed

NAMED_TIMES: dict[str, NamedTime] = {
    **dict.fromkeys(("dawn", "sunrise", "morning", "daybreak", "first light"), "dawn"),
    **dict.fromkeys(("noon", "midday"), "noon"),
    **dict.fromkeys(("dusk", "sunset", "evening", "nightfall", "sundown"), "dusk"),
    "midnight": "midnight",
}
LEAD = re.compile(r"^(?:(?:until|till|'?til|to|at|on|by) )+")
TIME = re.compile(
    rf"(?:at )?(?:the )?(?:next )?(?:(?P<name>{'|'.join(NAMED_TIMES)})"
    r"|(?P<hour>[0-9]{1,2})(?:(?P<mark>[:.]?)(?P<minute>[0-9]{2})(?::00)?)?"
    rf"(?: ?(?P<half>[ap])\.?m\.?| ?(?P<oclock>o'? ?clock)|(?(minute){IN_HOURS}|(?!)))?)"
)

_RELATIVE = {"yesterday": -1, "today": 0, "tomorrow": 1, "next day": 1, "day after tomorrow": 2}
_IMPERIAL = re.compile(
    r"(?:(?:(?P<check>\d)[. ]*)?(?P<fraction>\d{3})[. ]*)?(?P<year>\d{3})[. /]*m\.? ?(?P<m>-?\d+)"
)
_DAY, _NAME, _YEAR = r"(?P<day>\d+) ", r"(?P<name>.+)", r" (?P<year>-\d+|(?!0\d{3})\d+)"
_SHAPES = [
    re.compile(shape)
    for named in (_DAY + _NAME, rf"{_NAME} (?P<day>\d+)", _NAME)
    for shape in (named + _YEAR, named)
]


class TypedDate(NamedTuple):
    starts: tuple[int, ...]  # When it begins. A weekday has two: it may be today.
    time: str  # The time of day that came with it, if any.
    imperial: bool = False
    check: int | None = None


def read_time(words: str) -> int | NamedTime | None:
    """A minute of the day, which may be past this day's end. A bare `22` is 22:00."""
    if not (found := TIME.fullmatch(words)):
        return None
    if found["name"]:
        return NAMED_TIMES[found["name"]]
    hour, minute, half = int(found["hour"]), int(found["minute"] or 0), found["half"]
    if minute >= HOUR or (half and not 1 <= hour <= 12):
        return None
    return (hour % 12 + (12 if half == "p" else 0) if half else hour) * HOUR + minute


def read_date(calendar: Calendar, now: int, words: str, *, ahead: bool) -> TypedDate | None:
    """None if `words` are no date. Without a year it is the next if `ahead`, or else this one's."""
    words = " ".join(words.replace(",", " ").split())
    # The words come first as they are, since a festival may be called To Arms.
    for phrase in dict.fromkeys((words, LEAD.sub("", words))):
        for date, time in _splits(phrase):
            if isinstance(calendar.dates, Imperial) and (
                found := _imperial(calendar.dates, now, date, time)
            ):
                return found
            if days := _days(calendar, calendar.day(now), date, time, ahead):
                return TypedDate(tuple(map(calendar.midnight, days)), time)
    return None


def _splits(words: str) -> Iterator[tuple[str, str]]:
    """Each way to take the words as a date and a time, the likeliest first."""
    yield words, ""
    gaps = re.finditer(r" |(?<=\d)t(?=\d\d:)", words)
    cuts = [(words[: gap.start()], words[gap.end() :]) for gap in gaps]
    yield from ((date, time) for date, time in reversed(cuts) if TIME.fullmatch(time))
    for time, date in cuts:
        if TIME.fullmatch(time) and not re.fullmatch(r"\d{1,3}|[1-9]\d+", time):
            yield date.removeprefix("on "), time


def _imperial(dates: Imperial, now: int, words: str, time: str) -> TypedDate | None:
    check = None
    if found := _IMPERIAL.fullmatch(words):
        year = (int(found["m"]) - 1) * 1000 + int(found["year"])
        check = int(found["check"]) if found["check"] else None
    elif found := re.fullmatch(r"(?P<fraction>\d{3})\.(?P<year>\d{3})", words):
        earliest = dates.thousandths(now) // 1000 - 500
        year = earliest + (int(found["year"]) - earliest) % 1000
    else:
        return None
    return TypedDate((dates.start(year * 1000 + int(found["fraction"] or 0)),), time, True, check)


def _days(calendar: Calendar, today: int, words: str, time: str, ahead: bool) -> list[int]:
    dates = calendar.dates
    if isinstance(dates, Days):
        # Alone, d6 is a die.
        if found := re.fullmatch(r"(?:day|d) ?(-?\d+)" if time else r"day ?(-?\d+)", words):
            return [int(found[1]) - 1 - dates.offset]
    elif isinstance(dates, Gregorian) and (days := _weekday(dates, today, words, ahead)):
        return days
    elif isinstance(dates, WithMonths) and (day := _day(dates, today, words, ahead)) is not None:
        return [day]
    shift = _RELATIVE.get(words.removeprefix("the "))
    return [] if shift is None else [today + shift]


def _weekday(dates: Gregorian, today: int, words: str, ahead: bool) -> list[int]:
    """`Friday`, `next Fri` or `Fri 8 March`."""
    found = re.fullmatch(r"(?:(next|this) )?([a-z]{3,})\.?(?: (.+))?", words)
    named = [n for n, name in enumerate(WEEKDAYS) if found and name.lower().startswith(found[2])]
    if not (found and named):
        return []
    if not found[3]:
        day = today + (named[0] - dates.weekday(today)) % 7
        return [day + 7] if found[1] == "next" and day == today else [day, day + 7]
    if (dated := _day(dates, today, found[3], ahead)) is None:
        return []
    if dates.weekday(dated) != named[0]:
        raise Refusal(
            f"{dates.write(dated)} is not a {WEEKDAYS[named[0]]}. Leave out the weekday, or"
            " change the date."
        )
    return [dated]


def _day(dates: WithMonths, today: int, words: str, ahead: bool) -> int | None:
    if readings := _numeric(dates, words):
        days = {day for one in readings if (day := _pick(dates, today, *one, ahead)) is not None}
        if len(days) > 1:
            raise Ambiguous(words, *map(dates.write, sorted(days)))
        if not days:
            raise Refusal(f"This calendar has no {quoted(words)}. Today is {dates.write(today)}.")
        return days.pop()
    if not (found := _named(dates, words)):
        return None
    parts, shape = found
    month = dates.years.months[parts[0]]
    number, year = shape.get("day"), shape.get("year")
    if dates.years.is_one_day(parts[0]):
        # In Midwinter 1492 the number is a year.
        if number and not year and shape["last"] == number and int(number) != month.first:
            number, year = None, number
        number = number or str(month.first)
    if not number:
        raise Refusal(f"{quoted(words)} needs a day, such as {month.first} {month.name}.")
    if isinstance(dates, Gregorian) and year and len(year) < 3 and year.isdigit():
        raise Refusal(f"Write the year in {quoted(words)} in full, such as {2000 + int(year)}.")
    day = _pick(dates, today, parts, int(number), int(year) if year else None, ahead)
    if day is None:
        last = dates.years.months[parts[-1]].numbers.stop - 1
        if any(int(number) in dates.years.months[part].numbers for part in parts):
            raise Refusal(f"That year has no {quoted(words)}. Give a year that has it.")
        raise Refusal(
            f"There is no {quoted(words)}: {month.name} has days {month.first} to {last}."
        )
    return day


def _numeric(dates: WithMonths, words: str) -> list[tuple[list[int], int, int | None]]:
    """The month, day and year that `2024-03-05`, `05/03/2024` or `5/3` could be."""
    if found := re.fullmatch(r"(\d{3,})[-/.](\d\d?)[-/.](\d\d?)", words):
        year, orders = found[1], [(found[2], found[3])]
    elif found := re.fullmatch(r"(\d\d?)(?:/|[-.](?=\d+[-.]))(\d\d?)(?:[-/.](\d{3,}))?", words):
        year, orders = found[3], [(found[1], found[2]), (found[2], found[1])]
    else:
        return []
    months = dict(enumerate(dates.years.numbered, 1))
    return [(months.get(int(m), []), int(day), int(year) if year else None) for m, day in orders]


def _named(dates: WithMonths, words: str) -> tuple[list[int], dict[str, str]] | None:
    """The month that the words name, and the numbers around it."""
    named = dates.years.named
    for shape in _shapes(words):
        if shape["name"] in named:
            return named[shape["name"]], shape
    if dates.prefix:
        words = re.sub(rf"(?<= ){_loosely(dates.prefix)}(?=-?\d)", "", words)
    if dates.postfix:
        words = re.sub(rf"(?<=\d) ?{_loosely(dates.postfix)}$", "", words)
    shapes = _shapes(_plain(words))
    for fits in (str.__eq__, _abbreviated):
        for shape in shapes:
            keys = [key for key in named if fits(_plain(key), shape["name"])]
            if len(keys) > 1:
                names = [dates.years.months[named[key][0]].name for key in keys]
                raise Refusal(f"{quoted(shape['name'])} could be {listed(names, 'or')}. Say which.")
            if keys:
                return named[keys[0]], shape
    return None


def _pick(
    dates: WithMonths, today: int, parts: list[int], number: int, year: int | None, ahead: bool
) -> int | None:
    years, start = dates.years, today + dates.offset
    if year is None:
        year = years.date(start).year
        found = (years.find(one, parts, number) for one in years.around(year))
        for day in (day - start for day in found if day is not None):
            if day >= 0 if ahead else abs(day) <= near_days(dates):
                return today + day
    exact = years.find(year, parts, number)
    return None if exact is None else exact - dates.offset


def _shapes(words: str) -> list[dict[str, str]]:
    last = {"last": words.rpartition(" ")[2]}
    return [found.groupdict() | last for shape in _SHAPES if (found := shape.fullmatch(words))]


@lru_cache(maxsize=512)
def _plain(words: str) -> str:
    """Without accents, punctuation and small words: `the 15th of Mar.` is `15 mar`."""
    words = unicodedata.normalize("NFKD", words)
    words = re.sub(r"[\u0300-\u036f']|(?<=\d)(?:st|nd|rd|th)\b", "", words)
    tokens = re.findall(r"\+|(?:(?<!\w)-)?\d+(?:[:.]\d+)*|[^\W\d]+", words)
    return " ".join(token for token in tokens if token not in ("the", "of"))


def _abbreviated(name: str, typed: str) -> bool:
    return len(typed) >= 3 and typed not in UNITS and name.startswith(typed)


def _loosely(mark: str) -> str:
    """A pattern for `P.D.`, with or without its dots."""
    return "".join(rf"{re.escape(letter)}\.? ?" for letter in fold(mark) if letter not in "., ")
