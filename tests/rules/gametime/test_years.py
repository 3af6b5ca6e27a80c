from calendar import isleap
from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from rules.gametime.dates import Gregorian
from rules.gametime.years import Month, Years
from tests.rules.gametime.worlds import years
from tests.rules.scripts import examples


def walk(rule, span):
    """Every date of those years, one by one."""
    for year in span:
        counted = year - rule.leap_from
        if rule.leap_every == "gregorian":
            leap = isleap(counted)
        else:
            leap = rule.leap_every and counted % rule.leap_every == 0
        for position, month in enumerate(rule.months):
            for day in range(month.leap_days if leap else month.days):
                yield year, position, day


@examples(60)
@given(years(), st.sampled_from([-405, -8, 95, 10**10 - 6]))
def test_the_arithmetic_agrees_with_a_walk(rule, first):
    dates = list(walk(rule, range(first, first + 12)))
    for day, walked in enumerate(dates, rule.day(*dates[0])):
        assert rule.date(day) == walked
        assert rule.day(*walked) == day
        if rule.has_months:
            assert day < rule.months_later(day, 1) < rule.months_later(day, 2)


@examples(200)
@given(st.dates(date(100, 1, 1)))
def test_gregorian_dates_are_python_s(day):
    origin = date(2024, 2, 27)
    dates = Gregorian(Gregorian.years.day(2024, 1, 26))
    count = (day - origin) // timedelta(1)
    assert dates.write(count) == f"{day:%a} {day.day} {day:%B} {day.year}"
    assert dates.write(count, short=True) == f"{day.day} {day:%b}"


def test_a_month_on_counts_leap_months_and_a_split_month_once():
    rule = Years(
        (
            Month("Frost", 15, 15),
            Month("Fair", 1, 1, festival=True),
            Month("Frost", 15, 15, first=16),
            Month("Extra", 0, 30),
            Month("Thaw", 30, 30),
        ),
        leap_every=2,
    )
    twentieth = rule.day(1, 2, 4)
    later = [rule.date(rule.months_later(twentieth, count)) for count in range(1, 5)]
    assert later == [(1, 4, 19), (2, 2, 4), (2, 3, 19), (2, 4, 19)]
