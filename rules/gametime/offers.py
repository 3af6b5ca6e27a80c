"""Autocomplete for times. Each offer says where it leads, so it is understood before it is sent."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from rules.errors import Refusal
from rules.gametime.calendar import Calendar
from rules.gametime.change import Kind, change_calendar
from rules.gametime.dates import WEEKDAYS, Gregorian, WithMonths
from rules.gametime.grammar import Reader
from rules.gametime.read_dates import LEAD, NAMED_TIMES
from rules.gametime.typed_text import ARROW, MAX_TIME_TEXT, Ambiguous, fold

MAX_OFFERS = 25

Reading = Literal["future", "length_or_end", "interval", "date"]

_USUAL: dict[Reading, tuple[str, ...]] = {
    "future": ("1h", "8h", "1d", "3d", "dawn", "noon", "dusk", "midnight", "1d5 hours"),
    "length_or_end": ("1h", "4h", "8h", "until dawn", "until noon", "until dusk", "1d5 hours"),
    "interval": ("30m", "1h", "2h", "4h", "8h", "1d", "1w"),
    "date": ("dawn", "noon", "dusk", "tomorrow"),
}
_UNITS = ("hour", "minute", "day", "week", "month")
# A number, in figures or in letters, or dice, as a word of its own.
_LAST_AMOUNT = re.compile(r"(?:^| )([0-9.,dx×*+-]+|[a-z]+) $")


class Offer(NamedTuple):
    text: str
    leads: str

    @property
    def label(self) -> str:
        """Short enough for Discord, and read as `text` is."""
        return f"{self.text} {ARROW} {self.leads}"[:MAX_TIME_TEXT]


def offers(calendar: Calendar, now: int, typed: str, reading: Reading = "future") -> list[Offer]:
    """What has been typed, and ways to finish it, that the `Reader` method `reading` takes."""
    texts = _candidates(calendar, now, typed, reading)
    return _taken(texts, partial(_leads, calendar, now, reading))


def offers_for_today(
    calendar: Calendar, now: int, typed: str, kind: Kind | None, months: str | None
) -> list[Offer]:
    """For the date in `/campaign calendar`, in the calendar that its other options give."""
    try:
        chosen = change_calendar(calendar, now, kind=kind, months=months).calendar
    except Refusal:
        return []

    def leads(text: str) -> str:
        return change_calendar(chosen, now, kind=kind, date=text).calendar.moment(now)

    return _taken(filter(None, _candidates(chosen, now, typed, "date")), leads)


def _taken(texts: Iterable[str], leads: Callable[[str], str]) -> list[Offer]:
    """The first texts that `leads` doesn't refuse."""

    def offer(text: str) -> Offer | None:
        try:
            return Offer(text, leads(text))
        except Refusal:
            return None

    unique = {fold(text): text for text in texts}
    return list(islice(filter(None, map(offer, unique.values())), MAX_OFFERS))


def _candidates(calendar: Calendar, now: int, typed: str, reading: Reading) -> Iterator[str]:
    if len(typed) > MAX_TIME_TEXT:
        return
    typed = " ".join(typed.partition(ARROW)[0].split())
    yield typed
    try:
        getattr(Reader(calendar, now), reading)(typed)
    except Refusal as refusal:
        yield from refusal.spellings if isinstance(refusal, Ambiguous) else ()
    usual = (*_USUAL[reading], calendar.date(calendar.on_day(calendar.day(now) + 1, "dawn")))
    yield from (text for text in usual if fold(text).startswith(fold(typed)))
    if not typed:
        return
    months = _months(calendar, now)
    weekdays = WEEKDAYS if isinstance(calendar.dates, Gregorian) else ()
    words = (*months, *weekdays, "tomorrow", *NAMED_TIMES)
    for start in (word.start() for word in re.finditer(r"\S+", typed)):
        head, tail = typed[:start], fold(typed[start:])
        endings = (*_units(calendar, now, head), *words)
        for word in (word for word in endings if fold(word).startswith(tail)):
            yield head + word
            if word in months and not re.search(r"\d", head):
                yield f"{head}{months[word]} {word}"
    if LEAD.fullmatch(f"{fold(typed)} "):
        yield from (f"{typed} {time}" for time in dict.fromkeys(NAMED_TIMES.values()))
    if typed[-1].isdigit():
        yield from (f"{typed} {word}" for word in (*_units(calendar, now, f"{typed} "), *months))


def _units(calendar: Calendar, now: int, head: str) -> Iterator[str]:
    """Those that make a length of `head`, which the end of a date may only look like."""
    amount = _LAST_AMOUNT.search(head.casefold())
    if not amount:
        return
    plural = "" if amount[1] in ("1", "a", "an", "one") else "s"
    for unit in _UNITS:
        with suppress(Refusal):
            Reader(calendar, now, lambda _: 1).time_awake(head + unit)
            yield unit + plural


def _months(calendar: Calendar, now: int) -> dict[str, int]:
    """Names from this month's on, with the number of each one's first day."""
    dates = calendar.dates
    if not isinstance(dates, WithMonths):
        return {}
    months, this = dates.years.months, dates.years.date(calendar.day(now) + dates.offset).month
    return {month.name: month.first for month in months[this:] + months[:this]}


def _leads(calendar: Calendar, now: int, reading: Reading, text: str) -> str:
    least, most = Reader(calendar, now, lambda _: 1), Reader(calendar, now, lambda sides: sides)
    first = getattr(least, reading)(text)
    results = [first, getattr(most, reading)(text)] if least.rolls else [first]
    if reading == "interval":
        return " to ".join(calendar.span(minutes, now) for minutes in results)
    ends = [now + period.minutes for period in results] if reading == "length_or_end" else results
    leads = [calendar.moment(ends[0]), *(calendar.moment(end, ends[0]) for end in ends[1:])]
    return " to ".join(leads)
