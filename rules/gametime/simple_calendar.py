"""Calendars from the files of Simple Calendar, the Foundry VTT module."""

import json
from typing import Any, Literal, NamedTuple

import msgspec

from rules.errors import Refusal, quoted
from rules.gametime.dates import Custom, Season
from rules.gametime.typed_text import one_line
from rules.gametime.units import HOUR, hours
from rules.gametime.years import MAX_MONTHS, Month, Years
from rules.wording import counted, listed

MAX_CALENDAR_BYTES = 5 * 2**20
MAX_CALENDARS = 50

_HINT = "Attach the .json file that Simple Calendar 2 exports, or type the months instead."


class _Part(msgspec.Struct, frozen=True, rename="camel"):
    """The module's names for things. It writes a number left blank as null."""


class _Month(_Part, frozen=True):
    name: str
    number_of_days: int
    number_of_leap_year_days: int | None = None
    numeric_representation_offset: int | None = None
    intercalary: bool = False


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
    weekdays: tuple[Any, ...] = ()
    moons: tuple[Any, ...] = ()


class _File(_Part, frozen=True):
    calendar: _Calendar | None = None
    calendars: tuple[_Calendar, ...] = ()
    notes: Any = None


class Imported(NamedTuple):
    dates: Custom  # Its day 0 is the file's current date.
    day_length: int
    remarks: list[str]


def read_simple_calendar(data: bytes, date: str = "", day_length: int | None = None) -> Imported:
    """A typed `date` chooses among several calendars, and a `day_length` replaces the file's.

    A calendar that breaks a limit raises the ValueError of its part.
    """
    file = _decode(data)
    calendars = (file.calendar,) if file.calendar else file.calendars
    if not calendars:
        raise Refusal(f"This file holds no calendar. {_HINT}")
    if len(calendars) > MAX_CALENDARS:
        raise Refusal(f"A file can hold {MAX_CALENDARS} calendars at most. Export only one.")
    chosen = max(calendars, key=lambda calendar: _longest_name_in(calendar, date.casefold()))
    remarks = []
    if others := [quoted(other.name) for other in calendars if other is not chosen]:
        remarks.append(
            f"I took {quoted(chosen.name)}, and left out {listed(others, most=4)}. For another,"
            " attach the file again with a date in one of its months."
        )
    years = _years(chosen)
    seasons = _seasons(chosen, remarks)
    dates = Custom(
        _today(chosen, years, [] if date else remarks),
        years=years,
        seasons=seasons,
        week=len(chosen.weekdays) or 7,
        prefix=one_line(chosen.year.prefix),
        postfix=one_line(chosen.year.postfix),
    )
    notes = any(file.notes.values()) if isinstance(file.notes, dict) else file.notes
    extras = {
        "moons": chosen.moons,
        "notes": notes,
        "the names of weekdays": chosen.weekdays,
        "the names of seasons": chosen.seasons,
        "the names of years": chosen.year.year_names,
        "the time on its clock": chosen.current_date,
    }
    if left_out := [name for name, present in extras.items() if present]:
        remarks.append(f"Left out of the file: {listed(left_out)}.")
    return Imported(dates, day_length or _day_length(chosen.time), remarks)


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


def _longest_name_in(calendar: _Calendar, date: str) -> int:
    names = (month.name.strip().casefold() for month in calendar.months)
    return max((len(name) for name in names if name in date), default=0)


def _years(calendar: _Calendar) -> Years:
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


def _today(calendar: _Calendar, years: Years, remarks: list[str]) -> int:
    today = calendar.current_date
    if today and 0 <= today.month < len(years.months):
        day = years.day(today.year, today.month, today.day)
        if years.date(day) == (today.year, today.month, today.day):
            return day
    remarks.append(
        "The file's current date is not in its calendar. Give date to say what today is."
    )
    return years.day(today.year if today else calendar.year.numeric_representation, 0, 0)


def _seasons(calendar: _Calendar, remarks: list[str]) -> tuple[Season, ...]:
    time, seasons = calendar.time, []
    seconds = time.hours_in_day * time.minutes_in_hour * time.seconds_in_minute
    lit = [season for season in calendar.seasons if season.sunrise_time or season.sunset_time]
    for season in lit:
        month, day = season.starting_month or 0, season.starting_day or 0
        dawn, dusk = season.sunrise_time or 0, season.sunset_time or 0
        within_day = 0 <= dawn <= seconds and 0 <= dusk <= seconds
        if within_day and 0 <= month < len(calendar.months) and day >= 0:
            seasons.append(Season(month, day, dawn / seconds, dusk / seconds))
    if unfit := len(lit) - len(seasons):
        remarks.append(
            f"I left out the dawn and dusk of {counted(unfit, 'season')}: the file puts them"
            " outside its year or its day."
        )
    return tuple(seasons)


def _day_length(time: _Time) -> int:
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
