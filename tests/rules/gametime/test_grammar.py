from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.errors import Refusal
from rules.gametime.grammar import NeedsDice, Reader, means_next, real_delay, real_time_of_day
from rules.gametime.typed_text import Ambiguous
from rules.gametime.units import DAY, HOUR, LONGEST, WEEK, YEAR, hours
from tests.rules.gametime.worlds import (
    DAYS,
    EARTH,
    IMPERIUM,
    LONG,
    NOW,
    VALE,
    calendars,
    file_of,
    month,
    vale,
    world,
)
from tests.rules.scripts import examples

READER = Reader(DAYS, NOW)
DURATIONS = {
    90: ["90m", "1h30", "1.5h", "1,5h", "1:30", "1.5", "1h 30m", "1½h", "an hour and a half"],
    45: ["45 mins", "45 Minutes", " 45min. "],
    HOUR: ["an hour", "1", "one hour", "+1h", "for 1 hr"],
    2 * HOUR: ["2 hrs"],
    30: ["half an hour", ".5h"],
    52 * HOUR: ["2D 4H", "2d4h", "2d, 4h", "2d,4h", "2 days and 4 hours", "2 days, and 4 hours"],
    3 * WEEK: ["3w", "3 weeks"],
    10 * YEAR: ["10y"],
}


