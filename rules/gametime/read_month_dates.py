"""Reads typed dates in a calendar with months: `Mirtul 15th`, `2024-03-05`, `Friday`.

A day is returned as a count of days from day 0, as in `Calendar.day`. If `ahead` is true, a date
with no year is the next such date. Otherwise it is a nearby one, which may be in the past, or else
this year's.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.gametime.dates import Gregorian, WithMonths, near_days
from rules.gametime.read_lengths import UNITS
from rules.gametime.typed_text import Ambiguous, normalize_words
from rules.wording import listed

# How far ahead a weekday is looked for. Festivals can put it more than a week away.
_WEEKDAY_SEARCH_DAYS = 400

_DAY, _NAME, _YEAR = r"(?P<day>\d+) ", r"(?P<name>.+)", r" (?P<year>-\d+|(?!0\d{3})\d+)"
# The orders in which a date's words can come: `15 Mirtul`, `Mirtul 15` and `Midwinter`. Each is
# tried with a year, and then without.
_WORD_ORDERS = [
    re.compile(order)
    for named in (_DAY + _NAME, rf"{_NAME} (?P<day>\d+)", _NAME)
    for order in (named + _YEAR, named)
]


class _DateWords(NamedTuple):
    """One way to split a typed date into parts. `name` may turn out not to be a month's name."""

    name: str
    day: str | None
    year: str | None
    # The date ends with the day's number, as `Mirtul 15` does.
    ends_in_day: bool


class _DateNumbers(NamedTuple):
    """A date's month, day and year as numbers, before checking that the calendar has that date."""

    # The month's positions in the year: several if a festival splits it, none if it is unknown.
    month_parts: list[int]
    day: int
    year: int | None


def read_days(dates: WithMonths, today: int, words: str, *, ahead: bool) -> list[int]:
    """The day that the words name, in a list that is empty if they are not a date.

    A weekday gives its next two days, because the first may be today, and too early.
    """
    weekday_words = re.sub("^(?:next|this) ", "", words)
    weekday = weekday_called(dates, weekday_words)
    if weekday is not None and not _is_festival(dates, words):
        return days_on_weekday(dates, weekday, today + 1 if words.startswith("next ") else today)
    day = _read_day(dates, today, words, ahead)
    if day is None:
        day = _read_day_after_weekday(dates, today, weekday_words, ahead)
    return [] if day is None else [day]


def weekday_called(dates: WithMonths, words: str) -> int | None:
    """The position in the week of the weekday that the words name, in full or in short, or None."""
    names = (
        [_simplify(normalize_words(name)) for name in dates.weekdays.names]
        if dates.weekdays
        else []
    )
    typed = _simplify(words)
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
    """Whether the words name a one-day festival, which wins over a weekday of the same name."""
    parts = dates.years.named.get(words)
    return parts is not None and dates.years.is_one_day(parts[0])


def _read_day_after_weekday(dates: WithMonths, today: int, words: str, ahead: bool) -> int | None:
    """Read a date such as `Fri 8 March`. It is refused if that date falls on another weekday."""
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
    """Read a date in figures or with a month's name. Returns None if the words are neither."""
    if meanings := _meanings_of_figures(dates, words):
        return _only_possible_day(dates, today, words, meanings, ahead)
    if not (found := _find_month(dates, words)):
        return None
    numbers = _to_numbers(dates, words, *found)
    day = _find_day(dates, today, numbers, ahead)
    if day is None:
        raise _no_such_day_refusal(dates, words, numbers)
    return day


def _meanings_of_figures(dates: WithMonths, words: str) -> list[_DateNumbers]:
    """Each date that `2024-03-05`, `05/03/2024` or `5/3` could be.

    Unless the year comes first, the day and the month could be in either order.
    """
    if found := re.fullmatch(r"(\d{3,})[-/.](\d\d?)[-/.](\d\d?)", words):
        year, orders = found[1], [(found[2], found[3])]
    elif found := re.fullmatch(r"(\d\d?)(?:/|[-.](?=\d+[-.]))(\d\d?)(?:[-/.](\d{3,}))?", words):
        year, orders = found[3], [(found[1], found[2]), (found[2], found[1])]
    else:
        return []
    months = dict(enumerate(dates.years.numbered, 1))
    return [
        _DateNumbers(months.get(int(month), []), int(day), int(year) if year else None)
        for month, day in orders
    ]


def _only_possible_day(
    dates: WithMonths, today: int, words: str, meanings: list[_DateNumbers], ahead: bool
) -> int:
    """The one day among these meanings that the calendar has. None or several are refused."""
    days = {day for one in meanings if (day := _find_day(dates, today, one, ahead)) is not None}
    if len(days) > 1:
        raise Ambiguous(words, *map(dates.write, sorted(days)))
    if not days:
        raise Refusal(f"This calendar has no {quoted(words)}. Today is {dates.write(today)}.")
    return days.pop()


