"""Reads a typed time in the way that an option needs: as a length, a moment or a repeat.

The parsing libraries (pytimeparse, durationpy, dateparser) each reject or silently misread some of
these forms, and none knows a made-up calendar, so this package has a grammar of its own.

Throughout it, `text` is exactly what the user typed, which refusals quote. `words` is that text
after `tidy`, and `hint` is a sentence of examples that ends a refusal.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar, NamedTime
from rules.gametime.dates import WithMonths
from rules.gametime.moments import MomentFinder
from rules.gametime.read_dates import TypedDate, read_date
from rules.gametime.read_lengths import (
    NUMBER,
    UNITS,
    Length,
    RollDie,
    TimeRoll,
    has_months,
    read_length,
    read_number,
    without_filler,
)
from rules.gametime.read_month_dates import days_on_weekday
from rules.gametime.read_repeats import repeat_as_length, repeat_weekday
from rules.gametime.read_times import TIME, UNTIL, has_time_word, is_time_of_day, read_time
from rules.gametime.typed_text import Ambiguous, tidy
from rules.gametime.units import LONGEST, TEN_YEARS, hours, time_of_day

# The latest moment that a typed date may mean. It is well short of what a campaign can store, so
# that play can go on from any date.
LATEST = 10**12

_LENGTH_HINT = "Try 90m, 1h30, 2d 4h or 3w; a bare number is hours."
_REPEAT_HINT = "Try 90m, 2d, daily or weekly; a bare number is hours."
_DELAY_HINT = "Try 5m, 2h or 1d."
_END_HINT = "Try 4h, 90m, 1d5 hours, until dawn or until 06:00."
_TIME_HINT = "Try 22:00, 10pm or dusk."


class NeedsDice(Refusal):
    """Raised when a time has dice in it, such as `1d5 hours`, and the `Reader` can't roll them."""


class Period(NamedTuple):
    """How long something lasts from now."""

    minutes: int
    # The user typed the moment at which it ends, such as `dawn`, and not a length.
    is_end: bool


class Repeat(NamedTuple):
    every: int  # In minutes.
    first: int  # The moment at which it first happens.


