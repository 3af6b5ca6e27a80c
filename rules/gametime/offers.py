"""Autocomplete for options that take a time.

Each suggestion, or "offer", shows the moment that it leads to, such as `8h → Day 1 16:00`. The user
can then see how the text will be understood before sending it.
"""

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
from rules.gametime.typed_text import ARROW, MAX_TIME_TEXT, Ambiguous, normalize_words

MAX_OFFERS = 25

# The kinds of time that an option can take. Each is the name of the `Reader` method that reads it.
TimeKind = Literal["future_time", "length_or_end", "repeat", "date"]

# What is offered for each kind of option before anything has been typed.
_USUAL: dict[TimeKind, tuple[str, ...]] = {
    "future_time": ("1h", "8h", "1d", "3d", "dawn", "noon", "dusk", "midnight", "1d5 hours"),
    "length_or_end": ("1h", "4h", "8h", "until dawn", "until noon", "until dusk", "1d5 hours"),
    "repeat": ("30m", "1h", "2h", "4h", "8h", "1d", "1w", "daily", "weekly"),
    "date": ("dawn", "noon", "dusk", "tomorrow"),
}
_UNITS = ("hour", "minute", "day", "week", "month")
# Matches the last word typed, which may be an amount: `3`, `three` or `1d5`.
_LAST_AMOUNT = re.compile(r"(?:^| )([0-9.,dx×*+-]+|[a-z]+) $")


class Offer(NamedTuple):
    """One suggestion: the text to send, and the moment or interval that it means."""

    text: str
    leads_to: str

    @property
    def label(self) -> str:
        """What the list shows. Discord may send this in place of `text`, so `tidy` accepts both."""
        return f"{self.text} {ARROW} {self.leads_to}"[:MAX_TIME_TEXT]


def offers(calendar: Calendar, now: int, typed: str, kind: TimeKind = "future_time") -> list[Offer]:
    """Offer what has been typed so far and ways to finish it, except any that would be refused."""
    texts = _candidate_texts(calendar, now, typed, kind)
    return _offers_from(texts, partial(_where_it_leads, calendar, now, kind))


def offers_for_today(
    calendar: Calendar, now: int, typed: str, kind: CalendarKind | None, months: str | None
) -> list[Offer]:
    """Offers for the `date` option of `/campaign calendar`.

    They are dates in the calendar that the command's `kind` or `months` would set up.
    """
    try:
        chosen = change_calendar(calendar, now, kind=kind, months=months).calendar
    except Refusal:
        return []

    def leads_to(text: str) -> str:
        return change_calendar(chosen, now, kind=kind, date=text).calendar.moment(now)

    return _offers_from(filter(None, _candidate_texts(chosen, now, typed, "date")), leads_to)


def _offers_from(texts: Iterable[str], leads_to: Callable[[str], str]) -> list[Offer]:
    """Make offers from the first texts that `leads_to` doesn't refuse, without repeats."""

    def offer(text: str) -> Offer | None:
        try:
            return Offer(text, leads_to(text))
        except Refusal:
            return None

    unique = {normalize_words(text): text for text in texts}
    return list(islice(filter(None, map(offer, unique.values())), MAX_OFFERS))


def _candidate_texts(calendar: Calendar, now: int, typed: str, kind: TimeKind) -> Iterator[str]:
    """Texts that may be worth offering, the best first. Many will turn out to be unreadable."""
    if len(typed) > MAX_TIME_TEXT:
        return
    typed = " ".join(typed.partition(ARROW)[0].split())
    yield typed
    yield from _clear_spellings(calendar, now, typed, kind)
    tomorrow = calendar.date(calendar.on_day(calendar.day(now) + 1, "dawn"))
    yield from (
        text
        for text in (*_USUAL[kind], tomorrow)
        if normalize_words(text).startswith(normalize_words(typed))
    )
    if typed:
        yield from _with_last_word_finished(calendar, now, typed)
        yield from _with_a_word_added(calendar, now, typed)


def _clear_spellings(calendar: Calendar, now: int, typed: str, kind: TimeKind) -> Sequence[str]:
    """If the typed text has several meanings, an unambiguous way to type each. Otherwise none."""
    try:
        getattr(Reader(calendar, now), kind)(typed)
    except Refusal as refusal:
        return refusal.spellings if isinstance(refusal, Ambiguous) else ()
    return ()


def _with_last_word_finished(calendar: Calendar, now: int, typed: str) -> Iterator[str]:
    """Yield the text with its end completed to a unit, a month, a weekday or a time of day."""
    dates, months = calendar.dates, _first_days_of_months(calendar, now)
    weekdays = dates.weekdays.names if isinstance(dates, WithMonths) and dates.weekdays else ()
    names = (*months, *weekdays, "tomorrow", "tonight", *NAMED_TIMES)
    # A name can have several words, so it may have begun at any word that was typed.
    for start in (word.start() for word in re.finditer(r"\S+", typed)):
        head, tail = typed[:start], normalize_words(typed[start:])
        endings = (*_units_after(calendar, now, head), *names)
        for word in (word for word in endings if normalize_words(word).startswith(tail)):
            yield head + word
            if word in months and not re.search(r"\d", head):
                yield f"{head}{months[word]} {word}"


def _with_a_word_added(calendar: Calendar, now: int, typed: str) -> Iterator[str]:
    """Yield the text with a likely next word: `dawn` after `until`, or `hours` after `3`."""
    if UNTIL.fullmatch(f"{normalize_words(typed)} "):
        yield from (f"{typed} {time}" for time in dict.fromkeys(NAMED_TIMES.values()))
    if typed[-1].isdigit():
        words = (*_units_after(calendar, now, f"{typed} "), *_first_days_of_months(calendar, now))
        yield from (f"{typed} {word}" for word in words)


def _units_after(calendar: Calendar, now: int, head: str) -> Iterator[str]:
    """The units that could follow `head`: hours after `3 `, but nothing after `Thaw 3 `."""
    amount = _LAST_AMOUNT.search(head.casefold())
    if not amount:
        return
    plural = "" if amount[1] in ("1", "a", "an", "one") else "s"
    for unit in _UNITS:
        with suppress(Refusal):
            Reader(calendar, now, lambda _: 1).time_awake(head + unit)
            yield unit + plural


def _first_days_of_months(calendar: Calendar, now: int) -> dict[str, int]:
    """Map each month's name to the number of its first day, starting with the present month."""
    dates = calendar.dates
    if not isinstance(dates, WithMonths):
        return {}
    months, this = dates.years.months, dates.years.date(calendar.day(now) + dates.offset).month
    return {month.name: month.first for month in months[this:] + months[:this]}


def _where_it_leads(calendar: Calendar, now: int, kind: TimeKind, text: str) -> str:
    """Write what the text means, like `Day 2 16:00`.

    For dice, give the lowest and highest result.
    """
    lowest, highest = Reader(calendar, now, lambda _: 1), Reader(calendar, now, lambda sides: sides)
    results = [getattr(lowest, kind)(text)]
    if lowest.rolls:
        results.append(getattr(highest, kind)(text))
    if kind == "repeat":
        return " to ".join(calendar.span(repeat.every, now) for repeat in results)
    ends = [now + period.minutes for period in results] if kind == "length_or_end" else results
    first, *rest = ends
    return " to ".join([calendar.moment(first), *(calendar.moment(end, first) for end in rest)])