def _find_month(dates: WithMonths, words: str) -> tuple[list[int], _DateWords] | None:
    """Find the month that the words name. Returns its positions in the year, and the date's parts.

    An exact name is tried first, then one without accents or punctuation, then its first letters.
    """
    named = dates.years.named
    for split in _split_date(words):
        if split.name in named:
            return named[split.name], split
    splits = _split_date(_simplify(_without_era(dates, words)))
    for fits in (str.__eq__, _is_short_for):
        for split in splits:
            keys = [key for key in named if fits(_simplify(key), split.name)]
            if len(keys) > 1:
                names = [dates.years.months[named[key][0]].name for key in keys]
                raise Refusal(f"{quoted(split.name)} could be {listed(names, 'or')}. Say which.")
            if keys:
                return named[keys[0]], split
    return None


def _to_numbers(dates: WithMonths, words: str, parts: list[int], split: _DateWords) -> _DateNumbers:
    """Turn a date's parts into numbers. `parts` holds the positions of its month in the year."""
    month, day, year = dates.years.months[parts[0]], split.day, split.year
    if dates.years.is_one_day(parts[0]):
        # A one-day festival needs no day, so in `Midwinter 1492` the number is a year.
        if day and not year and split.ends_in_day and int(day) != month.first:
            day, year = None, day
        day = day or str(month.first)
    if not day:
        raise Refusal(f"{quoted(words)} needs a day, such as {month.first} {month.name}.")
    if isinstance(dates, Gregorian) and year and len(year) < 3 and year.isdigit():
        raise Refusal(f"Write the year in {quoted(words)} in full, such as {2000 + int(year)}.")
    return _DateNumbers(parts, int(day), int(year) if year else None)


def _find_day(dates: WithMonths, today: int, numbers: _DateNumbers, ahead: bool) -> int | None:
    """The day with this date, or None if the calendar has none. A missing year is chosen here."""

    def day_in(year: int) -> int | None:
        found = dates.years.find_day(year, numbers.month_parts, numbers.day)
        return None if found is None else found - dates.offset

    if numbers.year is not None:
        return day_in(numbers.year)
    this_year = dates.years.date(today + dates.offset).year
    for day in map(day_in, dates.years.years_to_search(this_year)):
        if day is not None and (day >= today if ahead else abs(day - today) <= near_days(dates)):
            return day
    return day_in(this_year)


def _no_such_day_refusal(dates: WithMonths, words: str, numbers: _DateNumbers) -> Refusal:
    parts = [dates.years.months[part] for part in numbers.month_parts]
    if any(numbers.day in part.day_numbers for part in parts):
        return Refusal(f"That year has no {quoted(words)}. Give a year that has it.")
    first, last = parts[0].first, parts[-1].day_numbers.stop - 1
    return Refusal(f"There is no {quoted(words)}: {parts[0].name} has days {first} to {last}.")


def _split_date(words: str) -> list[_DateWords]:
    """Each way to take the words as a month's name, with or without a day and a year."""
    matches = (found.groupdict() for order in _WORD_ORDERS if (found := order.fullmatch(words)))
    last_word = words.rpartition(" ")[2]
    return [
        _DateWords(
            found["name"], found.get("day"), found.get("year"), found.get("day") == last_word
        )
        for found in matches
    ]


def _without_era(dates: WithMonths, words: str) -> str:
    """Remove the name of the era, such as `DR`, from before or after the year."""
    if dates.prefix:
        words = re.sub(rf"(?<= ){_era_pattern(dates.prefix)}(?=-?\d)", "", words)
    if dates.postfix:
        words = re.sub(rf"(?<=\d) ?{_era_pattern(dates.postfix)}$", "", words)
    return words


def _era_pattern(era: str) -> str:
    """A regular expression for an era's name, such as `P.D.`, with or without its dots."""
    return "".join(
        rf"{re.escape(letter)}\.? ?" for letter in normalize_words(era) if letter not in "., "
    )


@lru_cache(maxsize=512)
def _simplify(words: str) -> str:
    """Remove accents, punctuation and small words, so that `the 15th of mar.` becomes `15 mar`."""
    words = unicodedata.normalize("NFKD", words)
    words = re.sub(r"[\u0300-\u036f']|(?<=\d)(?:st|nd|rd|th)\b", "", words)
    tokens = re.findall(r"\+|(?:(?<!\w)-)?\d+(?:[:.]\d+)*|[^\W\d]+", words)
    return " ".join(token for token in tokens if token not in ("the", "of"))


def _is_short_for(name: str, typed: str) -> bool:
    """Whether `typed` is a name's first three or more letters, and not a unit such as `min`."""
    return len(typed) >= 3 and typed not in UNITS and name.startswith(typed)