@dataclass
class Reader:
    """Reads typed times as they are meant at the moment `now`, in a campaign's calendar.

    Every method raises a `Refusal` for text that it can't use. Dice in a time, such as `1d5 hours`,
    are rolled with `roll`, and each result is added to `rolls` so that the reply can show it.
    """

    calendar: Calendar
    now: int
    roll: RollDie | None = None
    rolls: list[TimeRoll] = field(default_factory=list)

    def duration(self, text: str, hint: str = _LENGTH_HINT) -> int:
        """Read a length of time such as `90m`, `1h30`, `an hour` or `1d5 hours`, as minutes.

        A bare number is hours. The length must be at least a minute.
        """
        return self._read_duration(tidy(text), text, hint)

    def time_awake(self, text: str) -> int:
        """Read a length of time that may be 0. Here `22:00` is 22 hours, and not a time of day."""
        return self._read_minutes(tidy(text), text, _LENGTH_HINT, least=0)

    def signed_duration(self, text: str) -> int:
        """Read a length of time that may be 0 or negative, such as `-90m`."""
        words = tidy(text)
        minutes = self._read_minutes(
            words.removeprefix("-"), text, "Try +2h, -90m or -1d.", least=0
        )
        return -minutes if words.startswith("-") else minutes

    def repeat(self, text: str, time: str | None = None) -> Repeat:
        """Read how often something repeats, such as `2h`, `daily` or `Monday`, and when it starts.

        It first happens at the typed `time`, or else one interval from now. A repeat on a weekday
        starts on that weekday, at the time of day that `time` has, or else at dawn.
        """
        calendar, dates = self.calendar, self.calendar.dates
        every, weekday = self._read_interval_and_weekday(text)
        start = self.future_time(time) if time else self.now
        if weekday is None or not isinstance(dates, WithMonths):
            return Repeat(every, start if time else start + every)
        days = days_on_weekday(dates, weekday, calendar.day(start))
        hour: int | NamedTime = calendar.minute_of_day(start) if time else "dawn"
        moments = (calendar.on_day(day, hour) for day in days)
        return Repeat(every, next(moment for moment in moments if moment > self.now))

    def interval(self, text: str) -> int:
        """Read the minutes between repeats of something that starts now.

        A weekday is refused unless it is today's.
        """
        dates, today = self.calendar.dates, self.calendar.day(self.now)
        every, weekday = self._read_interval_and_weekday(text)
        if isinstance(dates, WithMonths) and weekday not in (None, dates.weekday(today)):
            raise Refusal(
                f"This starts now, and today is {dates.weekday_name(today)}, so it can't repeat on"
                f" {quoted(text)}. Give it on that day, or use weekly."
            )
        return every

    def future_time(self, text: str) -> int:
        """Read a moment after now: a length from now, the next such time of day, or a date."""
        words = tidy(text)
        hint = f"Try 90m, 2d 4h, 1d5 hours, 06:00, dawn or {self._example_moment()}."
        moment = self._read_future_moment(words, text, hint)
        return self.now + self._read_minutes(words, text, hint) if moment is None else moment

    def length_or_end(self, text: str) -> Period:
        """Read how long something lasts: as a length (`4h`), or as its end (`until 22:00`)."""
        words = tidy(text)
        if (time := self._read_clock_time(words)) is not None:
            raise Ambiguous(text, f"until {time_of_day(time)}", self._write_time_as_length(time))
        is_hours_and_minutes = re.fullmatch("[0-9]+:[0-9]+", words)
        end = None if is_hours_and_minutes else self._read_future_moment(words, text, _END_HINT)
        if end is None:
            return Period(self._read_minutes(words, text, _END_HINT), is_end=False)
        return Period(end - self.now, is_end=True)

    def date(self, text: str, hint: str = "") -> int:
        """Read a moment in the past or future, but not before the campaign's start.

        A time with no date is today's, and a date with no time keeps the present time of day.
        """
        calendar, words = self.calendar, tidy(text)
        finder = MomentFinder(
            calendar, self.now, text, hint or f"Try 06:00, dawn or {self._example_moment()}."
        )
        present_time = calendar.minute_of_day(self.now)
        if TIME.fullmatch(time := UNTIL.sub("", words)):
            return self.now - present_time + finder.minute_of_today(time)
        if not (date := read_date(calendar, self.now, words, ahead=False)):
            raise finder.unreadable_refusal()
        start = date.starts[0]
        moment = finder.on_date(date, start, min(present_time, calendar.day_length(start) - 1))
        if moment < 0 and not date.time and calendar.date(moment) == calendar.date(0):
            # One Imperial date lasts for hours, and the campaign began partway through the one that
            # was typed.
            return 0
        if moment < 0:
            cause = finder.too_early_message()
            raise Refusal(f"{cause} To give today an earlier date, use /campaign calendar.")
        if moment > LATEST:
            raise Refusal(f"{quoted(text)} is too far off. Give an earlier date.")
        return moment

    def time_of_day(self, text: str) -> int:
        """Read a time of day, as minutes after midnight. Here a bare `22` is 22:00."""
        finder = MomentFinder(self.calendar, self.now, text, _TIME_HINT)
        return finder.minute_of_today(UNTIL.sub("", tidy(text)))

    def _read_future_moment(self, words: str, text: str, hint: str) -> int | None:
        """The coming moment that the words name, or None if they should be read as a length."""
        finder = MomentFinder(self.calendar, self.now, text, hint)
        bare = UNTIL.sub("", words)
        says_until, time = bare != words, TIME.fullmatch(bare)
        if time and (says_until or is_time_of_day(time, text, self.calendar.day_length(self.now))):
            return finder.next_time(bare, after=self.now)
        if _is_plainly_a_length(words):
            return None
        if date := read_date(self.calendar, self.now, words, ahead=True):
            # If a month is called Year, then `5 year` is both a date and a length.
            if _match_number_and_unit(words):
                raise Ambiguous(text, f"until {words}", f"+{words}")
            return finder.future_moment(date)
        if date := self._read_relative_date(bare, text, hint):
            return finder.future_moment(date)
        if says_until and bare.startswith("next "):
            return self.now + self._read_minutes(bare, text, hint)
        if says_until:
            raise finder.unreadable_refusal()
        return None

    def _read_relative_date(self, words: str, text: str, hint: str) -> TypedDate | None:
        """Read `in 3 days at 9am`, `next week 9am` or `9am in 3 days`. None for anything else."""
        if not (found := _split_length_and_time(words)):
            return None
        length, time = found
        if read_length(without_filler(length), text, hint).units & {"hour", "minute"}:
            return None
        day = self.calendar.day(self.now + self._read_minutes(length, text, hint))
        return TypedDate((self.calendar.midnight(day),), time)

    def _read_interval_and_weekday(self, text: str) -> tuple[int, int | None]:
        """The minutes between repeats, and the weekday if the text names one, as `Mondays` does."""
        weekday = repeat_weekday(self.calendar.dates, tidy(text))
        words = repeat_as_length(tidy(text)) if weekday is None else "1 week"
        # A change to the length of the day starts tomorrow at the latest, so measure from then.
        tomorrow = replace(self, now=self.calendar.next_time_of_day("midnight", self.now))
        minutes = tomorrow._read_duration(words, text, _REPEAT_HINT)
        tomorrow._refuse_uneven_repeat(
            read_length(without_filler(words), text, _REPEAT_HINT), minutes, text
        )
        return minutes, weekday

    def _refuse_uneven_repeat(self, length: Length, minutes: int, text: str) -> None:
        """Refuse a repeat in months or years if those differ in length in this calendar.

        A repeat is stored as a fixed number of minutes, so it would drift off its date.
        """
        if not isinstance(self.calendar.dates, WithMonths):
            return
        years = self.calendar.dates.years
        for unit, is_even in (("month", years.has_even_months), ("year", years.has_even_years)):
            if unit in length.units and not is_even:
                raise Refusal(
                    f"{unit.capitalize()}s differ in length here, so a repeat of {quoted(text)}"
                    " would drift off its date. Use days or weeks, such as"
                    f" {self.calendar.span(minutes, self.now)}."
                )

    def _read_duration(self, words: str, text: str, hint: str) -> int:
        """Read a length of time, but refuse one that looks like a time of day, such as `22:00`."""
        if (time := self._read_clock_time(words)) is not None:
            raise Refusal(
                f"{quoted(text)} looks like a time of day, and I need a length, such as"
                f" {self._write_time_as_length(time)}."
            )
        return self._read_minutes(words, text, hint)

    def _read_clock_time(self, words: str) -> int | None:
        """The time of day if the words look like a 24-hour clock's: `22:00` or `07:30`.

        Otherwise None. That includes `7:30` and `12:30`, which are likelier to be lengths.
        """
        time = read_time(words) if re.fullmatch("(?!1[0-2])[0-9]{2}:[0-9]{2}", words) else None
        if isinstance(time, int) and time <= self.calendar.day_length(self.now):
            return time
        return None

    def _write_time_as_length(self, time: int) -> str:
        """Write a time of day as the length with the same digits: `22h` for 22:00.

        00:00 becomes a whole day.
        """
        return hours(time or self.calendar.day_length(self.now))

    def _read_minutes(self, words: str, text: str, hint: str, least: int = 1) -> int:
        """Read a length of time from now, roll any dice in it, and return its minutes."""
        words = without_filler(words)
        if words.startswith("-"):
            raise Refusal(f"{quoted(text)} is negative, and time only runs forward. {hint}")
        length = read_length(words, text, hint)
        self._require_in_range(length, text, least)
        if length.dice and self.roll is None:
            raise NeedsDice(f"I can't roll {quoted(text)} here. Give a set time, such as 3h.")
        rolls = length.roll_with(self.roll) if self.roll else []
        self.rolls += rolls
        return length.minutes(self.calendar, self.now, rolls)

    def _require_in_range(self, length: Length, text: str, least: int) -> None:
        """Refuse a length that is under `least` minutes, too long, or in months that don't exist.

        Dice are checked by their lowest and highest totals, so that no roll is made and then
        refused.
        """
        if "month" in length.units and not has_months(self.calendar):
            raise Refusal("Months have no set length here. Use days or weeks, such as 30d or 4w.")
        verb = "can be" if length.dice else "is"
        if length.minutes(self.calendar, self.now, length.roll_with(lambda sides: sides)) > LONGEST:
            raise Refusal(f"{quoted(text)} {verb} more than {TEN_YEARS}, the longest span I take.")
        if length.minutes(self.calendar, self.now, length.roll_with(lambda _: 1)) < least:
            raise Refusal(
                f"{quoted(text)} {verb} no time at all. Give at least one minute, such as 1m."
            )

    def _example_moment(self) -> str:
        """Write a moment in this calendar, as an example for a hint: noon in two days' time."""
        return self.calendar.moment(self.calendar.on_day(self.calendar.day(self.now) + 2, "noon"))


