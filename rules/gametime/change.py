"""Applies the options of `/campaign calendar` to a calendar.

No game time passes. The present moment stays the same, and only gets a new date or time of day.
"""

import re
from typing import Literal, NamedTuple

from msgspec.structs import replace

from rules.errors import Refusal, quoted
from rules.gametime.calendar import Calendar, Stretch
from rules.gametime.dates import Custom, Dates, Days, Gregorian, Imperial
from rules.gametime.grammar import Reader
from rules.gametime.read_dates import TypedDate, read_date
from rules.gametime.read_times import read_time
from rules.gametime.simple_calendar import read_simple_calendar
from rules.gametime.typed_text import one_line, tidy
from rules.gametime.units import YEAR, hours, time_of_day
from rules.gametime.years import Date, Month, Years

MAX_MONTHS_TEXT = 6000

CalendarKind = Literal["days", "imperial", "gregorian"]
_KINDS_WITH_YEARS: tuple[CalendarKind, ...] = ("imperial", "gregorian")

_MONTHS_HINT = "Give each a name and its days, such as Frost 30, Thaw 31, Midyear 1."
_MONTH = re.compile(r"(.*?[^ :=])[ :=]+\(?([0-9]{1,9})(?: ?d(?:ays?)?)?\)?\.?", re.IGNORECASE)
_LENGTH_HINT = "Give the hours in a day, such as 31h or 24h37."
_ASK_FOR_DATE = "Give date to say what today is."


# Today's year in a calendar of each kind, until the GM gives a date. 40,815 is written 815.M41.
_DEFAULT_IMPERIAL_YEAR = 40_815
_DEFAULT_GREGORIAN_YEAR = 2000


class ChangedCalendar(NamedTuple):
    calendar: Calendar
    # Sentences for the reply, about anything that the GM may not expect.
    remarks: list[str]


class _NewDates(NamedTuple):
    """A new way of naming days."""

    dates: Dates
    # This is false if today's date is only a default, so the GM should be asked for the real one.
    is_today_known: bool


def change_calendar(
    calendar: Calendar,
    now: int,
    *,
    kind: CalendarKind | None = None,
    file: bytes | None = None,
    months: str | None = None,
    date: str | None = None,
    day_length: str | None = None,
    dawn: str | None = None,
    dusk: str | None = None,
) -> ChangedCalendar:
    """Apply the given options to the calendar at the moment `now`, or raise a `Refusal`.

    Each option is what the GM typed or attached. Whatever is not given stays as it is.
    """
    if sum(option is not None for option in (kind, file, months)) > 1:
        raise Refusal("kind, file and months each give a whole calendar. Choose one of them.")
    remarks: list[str] = []
    length = Reader(Calendar(), 0).duration(day_length, _LENGTH_HINT) if day_length else None
    try:
        if file is not None:
            dates, length, remarks = read_simple_calendar(file, date or "", length)
            calendar = _with_dates_from_file(calendar, now, dates)
        elif kind or months is not None:
            if kind:
                new = _dates_of_kind(kind, calendar, now)
            else:
                new = _dates_from_typed_months(months or "", calendar, now)
            calendar = replace(calendar, dates=new.dates)
            if not (new.is_today_known or date):
                remarks.append(_ASK_FOR_DATE)
        if length:
            calendar = _with_day_length(calendar, now, length, remarks)
        if date:
            calendar = _with_date(calendar, now, date, remarks, any_kind=kind is None)
        calendar = _with_daylight(calendar, now, dawn, dusk, remarks)
    except ValueError as error:  # A calendar's parts raise this when they break a limit.
        raise Refusal(str(error)) from None
    return ChangedCalendar(calendar, remarks)


def _with_dates_from_file(calendar: Calendar, now: int, dates: Custom) -> Calendar:
    """Use a file's dates, with its current date as today.

    If the file has seasons, their dawn and dusk replace any that the GM has fixed.
    """
    calendar = replace(calendar, dates=replace(dates, offset=dates.offset - calendar.day(now)))
    return replace(calendar, dawn=None, dusk=None) if dates.seasons else calendar


def _dates_of_kind(kind: CalendarKind, calendar: Calendar, now: int) -> _NewDates:
    """Dates of a built-in kind. If the calendar has that kind already, its dates are kept."""
    dates: Dates = Days()
    if kind == "imperial":
        dates = Imperial(_DEFAULT_IMPERIAL_YEAR * YEAR - now, check=0)
    elif kind == "gregorian":
        dates = Gregorian(Gregorian.years.day(_DEFAULT_GREGORIAN_YEAR, 0, 0) - calendar.day(now))
    if type(dates) is type(calendar.dates):
        return _NewDates(calendar.dates, is_today_known=True)
    return _NewDates(dates, is_today_known=kind == "days")


def _dates_from_typed_months(text: str, calendar: Calendar, now: int) -> _NewDates:
    """Dates with the months that the GM typed.

    Today keeps its date if the new months have that date. Otherwise it becomes the first day of the
    year.
    """
    years, today, old = Years(_read_months(text)), calendar.day(now), calendar.dates
    year, same_date = 1, None
    if isinstance(old, Custom):
        old_date = old.years.date(today + old.offset)
        year, same_date = old_date.year, _find_same_date(old_date, old.years, years)
    new_today = years.day(year, 0, 0) if same_date is None else same_date
    return _NewDates(Custom(new_today - today, years=years), is_today_known=same_date is not None)


