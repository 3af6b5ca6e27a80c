"""Converts between a count of days and a date, in a calendar with months and leap years.

A month's "position" is its index in `Years.months`. A festival is a day or a few days that belong
to no month, and has a position too. A month that a festival splits in two is listed as two "parts"
with the same name.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from rules.errors import quoted
from rules.gametime.typed_text import ARROW, normalize_words

MAX_MONTHS = 100
MAX_MONTH_NAME = 40
MAX_MONTH_DAYS = 1000
MAX_LEAP_YEAR = 10**6


def require(condition: object, message: str) -> None:
    """Raise a `ValueError` unless the condition is true. The message is shown to the GM."""
    if not condition:
        raise ValueError(message)


class Month(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    days: int
    # How many days it has in a leap year.
    leap_days: int
    # The number of its first day. The second part of a split month starts above 1.
    first: int = 1
    # A festival stands between months, and is not counted in a length such as `1 month`.
    festival: bool = False

    def __post_init__(self) -> None:
        name = self.name
        if not (
            len(name) <= MAX_MONTH_NAME
            and name.isprintable()
            and any(map(str.isalpha, name))
            and not re.search(rf"{ARROW}|\d:\d", name)
        ):
            raise ValueError(
                f"{quoted(name)} can't name a month. Give it {MAX_MONTH_NAME} characters at most,"
                " with a letter among them, and no arrow or time of day."
            )
        if not all(0 <= n <= MAX_MONTH_DAYS for n in (self.days, self.leap_days, self.first)):
            raise ValueError(
                f"{quoted(name)} can have 0 to {MAX_MONTH_DAYS:,} days, and its first can be"
                f" numbered 0 to {MAX_MONTH_DAYS:,}."
            )

    def length(self, leap: bool) -> int:
        return self.leap_days if leap else self.days

    @property
    def day_numbers(self) -> range:
        """The numbers that this month's days can have, such as 1 to 29 for February."""
        return range(self.first, self.first + max(self.days, self.leap_days))


class Date(NamedTuple):
    year: int
    # The month's position in the year, and the day's in the month, both from 0.
    month: int
    day: int


