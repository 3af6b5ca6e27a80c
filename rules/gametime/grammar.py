"""Reads a typed time in the way that each kind of option needs: as a length, a moment or a repeat.

The parsing libraries (pytimeparse, durationpy, dateparser) each reject or silently misread some
of these forms, and none knows a made-up calendar, so this grammar is ours.

In this package, `text` is what the user typed, for refusals to quote, and `words` is its tidy form.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar, NamedTime
from rules.gametime.dates import WithMonths
from rules.gametime.moments import Moments
from rules.gametime.read_dates import TypedDate, read_date
from rules.gametime.read_lengths import (
    NUMBER,
    UNITS,
    Length,
    RollDie,
    TimeRoll,
    has_months,
    number,
    read_length,
    without_filler,
)
from rules.gametime.read_month_dates import days_on_weekday
from rules.gametime.read_repeats import repeat_as_length, repeat_weekday
from rules.gametime.read_times import TIME, UNTIL, has_time_word, is_time_of_day, read_time
from rules.gametime.typed_text import Ambiguous, tidy
from rules.gametime.units import LONGEST, TEN_YEARS, hours, time_of_day

# Well short of what a campaign can store, so that play can go on from any date.
LATEST = 10**12

_LENGTH_HINT = "Try 90m, 1h30, 2d 4h or 3w; a bare number is hours."
_REPEAT_HINT = "Try 90m, 2d, daily or weekly; a bare number is hours."
_DELAY_HINT = "Try 5m, 2h or 1d."
_END_HINT = "Try 4h, 90m, 1d5 hours, until dawn or until 06:00."
_TIME_HINT = "Try 22:00, 10pm or dusk."


class NeedsDice(Refusal):
    """Dice were typed where nothing can roll them."""


class Period(NamedTuple):
    minutes: int
    is_end: bool  # It was typed as the moment at which it ends, and not as a length.


class Repeat(NamedTuple):
    every: int  # In minutes.
    first: int  # The moment at which it first happens.


@dataclass
class Reader:
    """Reads times as they are meant at the moment `now`. `rolls` gathers the dice that it rolls."""

    calendar: Calendar
    now: int
    roll: RollDie | None = None
    rolls: list[TimeRoll] = field(default_factory=list)

    def duration(self, text: str, hint: str = _LENGTH_HINT) -> int:
        """Minutes in `90m`, `1h30`, `1,5h`, `2D 4H`, `an hour`, `1:30`, `1d5 hours` or `8`."""
        return self._duration(tidy(text), text, hint)

    def time_awake(self, text: str) -> int:
        """A duration that may be 0, and in which `22:00` is 22 hours."""
        return self._length(tidy(text), text, _LENGTH_HINT, least=0)

    def signed_duration(self, text: str) -> int:
        """A duration that may be 0 or negative."""
        words = tidy(text)
        minutes = self._length(words.removeprefix("-"), text, "Try +2h, -90m or -1d.", least=0)
        return -minutes if words.startswith("-") else minutes

    def repeat(self, text: str, time: str | None = None) -> Repeat:
        """`2h`, `daily` or `Monday`, starting at the typed `time`, or else after one such wait.

        A weekday's repeat starts on that weekday: at the hour that `time` has, or else at dawn.
        """
        calendar, dates = self.calendar, self.calendar.dates
        every, weekday = self._interval_and_weekday(text)
        start = self.future(time) if time else self.now
        if weekday is None or not isinstance(dates, WithMonths):
            return Repeat(every, start if time else start + every)
        days = days_on_weekday(dates, weekday, calendar.day(start))
        hour: int | NamedTime = calendar.minute_of_day(start) if time else "dawn"
        moments = (calendar.on_day(day, hour) for day in days)
        return Repeat(every, next(moment for moment in moments if moment > self.now))

    def interval(self, text: str) -> int:
        """Minutes between the repeats of something that starts now. A weekday must be today's."""
        dates, today = self.calendar.dates, self.calendar.day(self.now)
        every, weekday = self._interval_and_weekday(text)
        if isinstance(dates, WithMonths) and weekday not in (None, dates.weekday(today)):
            raise Refusal(
                f"This starts now, and today is {dates.weekday_name(today)}, so it can't repeat on"
                f" {quoted(text)}. Give it on that day, or use weekly."
            )
        return every

    def future(self, text: str) -> int:
        """The moment meant by a duration, the next such time of day, or a date."""
        words = tidy(text)
        hint = f"Try 90m, 2d 4h, 1d5 hours, 06:00, dawn or {self._example()}."
        moment = self._later_moment(words, text, hint)
        return self.now + self._length(words, text, hint) if moment is None else moment

    def length_or_end(self, text: str) -> Period:
        """How long something lasts from now: `4h`, `7:30`, `dawn` or `until 22:00`."""
        words = tidy(text)
        if (time := self._time_as_a_clock_shows_it(words)) is not None:
            raise Ambiguous(text, f"until {time_of_day(time)}", self._as_hours(time))
        is_hours_and_minutes = re.fullmatch("[0-9]+:[0-9]+", words)
        end = None if is_hours_and_minutes else self._later_moment(words, text, _END_HINT)
        if end is None:
            return Period(self._length(words, text, _END_HINT), is_end=False)
        return Period(end - self.now, is_end=True)

    def date(self, text: str, hint: str = "") -> int:
        """Any moment from the campaign's start on. A date or a time left out stays as it is now."""
        calendar, words = self.calendar, tidy(text)
        moments = Moments(
            calendar, self.now, text, hint or f"Try 06:00, dawn or {self._example()}."
        )
        present_time = calendar.minute_of_day(self.now)
        if TIME.fullmatch(time := UNTIL.sub("", words)):
            return self.now - present_time + moments.minute_of_today(time)
        if not (date := read_date(calendar, self.now, words, ahead=False)):
            raise moments.unreadable()
        start = date.starts[0]
        moment = moments.on_date(date, start, min(present_time, calendar.day_length(start) - 1))
        if moment < 0 and not date.time and calendar.date(moment) == calendar.date(0):
            return 0  # The campaign began partway through that Imperial date.
        if moment < 0:
            raise Refusal(
                f"{moments.too_early()} To give today an earlier date, use /campaign calendar."
            )
        if moment > LATEST:
            raise Refusal(f"{quoted(text)} is too far off. Give an earlier date.")
        return moment

    def time_of_day(self, text: str) -> int:
        """Minutes after midnight. Where only a time can be meant, a bare `22` is 22:00."""
        moments = Moments(self.calendar, self.now, text, _TIME_HINT)
        return moments.minute_of_today(UNTIL.sub("", tidy(text)))

    def _later_moment(self, words: str, text: str, hint: str) -> int | None:
        """The moment that the words name, or None if they are a length."""
        moments, bare = Moments(self.calendar, self.now, text, hint), UNTIL.sub("", words)
        says_until, time = bare != words, TIME.fullmatch(bare)
        if time and (says_until or is_time_of_day(time, text, self.calendar.day_length(self.now))):
            return moments.next_time(bare, after=self.now)
        if _is_plainly_a_length(words):
            return None
        if date := read_date(self.calendar, self.now, words, ahead=True):
            if _unit_after_number(words):  # As in `5 Year`, if a month is called Year.
                raise Ambiguous(text, f"until {words}", f"+{words}")
            return moments.coming(date)
        if date := self._date_some_days_ahead(bare, text, hint):
            return moments.coming(date)
        if says_until and bare.startswith("next "):
            return self.now + self._length(bare, text, hint)
        if says_until:
            raise moments.unreadable()
        return None

    def _date_some_days_ahead(self, words: str, text: str, hint: str) -> TypedDate | None:
        """`in 3 days at 9am`, `next week 9am` or `9am in 3 days`."""
        if not (found := _length_and_time(words)):
            return None
        length, time = found
        if read_length(without_filler(length), text, hint).units & {"hour", "minute"}:
            return None
        day = self.calendar.day(self.now + self._length(length, text, hint))
        return TypedDate((self.calendar.midnight(day),), time)

    def _interval_and_weekday(self, text: str) -> tuple[int, int | None]:
        weekday = repeat_weekday(self.calendar.dates, tidy(text))
        words = repeat_as_length(tidy(text)) if weekday is None else "1 week"
        # A change to the length of the day starts tomorrow at the latest, so measure from then.
        tomorrow = replace(self, now=self.calendar.next_time_of_day("midnight", self.now))
        minutes = tomorrow._duration(words, text, _REPEAT_HINT)
        tomorrow._refuse_drift(
            read_length(without_filler(words), text, _REPEAT_HINT), minutes, text
        )
        return minutes, weekday

    def _refuse_drift(self, length: Length, minutes: int, text: str) -> None:
        """A repeat is stored as minutes, so it can't follow months or years that differ."""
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

    def _duration(self, words: str, text: str, hint: str) -> int:
        if (time := self._time_as_a_clock_shows_it(words)) is not None:
            raise Refusal(
                f"{quoted(text)} looks like a time of day, and I need a length, such as"
                f" {self._as_hours(time)}."
            )
        return self._length(words, text, hint)

    def _time_as_a_clock_shows_it(self, words: str) -> int | None:
        """The time of day in `22:00` or `07:30`. `7:30` and `12:30` are likelier to be lengths."""
        time = read_time(words) if re.fullmatch("(?!1[0-2])[0-9]{2}:[0-9]{2}", words) else None
        if isinstance(time, int) and time <= self.calendar.day_length(self.now):
            return time
        return None

    def _as_hours(self, time: int) -> str:
        """The length that has a time's digits: `22h` for 22:00, and a whole day for 00:00."""
        return hours(time or self.calendar.day_length(self.now))

    def _length(self, words: str, text: str, hint: str, least: int = 1) -> int:
        """The minutes in a length from now, with any dice in it rolled."""
        words = without_filler(words)
        if words.startswith("-"):
            raise Refusal(f"{quoted(text)} is negative, and time only runs forward. {hint}")
        length = read_length(words, text, hint)
        self._require_in_range(length, text, least)
        if length.dice and self.roll is None:
            raise NeedsDice(f"I can't roll {quoted(text)} here. Give a set time, such as 3h.")
        rolls = length.rolled(self.roll) if self.roll else []
        self.rolls += rolls
        return length.minutes(self.calendar, self.now, rolls)

    def _require_in_range(self, length: Length, text: str, least: int) -> None:
        """Dice are judged by all that they could show, so that no roll is made and then refused."""
        if "month" in length.units and not has_months(self.calendar):
            raise Refusal("Months have no set length here. Use days or weeks, such as 30d or 4w.")
        verb = "can be" if length.dice else "is"
        if length.minutes(self.calendar, self.now, length.rolled(lambda sides: sides)) > LONGEST:
            raise Refusal(f"{quoted(text)} {verb} more than {TEN_YEARS}, the longest span I take.")
        if length.minutes(self.calendar, self.now, length.rolled(lambda _: 1)) < least:
            raise Refusal(
                f"{quoted(text)} {verb} no time at all. Give at least one minute, such as 1m."
            )

    def _example(self) -> str:
        """A moment in this calendar, for a hint: noon on the day after tomorrow."""
        return self.calendar.moment(self.calendar.on_day(self.calendar.day(self.now) + 2, "noon"))