@pytest.mark.parametrize(
    ("text", "minutes"), [(text, value) for value, texts in DURATIONS.items() for text in texts]
)
def test_durations(text, minutes):
    assert READER.duration(text) == minutes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-2h", "negative"),
        ("−2h", "negative"),
        ("2 months", "Months"),
        ("1mo", "Months"),
        ("2h banana", "“banana”"),
        ("2h -30m", "“-30m”"),
        ("1d 12", "“12”"),
        ("1d4 hours + 2", "“2”"),
        ("1h + 2", "“2”"),
        ("07:00", "looks like a time of day.*7h"),
        ("d6", "need a unit"),
        ("1d0 hours", "can't roll"),
        ("101d6 hours", "can't roll"),
        ("1d5-1 hours", "can be no time at all"),
        ("2h 1d5-2 hours", "less than nothing"),
        ("2d6 years", "can be more than ten years"),
        ("1h 75", "“75”"),
        ("1 hour a", "“a”"),
        ("2h and", "“and”"),
        ("1h½", "can't read"),
        ("30s", "can't read"),
        ("1e9", "can't read"),
        ("", "can't read"),
        ("11y", "ten years"),
        ("9" * 99, "ten years"),
        ("0", "no time at all"),
        ("1.5m", "whole minutes"),
        ("a minute and a half", "whole minutes"),
        ("1,500m", "two things"),
        ("1h " * 10**5, "100 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_refused_duration_names_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        READER.duration(text)


def test_a_full_stop_before_a_digit_is_a_decimal_point():
    assert READER.duration("1d.5h") == DAY + 30


@pytest.mark.parametrize(
    ("text", "minutes"), [("-2h", -120), ("−1h30", -90), ("+2", 120), ("0", 0)]
)
def test_signed_durations(text, minutes):
    assert READER.signed_duration(text) == minutes


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("06:00", "Day 3 06:00"),
        ("6am", "Day 3 06:00"),
        ("dawn", "Day 3 06:00"),
        ("Noon", "Day 2 12:00"),
        ("until dusk", "Day 2 18:00"),
        ("midnight", "Day 3 00:00"),
        ("12am", "Day 3 00:00"),
        ("12 p.m.", "Day 2 12:00"),
        ("6:30 PM", "Day 2 18:30"),
        ("08:00", "Day 3 08:00"),
        ("1:30", "Day 3 01:30"),
        ("Day 3 14:00", "Day 3 14:00"),
        ("day 4, dawn", "Day 4 06:00"),
        ("Day 2 24:00", "Day 3 00:00"),
        ("6", "Day 2 14:00"),
        ("2d", "Day 4 08:00"),
        ("0600", "Day 3 06:00"),
        ("1800", "Day 2 18:00"),
        ("2400", "Day 3 00:00"),
        ("0600 hours", "Day 3 06:00"),
        ("0600h", "Day 3 06:00"),
        ("1800 hrs", "Day 2 18:00"),
        ("06.30", "Day 3 06:30"),
        ("120", "Day 7 08:00"),
        ("120 hours", "Day 7 08:00"),
        ("1.5", "Day 2 09:30"),
        ("1.25", "Day 2 09:15"),
        ("in 1:30", "Day 2 09:30"),
        ("1:30 hours", "Day 2 09:30"),
        ("sunrise", "Day 3 06:00"),
        ("morning", "Day 3 06:00"),
        ("sunset", "Day 2 18:00"),
        ("next dawn", "Day 3 06:00"),
        ("until the next morning", "Day 3 06:00"),
        ("until 6", "Day 3 06:00"),
        ("until 6.30", "Day 3 06:30"),
        ("at 16", "Day 2 16:00"),
        ("9 o’clock", "Day 2 09:00"),
        ("630pm", "Day 2 18:30"),
        ("tomorrow 6am", "Day 3 06:00"),
        ("9am tomorrow", "Day 3 09:00"),
        ("until tomorrow at 9", "Day 3 09:00"),
        ("tomorrow evening", "Day 3 18:00"),
        ("tomorrow", "Day 3 06:00"),
        ("Day 5", "Day 5 06:00"),
        ("d5 14", "Day 5 14:00"),
        ("noon on day 5", "Day 5 12:00"),
        ("8h → Day 1 16:00", "Day 2 16:00"),
        ("6p", "Day 2 18:00"),
        ("tomorrow at 6p", "Day 3 18:00"),
        ("6:30a tomorrow", "Day 3 06:30"),
        ("this evening", "Day 2 18:00"),
        ("tonight", "Day 2 18:00"),
        ("until tonight", "Day 2 18:00"),
        ("tonight at 9", "Day 2 21:00"),
        ("10:30 tonight", "Day 2 22:30"),
        ("tonight 23:00", "Day 2 23:00"),
        ("tonight at 12", "Day 3 00:00"),
        ("midnight tonight", "Day 3 00:00"),
        ("tonight at 2", "Day 3 02:00"),
        ("tomorrow night", "Day 3 18:00"),
        ("tomorrow night at 1am", "Day 4 01:00"),
        ("in 3 days at 9am", "Day 5 09:00"),
        ("in three days, at 7", "Day 5 07:00"),
        ("3d dawn", "Day 5 06:00"),
        ("9am in 3 days", "Day 5 09:00"),
        ("3 days from now at noon", "Day 5 12:00"),
        ("2 hours later", "Day 2 10:00"),
        ("2d 120h", "Day 9 08:00"),
        ("next week", "Day 9 08:00"),
        ("until next week", "Day 9 08:00"),
        ("next week at 6pm", "Day 9 18:00"),
    ],
)
def test_where_an_advance_heads(text, meant):
    assert DAYS.moment(READER.future_time(text)) == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Day 2 08:00", "not later"),
        ("Day 0 08:00", "starts at Day 1"),
        ("2500", "the day ends at 24:00"),
        ("until 2h", "as a date or a time of day"),
        ("Day 9999 08:00", "ten years"),
        ("25:00", "not a time of day"),
        ("13pm", "not a time of day"),
        ("6:60", "not a time of day"),
        ("in 3 days at 25:00", "not a time of day"),
        ("in 3 hours at 9am", "can't read"),
        ("this morning", "not later"),
        ("the night", "can't read"),
    ],
)
def test_a_refused_destination_names_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        READER.future_time(text)


@pytest.mark.parametrize(
    ("hour", "text", "meant"), [(20, "tonight", "Day 3 00:00"), (1, "tonight at 3", "Day 2 03:00")]
)
def test_tonight_once_the_night_has_begun(hour, text, meant):
    assert DAYS.moment(Reader(DAYS, DAY + hour * HOUR).future_time(text)) == meant


