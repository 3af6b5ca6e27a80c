"""Finds the moment that a typed time of day or date means, seen from the present."""

from dataclasses import dataclass

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar, NamedTime
from rules.gametime.read_dates import TypedDate
from rules.gametime.read_times import read_time
from rules.gametime.units import LONGEST, TEN_YEARS, time_of_day


class NotLater(Refusal):
    """A time in the future was wanted, and the typed one is now or in the past."""


@dataclass(frozen=True)
class MomentFinder:
    """Finds the moment meant by one typed `text`. Its refusals quote that, and end with `hint`."""

    calendar: Calendar
    now: int
    text: str
    hint: str

    def minute_of_today(self, words: str) -> int:
        """Read a time of day as minutes after midnight.

        Dawn and dusk are taken as they are today.
        """
        calendar, time = self.calendar, self.read_time_for_day(self.now, words)
        if isinstance(time, str):
            return calendar.minute_of_day(calendar.on_day(calendar.day(self.now), time))
        return time % calendar.day_length(self.now)

    def next_time(self, words: str, after: int) -> int:
        """The first moment later than `after` that has this time of day."""
        calendar, time = self.calendar, read_time(words)
        is_still_today = isinstance(time, int) and (
            calendar.minute_of_day(after) < time <= calendar.day_length(after)
        )
        if isinstance(time, str) or is_still_today:
            return calendar.next_time_of_day(self.read_time_for_day(after, words), after)
        # Tomorrow may be a day of another length, so the time is checked against that day.
        tomorrow = calendar.day(after) + 1
        return calendar.on_day(tomorrow, self.read_time_for_day(calendar.midnight(tomorrow), words))

    def on_date(self, date: TypedDate, start: int, default_time: int | NamedTime) -> int:
        """The moment meant by a typed date that begins at `start`.

        It is at the time of day typed with the date, or else at `default_time`. An Imperial date is
        shorter than a day, so with no time it means its own first minute.
        """
        if date.is_imperial:
            return self.next_time(date.time, after=start - 1) if date.time else start
        time = self.read_time_for_day(start, date.time) if date.time else default_time
        return self.calendar.on_day(self.calendar.day(start), time)

    def future_moment(self, date: TypedDate) -> int:
        """The moment meant by a date, which is refused unless it lies ahead.

        With no time, it is dawn.
        """
        moments = [self.on_date(date, start, "dawn") for start in date.starts]
        moment = next((moment for moment in moments if moment > self.now), moments[0])
        write = self.calendar.moment
        if moment < 0 <= self.now:
            raise Refusal(f"{self.too_early_message()} Give a time after {write(self.now)}.")
        if moment <= self.now:
            raise NotLater(
                f"{write(moment)} is not later than {write(self.now)}. Give a later time."
            )
        if moment - self.now > LONGEST:
            raise Refusal(f"{write(moment)} is more than {TEN_YEARS} away. Give an earlier time.")
        return moment

    def read_time_for_day(self, moment: int, words: str) -> int | NamedTime:
        """Read a time of day, and refuse it if the day that holds `moment` is too short for it."""
        time, length = read_time(words), self.calendar.day_length(moment)
        if time is None:
            raise Refusal(f"{quoted(words)} is not a time of day. {self.hint}")
        if isinstance(time, int) and time > length:
            ends = time_of_day(length)
            raise Refusal(
                f"{quoted(words)} is not a time of day: the day ends at {ends}. {self.hint}"
            )
        return time

    def too_early_message(self) -> str:
        """Say that the typed date is before the campaign's first moment."""
        start = self.calendar.moment(0)
        return f"There is no {quoted(self.text)}: the calendar starts at {start}."

    def unreadable_refusal(self) -> Refusal:
        return Refusal(f"I can't read {quoted(self.text)} as a date or a time of day. {self.hint}")
