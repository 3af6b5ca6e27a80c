"""Reads what a reply or `/status` says will happen to each character."""

import re
from typing import NamedTuple

_TIME = r"\d\d:\d\d"
# With its date, if it has one: "06:00", "Day 2 06:00" or "Fri 4 March 06:00".
_MOMENT = rf"(?:[A-Z0-9]\w* )*?{_TIME}"
_ASLEEP = ("asleep", "knocked out")
DAYS_IN_SIGHT = 6


class Spell(NamedTuple):
    """Asleep, or not, from one minute to another."""

    asleep: bool
    start: int
    end: int
    # They then do the opposite.
    ends_there: bool = True


class NextTest(NamedTuple):
    # Its name and target, such as "Toughness vs 51".
    challenge: str
    minute: int
    is_first: bool


class Earns(NamedTuple):
    """The best that any sleep on a night's rota counts as."""

    quality: str | None
    by: int


class Falls(NamedTuple):
    by: int


class Reader:
    def __init__(self, calendar, now, names):
        self.calendar, self.now = calendar, now
        one = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._name = re.compile(one)
        self._subjects = re.compile(rf"\W*((?:{one})(?:(?:, | and )(?:{one}))*)\b")

    def forecasts(self, text):
        """Each with the name of its character and the line that it is read from."""
        names, night_ends = [], self._end_of_the_night(text)
        for line in text.splitlines():
            if subjects := self._subjects.match(line):
                names = self._name.findall(subjects[1])
            found = [*self._sleep(line), *self._next(line), *self._plan(line)]
            found += self._watch(line, night_ends) if night_ends else []
            yield from ((name, line, forecast) for name in names for forecast in found)

    def _sleep(self, line):
        if line.startswith(("Plan", "Before")) or "arrival" in line:
            return
        if found := re.search(rf"\b(?:sleeps?|(?<!then )asleep) until ({_MOMENT})", line):
            yield Spell(True, self.now, self._minute(found[1]))
        if found := re.search(rf"\b(?:rests?|stays? up) until ({_MOMENT})", line):
            yield Spell(False, self.now, self._minute(found[1]), ends_there=False)
        if found := re.search(rf"is certain by ({_MOMENT})", line):
            yield Falls(self._minute(found[1]))

    def _next(self, line):
        if not line.startswith("Next: "):
            return
        parts = line.removeprefix("Next: ").split(", but first ")
        for part in parts:
            what, when = re.fullmatch(rf"(.*) at ({_MOMENT})", part).groups()
            if what == "sleeps":
                yield Spell(False, self.now, self._minute(when))
            else:
                yield NextTest(what, self._minute(when), is_first=part is parts[-1])

    def _plan(self, line):
        start = self.now
        spells = re.findall(rf"(?:· |then )([a-z ]+) until ({_MOMENT})", line)
        for doing, until in spells if line.startswith("Plan") else ():
            end = self._minute(until, start)
            yield Spell(doing in _ASLEEP, start, end, ends_there=False)
            start = end

    def _end_of_the_night(self, text):
        """Of a rota of one night. One that goes on is judged by its later rounds."""
        found = re.match(r"Watch\b.* until (.*)", text)
        end = found and "repeats" not in text and self._minute(found[1], is_dated=True)
        return end if end and end - self.now < self.calendar.day_length(self.now) else None

    def _watch(self, line, night_ends):
        if "on watch, whatever the dice" in line:
            yield Falls(night_ends)
            return
        for start, end in re.findall(rf"({_TIME})–({_TIME})", line) if " watch" in line else ():
            begins = self._next_time(start, self.now)
            yield Spell(False, begins, self._next_time(end, begins + 1), ends_there=False)
        words = {"a full": "full", "a short": "short", "only naps": "nap", "no sleep": None}
        if found := re.search(rf"· ({'|'.join(words)})[^·]*$", line):
            yield Earns(words[found[1]], night_ends)

    def _minute(self, text, seen_from=None, *, is_dated=False):
        seen_from = self.now if seen_from is None else seen_from
        for minute in self._with_time(text[-5:], seen_from):
            if self.calendar.moment(minute, None if is_dated else seen_from) == text:
                return minute
        # It lies beyond what is checked, unless it is one that has passed.
        past = self._with_time(text[-5:], seen_from - 2 * self.calendar.day_length(seen_from))
        assert text not in (self.calendar.moment(m, seen_from) for m in past), f"is past: {text}"
        return seen_from + 1000 * self.calendar.day_length(seen_from)

    def _next_time(self, text, since):
        return self._with_time(text, since)[0]

    def _with_time(self, text, since):
        first, (hour, minute) = self.calendar.day(since), map(int, text.split(":"))
        days = range(first, first + DAYS_IN_SIGHT)
        minutes = (self.calendar.on_day(day, 60 * hour + minute) for day in days)
        return [one for one in minutes if one >= since]
