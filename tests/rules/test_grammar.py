from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules import grammar
from rules.errors import Refusal
from rules.gametime import DAY, HOUR, LONGEST, WEEK, YEAR, hours, moment, span
from tests.rules.scripts import examples

NOW = DAY + 8 * HOUR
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
    assert grammar.parse_duration(text) == minutes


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
        grammar.parse_duration(text)


def test_a_full_stop_before_a_digit_is_a_decimal_point():
    assert grammar.parse_duration("1d.5h") == DAY + 30


@pytest.mark.parametrize(
    ("text", "minutes"), [("-2h", -120), ("−1h30", -90), ("+2", 120), ("0", 0)]
)
def test_signed_durations(text, minutes):
    assert grammar.parse_signed_duration(text) == minutes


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
    ],
)
def test_where_an_advance_heads(text, meant):
    assert moment(grammar.parse_future(text, NOW)) == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Day 2 08:00", "not later"),
        ("Day 0 08:00", "starts at Day 1"),
        ("Day 5", "needs a time of day"),
        ("Day 9999 08:00", "ten years"),
        ("25:00", "not a time of day"),
        ("13pm", "not a time of day"),
        ("6:60", "not a time of day"),
    ],
)
def test_a_refused_destination_names_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        grammar.parse_future(text, NOW)


def test_a_start_and_next():
    assert grammar.parse_date("22:00") == 22 * HOUR
    assert grammar.parse_date("22", NOW) == DAY + 22 * HOUR
    assert grammar.means_next(" Next ")
    assert not grammar.means_next("next week")


def test_dice():
    assert grammar.parse_dice("47 83 00") == [47, 83, 100]
    assert grammar.parse_dice("07,100; 4") == [7, 100, 4]


@pytest.mark.parametrize("text", ["0", "000", "-4", "d100", "4.5", "1000"])
def test_what_is_not_a_die(text):
    with pytest.raises(Refusal, match=f"“{text}” is not a die"):
        grammar.parse_dice(f"47 {text}")


@pytest.mark.parametrize("count", [0, 501])
def test_too_few_or_too_many_dice(count):
    with pytest.raises(Refusal, match="1 to 500 dice"):
        grammar.parse_dice("4 " * count)


@examples(100)
@given(st.integers(1, LONGEST))
def test_what_is_echoed_reads_back(minutes):
    assert grammar.parse_duration(hours(minutes)) == minutes
    assert grammar.parse_duration(span(minutes)) == minutes
    assert grammar.parse_future(moment(NOW + minutes), NOW) == NOW + minutes


PIECES = [*"0159 .,:-+½²hdmwya", "00", "24", "an ", " and ", "half ", "day ", "pm", "dawn", "at "]


@examples(500)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_a_value_in_range_or_a_refusal(text):
    with suppress(Refusal):
        assert 1 <= grammar.parse_duration(text) <= LONGEST
    with suppress(Refusal):
        assert abs(grammar.parse_signed_duration(text)) <= LONGEST
    with suppress(Refusal):
        assert 0 <= grammar.parse_time_of_day(text) < DAY
    with suppress(Refusal):
        assert grammar.parse_date(text) >= 0
    with suppress(Refusal):
        assert NOW < grammar.parse_future(text, NOW) <= NOW + LONGEST
    with suppress(Refusal):
        assert min(grammar.parse_dice(text)) >= 1
