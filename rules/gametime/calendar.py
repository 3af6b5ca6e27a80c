"""A campaign's calendar: how long its days are, and how a moment is written as a date and time."""

from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from rules.gametime.dates import Custom, Dates, Days, Gregorian, Imperial, near_days
from rules.gametime.units import DAY, HOUR, hours, time_of_day
from rules.gametime.years import require
from rules.wording import counted, dotted

# One Imperial date (Warhammer 40,000's) lasts a thousandth of a year, just under 9 hours. With a
# shorter day, the same time of day could come twice within one date.
SHORTEST_DAY = 9 * HOUR
LONGEST_DAY = 100 * HOUR
# How many times the length of the day can change in one campaign.
MAX_STRETCHES = 200

# Far beyond any play. This only keeps an absurd number out of an imported calendar.
_FARTHEST_MIDNIGHT = 10**14

NamedTime = Literal["midnight", "dawn", "noon", "dusk"]
_SHARE_OF_DAY = {"midnight": 0, "dawn": 0.25, "noon": 0.5, "dusk": 0.75}


class Stretch(Struct, frozen=True, forbid_unknown_fields=True):
    """A run of days that are all `length` minutes long, as during a stay on one planet.

    Its first day has the number `day`, and begins at the moment `midnight`. It lasts until the next
    stretch begins.
    """

    day: int
    midnight: int
    length: int

    def __post_init__(self) -> None:
        require(
            SHORTEST_DAY <= self.length <= LONGEST_DAY,
            f"A day can be {hours(SHORTEST_DAY)} to {hours(LONGEST_DAY)} long.",
        )

    def start_of(self, day: int) -> int:
        return self.midnight + (day - self.day) * self.length


_DAYS_OF_24_HOURS = Stretch(0, 0, DAY)
_BY_DAY, _BY_MIDNIGHT = attrgetter("day"), attrgetter("midnight")


