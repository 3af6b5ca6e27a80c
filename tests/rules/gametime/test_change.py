import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.errors import Refusal
from rules.gametime.calendar import LONGEST_DAY, SHORTEST_DAY
from rules.gametime.change import change_calendar
from rules.gametime.units import DAY, HOUR
from tests.rules.gametime.worlds import DAYS, EARTH, IMPERIUM, LONG, NOW, VALE, calendars, world
from tests.rules.scripts import examples

MONTHS = "Frost 30, Thaw 31, Midyear 1"
UNDATED = ["Give date to say what today is."]


@pytest.mark.parametrize(
    ("before", "options", "today", "remarks"),
    [
        (DAYS, {"kind": "imperial"}, "0.000.815.M41", UNDATED),
        (DAYS, {"kind": "gregorian"}, "Sat 1 January 2000", UNDATED),
        (DAYS, {"months": MONTHS}, "1 Frost 1", UNDATED),
        (DAYS, {"months": MONTHS, "date": "Midyear 212"}, "Midyear 212", []),
        (DAYS, {"date": "Day 40"}, "Day 40", []),
        (DAYS, {"date": "5 March 1924"}, "Wed 5 March 1924", []),
        (EARTH, {"kind": "imperial", "date": "3 412 815 M41"}, "3.412.815.M41", []),
        (EARTH, {"kind": "gregorian"}, "Tue 27 February 2024", []),
        (EARTH, {"kind": "days"}, "Day 2", []),
        (IMPERIUM, {"date": "7.001.999.M40"}, "7.001.999.M40", []),
        (IMPERIUM, {"date": "tomorrow"}, "3.414.815.M41", []),
        (VALE, {"date": "3 Frost 12"}, "3 Frost 12", []),
        (VALE, {"months": MONTHS}, "10 Thaw 1491", []),
        (VALE, {"months": "Sun 9"}, "1 Sun 1491", UNDATED),
        (
            VALE,
            {"date": "3 Frost 14:00"},
            "3 Frost 1491",
            ["It is still 08:00. /clock date sets the time of day."],
        ),
    ],
)
def test_today_gets_its_date_and_keeps_its_time(before, options, today, remarks):
    changed = change_calendar(before, NOW, **options)
    assert changed.calendar.moment(NOW) == f"{today} 08:00"
    assert changed.remarks == remarks


@pytest.mark.parametrize(
    "text",
    [
        "Frost: 30; Thaw = 31; Midyear 1;",
        "Frost (30 days), Thaw - 31 days,, Midyear 1 day.",
        " Frost  30\nThaw\t31\nMidyear 1",
    ],
)
def test_months_as_people_type_them(text):
    assert world(months=text) == world(months=MONTHS)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "days", "months": MONTHS}, "Choose one"),
        ({"months": "Frost, Thaw 31"}, "“Frost” as one month"),
        ({"months": "Frost 30 Thaw 31"}, "commas"),
        ({"months": "Frost 0"}, "one month"),
        ({"months": ","}, "at least one month"),
        ({"months": "Frost 30, frost 31"}, "name of its own"),
        ({"months": "Moon 30, Moon 2 30"}, "name of its own"),
        ({"months": "12 30"}, "with a letter"),
        ({"months": "x" * 41 + " 3"}, "40 characters"),
        ({"months": "Frost 1001"}, "1,000 days"),
        ({"months": ", ".join(f"M{n}x 3" for n in range(101))}, "100 months"),
        ({"months": "Frost 3, " * 1000}, "6,000 characters"),
        ({"date": "15 Mirtul"}, "like Day 2, or give kind, file or months"),
        ({"kind": "imperial", "date": "2024-03-05"}, "like 0.000.815.M41"),
        ({"date": "Day " + "9" * 20}, "too far off"),
        ({"day_length": "8h"}, "9h to 100h"),
        ({"day_length": "101"}, "9h to 100h"),
        ({"day_length": "long"}, "31h"),
        ({"dusk": "6"}, "not be before dusk"),
        ({"dusk": "25:00"}, "ends at 24:00"),
    ],
)
def test_a_refused_change_names_the_cause(options, cause):
    with pytest.raises(Refusal, match=cause):
        change_calendar(DAYS, NOW, **options)


def test_a_day_that_is_already_too_long_ends_as_it_was():
    evening = DAY + 20 * HOUR
    calendar, remarks = change_calendar(DAYS, evening, day_length="20h")
    assert remarks == ["It is already 20:00, so days of 20h begin tomorrow."]
    assert [calendar.midnight(day) for day in (2, 3)] == [48 * HOUR, 68 * HOUR]
    assert "days of 24h, and of 20h from Day 3" in calendar.describe(evening)


def test_going_back_to_24_hours_on_the_same_day_leaves_no_trace():
    assert world(calendar=LONG, day_length="24") == DAYS


@examples(150)
@given(calendars(), st.integers(0, 20 * DAY), st.integers(SHORTEST_DAY, LONGEST_DAY))
def test_a_new_length_keeps_the_past_and_holds_from_then_on(before, now, length):
    after = world(now, before, day_length=f"{length}m")
    for minute in range(now, -2 * DAY, -997):
        assert after.moment(minute) == before.moment(minute)
    today = after.day(now)
    assert {after.day_length(after.midnight(today + n)) for n in range(1, 60)} == {length}
    assert after.day_length(now) == length or before.minute_of_day(now) >= length


def test_typed_dawn_and_dusk_stay_while_they_fit():
    calendar = world(dawn="5am", dusk="26:00", day_length="31h")
    assert calendar.describe(NOW).endswith("dawn 05:00, dusk 26:00")
    assert world(calendar=calendar, dawn="default").describe(NOW).endswith("07:45, dusk 26:00")
    shorter, remarks = change_calendar(calendar, NOW, day_length="20h")
    assert shorter.describe(NOW).endswith("dawn 05:00, dusk 15:00")
    assert remarks == ["The day has no 26:00 now, so dusk is at its default."]
    longer, remarks = change_calendar(world(dusk="18:00"), NOW, day_length="80h")
    assert longer.describe(NOW).endswith("dawn 20:00, dusk 60:00")
    assert remarks == ["Dawn would not be before dusk now, so both are at their defaults."]