def _find_same_date(date: Date, old: Years, new: Years) -> int | None:
    """The day in `new` with the same year, month's name and day's number as `date` in `old`."""
    name = next(name for name, parts in old.named.items() if date.month in parts)
    number = old.months[date.month].first + date.day
    return new.find_day(date.year, new.named.get(name, []), number)


def _read_months(text: str) -> tuple[Month, ...]:
    """Read a list such as `Frost 30, Thaw 31, Midyear 1`. A month of one day is a festival."""
    if len(text) > MAX_MONTHS_TEXT:
        raise Refusal(f"months can be {MAX_MONTHS_TEXT:,} characters at most. {_MONTHS_HINT}")
    months = []
    for entry in filter(None, map(one_line, re.split(r"[,;\n]", text))):
        found = _MONTH.fullmatch(re.sub(r" [-–] ", " ", entry))
        # A number inside the name, as in `Frost 30 Thaw 31`, means that a comma is missing.
        if not found or not int(found[2]) or re.search(r" [0-9]+ \D", found[1]):
            raise Refusal(
                f"I can't read {quoted(entry)} as one month. Put commas between months."
                f" {_MONTHS_HINT}"
            )
        days = int(found[2])
        months.append(Month(found[1], days, days, festival=days == 1))
    return tuple(months)


def _with_day_length(calendar: Calendar, now: int, length: int, remarks: list[str]) -> Calendar:
    """Give days a new length, from today, or from tomorrow if today has already run longer.

    In that case a sentence is added to `remarks`.
    """
    first = calendar.day(now)
    if calendar.minute_of_day(now) >= length:
        first += 1
        remarks.append(
            f"It is already {calendar.time(now)}, so days of {hours(length)} begin tomorrow."
        )
    # If the clock was set back, earlier changes of length may lie in the future. They are dropped.
    kept = replace(calendar, stretches=tuple(one for one in calendar.stretches if one.day < first))
    midnight = kept.midnight(first)
    if kept.day_length(midnight) == length:
        return kept
    return replace(kept, stretches=(*kept.stretches, Stretch(first, midnight, length)))


def _with_date(
    calendar: Calendar, now: int, text: str, remarks: list[str], *, any_kind: bool
) -> Calendar:
    """The calendar with its days renamed so that today has the typed date."""
    dates, date = _read_new_date(calendar, now, text, any_kind=any_kind)
    start, today = date.starts[0], calendar.day(now)
    if not isinstance(dates, Imperial):
        dates = replace(dates, offset=dates.offset + calendar.day(start) - today)
    elif date.is_imperial:
        dates = Imperial(dates.offset + start - now, date.check_digit)
    else:
        dates = replace(dates, offset=dates.offset + start - calendar.midnight(today))
    if date.time and read_time(date.time) != calendar.minute_of_day(now):
        remarks.append(f"It is still {calendar.time(now)}. /clock date sets the time of day.")
    return replace(calendar, dates=dates)


def _read_new_date(
    calendar: Calendar, now: int, text: str, *, any_kind: bool
) -> tuple[Dates, TypedDate]:
    """Read a typed date. Returns the kind of dates that it is written in, and the date.

    With `any_kind`, a calendar of numbered days also accepts an Imperial or a Gregorian date, such
    as `2024-03-05`, and so changes to that kind.
    """
    candidates = [calendar.dates]
    if any_kind and isinstance(calendar.dates, Days):
        candidates += [_dates_of_kind(kind, calendar, now).dates for kind in _KINDS_WITH_YEARS]
    for dates in candidates:
        if date := read_date(replace(calendar, dates=dates), now, tidy(text), ahead=False):
            return dates, date
    raise Refusal(
        f"I can't read {quoted(text)} as a date. Write it like {calendar.date(now)}, or give"
        " kind, file or months with it for another calendar."
    )


def _with_daylight(
    calendar: Calendar, now: int, dawn: str | None, dusk: str | None, remarks: list[str]
) -> Calendar:
    """Set the typed dawn and dusk.

    An old one that no longer fits the day is reset, with a remark.
    """
    # A change to the length of the day starts tomorrow at the latest, so check against tomorrow.
    day = calendar.day(now) + 1
    reader = Reader(calendar, calendar.midnight(day))
    length = calendar.day_length(reader.now)
    for name, text, time in (("dawn", dawn, calendar.dawn), ("dusk", dusk, calendar.dusk)):
        if text:
            time = None if tidy(text) in ("default", "off") else reader.time_of_day(text)
        elif time is not None and time >= length:
            remarks.append(f"The day has no {time_of_day(time)} now, so {name} is at its default.")
            time = None
        calendar = replace(calendar, **{name: time})
    rises, sets = calendar.on_day(day, "dawn"), calendar.on_day(day, "dusk")
    if rises >= sets and (dawn or dusk):
        raise Refusal(
            f"Dawn at {calendar.time(rises)} would not be before dusk at {calendar.time(sets)}."
            " Give both, such as dawn: 5am dusk: 9pm."
        )
    if rises >= sets and (calendar.dawn, calendar.dusk) != (None, None):
        remarks.append("Dawn would not be before dusk now, so both are at their defaults.")
        return replace(calendar, dawn=None, dusk=None)
    return calendar
