import json

import pytest

from rules.errors import Refusal
from rules.gametime.change import change_calendar
from rules.gametime.grammar import Reader
from rules.gametime.units import DAY
from tests.rules.gametime.worlds import DAYS, NOW, VALE, file_of, month, vale, world


def imported(**changes):
    return change_calendar(DAYS, NOW, file=file_of(vale(**changes)))


def season(month, day, dawn, dusk):
    times = {"sunriseTime": dawn * 3600, "sunsetTime": dusk * 3600}
    return {"startingMonth": month, "startingDay": day, **times}


def daylight(calendar, date):
    return calendar.describe(Reader(calendar, NOW).date(date)).rpartition(" · ")[2]


def test_a_file_gives_its_date_day_and_week_and_says_what_is_left_out():
    calendar, remarks = imported(time={"hoursInDay": 25}, weekdays=[{}] * 10, moons=[{}])
    assert calendar.moment(NOW) == "10 Thaw 1491 08:00"
    assert calendar.describe(NOW) == (
        "4 months and 3 festivals, with leap years · weeks of 10 days · days of 25h"
        " · dawn 06:15, dusk 18:45"
    )
    assert calendar.date(Reader(calendar, NOW).future_time("1 week")) == "20 Thaw 1491"
    assert remarks == [
        "Left out of the file: moons, the names of weekdays and the time on its clock."
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(encoding):
    text = json.dumps({"calendar": vale()}, indent=2, ensure_ascii=False)
    assert world(file=text.replace(": 30", ': "30"').encode(encoding)) == VALE


@pytest.mark.parametrize(
    ("rule", "leap_years"),
    [
        ({"rule": "none", "customMod": 4}, []),
        ({"rule": "custom", "customMod": 0}, []),
        ({"rule": "custom", "customMod": 4}, [1496, 1500, 1504]),
        ({"rule": "custom", "customMod": 5, "startingYear": 1502}, [1497, 1502]),
        ({"rule": "gregorian", "customMod": None}, [1496, 1504]),
    ],
)
def test_leap_rules(rule, leap_years):
    calendar = imported(leapYear=rule).calendar
    dates = {calendar.date(day * DAY) for day in range(1800)}
    assert [year for year in range(1495, 1505) if f"Leapfeast {year}" in dates] == leap_years


def test_a_festival_within_a_month():
    months = [
        month("Frost", 2),
        month("Fair", 1, intercalary=True),
        month("Frost", 2, numericRepresentationOffset=2),
    ]
    calendar = imported(months=months, currentDate={"year": 7, "month": 0, "day": 1}).calendar
    dates = [calendar.date(NOW + days * DAY) for days in range(5)]
    assert dates == ["2 Frost 7", "Fair 7", "3 Frost 7", "4 Frost 7", "1 Frost 8"]


def test_dawn_and_dusk_move_between_seasons():
    seasons = [season(2, 9, 5, 21), season(0, 0, 9, 17), season(4, 0, 0, 0), season(11, 0, 6, 18)]
    calendar, remarks = imported(seasons=seasons)
    assert daylight(calendar, "10 Thaw") == "dawn 05:00, dusk 21:00"
    assert daylight(calendar, "21 Frost 1492") == "dawn 07:00, dusk 19:00"
    assert daylight(calendar, "20 Midsun 1491") == "dawn 07:00, dusk 19:00"
    assert "dawn and dusk of 1 season" in remarks[0]
    assert daylight(world(calendar=calendar, day_length="48"), "today") == "dawn 10:00, dusk 42:00"
    assert daylight(world(calendar=calendar, dawn="4am"), "today") == "dawn 04:00, dusk 21:00"


def test_an_export_of_several_calendars():
    other = vale(name="Coast", months=[month("Tide", 40)])
    export = json.dumps({"exportVersion": 2, "calendars": [vale(), other], "notes": {"a": [{}]}})
    first, remarks = change_calendar(DAYS, NOW, file=export.encode())
    assert first == VALE
    assert "I took “Vale”, and left out “Coast”" in remarks[0]
    assert "notes" in remarks[1]
    assert world(file=export.encode(), date="3 Tide 90").date(NOW) == "3 Tide 90"


def test_other_hours_need_a_day_length():
    file = file_of(vale(time={"hoursInDay": 20, "minutesInHour": 100}))
    with pytest.raises(Refusal, match="20h to keep its hours, or 33h20 to keep its minutes"):
        world(file=file)
    assert world(file=file, day_length="33h20").day_length(NOW) == 2000


@pytest.mark.parametrize("date", [None, {"year": 1, "month": 3, "day": 0}])
def test_a_current_date_that_does_not_exist(date):
    calendar, remarks = imported(currentDate=date)
    assert calendar.date(NOW) == "1 Frost 1"
    assert "Give date" in remarks[0]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "not JSON"),
        (file_of(vale())[:-5], "damaged"),
        (b'{"notes": ' + b"[" * 10**5, "damaged"),
        (b"\x89PNG\r\n", "not UTF-8"),
        (b'{"name": "Mira"}', "no calendar"),
        (b" " * (5 * 2**20 + 1), "5 MiB"),
        (json.dumps({"calendars": [vale()] * 51}).encode(), "50 calendars"),
        (file_of(vale(months=[{"name": "Frost"}])), "numberOfDays"),
        (file_of(vale(months=[month("Frost", 0)])), "at least one month"),
        (file_of(vale(months=[month("Frost", 3)] * 2)), "name of its own"),
        (file_of(vale(leapYear={"rule": "lunar"})), "lunar"),
        (file_of(vale(time={"hoursInDay": 0})), "day_length"),
        (file_of(vale(time={"hoursInDay": 500})), "9h to 100h"),
        (file_of(vale(currentDate={"year": 10**15, "month": 0, "day": 0})), "too far off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_file_names_the_cause(file, cause):
    with pytest.raises(Refusal, match=cause):
        world(file=file)