def real_delay(text: str) -> int:
    """Read a length of real time, as minutes.

    A bare number is refused, because here it is as likely to mean minutes as hours.
    """
    if re.fullmatch(NUMBER, bare := without_filler(tidy(text))) and (amount := read_number(bare)):
        if amount.denominator == 1:
            raise Ambiguous(text, f"{amount}m", f"{amount}h")
        raise Refusal(f"{quoted(text)} needs a unit. {_DELAY_HINT}")
    return Reader(Calendar(), 0).duration(text, _DELAY_HINT)


def real_time_of_day(text: str) -> int:
    """Read a time in a real day of 24 hours, as minutes after midnight."""
    return Reader(Calendar(), 0).time_of_day(text)


def means_next(text: str) -> bool:
    """Whether the user typed the word `next` in place of a time."""
    return tidy(text) == "next"


def _match_number_and_unit(words: str) -> re.Match[str] | None:
    """Match words that are just a whole number and a unit of time, such as `5 years`."""
    found = re.fullmatch(r"(?P<count>[0-9]+) ?(?P<unit>[a-z]+)", words)
    return found if found and found["unit"] in UNITS else None


def _is_plainly_a_length(words: str) -> bool:
    """Whether these words are a length even in a calendar that has a month called Year.

    `1 year`, `5 years` and `5y` are. `5 year` is not, since it could be that month's fifth day.
    """
    found = _match_number_and_unit(words)
    return bool(found and (int(found["count"]) == 1 or found["unit"] not in UNITS.values()))


def _split_length_and_time(words: str) -> tuple[str, str] | None:
    """Split `3 days at 9` or `9am in 3 days` into the length and the time of day, or give None.

    A word such as `at`, `pm` or `in` must mark the split, since `2d 120h` is all one length.
    """
    for gap in re.finditer(",? ", words):
        before, after = words[: gap.start()], words[gap.end() :]
        time = TIME.fullmatch(after)
        if time and (after.startswith("at ") or has_time_word(time)):
            return before, after
        if TIME.fullmatch(before) and after.startswith(("in ", "next ")):
            return after, before
    return None
