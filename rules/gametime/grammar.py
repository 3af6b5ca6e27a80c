"""Each option's reading of a typed time.

The parsing libraries (pytimeparse, durationpy, dateparser) each reject or silently misread some
of these forms, and none knows a made-up calendar, so this grammar is ours.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar, NamedTime
from rules.gametime.dates import WithMonths
from rules.gametime.read_dates import LEAD, TIME, TypedDate, read_date, read_time
from rules.gametime.read_lengths import (
    NUMBER,
    UNITS,
    Roll,
    TimeRoll,
    has_months,
    number,
    read_length,
)
from rules.gametime.typed_text import Ambiguous, tidy
from rules.gametime.units import HOUR, LONGEST, hours, time_of_day

# Well short of what a campaign can store, so that play can go on from any date.
LATEST = 10**12

_LENGTH_HINT = "Try 90m, 1h30, 2d 4h or 3w; a bare number is hours."
_DELAY_HINT = "Try 5m, 2h or 1d."
_END_HINT = "Try 4h, 90m, 1d5 hours, until dawn or until 06:00."
_TIME_HINT = "Try 22:00, 10pm or dusk."
_TEN_YEARS = f"ten years ({LONGEST // HOUR:,} hours)"


class NeedsDice(Refusal):
    """Dice, typed where nothing can roll them."""


class Period(NamedTuple):
    minutes: int
    is_end: bool  # It was typed as the moment at which it ends, and not as a length.


@dataclass
class Reader:
    """Reads times as they are meant at the moment `now`. `rolls` gathers the dice that it rolls."""

    calendar: Calendar
    now: int
    roll: Roll | None = None
    rolls: list[TimeRoll] = field(default_factory=list)

    def duration(self, text: str, hint: str = _LENGTH_HINT) -> int:
        """Minutes in `90m`, `1h30`, `1,5h`, `2D 4H`, `an hour`, `1:30`, `1d5 hours` or `8`."""
        words = tidy(text)
        if clock := self._clock_or_length(words):
            raise Refusal(
                f"{quoted(text)} looks like a time of day, and I need a length, such as {clock[1]}."
            )
        return self._length(words, text, hint)

    def interval(self, text: str) -> int:
        """The time between repeats. It is kept as minutes, so it must be the same each time."""
        calendar, dates = self.calendar, self.calendar.dates
        # A new length of day holds by tomorrow at the latest.
        tomorrow = calendar.next_time_of_day("midnight", self.now)
        minutes = replace(self, now=tomorrow).duration(text)
        if isinstance(dates, WithMonths):
            units = read_length(_unsigned(tidy(text)), text, _LENGTH_HINT).units
            even = {"month": dates.years.has_even_months, "year": dates.years.has_even_years}
            if uneven := [unit for unit in even if unit in units and not even[unit]]:
                raise Refusal(
                    f"{uneven[0].capitalize()}s differ in length here, so a repeat of"
                    f" {quoted(text)} would drift off its date. Use days or weeks, such as"
                    f" {calendar.span(minutes, tomorrow)}."
                )
        return minutes

    def time_awake(self, text: str) -> int:
        """A duration that may be 0, and in which `22:00` is 22 hours."""
        return self._length(tidy(text), text, _LENGTH_HINT, least=0)

    def signed_duration(self, text: str) -> int:
        words = tidy(text)
        minutes = self._length(words.removeprefix("-"), text, "Try +2h, -90m or -1d.", least=0)
        return -minutes if words.startswith("-") else minutes

    def future(self, text: str) -> int:
        """The moment meant by a duration, the next such time of day, or a date."""
        words = tidy(text)
        hint = f"Try 90m, 2d 4h, 1d5 hours, 06:00, dawn or {self._example()}."
        end = self._end(words, text, hint)
        return self.now + self._length(words, text, hint) if end is None else end

    def length_or_end(self, text: str) -> Period:
        """How long something lasts from now: `4h`, `7:30`, `dawn` or `until 22:00`."""
        words = tidy(text)
        if clock := self._clock_or_length(words):
            raise Ambiguous(text, f"until {clock[0]}", clock[1])
        end = None if re.fullmatch("[0-9]+:[0-9]+", words) else self._end(words, text, _END_HINT)
        if end is None:
            return Period(self._length(words, text, _END_HINT), is_end=False)
        return Period(end - self.now, is_end=True)

    def date(self, text: str, hint: str = "") -> int:
        """Any moment from the campaign's start on. A date or a time left out stays as it is now."""
        calendar, words = self.calendar, tidy(text)
        hint = hint or f"Try 06:00, dawn or {self._example()}."
        if TIME.fullmatch(time := LEAD.sub("", words)):
            return self.now - calendar.minute_of_day(self.now) + self._today(time, text, hint)
        if not (date := read_date(calendar, self.now, words, ahead=False)):
            raise Refusal(f"I can't read {quoted(text)} as a date or a time of day. {hint}")
        start = date.starts[0]
        kept = min(calendar.minute_of_day(self.now), calendar.day_length(start) - 1)
        minute = self._on(date, start, kept, hint)
        if minute < 0 and not date.time and calendar.date(minute) == calendar.date(0):
            return 0  # The campaign began partway through that Imperial date.
        if minute < 0:
            raise Refusal(
                f"{self._too_early(text)} To give today an earlier date, use /campaign calendar."
            )
        if minute > LATEST:
            raise Refusal(f"{quoted(text)} is too far off. Give an earlier date.")
        return minute

    def time_of_day(self, text: str) -> int:
        """Minutes after midnight. Where only a time can be meant, a bare `22` is 22:00."""
        return self._today(LEAD.sub("", tidy(text)), text, _TIME_HINT)

    def _today(self, words: str, text: str, hint: str) -> int:
        calendar = self.calendar
        time = self._time(words, text, self.now, hint)
        if isinstance(time, str):
            return calendar.minute_of_day(calendar.on_day(calendar.day(self.now), time))
        return time % calendar.day_length(self.now)

    def _time(self, words: str, text: str, on: int, hint: str) -> int | NamedTime:
        """A time that the day holding the moment `on` has, up to the midnight that ends it."""
        time, length = read_time(words), self.calendar.day_length(on)
        if time is None:
            raise Refusal(f"{quoted(text)} is not a time of day. {hint}")
        if isinstance(time, int) and time > length:
            ends = time_of_day(length)
            raise Refusal(f"{quoted(text)} is not a time of day: the day ends at {ends}. {hint}")
        return time

    def _on(self, date: TypedDate, start: int, usual: int | NamedTime, hint: str) -> int:
        if date.imperial:
            return self._next(date.time, date.time, start - 1, hint) if date.time else start
        time = self._time(date.time, date.time, start, hint) if date.time else usual
        return self.calendar.on_day(self.calendar.day(start), time)

    def _next(self, words: str, text: str, after: int, hint: str) -> int:
        calendar, time = self.calendar, read_time(words)
        today = calendar.day(after)
        still_today = isinstance(time, int) and (
            calendar.minute_of_day(after) < time <= calendar.day_length(after)
        )
        if isinstance(time, str) or still_today:
            return calendar.next_time_of_day(self._time(words, text, after, hint), after)
        tomorrow = calendar.midnight(today + 1)
        return calendar.on_day(today + 1, self._time(words, text, tomorrow, hint))

    def _end(self, words: str, text: str, hint: str) -> int | None:
        """The later moment that the words name, or None if they can only be a length."""
        time = LEAD.sub("", words)
        clock = TIME.fullmatch(time)
        if clock and (time != words or self._is_clock(clock, text)):
            return self._next(time, text, self.now, hint)
        if not (date := read_date(self.calendar, self.now, words, ahead=True)):
            if time != words:
                raise Refusal(f"I can't read {quoted(text)} as a date or a time of day. {hint}")
            return None
        if (counted := re.fullmatch(r"[0-9]+ ?([a-z]+)", words)) and counted[1] in UNITS:
            raise Ambiguous(text, f"until {words}", f"+{words}")  # A month may be called Year.
        ends = [self._on(date, start, "dawn", hint) for start in date.starts]
        end = next((end for end in ends if end > self.now), ends[0])
        written = self.calendar.moment
        if end < 0 <= self.now:
            raise Refusal(f"{self._too_early(text)} Give a time after {written(self.now)}.")
        if end <= self.now:
            raise Refusal(
                f"{written(end)} is not later than {written(self.now)}. Give a later time."
            )
        if end - self.now > LONGEST:
            raise Refusal(f"{written(end)} is more than {_TEN_YEARS} away. Give an earlier time.")
        return end

    def _is_clock(self, clock: re.Match[str], text: str) -> bool:
        """Whether something shaped like a time of day is one, where a length could be meant."""
        words, hour, minute = clock[0], clock["hour"], clock["minute"]
        if clock["name"] or clock["half"] or clock["oclock"]:
            return True
        if not minute:
            return False
        bare, time, mark = words[-1].isdigit(), read_time(words), clock["mark"]
        if bare and (mark == ":" or (not mark and len(hour) == 2)):
            return True
        if not isinstance(time, int) or time > self.calendar.day_length(self.now):
            return False
        if len(hour) == 2 and hour < "10":
            return True
        until = f"until {time_of_day(time)}"
        if not mark:
            # Few people count past 500 in hours, and 1800h is how I write 75 days.
            if (bare and hour >= "5") or re.fullmatch("[0-9]{4}h", words):
                raise Ambiguous(text, until, f"+{hour}{minute}h")
            return len(hour) == 2
        if (bare or len(hour) == 2) and hour != "0" and f"{mark}{minute}" != ".25":
            half = [f"{hour}.5h"] if f"{mark}{minute}" == ".50" else []
            raise Ambiguous(text, until, hours(time), *half)
        return False

    def _clock_or_length(self, words: str) -> tuple[str, str] | None:
        """Both spellings of `22:00` or `07:30`, which a clock would show. `7:30` is a length."""
        if re.fullmatch("(?!1[0-2])[0-9]{2}:[0-9]{2}", words):
            time = read_time(words)
            if isinstance(time, int) and time <= self.calendar.day_length(self.now):
                return time_of_day(time), hours(time or self.calendar.day_length(self.now))
        return None

    def _length(self, words: str, text: str, hint: str, least: int = 1) -> int:
        words = _unsigned(words)
        if words.startswith("-"):
            raise Refusal(f"{quoted(text)} is negative, and time only runs forward. {hint}")
        length = read_length(words, text, hint)
        if "month" in length.units and not has_months(self.calendar):
            raise Refusal("Months have no set length here. Use days or weeks, such as 30d or 4w.")

        def measure(roll: Roll) -> tuple[int, list[TimeRoll]]:
            rolls = [dice.rolled(roll) for dice in length.dice]
            return length.minutes(self.calendar, self.now, rolls), rolls

        # The limits go by what the dice could show, so that no roll is ever refused.
        verb = "can be" if length.dice else "is"
        if measure(lambda sides: sides)[0] > LONGEST:
            raise Refusal(f"{quoted(text)} {verb} more than {_TEN_YEARS}, the longest span I take.")
        minutes, rolls = measure(lambda _: 1)
        if minutes < least:
            raise Refusal(
                f"{quoted(text)} {verb} no time at all. Give at least one minute, such as 1m."
            )
        if length.dice:
            if self.roll is None:
                raise NeedsDice(f"I can't roll {quoted(text)} here. Give a set time, such as 3h.")
            minutes, rolls = measure(self.roll)
        self.rolls += rolls
        return minutes

    def _example(self) -> str:
        return self.calendar.moment(self.calendar.on_day(self.calendar.day(self.now) + 2, "noon"))

    def _too_early(self, text: str) -> str:
        return f"There is no {quoted(text)}: the calendar starts at {self.calendar.moment(0)}."


def real_delay(text: str) -> int:
    """Minutes of real time. There a bare number is as likely to be minutes as hours."""
    if re.fullmatch(NUMBER, bare := _unsigned(tidy(text))) and (amount := number(bare)):
        if amount.denominator == 1:
            raise Ambiguous(text, f"{amount}m", f"{amount}h")
        raise Refusal(f"{quoted(text)} needs a unit. {_DELAY_HINT}")
    return Reader(Calendar(), 0).duration(text, _DELAY_HINT)


def real_time_of_day(text: str) -> int:
    return Reader(Calendar(), 0).time_of_day(text)


def means_next(text: str) -> bool:
    return tidy(text) == "next"


def _unsigned(words: str) -> str:
    return words.removeprefix("+").removeprefix("for ").removeprefix("in ").strip()
