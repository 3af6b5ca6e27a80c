"""The kinds of date that a campaign can have, and how each is written.

Each kind has an `offset`, which is how the GM's choice of today's date is stored. Add it to a day
of game time to get that day in the calendar's own count. Imperial dates count minutes, so their
offset is added to a minute.
"""

from bisect import bisect_right
from typing import ClassVar, NamedTuple

from msgspec import Struct

from rules.gametime.units import YEAR
from rules.gametime.weekdays import Weekdays
from rules.gametime.years import MAX_MONTH_NAME, MAX_MONTHS, Month, Years, require

MAX_OFFSET = 10**13
MAX_SEASONS = 100
MAX_WEEK = 100
# A date that is at most this many days away can be written or typed without its year.
NEAR_DAYS = 60

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_GREGORIAN = Years(
    (
        Month("January", 31, 31),
        Month("February", 28, 29),
        Month("March", 31, 31),
        Month("April", 30, 30),
        Month("May", 31, 31),
        Month("June", 30, 30),
        Month("July", 31, 31),
        Month("August", 31, 31),
        Month("September", 30, 30),
        Month("October", 31, 31),
        Month("November", 30, 30),
        Month("December", 31, 31),
    ),
    "gregorian",
)


class _Dates(Struct, frozen=True, tag_field="kind", omit_defaults=True, forbid_unknown_fields=True):
    offset: int = 0

    def __post_init__(self) -> None:
        require(abs(self.offset) <= MAX_OFFSET, "That date is too far off. Give a smaller year.")


class Days(_Dates, frozen=True, tag="days"):
    """Days that are simply numbered: `Day 3`."""

    def write(self, day: int, short: bool = False) -> str:
        return f"Day {day + self.offset + 1}"


class Imperial(_Dates, frozen=True, tag="imperial"):
    """Warhammer 40,000's dates, such as `3.412.815.M41`.

    The parts are a check digit, the thousandth of the year, the year and the millennium. These
    dates run on Earth's time, so they count minutes and not a planet's own days.
    """

    check: int | None = None  # The first digit, which says how accurate the date is.

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.check in (None, *range(10)), "A check digit is 0 to 9.")

    def thousandths(self, minute: int) -> int:
        """How many thousandths of a year lie between the date 000.000.M1 and this moment."""
        return (minute + self.offset) * 1000 // YEAR

    def start(self, thousandths: int) -> int:
        """The first moment of the date that is this many thousandths of a year after 000.000.M1."""
        return -(-thousandths * YEAR // 1000) - self.offset

    def write(self, minute: int, short: bool = False) -> str:
        years, fraction = divmod(self.thousandths(minute), 1000)
        date = f"{fraction:03}.{years % 1000:03}"
        check = "" if self.check is None else f"{self.check}."
        return date if short else f"{check}{date}.M{years // 1000 + 1}"


class Gregorian(_Dates, frozen=True, tag="gregorian"):
    """The real world's dates: `Tue 5 March 2024`."""

    years: ClassVar[Years] = _GREGORIAN
    weekdays: ClassVar[Weekdays] = Weekdays(WEEKDAYS, first=WEEKDAYS.index("Saturday"))
    prefix: ClassVar[str] = "AD"
    postfix: ClassVar[str] = "AD"

    def weekday(self, day: int) -> int | None:
        return self.weekdays.position_on(self.years, day + self.offset)

    def weekday_name(self, day: int) -> str:
        return self.weekdays.name_on(self.years, day + self.offset)

    def write(self, day: int, short: bool = False) -> str:
        year, month, within = self.years.date(day + self.offset)
        name = self.years.months[month].name
        if short:
            return f"{within + 1} {name[:3]}"
        # The year 24 is written 024, so that nobody takes it for 2024.
        return f"{self.weekday_name(day)[:3]} {within + 1} {name} {year:03}"


class Season(Struct, frozen=True, forbid_unknown_fields=True):
    """When a season starts, and its first day's dawn and dusk.

    `month` and `day` count from 0. `dawn` and `dusk` are shares of the day, such as 0.25, so that
    they suit a day of any length.
    """

    month: int
    day: int
    dawn: float
    dusk: float

    def __post_init__(self) -> None:
        require(0 <= self.month < MAX_MONTHS and self.day >= 0, "A season starts within the year.")
        require(0 <= self.dawn <= 1 and 0 <= self.dusk <= 1, "Dawn and dusk fall within the day.")


class _SeasonStart(NamedTuple):
    """The day on which a season starts in one particular year, with its dawn and dusk."""

    day: int
    dawn: float
    dusk: float


class Custom(_Dates, frozen=True, kw_only=True, tag="custom"):
    """Dates with a GM's own months: `15 Mirtul 1492`.

    `prefix` and `postfix` name the era, such as `DR`. People may type them, but they aren't
    written.
    """

    years: Years
    seasons: tuple[Season, ...] = ()
    week: int = 7  # In days.
    weekdays: Weekdays | None = None
    prefix: str = ""
    postfix: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1 <= self.week <= MAX_WEEK, f"A week can have 1 to {MAX_WEEK} days.")
        require(
            not self.weekdays or self.weekdays.fits(self.week, self.years),
            "The weekdays must fit the week and the months.",
        )
        require(len(self.seasons) <= MAX_SEASONS, f"A year can have {MAX_SEASONS} seasons at most.")
        require(
            all(season.month < len(self.years.months) for season in self.seasons),
            "A season starts within the year.",
        )
        require(
            max(len(self.prefix), len(self.postfix)) <= MAX_MONTH_NAME,
            f"What stands before or after the year can be {MAX_MONTH_NAME} characters at most.",
        )

    def weekday(self, day: int) -> int | None:
        """A day's position in the week. None if weekdays have no names, or this day has none."""
        return self.weekdays.position_on(self.years, day + self.offset) if self.weekdays else None

    def weekday_name(self, day: int) -> str:
        return self.weekdays.name_on(self.years, day + self.offset) if self.weekdays else ""

    def write(self, day: int, short: bool = False) -> str:
        year, position, within = self.years.date(day + self.offset)
        month = self.years.months[position]
        # A one-day festival is written without a day's number. The exception is year 1, where
        # `Midwinter 1` would be read back as a day and not as a year.
        alone = (
            month.festival and self.years.is_one_day(position) and (short or year != month.first)
        )
        date = month.name if alone else f"{month.first + within} {month.name}"
        return date if short else f"{date} {year}"

    def daylight(self, day: int) -> tuple[float, float]:
        """A day's dawn and dusk, as shares of the day. The calendar must have seasons.

        They move evenly from those of one season's first day to those of the next season's.
        """
        day += self.offset
        this_year = self.years.date(day).year
        starts = sorted(
            _SeasonStart(self.years.day(year, season.month, season.day), season.dawn, season.dusk)
            for year in (this_year - 1, this_year, this_year + 1)
            for season in self.seasons
        )
        following = bisect_right(starts, day, key=lambda start: start.day)
        before, after = starts[following - 1], starts[following]
        progress = (day - before.day) / (after.day - before.day)
        dawn = before.dawn + (after.dawn - before.dawn) * progress
        dusk = before.dusk + (after.dusk - before.dusk) * progress
        return dawn, dusk


Dates = Days | Imperial | Gregorian | Custom
WithMonths = Gregorian | Custom


def near_days(dates: Dates) -> int:
    """How many days away a date can be, and still be clear without its year."""
    if isinstance(dates, Custom):
        return min(NEAR_DAYS, (dates.years.shortest - 1) // 2)
    return NEAR_DAYS
