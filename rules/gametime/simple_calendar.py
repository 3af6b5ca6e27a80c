"""Reads a calendar from a file that Simple Calendar, a Foundry VTT module, has exported."""

import json
from typing import Any, Literal, NamedTuple

import msgspec

from rules.errors import Refusal, quoted
from rules.gametime.dates import Custom, Season
from rules.gametime.typed_text import one_line
from rules.gametime.units import HOUR, hours
from rules.gametime.weekdays import Weekdays, can_name_weekdays
from rules.gametime.years import MAX_MONTHS, Month, Years
from rules.wording import counted, listed

MAX_CALENDAR_BYTES = 5 * 2**20
MAX_CALENDARS = 50

_HINT = "Attach the .json file that Simple Calendar 2 exports, or type the months instead."


class _Part(msgspec.Struct, frozen=True, rename="camel"):
    """The base of each part of the file. Fields have Simple Calendar's own names.

    It saves a number that was left blank as null, so most numbers are optional.
    """


class _Month(_Part, frozen=True):
    name: str
    number_of_days: int
    number_of_leap_year_days: int | None = None
    numeric_representation_offset: int | None = None
    # Whether this is a festival between months, and if so, whether its days have weekdays.
    intercalary: bool = False
    intercalary_include: bool | None = None
    starting_weekday: int | None = None


class _Weekday(_Part, frozen=True):
    name: str | None = None


class _LeapYear(_Part, frozen=True):
    rule: Literal["none", "gregorian", "custom"] = "none"
    custom_mod: int | None = None
    starting_year: int | None = None


class _Season(_Part, frozen=True):
    starting_month: int | None = None
    starting_day: int | None = None
    sunrise_time: float | None = None
    sunset_time: float | None = None


class _Time(_Part, frozen=True):
    hours_in_day: float = 24
    minutes_in_hour: float = 60
    seconds_in_minute: float = 60


class _Year(_Part, frozen=True):
    numeric_representation: int = 1
    prefix: str = ""
    postfix: str = ""
    year_zero: int | None = None
    first_weekday: int | None = None
    year_names: tuple[Any, ...] = ()


class _Today(_Part, frozen=True):
    year: int
    month: int
    day: int


class _Calendar(_Part, frozen=True):
    months: tuple[_Month, ...]
    name: str = ""
    current_date: _Today | None = None
    leap_year: _LeapYear = _LeapYear()
    time: _Time = _Time()
    year: _Year = _Year()
    seasons: tuple[_Season, ...] = ()
    weekdays: tuple[_Weekday, ...] = ()
    moons: tuple[Any, ...] = ()


class _File(_Part, frozen=True):
    calendar: _Calendar | None = None
    calendars: tuple[_Calendar, ...] = ()
    notes: Any = None


class FileCalendar(NamedTuple):
    """What was read from a file, with sentences for the GM about anything that was left out."""

    # Day 0 of these dates is the file's current date.
    dates: Custom
    day_length: int
    remarks: list[str]


def read_simple_calendar(
    data: bytes, date: str = "", day_length: int | None = None
) -> FileCalendar:
    """Read an exported file. A `day_length` replaces the file's own.

    If the file has several calendars, the one with a month that the typed `date` names is taken.
    Raises a `Refusal` if the file can't be read, and a `ValueError`, in words for the GM, if its
    calendar breaks a limit.
    """
    file = _decode(data)
    chosen, remarks = _choose_calendar(file, date)
    years = _read_years(chosen)
    seasons = _read_seasons(chosen, remarks)
    today = _read_today(chosen, years)
    if today is None and not date:
        remarks.append(
            "The file's current date is not in its calendar. Give date to say what today is."
        )
    dates = Custom(
        offset=years.day(_current_year(chosen), 0, 0) if today is None else today,
        years=years,
        seasons=seasons,
        week=len(chosen.weekdays) or 7,
        weekdays=_read_weekdays(chosen, years),
        prefix=one_line(chosen.year.prefix),
        postfix=one_line(chosen.year.postfix),
    )
    if left_out := _list_unused_parts(file, chosen, dates):
        remarks.append(f"Left out of the file: {listed(left_out)}.")
    return FileCalendar(dates, day_length or _read_day_length(chosen.time), remarks)


def _choose_calendar(file: _File, date: str) -> tuple[_Calendar, list[str]]:
    """Pick the calendar with a month that `date` names, or else the first one.

    Also returns a remark for the GM, if other calendars were left out.
    """
    calendars = (file.calendar,) if file.calendar else file.calendars
    if not calendars:
        raise Refusal(f"This file holds no calendar. {_HINT}")
    if len(calendars) > MAX_CALENDARS:
        raise Refusal(f"A file can hold {MAX_CALENDARS} calendars at most. Export only one.")
    chosen = max(calendars, key=lambda calendar: _longest_month_named(calendar, date.casefold()))
    others = [quoted(other.name) for other in calendars if other is not chosen]
    remark = (
        f"I took {quoted(chosen.name)}, and left out {listed(others, most=4)}. For another,"
        " attach the file again with a date in one of its months."
    )
    return chosen, [remark] if others else []


