"""Finds the moment that a typed time of day or date means, seen from the present."""

from dataclasses import dataclass

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar, NamedTime
from rules.gametime.read_dates import TypedDate
from rules.gametime.read_times import read_time
from rules.gametime.units import LONGEST, TEN_YEARS, time_of_day


@dataclass(frozen=True)
class Moments:
    """For one typed `text`, which its refusals quote. They end with `hint`."""

    calendar: Calendar
    now: int
    text: str
    hint: str

    def minute_of_today(self, words: str) -> int:
        """The minutes after midnight that a time of day has today."""
        calendar, time = self.calendar, self.time_on(self.now, words)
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
            return calendar.next_time_of_day(self.time_on(after, words), after)
        # Tomorrow may be a day of another length, so the time is checked against that day.
        tomorrow = calendar.day(after) + 1
        return calendar.on_day(tomorrow, self.time_on(calendar.midnight(tomorrow), words))

    def on_date(self, date: TypedDate, start: int, default_time: int | NamedTime) -> int:
        """The moment meant by a date that begins at `start`, and by the time typed with it."""
        if date.is_imperial:
            return self.next_time(date.time, after=start - 1) if date.time else start
        time = self.time_on(start, date.time) if date.time else default_time
        return self.calendar.on_day(self.calendar.day(start), time)

    def coming(self, date: TypedDate) -> int:
        """The moment meant by a date that must lie ahead. With no time, that is its dawn."""
        moments = [self.on_date(date, start, "dawn") for start in date.starts]
        moment = next((moment for moment in moments if moment > self.now), moments[0])
        write = self.calendar.moment
        if moment < 0 <= self.now:
            raise Refusal(f"{self.too_early()} Give a time after {write(self.now)}.")
        if moment <= self.now:
            raise Refusal(
                f"{write(moment)} is not later than {write(self.now)}. Give a later time."
            )
        if moment - self.now > LONGEST:
            raise Refusal(f"{write(moment)} is more than {TEN_YEARS} away. Give an earlier time.")
        return moment

    def time_on(self, moment: int, words: str) -> int | NamedTime:
        """Reads a time of day, and refuses it unless the day that holds `moment` has it."""
        time, length = read_time(words), self.calendar.day_length(moment)
        if time is None:
            raise Refusal(f"{quoted(words)} is not a time of day. {self.hint}")
        if isinstance(time, int) and time > length:
            ends = time_of_day(length)
            raise Refusal(
                f"{quoted(words)} is not a time of day: the day ends at {ends}. {self.hint}"
            )
        return time

    def too_early(self) -> str:
        start = self.calendar.moment(0)
        return f"There is no {quoted(self.text)}: the calendar starts at {start}."

    def unreadable(self) -> Refusal:
        return Refusal(f"I can't read {quoted(self.text)} as a date or a time of day. {self.hint}")