def real_delay(text: str) -> int:
    """Minutes of real time. There a bare number is as likely to be minutes as hours."""
    if re.fullmatch(NUMBER, bare := without_filler(tidy(text))) and (amount := number(bare)):
        if amount.denominator == 1:
            raise Ambiguous(text, f"{amount}m", f"{amount}h")
        raise Refusal(f"{quoted(text)} needs a unit. {_DELAY_HINT}")
    return Reader(Calendar(), 0).duration(text, _DELAY_HINT)


def real_time_of_day(text: str) -> int:
    """Minutes after midnight, in a real day of 24 hours."""
    return Reader(Calendar(), 0).time_of_day(text)


def means_next(text: str) -> bool:
    return tidy(text) == "next"


def _unit_after_number(words: str) -> re.Match[str] | None:
    found = re.fullmatch(r"(?P<count>[0-9]+) ?(?P<unit>[a-z]+)", words)
    return found if found and found["unit"] in UNITS else None


def _is_plainly_a_length(words: str) -> bool:
    """`1 year`, `5 years` or `5y`: lengths even if a month is called that, unlike `5 year`."""
    found = _unit_after_number(words)
    return bool(found and (int(found["count"]) == 1 or found["unit"] not in UNITS.values()))


def _length_and_time(words: str) -> tuple[str, str] | None:
    """The two parts of `3 days at 9`. A word must mark the time, since `2d 120h` is a length."""
    for gap in re.finditer(",? ", words):
        before, after = words[: gap.start()], words[gap.end() :]
        time = TIME.fullmatch(after)
        if time and (after.startswith("at ") or has_time_word(time)):
            return before, after
        if TIME.fullmatch(before) and after.startswith(("in ", "next ")):
            return after, before
    return None