class Years(Struct, frozen=True, dict=True, omit_defaults=True, forbid_unknown_fields=True):
    """A calendar's months and leap years. Days are counted from 0, the first day of year 0."""

    months: tuple[Month, ...]
    # The years from one leap year to the next, or 0 if there are no leap years.
    leap_every: int | Literal["gregorian"] = 0
    # Any one year that is a leap year.
    leap_from: int = 0

    def __post_init__(self) -> None:
        require(len(self.months) <= MAX_MONTHS, f"A year can have {MAX_MONTHS} months at most.")
        require(min(self._year_days) > 0, "A year needs at least one month with days in it.")
        require(
            0 < self._leap_cycle <= MAX_LEAP_YEAR and abs(self.leap_from) <= MAX_LEAP_YEAR,
            f"Leap years can be up to {MAX_LEAP_YEAR:,} years apart, and start as far from year 0.",
        )
        self._require_distinct_dates()

    def _require_distinct_dates(self) -> None:
        """Raise a `ValueError` if one typed date could mean two days.

        That is so if two parts of a month share a day's number, or if months are called both
        `Frost` and `Frost 2`.
        """
        for key, parts in self.named.items():
            numbers = [self.months[part].day_numbers for part in parts]
            unnumbered = key.strip("0123456789 -")
            if any(one.stop > other.start for one, other in pairwise(numbers)) or (
                unnumbered != key and unnumbered in self.named
            ):
                raise ValueError(
                    f"The dates of {quoted(self.months[parts[0]].name)} would read like another"
                    " month's. Give each a name of its own."
                )

    @cached_property
    def named(self) -> dict[str, list[int]]:
        """Each month's positions, by its name in lower case. A split month has several."""
        named: dict[str, list[int]] = {}
        for position, month in enumerate(self.months):
            named.setdefault(normalize_words(month.name.replace(",", " ")), []).append(position)
        return named

    @cached_property
    def numbered(self) -> list[list[int]]:
        """The positions of the parts of month 1, of month 2 and so on. Festivals are left out."""
        return [parts for parts in self.named.values() if not self.months[parts[0]].festival]

    @cached_property
    def shortest(self) -> int:
        """The fewest days in which the same date could come round again."""
        return sum(min(month.days, month.leap_days) for month in self.months)

    @property
    def has_months(self) -> bool:
        """Whether every year has at least one month that is not a festival."""
        return all(self._month_starts)

    @property
    def has_even_years(self) -> bool:
        """Whether all years are the same length."""
        return not self.leap_every or all(month.days == month.leap_days for month in self.months)

    @property
    def has_even_months(self) -> bool:
        """Whether all months are the same length, with no festivals between them."""
        is_plain = self.has_even_years and len(self.numbered) == len(self.months)
        return is_plain and len({month.days for month in self.months}) == 1

    def parts(self, position: int) -> list[int]:
        """The positions of every part of the month at this position."""
        return next(parts for parts in self.named.values() if position in parts)

    def is_one_day(self, position: int) -> bool:
        """Whether the month or festival at this position is only a single day long."""
        return len(self.months[position].day_numbers) == 1 and len(self.parts(position)) == 1

    def is_leap(self, year: int) -> bool:
        return self._leaps_before(year + 1) > self._leaps_before(year)

    def date(self, day: int) -> Date:
        """The date of a day that is counted from the start of year 0."""
        year, remainder = self._year_and_remainder(day, self._year_days)
        starts = self._day_starts[self.is_leap(year)]
        month = bisect_right(starts, remainder) - 1
        return Date(year, month, remainder - starts[month])

    def day(self, year: int, month: int, day: int) -> int:
        """The count of days for a year, a month's position and a day in it, from 0. See `date`.

        A day past the month's end gives its last day. A month with no days in that year gives the
        first day after it.
        """
        leap = self.is_leap(year)
        within = max(0, min(day, self.months[month].length(leap) - 1))
        return self._total_before(year, self._year_days) + self._day_starts[leap][month] + within

    def find_day(self, year: int, parts: list[int], number: int) -> int | None:
        """The day with this number in the month with these parts, or None if `year` lacks it."""
        for part in parts:
            month = self.months[part]
            if 0 <= number - month.first < month.length(self.is_leap(year)):
                return self.day(year, part, number - month.first)
        return None

    def days_in(self, months: Sequence[int], year: int, *, before_month: int) -> int:
        """Count the days in `months`, from the start of year 0 up to a given month of `year`."""
        common, leap = (sum(self.months[m].length(kind) for m in months) for kind in (False, True))
        is_leap = self.is_leap(year)
        this_year = sum(self.months[m].length(is_leap) for m in months if m < before_month)
        return self._total_before(year, (common, leap)) + this_year

    def years_to_search(self, year: int) -> list[int]:
        """The years in which to look for a date that was typed without one, in order.

        They run from last year to two years ahead. The next two leap years are added, for a date
        such as 29 February.
        """
        leaps = self._leaps_before(year)
        step = 8 if self.leap_every == "gregorian" else self._leap_cycle
        later = range(year, year + 2 * step + 1)
        next_leaps = (
            year + bisect_right(later, leaps + n, key=self._leaps_before) - 1 for n in (0, 1)
        )
        return sorted({year - 1, year, year + 1, year + 2, *next_leaps})

    def years_later(self, day: int, count: int) -> int:
        """The day with the same date `count` years later, or else that month's last day."""
        date = self.date(day)
        return self.day(date.year + count, date.month, date.day)

    def months_later(self, day: int, count: int) -> int:
        """The day with the same number `count` months later, or else that month's last day.

        Starting from a festival gives the last day of the month that is reached.
        """
        if not count:
            return day
        year, position, within = self.date(day)
        month = self.months[position]
        past_any_end = 2 * MAX_MONTH_DAYS
        number = past_any_end if month.festival else month.first + within
        year, index = self._month_after(year, position, count)
        start, end = [*self._month_starts[self.is_leap(year)], MAX_MONTHS][index : index + 2]
        # If a festival splits that month, take the last part that starts at or before the number.
        parts = (part for part in self.parts(start) if part < end)
        part = max([start, *(part for part in parts if self.months[part].first <= number)])
        return self.day(year, part, number - self.months[part].first)

    def _month_after(self, year: int, position: int, count: int) -> tuple[int, int]:
        """The year reached `count` months later, and the index of the month among that year's."""
        months_a_year = len(self._month_starts[0]), len(self._month_starts[1])
        passed = bisect_right(self._month_starts[self.is_leap(year)], position) - 1
        total = self._total_before(year, months_a_year) + passed + count
        return self._year_and_remainder(total, months_a_year)

    # Each of the next three properties has two entries: for a common year, and for a leap year.

    @cached_property
    def _day_starts(self) -> list[list[int]]:
        """How many of the year's days come before each month, followed by the year's length."""
        return [
            [0, *accumulate(month.length(leap) for month in self.months)] for leap in (False, True)
        ]

    @cached_property
    def _year_days(self) -> tuple[int, int]:
        return self._day_starts[0][-1], self._day_starts[1][-1]

    @cached_property
    def _month_starts(self) -> list[list[int]]:
        """The position of each month that has days, leaving out festivals and later parts."""
        return [
            [parts[0] for parts in self.numbered if self.months[parts[0]].length(leap)]
            for leap in (False, True)
        ]

    @property
    def _leap_cycle(self) -> int:
        """The years after which the pattern of leap years repeats."""
        return 400 if self.leap_every == "gregorian" else self.leap_every or 1

    def _leaps_before(self, year: int) -> int:
        """A running count of leap years. Subtract two of these to count the leap years between."""
        last = year - 1 - self.leap_from
        if self.leap_every == "gregorian":
            return last // 4 - last // 100 + last // 400
        return last // self.leap_every if self.leap_every else 0

    def _total_before(self, year: int, sizes: tuple[int, int]) -> int:
        """Count the days, or the months, from the start of year 0 to the start of `year`.

        `sizes` holds how many of them a common year has, and how many a leap year has.
        """
        common, leap = sizes
        leap_years = self._leaps_before(year) - self._leaps_before(0)
        return year * common + leap_years * (leap - common)

    def _year_and_remainder(self, count: int, sizes: tuple[int, int]) -> tuple[int, int]:
        """The inverse of `_total_before`: the year that `count` falls in, and how far into it."""
        first = count // self._total_before(self._leap_cycle, sizes) * self._leap_cycle
        years = range(first, first + self._leap_cycle)
        following = bisect_right(years, count, key=lambda year: self._total_before(year, sizes))
        year = years[following - 1]
        return year, count - self._total_before(year, sizes)