def test_a_length_is_a_length_though_a_month_has_its_units_name():
    months = [month("Eve", 1, intercalary=True), month("Year", 299, numericRepresentationOffset=1)]
    today = {"year": 90, "month": 1, "day": 0}
    reader = Reader(world(file=file_of(vale(months=months, currentDate=today))), NOW)
    for text, days in [("1 year", 300), ("a year", 300), ("2 years", 600), ("next year", 300)]:
        assert reader.future_time(text) == NOW + days * DAY
    assert (
        reader.future_time("until 5 Year")
        == reader.future_time("Year 5")
        == NOW + 3 * DAY - 2 * HOUR
    )
    assert Reader(world(months="Hours 30, Day 30"), NOW).future_time("5 hours") == NOW + 5 * HOUR


def test_a_start_and_next():
    assert Reader(DAYS, 0).date("22:00") == 22 * HOUR
    assert READER.date("22") == DAY + 22 * HOUR
    assert means_next(" Next ")
    assert not means_next("next week")


@pytest.mark.parametrize(
    ("reading", "text", "spellings"),
    [
        ("future_time", "6.30", ("until 06:30", "6h30")),
        ("future_time", "1.50", ("until 01:50", "1h50", "1.5h")),
        ("future_time", "600", ("until 06:00", "+600h")),
        ("future_time", "1800h", ("until 18:00", "+1800h")),
        ("future_time", "1d5", ("1d5 hours", "1d 5h")),
        ("future_time", "1d12hrs", ("1d12 hours", "1d 12h")),
        ("length_or_end", "22:00", ("until 22:00", "22h")),
        ("length_or_end", "13:00", ("until 13:00", "13h")),
        ("length_or_end", "07:30", ("until 07:30", "7h30")),
        ("length_or_end", "6.30", ("until 06:30", "6h30")),
        ("length_or_end", "10:30 hours", ("until 10:30", "10h30")),
        ("duration", "6.30", ("6h30", "6h18")),
        ("duration", "6,30h", ("6h30", "6h18")),
        ("duration", "0600", ("6h", "600h")),
    ],
)
def test_two_readings_are_refused_with_a_working_spelling_of_each(reading, text, spellings):
    read = getattr(Reader(DAYS, NOW, lambda _: 2), reading)
    with pytest.raises(Ambiguous) as refusal:
        read(text)
    assert refusal.value.spellings == spellings
    assert all(spelling in str(refusal.value) for spelling in spellings)
    assert len(set(map(read, spellings))) == len(spellings)


@pytest.mark.parametrize(
    ("text", "minutes", "is_end"),
    [
        ("4h", 240, False),
        ("7:30", 450, False),
        ("12:59", 779, False),
        ("27:30", 1650, False),
        ("8", 480, False),
        ("dawn", 22 * HOUR, True),
        ("until dawn", 22 * HOUR, True),
        ("till 22:00", 14 * HOUR, True),
        ("2200", 14 * HOUR, True),
        ("until dawn → Day 3 06:00", 22 * HOUR, True),
    ],
)
def test_a_length_or_an_end(text, minutes, is_end):
    assert READER.length_or_end(text) == (minutes, is_end)


@pytest.mark.parametrize(
    ("text", "minutes"), [("27:30", 1650), ("22:00", 1320), ("0", 0), ("27.50", 1650)]
)
def test_time_awake(text, minutes):
    assert READER.time_awake(text) == minutes


