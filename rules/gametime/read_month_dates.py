"""Dates in a calendar with months, as people type them: `Mirtul 15th`, `2024-03-05`, `Friday`.

Days are numbered as in `Calendar.day`. Where `ahead` is true, a date with no year is the next such
date. Otherwise it is this year's, or a near one in the year before or after.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.gametime.dates import Gregorian, WithMonths, near_days
from rules.gametime.read_lengths import UNITS
from rules.gametime.typed_text import Ambiguous, fold
from rules.wording import listed

# How far ahead a weekday is looked for. Festivals can put it more than a week away.
_WEEKDAY_SEARCH_DAYS = 400

_DAY, _NAME, _YEAR = r"(?P<day>\d+) ", r"(?P<name>.+)", r" (?P<year>-\d+|(?!0\d{3})\d+)"
# `15 Mirtul`, `Mirtul 15` and `Midwinter`, each with a year and then without.
_WORD_ORDERS = [
    re.compile(order)
    for named in (_DAY + _NAME, rf"{_NAME} (?P<day>\d+)", _NAME)
    for order in (named + _YEAR, named)
]


class _Words(NamedTuple):
    """One way to take a date apart. `name` may turn out to be no month's."""

    name: str
    day: str | None
    year: str | None
    # It ends with the day's number, as `Mirtul 15` does.
    ends_in_day: bool


class _Numbers(NamedTuple):
    # The month's positions in the year: several if a festival splits it, none if it is unknown.
    month_parts: list[int]
    day: int
    year: int | None


def read_days(dates: WithMonths, today: int, words: str, *, ahead: bool) -> list[int]:
    """The day that the words name, if any. A weekday gives its next two, as one may be today."""
    weekday_words = re.sub("^(?:next|this) ", "", words)
    weekday = weekday_called(dates, weekday_words)
    if weekday is not None and not _is_festival(dates, words):
        return days_on_weekday(dates, weekday, today + 1 if words.startswith("next ") else today)
    day = _read_day(dates, today, words, ahead)
    if day is None:
        day = _read_day_after_weekday(dates, today, weekday_words, ahead)
    return [] if day is None else [day]


def weekday_called(dates: WithMonths, words: str) -> int | None:
    """The weekday with that name, or else the only one that begins with those letters."""
    names = [_simplified(fold(name)) for name in dates.weekdays.names] if dates.weekdays else []
    typed = _simplified(words)
    if typed in names:
        return names.index(typed)
    fitting = [weekday for weekday, name in enumerate(names) if _is_short_for(name, typed)]
    return fitting[0] if len(fitting) == 1 else None


def days_on_weekday(dates: WithMonths, weekday: int, first: int) -> list[int]:
    """The next two days with that weekday, from the day `first` on."""
    assert dates.weekdays
    searched = range(first, first + _WEEKDAY_SEARCH_DAYS)
    if days := list(islice((day for day in searched if dates.weekday(day) == weekday), 2)):
        return days
    name = dates.weekdays.names[weekday]
    raise Refusal(f"There is no {name} in the next {_WEEKDAY_SEARCH_DAYS} days. Give a date.")


def _is_festival(dates: WithMonths, words: str) -> bool:
    """A one-day festival is written without a number, so it wins over a weekday of its name."""
    parts = dates.years.named.get(words)
    return parts is not None and dates.years.is_one_day(parts[0])


def _read_day_after_weekday(dates: WithMonths, today: int, words: str, ahead: bool) -> int | None:
    """`Fri 8 March`. The weekday must be the date's own."""
    for gap in re.finditer(" ", words):
        weekday = weekday_called(dates, words[: gap.start()])
        day = None if weekday is None else _read_day(dates, today, words[gap.end() :], ahead)
        if weekday is None or day is None:
            continue
        if dates.weekdays and dates.weekday(day) != weekday:
            raise Refusal(
                f"{dates.write(day)} is not a {dates.weekdays.names[weekday]}. Leave out the"
                " weekday, or change the date."
            )
        return day
    return None


def _read_day(dates: WithMonths, today: int, words: str, ahead: bool) -> int | None:
    if meanings := _meanings_of_figures(dates, words):
        return _only_day(dates, today, words, meanings, ahead)
    if not (found := _find_month(dates, words)):
        return None
    numbers = _numbers_of(dates, words, *found)
    day = _day_with(dates, today, numbers, ahead)
    if day is None:
        raise _no_such_day(dates, words, numbers)
    return day


def _meanings_of_figures(dates: WithMonths, words: str) -> list[_Numbers]:
    """What `2024-03-05`, `05/03/2024` or `5/3` could be. Only a leading year fixes the order."""
    if found := re.fullmatch(r"(\d{3,})[-/.](\d\d?)[-/.](\d\d?)", words):
        year, orders = found[1], [(found[2], found[3])]
    elif found := re.fullmatch(r"(\d\d?)(?:/|[-.](?=\d+[-.]))(\d\d?)(?:[-/.](\d{3,}))?", words):
        year, orders = found[3], [(found[1], found[2]), (found[2], found[1])]
    else:
        return []
    months = dict(enumerate(dates.years.numbered, 1))
    return [
        _Numbers(months.get(int(month), []), int(day), int(year) if year else None)
        for month, day in orders
    ]


