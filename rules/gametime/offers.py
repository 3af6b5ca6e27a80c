"""Autocomplete for times. Each offer says where it leads, so it is understood before it is sent."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from rules.errors import Refusal
from rules.gametime.calendar import Calendar
from rules.gametime.change import CalendarKind, change_calendar
from rules.gametime.dates import WithMonths
from rules.gametime.grammar import Reader
from rules.gametime.read_times import NAMED_TIMES, UNTIL
from rules.gametime.typed_text import ARROW, MAX_TIME_TEXT, Ambiguous, fold

MAX_OFFERS = 25

# What an option wants. Each is the name of the `Reader` method that reads it.
TimeKind = Literal["future", "length_or_end", "repeat", "date"]

_USUAL: dict[TimeKind, tuple[str, ...]] = {
    "future": ("1h", "8h", "1d", "3d", "dawn", "noon", "dusk", "midnight", "1d5 hours"),
    "length_or_end": ("1h", "4h", "8h", "until dawn", "until noon", "until dusk", "1d5 hours"),
    "repeat": ("30m", "1h", "2h", "4h", "8h", "1d", "1w", "daily", "weekly"),
    "date": ("dawn", "noon", "dusk", "tomorrow"),
}
_UNITS = ("hour", "minute", "day", "week", "month")
# A number, in figures or in letters, or dice, as a word of its own.
_LAST_AMOUNT = re.compile(r"(?:^| )([0-9.,dx×*+-]+|[a-z]+) $")


class Offer(NamedTuple):
    text: str
    leads_to: str

    @property
    def label(self) -> str:
        """What the list shows. Discord may send this in place of `text`, and it reads the same."""
        return f"{self.text} {ARROW} {self.leads_to}"[:MAX_TIME_TEXT]


def offers(calendar: Calendar, now: int, typed: str, kind: TimeKind = "future") -> list[Offer]:
    """What has been typed so far and ways to finish it, leaving out any that would be refused."""
    texts = _candidates(calendar, now, typed, kind)
    return _readable(texts, partial(_where_it_leads, calendar, now, kind))


def offers_for_today(
    calendar: Calendar, now: int, typed: str, kind: CalendarKind | None, months: str | None
) -> list[Offer]:
    """For the date in `/campaign calendar`, in the calendar that its other options give."""
    try:
        chosen = change_calendar(calendar, now, kind=kind, months=months).calendar
    except Refusal:
        return []

    def leads_to(text: str) -> str:
        return change_calendar(chosen, now, kind=kind, date=text).calendar.moment(now)

    return _readable(filter(None, _candidates(chosen, now, typed, "date")), leads_to)


def _readable(texts: Iterable[str], leads_to: Callable[[str], str]) -> list[Offer]:
    """Offers for the first texts that `leads_to` doesn't refuse, without repeats."""

    def offer(text: str) -> Offer | None:
        try:
            return Offer(text, leads_to(text))
        except Refusal:
            return None

    unique = {fold(text): text for text in texts}
    return list(islice(filter(None, map(offer, unique.values())), MAX_OFFERS))


def _candidates(calendar: Calendar, now: int, typed: str, kind: TimeKind) -> Iterator[str]:
    """Texts that may be worth offering, the best first. Many will turn out to be unreadable."""
    if len(typed) > MAX_TIME_TEXT:
        return
    typed = " ".join(typed.partition(ARROW)[0].split())
    yield typed
    yield from _clear_spellings(calendar, now, typed, kind)
    tomorrow = calendar.date(calendar.on_day(calendar.day(now) + 1, "dawn"))
    yield from (text for text in (*_USUAL[kind], tomorrow) if fold(text).startswith(fold(typed)))
    if typed:
        yield from _with_last_word_finished(calendar, now, typed)
        yield from _with_a_word_added(calendar, now, typed)


def _clear_spellings(calendar: Calendar, now: int, typed: str, kind: TimeKind) -> Sequence[str]:
    """A way to type each meaning, if what was typed has several."""
    try:
        getattr(Reader(calendar, now), kind)(typed)
    except Refusal as refusal:
        return refusal.spellings if isinstance(refusal, Ambiguous) else ()
    return ()


def _with_last_word_finished(calendar: Calendar, now: int, typed: str) -> Iterator[str]:
    dates, months = calendar.dates, _months(calendar, now)
    weekdays = dates.weekdays.names if isinstance(dates, WithMonths) and dates.weekdays else ()
    names = (*months, *weekdays, "tomorrow", "tonight", *NAMED_TIMES)
    # A name can have several words, so it may have begun at any word that was typed.
    for start in (word.start() for word in re.finditer(r"\S+", typed)):
        head, tail = typed[:start], fold(typed[start:])
        endings = (*_units(calendar, now, head), *names)
        for word in (word for word in endings if fold(word).startswith(tail)):
            yield head + word
            if word in months and not re.search(r"\d", head):
                yield f"{head}{months[word]} {word}"


def _with_a_word_added(calendar: Calendar, now: int, typed: str) -> Iterator[str]:
    if UNTIL.fullmatch(f"{fold(typed)} "):
        yield from (f"{typed} {time}" for time in dict.fromkeys(NAMED_TIMES.values()))
    if typed[-1].isdigit():
        words = (*_units(calendar, now, f"{typed} "), *_months(calendar, now))
        yield from (f"{typed} {word}" for word in words)


def _units(calendar: Calendar, now: int, head: str) -> Iterator[str]:
    """The units that could follow `head`: hours after `3 `, but nothing after `Thaw 3 `."""
    amount = _LAST_AMOUNT.search(head.casefold())
    if not amount:
        return
    plural = "" if amount[1] in ("1", "a", "an", "one") else "s"
    for unit in _UNITS:
        with suppress(Refusal):
            Reader(calendar, now, lambda _: 1).time_awake(head + unit)
            yield unit + plural


def _months(calendar: Calendar, now: int) -> dict[str, int]:
    """The number of each month's first day, by its name, starting with the present month."""
    dates = calendar.dates
    if not isinstance(dates, WithMonths):
        return {}
    months, this = dates.years.months, dates.years.date(calendar.day(now) + dates.offset).month
    return {month.name: month.first for month in months[this:] + months[:this]}


def _where_it_leads(calendar: Calendar, now: int, kind: TimeKind, text: str) -> str:
    """`Day 2 16:00`, or for dice the range from their lowest roll to their highest."""
    lowest, highest = Reader(calendar, now, lambda _: 1), Reader(calendar, now, lambda sides: sides)
    results = [getattr(lowest, kind)(text)]
    if lowest.rolls:
        results.append(getattr(highest, kind)(text))
    if kind == "repeat":
        return " to ".join(calendar.span(repeat.every, now) for repeat in results)
    ends = [now + period.minutes for period in results] if kind == "length_or_end" else results
    first, *rest = ends
    return " to ".join([calendar.moment(first), *(calendar.moment(end, first) for end in rest)])