@pytest.mark.parametrize(
    ("text", "minutes", "sides", "said"),
    [
        ("1d5 hours", 3 * HOUR, [5], "1d5 hours: rolled 3 → 3 hours"),
        ("1D5 days", 3 * DAY, [5], "1d5 days: rolled 3 → 3 days"),
        ("1d5d", 3 * DAY, [5], "1d5 days: rolled 3 → 3 days"),
        ("d6 h", 3 * HOUR, [6], "d6 hours: rolled 3 → 3 hours"),
        ("2d10 minutes", 6, [10, 10], "2d10 minutes: rolled 3, 3 → 6 minutes"),
        ("1d5 + 1 days", 4 * DAY, [5], "1d5+1 days: rolled 3 → 4 days"),
        ("1d10 x 10 min", 30, [10], "1d10x10 minutes: rolled 3 → 30 minutes"),
        ("2 days + 1d5 hours", 51 * HOUR, [5], "1d5 hours: rolled 3 → 3 hours"),
    ],
)
def test_dice_are_rolled_once_and_kept(text, minutes, sides, said):
    asked = []
    reader = Reader(DAYS, NOW, lambda sides: asked.append(sides) or 3)
    assert reader.future_time(text) == NOW + minutes
    assert asked == sides
    assert [roll.text for roll in reader.rolls] == [said]
    assert reader.duration(text) == reader.length_or_end(text).minutes == minutes
    assert reader.signed_duration(f"-{text}") == -minutes
    with pytest.raises(NeedsDice):
        READER.time_awake(text)


def test_days_and_hours_are_not_dice():
    assert READER.duration("1d10h") == 34 * HOUR
    assert READER.duration("1d12h30m") == 36 * HOUR + 30


@pytest.mark.parametrize(
    ("calendar", "text", "meant"),
    [
        (LONG, "28:00", "Day 2 28:00"),
        (LONG, "24:00", "Day 2 24:00"),
        (LONG, "31:00", "Day 3 00:00"),
        (LONG, "noon", "Day 2 15:30"),
        (LONG, "dusk", "Day 2 23:15"),
        (LONG, "1d", "Day 3 08:00"),
        (LONG, "1.5d", "Day 3 23:30"),
        (LONG, "24h", "Day 3 01:00"),
        (LONG, "1w", "Day 9 08:00"),
        (LONG, "1y", "Day 367 08:00"),
        (VALE, "1 month", "10 Midsun 1491 08:00"),
        (VALE, "5 months", "10 Midsun 1492 08:00"),
        (VALE, "half a month", "25 Thaw 1491 20:00"),
        (VALE, "1y 1mo 1d", "11 Midsun 1492 08:00"),
        (VALE, "a tenday", "20 Thaw 1491 08:00"),
        (EARTH, "1 month", "Wed 27 March 2024 08:00"),
        (EARTH, "10 years", "Mon 27 February 2034 08:00"),
        (world(date="2024-01-31"), "1 month", "Thu 29 February 2024 08:00"),
        (world(date="2024-02-29"), "1 year", "Fri 28 February 2025 08:00"),
        (world(calendar=VALE, date="Midwinter"), "1 month", "31 Thaw 1491 08:00"),
        (world(calendar=IMPERIUM, day_length="30h"), "1y", "3.412.816.M41 08:00"),
    ],
)
def test_times_follow_the_calendar(calendar, text, meant):
    assert calendar.moment(Reader(calendar, NOW).future_time(text)) == meant


def test_a_time_that_only_today_has():
    evening = DAY + 20 * HOUR
    calendar = world(evening, day_length="18h")
    assert Reader(calendar, evening).future_time("22:00") == evening + 2 * HOUR
    with pytest.raises(Refusal, match="ends at 18:00"):
        Reader(calendar, evening).future_time("19:00")


def test_hints_fit_the_option_and_the_calendar():
    reader = Reader(VALE, NOW)
    for read, form in [
        (reader.future_time, "dawn or 12 Thaw 1491 12:00"),
        (reader.date, "12 Thaw 1491 12:00"),
        (reader.length_or_end, "until dawn"),
        (reader.time_of_day, "10pm"),
        (real_delay, "5m"),
    ]:
        with pytest.raises(Refusal, match=form):
            read("banana")


def test_times_of_day():
    assert [READER.time_of_day(text) for text in ("22", "2200", "at 10 pm")] == [22 * HOUR] * 3
    assert Reader(LONG, NOW).time_of_day("28:00") == 28 * HOUR
    assert Reader(LONG, NOW).time_of_day("dawn") == 7 * HOUR + 45
    assert real_time_of_day(" 23:00") == 23 * HOUR
    assert real_time_of_day("24:00") == 0


