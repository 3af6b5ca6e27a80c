import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.gametime.calendar import Calendar
from rules.gametime.units import DAY, HOUR, YEAR
from tests.rules.gametime.worlds import DAYS, EARTH, IMPERIUM, LONG, NOW, VALE, calendars, world
from tests.rules.scripts import examples


@pytest.mark.parametrize(
    ("calendar", "full", "near"),
    [
        (DAYS, "Day 2 08:00", "Day 2 08:00"),
        (VALE, "10 Thaw 1491 08:00", "10 Thaw 08:00"),
        (EARTH, "Tue 27 February 2024 08:00", "27 Feb 08:00"),
        (IMPERIUM, "3.412.815.M41 08:00", "412.815 08:00"),
    ],
)
def test_a_moment_is_as_short_as_is_clear(calendar, full, near):
    assert calendar.moment(NOW) == calendar.moment(NOW, NOW + 61 * DAY) == full
    assert calendar.moment(NOW, 0) == near
    assert calendar.moment(NOW, DAY) == calendar.time(NOW) == "08:00"
    assert (calendar.date(NOW), calendar.date(NOW, short=True)) == (full[:-6], near[:-6])


def test_the_default_calendar():
    assert [DAYS.moment(minute) for minute in (0, -1)] == ["Day 1 00:00", "Day 0 23:59"]
    spans = [DAYS.span(minutes, NOW) for minutes in (0, 45, 2 * DAY - 1, 2 * DAY, 76 * HOUR)]
    assert spans == ["0h", "45m", "47h59", "2d", "3d 4h"]
    assert DAYS.describe(NOW) == "Numbered days · days of 24h · dawn 06:00, dusk 18:00"
    assert msgspec.json.encode(DAYS) == b"{}"


def test_spans_count_this_world_s_days():
    assert [LONG.span(count * HOUR, NOW) for count in (61, 62, 97)] == ["61h", "2d", "3d 4h"]


def test_imperial_dates_run_on_terran_time():
    calendar = world(date="999.999.M41", day_length="31h")
    dates = [calendar.date(NOW + minutes) for minutes in (-1, 0, 524, 525, YEAR)]
    assert dates == ["998.999.M41", "999.999.M41", "999.999.M41", "000.000.M42", "999.000.M42"]


def test_a_bedtime_past_a_shorter_day_is_its_midnight():
    short = world(day_length="20h")
    first = short.next_time_of_day(22 * HOUR, NOW)
    assert short.moment(first) == "Day 3 00:00"
    assert short.moment(short.next_time_of_day(22 * HOUR, first)) == "Day 4 00:00"


@examples(100)
@given(calendars(), st.sampled_from([-2, -(10**9), 10**9]))
def test_days_follow_one_another(calendar, first):
    midnight = calendar.midnight(first)
    for day in range(first, first + 25):
        length = calendar.day_length(midnight)
        last = midnight + length - 1
        assert calendar.midnight(day) == midnight
        assert calendar.day(midnight) == calendar.day(last) == day
        assert calendar.minute_of_day(last) == length - 1
        assert calendar.moment(last).endswith(calendar.time(last))
        assert calendar.next_time_of_day(1, midnight) == midnight + 1
        assert last < calendar.next_time_of_day("dawn", last) <= calendar.midnight(day + 2)
        midnight += length


@examples(50)
@given(calendars())
def test_a_stored_calendar_comes_back(calendar):
    back = msgspec.json.decode(msgspec.json.encode(calendar), type=Calendar)
    assert (back, hash(back)) == (calendar, hash(calendar))


def custom(years=None, month=None, **more):
    months = [{"name": "Frost", "days": 30, "leap_days": 30} | (month or {})]
    return {"dates": {"kind": "custom", "years": {"months": months} | (years or {}), **more}}


@pytest.mark.parametrize(
    "stored",
    [
        {"dawn": -1},
        {"dusks": 5},
        {"stretches": [{"day": 1, "midnight": DAY, "length": 0}]},
        {"stretches": [{"day": 1, "midnight": 7, "length": DAY}]},
        {"stretches": [{"day": day, "midnight": day * DAY, "length": DAY} for day in (2, 1)]},
        {"dates": {"kind": "days", "offset": 10**18}},
        {"dates": {"kind": "imperial", "check": 10}},
        custom({"months": []}),
        custom({"leap_every": -4}),
        custom(month={"days": 0}),
        custom(month={"leap_days": -1}),
        custom(month={"name": "Two\nlines"}),
        custom(month={"name": "A → B"}),
        custom(week=0),
        custom(seasons=[{"month": 1, "day": 0, "dawn": 0.2, "dusk": 0.7}]),
        custom(seasons=[{"month": 0, "day": 0, "dawn": 0.2, "dusk": 7}]),
    ],
)
def test_a_broken_calendar_is_refused_on_decoding(stored):
    assert msgspec.convert(custom(), Calendar).date(0) == "1 Frost 0"
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(stored, Calendar)