def _only_day(
    dates: WithMonths, today: int, words: str, meanings: list[_Numbers], ahead: bool
) -> int:
    days = {day for one in meanings if (day := _day_with(dates, today, one, ahead)) is not None}
    if len(days) > 1:
        raise Ambiguous(words, *map(dates.write, sorted(days)))
    if not days:
        raise Refusal(f"This calendar has no {quoted(words)}. Today is {dates.write(today)}.")
    return days.pop()


def _find_month(dates: WithMonths, words: str) -> tuple[list[int], _Words] | None:
    """The month that the words name: exactly, or else loosely, or else by its first letters."""
    named = dates.years.named
    for split in _splits(words):
        if split.name in named:
            return named[split.name], split
    splits = _splits(_simplified(_without_era(dates, words)))
    for fits in (str.__eq__, _is_short_for):
        for split in splits:
            keys = [key for key in named if fits(_simplified(key), split.name)]
            if len(keys) > 1:
                names = [dates.years.months[named[key][0]].name for key in keys]
                raise Refusal(f"{quoted(split.name)} could be {listed(names, 'or')}. Say which.")
            if keys:
                return named[keys[0]], split
    return None


def _numbers_of(dates: WithMonths, words: str, parts: list[int], split: _Words) -> _Numbers:
    month, day, year = dates.years.months[parts[0]], split.day, split.year
    if dates.years.is_one_day(parts[0]):
        # In Midwinter 1492 the number is a year.
        if day and not year and split.ends_in_day and int(day) != month.first:
            day, year = None, day
        day = day or str(month.first)
    if not day:
        raise Refusal(f"{quoted(words)} needs a day, such as {month.first} {month.name}.")
    if isinstance(dates, Gregorian) and year and len(year) < 3 and year.isdigit():
        raise Refusal(f"Write the year in {quoted(words)} in full, such as {2000 + int(year)}.")
    return _Numbers(parts, int(day), int(year) if year else None)


def _day_with(dates: WithMonths, today: int, numbers: _Numbers, ahead: bool) -> int | None:
    """The day that has these numbers, if the calendar has one."""

    def day_in(year: int) -> int | None:
        found = dates.years.find(year, numbers.month_parts, numbers.day)
        return None if found is None else found - dates.offset

    if numbers.year is not None:
        return day_in(numbers.year)
    this_year = dates.years.date(today + dates.offset).year
    for day in map(day_in, dates.years.around(this_year)):
        if day is not None and (day >= today if ahead else abs(day - today) <= near_days(dates)):
            return day
    return day_in(this_year)


def _no_such_day(dates: WithMonths, words: str, numbers: _Numbers) -> Refusal:
    parts = [dates.years.months[part] for part in numbers.month_parts]
    if any(numbers.day in part.numbers for part in parts):
        return Refusal(f"That year has no {quoted(words)}. Give a year that has it.")
    first, last = parts[0].first, parts[-1].numbers.stop - 1
    return Refusal(f"There is no {quoted(words)}: {parts[0].name} has days {first} to {last}.")


def _splits(words: str) -> list[_Words]:
    matches = (found.groupdict() for order in _WORD_ORDERS if (found := order.fullmatch(words)))
    last_word = words.rpartition(" ")[2]
    return [
        _Words(found["name"], found.get("day"), found.get("year"), found.get("day") == last_word)
        for found in matches
    ]


def _without_era(dates: WithMonths, words: str) -> str:
    """Without what the calendar puts before or after a year, such as `DR`."""
    if dates.prefix:
        words = re.sub(rf"(?<= ){_era_pattern(dates.prefix)}(?=-?\d)", "", words)
    if dates.postfix:
        words = re.sub(rf"(?<=\d) ?{_era_pattern(dates.postfix)}$", "", words)
    return words


def _era_pattern(era: str) -> str:
    """Matches `P.D.` with or without its dots."""
    return "".join(rf"{re.escape(letter)}\.? ?" for letter in fold(era) if letter not in "., ")


@lru_cache(maxsize=512)
def _simplified(words: str) -> str:
    """Without accents, punctuation and small words: `the 15th of mar.` is `15 mar`."""
    words = unicodedata.normalize("NFKD", words)
    words = re.sub(r"[\u0300-\u036f']|(?<=\d)(?:st|nd|rd|th)\b", "", words)
    tokens = re.findall(r"\+|(?:(?<!\w)-)?\d+(?:[:.]\d+)*|[^\W\d]+", words)
    return " ".join(token for token in tokens if token not in ("the", "of"))


def _is_short_for(name: str, typed: str) -> bool:
    return len(typed) >= 3 and typed not in UNITS and name.startswith(typed)