def test_real_delays():
    assert [real_delay(text) for text in ("5m", "1:30", "2d")] == [5, 90, 2 * DAY]
    for text, cause in [
        ("5", "5m or 5h"),
        ("1.5", "unit"),
        ("1d5 hours", "roll"),
        ("18:00", "18h"),
    ]:
        with pytest.raises(Refusal, match=cause):
            real_delay(text)


def test_a_suggestion_s_label_is_read_wherever_a_time_is():
    assert means_next("next → the next test, waking or shift")
    for read in (READER.duration, READER.time_awake, READER.signed_duration, real_delay):
        assert read("8h → Day 1 16:00") == 8 * HOUR
    assert READER.time_of_day("dawn → Day 3 06:00") == 6 * HOUR
    assert READER.date("dawn → Day 2 06:00") == DAY + 6 * HOUR


@examples(150)
@given(st.just(DAYS) | calendars(), st.integers(1, LONGEST))
def test_what_is_echoed_reads_back(calendar, minutes):
    reader = Reader(calendar, NOW)
    assert reader.duration(hours(minutes)) == minutes
    assert reader.duration(calendar.span(minutes, NOW)) == minutes
    assert reader.future_time(calendar.moment(NOW + minutes)) == NOW + minutes


PIECES = [
    *"0159 .,:-+/½²hdmwyax",
    *("00", "24", "an ", " and ", "half ", "day ", "pm", "dawn", "at ", "1d5", " hours", " month"),
    *(" thaw ", " mar ", "fri ", "2024", "412.", "m41", "leapfeast ", "tomorrow ", "9" * 20),
    *("tonight ", " night", "next ", "week ", "in ", "every ", "daily"),
]


@examples(500)
@given(
    st.sampled_from([DAYS, LONG, VALE, EARTH, IMPERIUM]),
    st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
)
def test_any_text_is_a_value_in_range_or_a_refusal(calendar, text):
    reader = Reader(calendar, NOW, lambda sides: sides)
    with suppress(Refusal):
        assert 1 <= reader.duration(text) <= LONGEST
    with suppress(Refusal):
        assert abs(reader.signed_duration(text)) <= LONGEST
    with suppress(Refusal):
        assert 0 <= reader.time_of_day(text) < calendar.day_length(NOW)
    with suppress(Refusal):
        assert reader.date(text) >= 0
    with suppress(Refusal):
        assert NOW < reader.future_time(text) <= NOW + LONGEST
    with suppress(Refusal):
        assert 1 <= reader.length_or_end(text).minutes <= LONGEST
    with suppress(Refusal):
        assert 1 <= real_delay(text) <= LONGEST
    with suppress(Refusal):
        every, first = reader.repeat(text)
        assert 1 <= every <= LONGEST and first > NOW


@pytest.mark.parametrize(
    ("calendar", "typed", "days"),
    [
        (world(months="Frost 30, Thaw 30"), "1 month", 30),
        (world(months="Frost 30, Thaw 31"), "1 year", 61),
        (DAYS, "1y", 365),
        (IMPERIUM, "1y", 365),
        (EARTH, "4w", 28),
    ],
)
def test_a_repeat_is_always_as_long(calendar, typed, days):
    assert Reader(calendar, NOW).interval(typed) == days * DAY


@pytest.mark.parametrize(
    ("calendar", "typed", "message"),
    [
        (EARTH, "1 month", "Months differ .* such as 29d"),
        (EARTH, "1y", "Years differ .* such as 366d"),
        (VALE, "1 year", "Years differ"),
        (world(months="Frost 30, Thaw 31"), "1mo 2d", "Months differ"),
        (world(months="Frost 30, Thaw 30, Midyear 1"), "1 month", "Months differ"),
    ],
)
def test_a_repeat_that_would_drift_off_its_date_is_refused(calendar, typed, message):
    with pytest.raises(Refusal, match=message):
        Reader(calendar, NOW).interval(typed)


def test_a_daily_repeat_takes_the_length_of_day_that_begins_tomorrow():
    late = 22 * HOUR
    assert Reader(world(late, day_length="20h"), late).interval("1d") == 20 * HOUR