def _list_unused_parts(file: _File, calendar: _Calendar, dates: Custom) -> list[str]:
    """Name each thing in the file that the bot has no use for, so that the GM can be told."""
    is_present = {
        "moons": calendar.moons,
        "notes": any(file.notes.values()) if isinstance(file.notes, dict) else file.notes,
        "the names of weekdays": calendar.weekdays and not dates.weekdays,
        "the names of seasons": calendar.seasons,
        "the names of years": calendar.year.year_names,
        "the time on its clock": calendar.current_date,
    }
    return [name for name, present in is_present.items() if present]


def _decode(data: bytes) -> _File:
    if len(data) > MAX_CALENDAR_BYTES:
        raise Refusal(
            f"A calendar file can be {MAX_CALENDAR_BYTES // 2**20} MiB at most. Export it without"
            " its notes."
        )
    try:
        text = data.decode(json.detect_encoding(data))
        return msgspec.json.decode(text, type=_File, strict=False)
    except UnicodeDecodeError:
        raise Refusal(f"This file is not UTF-8 text. {_HINT}") from None
    except msgspec.ValidationError as error:
        raise Refusal(f"I can't read this as a calendar ({str(error)[:150]}). {_HINT}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(f"This file is not JSON, or is damaged ({error}). {_HINT}") from None


def _longest_month_named(calendar: _Calendar, date: str) -> int:
    """The length of the longest month's name that occurs in `date`, or 0 if none does."""
    names = (month.name.strip().casefold() for month in calendar.months)
    return max((len(name) for name in names if name in date), default=0)


def _read_years(calendar: _Calendar) -> Years:
    leap = calendar.leap_year
    every = max(0, leap.custom_mod or 0) if leap.rule == "custom" else 0
    leaps = bool(every) or leap.rule == "gregorian"
    months = []
    for month in calendar.months[: MAX_MONTHS + 1]:
        days, leap_days = month.number_of_days, month.number_of_leap_year_days
        months.append(
            Month(
                one_line(month.name),
                days,
                leap_days if leaps and leap_days is not None else days,
                first=1 + (month.numeric_representation_offset or 0),
                festival=month.intercalary,
            )
        )
    return Years(
        tuple(months), "gregorian" if leap.rule == "gregorian" else every, leap.starting_year or 0
    )


def _read_weekdays(calendar: _Calendar, years: Years) -> Weekdays | None:
    """The file's weekdays, or None if their names can't be used.

    They fall on the same dates as in Simple Calendar, where the year `yearZero` begins on the
    weekday `firstWeekday`.
    """
    names = tuple(one_line(weekday.name or "") for weekday in calendar.weekdays)
    if not can_name_weekdays(names):
        return None
    months = list(enumerate(calendar.months))
    skipped = tuple(n for n, month in months if month.intercalary and not month.intercalary_include)
    # Simple Calendar numbers a month's starting weekday from 1.
    starts = tuple((n, m.starting_weekday - 1) for n, m in months if m.starting_weekday)
    year_zero = calendar.year.year_zero or 0
    days_before = years.day(year_zero, 0, 0) - years.days_in(skipped, year_zero, before_month=0)
    first = ((calendar.year.first_weekday or 0) - days_before) % len(names)
    return Weekdays(names, first, skipped, starts)


def _read_today(calendar: _Calendar, years: Years) -> int | None:
    """The day of the file's current date. None if it has none, or its calendar has no such date."""
    today = calendar.current_date
    if today and 0 <= today.month < len(years.months):
        day = years.day(today.year, today.month, today.day)
        if years.date(day) == (today.year, today.month, today.day):
            return day
    return None


def _current_year(calendar: _Calendar) -> int:
    today = calendar.current_date
    return today.year if today else calendar.year.numeric_representation


def _read_seasons(calendar: _Calendar, remarks: list[str]) -> tuple[Season, ...]:
    """The seasons that give a dawn or a dusk. A remark is added if any had to be left out."""
    time, seasons = calendar.time, []
    seconds = time.hours_in_day * time.minutes_in_hour * time.seconds_in_minute
    with_times = [
        season for season in calendar.seasons if season.sunrise_time or season.sunset_time
    ]
    for season in with_times:
        month, day = season.starting_month or 0, season.starting_day or 0
        dawn, dusk = season.sunrise_time or 0, season.sunset_time or 0
        within_day = 0 <= dawn <= seconds and 0 <= dusk <= seconds
        if within_day and 0 <= month < len(calendar.months) and day >= 0:
            seasons.append(Season(month, day, dawn / seconds, dusk / seconds))
    if unfit := len(with_times) - len(seasons):
        remarks.append(
            f"I left out the dawn and dusk of {counted(unfit, 'season')}: the file puts them"
            " outside its year or its day."
        )
    return tuple(seasons)


def _read_day_length(time: _Time) -> int:
    """The minutes in the file's day. Raises a `Refusal` unless its hours have 60 minutes."""
    if not (0 < time.hours_in_day < 10**4 and 0 < time.minutes_in_hour < 10**4):
        raise Refusal("I can't use this file's length of day. Attach it again with day_length.")
    by_hours = round(time.hours_in_day * HOUR)
    if time.minutes_in_hour != HOUR:
        by_minutes = round(time.hours_in_day * time.minutes_in_hour)
        raise Refusal(
            f"This file's hours have {time.minutes_in_hour:g} minutes, and mine have 60. Attach it"
            f" again with day_length: {hours(by_hours)} to keep its hours, or {hours(by_minutes)}"
            " to keep its minutes."
        )
    return by_hours
