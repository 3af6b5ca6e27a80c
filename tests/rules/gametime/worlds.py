"""Calendars to test on."""

import json

from hypothesis import strategies as st

from rules.gametime.calendar import LONGEST_DAY, SHORTEST_DAY, Calendar
from rules.gametime.change import change_calendar
from rules.gametime.dates import Custom, Days, Gregorian, Imperial, Season
from rules.gametime.units import DAY, HOUR
from rules.gametime.years import Month, Years

NOW = DAY + 8 * HOUR


def world(now=NOW, calendar=None, **options):
    return change_calendar(calendar or Calendar(), now, **options).calendar


def month(name, days, leap_days=None, **more):
    leap_days = days if leap_days is None else leap_days
    return {"name": name, "numberOfDays": days, "numberOfLeapYearDays": leap_days, **more}


def vale(**changes):
    """A Simple Calendar calendar: 122 days, and Leapfeast every fourth year."""
    return {
        "name": "Vale",
        "currentDate": {"year": 1491, "month": 2, "day": 9, "seconds": 0},
        "leapYear": {"rule": "custom", "customMod": 4},
        "months": [
            month("Frost", 30),
            month("Midwinter", 1, intercalary=True),
            month("Thaw", 31),
            month("Leapfeast", 0, 1, intercalary=True),
            month("Midsun", 29),
            month("Feast of the Sheaf", 1, intercalary=True),
            month("Quél'dar", 30),
        ],
        "year": {"prefix": "VY ", "postfix": " A.F."},
        **changes,
    }


def file_of(calendar):
    return json.dumps({"calendar": calendar}).encode()


DAYS = Calendar()
LONG = world(day_length="31h")
VALE = world(file=file_of(vale()))  # NOW is 10 Thaw 1491.
EARTH = world(date="2024-02-27")  # A Tuesday.
IMPERIUM = world(date="3.412.815.M41")

# Most of these also mean something else to the grammar.
NAMES = [
    *("Frost", "Frostfall", "Year", "New Year", "Dawn", "Hours", "Day", "Tomorrow", "May", "D"),
    *("Month 1", "Month 2", "1st Moon", "To Arms", "The Fading", "Sun, Rising", "Größe", "霜月"),
]


@st.composite
def years(draw):
    leap_every = draw(st.sampled_from([0, 1, 2, 3, 7, "gregorian"]))
    months, days = [], st.integers(0, 6)
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=6, unique=True)):
        least = 0 if months else 1
        common, leap = max(least, draw(days)), max(least, draw(days))
        first = draw(st.sampled_from([1, 1, 0, 12]))
        months.append(
            Month(name, common, leap if leap_every else common, first, draw(st.booleans()))
        )
    months = draw(st.permutations(months))
    if draw(st.booleans()):  # The first month goes on after the others.
        months.append(Month(months[0].name, 2, 2, first=30))
    return Years(tuple(months), leap_every, draw(st.integers(-5, 5)))


@st.composite
def calendars(draw):
    offset, share = draw(st.integers(-(10**4), 10**9)), st.floats(0, 1)
    seasons = st.lists(st.builds(Season, st.just(0), st.integers(0, 9), share, share), max_size=3)
    custom = st.builds(
        Custom, st.just(offset), years=years(), seasons=seasons.map(tuple), prefix=st.just("Year")
    )
    imperial = st.builds(Imperial, st.just(offset), st.none() | st.integers(0, 9))
    dates = draw(st.one_of(custom, imperial, st.sampled_from([Days(offset), Gregorian(offset)])))
    calendar = Calendar(dates)
    changes = st.tuples(st.integers(0, 20 * DAY), st.integers(SHORTEST_DAY, LONGEST_DAY))
    for now, length in draw(st.lists(changes, max_size=3)):
        calendar = world(now, calendar, day_length=f"{length}m")
    return calendar