class Calendar(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Converts between moments of game time and days, dates and times of day.

    In these methods a `minute` is a moment of game time, and a `day` is a count of days from day 0.
    """

    # How days are named: by number, by Imperial date, or by month and year.
    dates: Dates = Days()
    # Each change in the length of the day, in order. Before the first one, days have 24 hours.
    stretches: tuple[Stretch, ...] = ()
    # Minutes after midnight, if the GM has fixed them. Otherwise they follow the calendar's
    # seasons, or are a quarter and three quarters of the way through the day.
    dawn: int | None = None
    dusk: int | None = None

    def __post_init__(self) -> None:
        require(
            len(self.stretches) <= MAX_STRETCHES,
            f"The length of the day can change {MAX_STRETCHES} times in a campaign.",
        )
        require(
            all(one.day < other.day for one, other in pairwise(self.stretches))
            and all(
                one.start_of(other.day) == other.midnight
                and abs(other.midnight) <= _FARTHEST_MIDNIGHT
                for one, other in pairwise((_DAYS_OF_24_HOURS, *self.stretches))
            ),
            "Each length of day must begin at a midnight of the one before.",
        )
        require(
            all(0 <= (time or 0) < LONGEST_DAY for time in (self.dawn, self.dusk)),
            "Dawn and dusk fall within the day.",
        )

    def day(self, minute: int) -> int:
        """The number of the day that this moment falls in."""
        return self._day_and_time(minute)[0]

    def minute_of_day(self, minute: int) -> int:
        return self._day_and_time(minute)[1]

    def midnight(self, day: int) -> int:
        """The moment at which that day begins."""
        found = bisect_right(self.stretches, day, key=_BY_DAY)
        return (self.stretches[found - 1] if found else _DAYS_OF_24_HOURS).start_of(day)

    def day_length(self, minute: int) -> int:
        """The minutes in the day that this moment falls in."""
        return self._stretch_at(minute).length

    def on_day(self, day: int, time: int | NamedTime) -> int:
        """The game minute of this time on this day, or of the day's end if that comes first."""
        midnight = self.midnight(day)
        length = self.day_length(midnight)
        if isinstance(time, str):
            time = self._minute_of_named_time(time, day, length)
        return midnight + min(time, length)

    def next_time_of_day(self, time: int | NamedTime, after: int) -> int:
        """The first moment later than `after` at that minute of the day, or at `"dawn"`."""
        day = self.day(after)
        today = self.on_day(day, time)
        return today if today > after else self.on_day(day + 1, time)

    @property
    def week(self) -> int:
        """The number of days in a week."""
        return self.dates.week if isinstance(self.dates, Custom) else 7

    def moment(self, minute: int, seen_from: int | None = None) -> str:
        """Write a moment like `15 Mirtul 1492 14:00`.

        `seen_from` is the reader's present. The year is left out if the moment is near to it, and
        the whole date is left out if the moment is on the same day.
        """
        if seen_from is None:
            return f"{self.date(minute)} {self.time(minute)}"
        days_away = abs(self.day(minute) - self.day(seen_from))
        if not days_away:
            return self.time(minute)
        return f"{self.date(minute, short=days_away <= near_days(self.dates))} {self.time(minute)}"

    def near_moment(self, minute: int) -> str:
        """Write a moment without its year, like `15 Mirtul 14:00`."""
        return f"{self.date(minute, short=True)} {self.time(minute)}"

    def date(self, minute: int, *, short: bool = False) -> str:
        """Write a moment's date like `15 Mirtul 1492`, or like `15 Mirtul` if `short`."""
        return self.dates.write(minute if type(self.dates) is Imperial else self.day(minute), short)

    def time(self, minute: int) -> str:
        """Write a moment's time of day, like `14:00`."""
        return time_of_day(self._day_and_time(minute)[1])

    def span(self, minutes: int, at: int) -> str:
        """Write a length of time like `30h`, or like `3d 4h` if it is two days or more.

        Days can differ in length, so they are counted from the day of the moment `at`.
        """
        first, time = self._day_and_time(at)
        last, rest = self._day_and_time(at - time + minutes)
        if last - first < 2:
            return hours(minutes)
        return f"{last - first}d {hours(rest)}" if rest else f"{last - first}d"

    def describe(self, at: int) -> str:
        """Sum up the calendar at a moment: `Gregorian dates · days of 24h · dawn 06:00, …`."""
        today = self.day(at)
        days = f"days of {hours(self.day_length(at))}"
        if coming := next((one for one in self.stretches if one.day > today), None):
            days += f", and of {hours(coming.length)} from {self.date(coming.midnight)}"
        dawn, dusk = (self.time(self.on_day(today, name)) for name in ("dawn", "dusk"))
        # A Gregorian date shows its weekday already.
        weekday = self.dates.weekday_name(today) if isinstance(self.dates, Custom) else ""
        return dotted(
            self._describe_kind(),
            f"today is {weekday}" if weekday else "",
            f"weeks of {counted(self.week, 'day')}" if self.week != 7 else "",
            days,
            f"dawn {dawn}, dusk {dusk}",
        )

    def _describe_kind(self) -> str:
        match self.dates:
            case Days():
                return "Numbered days"
            case Imperial():
                return "Imperial dates"
            case Gregorian():
                return "Gregorian dates"
        years = self.dates.years
        festivals = len(years.named) - len(years.numbered)
        return (
            counted(len(years.numbered), "month")
            + (f" and {counted(festivals, 'festival')}" if festivals else "")
            + (", with leap years" if years.leap_every else "")
        )

    def _stretch_at(self, minute: int) -> Stretch:
        found = bisect_right(self.stretches, minute, key=_BY_MIDNIGHT)
        return self.stretches[found - 1] if found else _DAYS_OF_24_HOURS

    def _day_and_time(self, minute: int) -> tuple[int, int]:
        """The number of a moment's day, and the minutes since that day's midnight."""
        if not self.stretches:
            return divmod(minute, DAY)
        stretch = self._stretch_at(minute)
        days, time = divmod(minute - stretch.midnight, stretch.length)
        return stretch.day + days, time

    def _minute_of_named_time(self, name: NamedTime, day: int, length: int) -> int:
        share = _SHARE_OF_DAY[name]
        if name in ("dawn", "dusk"):
            typed = self.dawn if name == "dawn" else self.dusk
            if typed is not None:
                return typed
            if isinstance(self.dates, Custom) and self.dates.seasons:
                dawn, dusk = self.dates.daylight(day)
                share = dawn if name == "dawn" else dusk
        return round(share * length)
