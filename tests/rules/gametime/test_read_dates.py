import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.errors import Refusal
from rules.gametime.grammar import LATEST, Reader
from rules.gametime.units import DAY, HOUR
from tests.rules.gametime.worlds import DAYS, EARTH, IMPERIUM, NOW, VALE, calendars, world
from tests.rules.scripts import examples

SPELLINGS = [
    (
        VALE,
        "15 Thaw 1491 06:00",
        ["15 Thaw", "thaw 15", "the 15th of Thaw", "until 15 tha", "15Thaw"],
    ),
    (VALE, "15 Thaw 1492 06:00", ["Thaw 15th 1492", "Thaw 15, 1492 AF", "15 Thaw VY1492"]),
    (VALE, "15 Thaw 1492 06:00", ["1492-02-15", "15/2/1492", "15 Thaw 1492 A.F."]),
    (VALE, "15 Thaw 1491 14:30", ["15 Thaw 14:30", "Thaw 15 at 2:30 pm", "14.30 on 15 Thaw"]),
    (VALE, "15 Thaw 1491 09:00", ["15 Thaw 0900", "15 Thaw at 9", "15 Thaw 1491 0900 hours"]),
    (VALE, "9 Thaw 1492 06:00", ["9 Thaw"]),
    (VALE, "10 Thaw 1491 18:00", ["10 Thaw, dusk", "today at sunset"]),
    (VALE, "Midwinter 1492 06:00", ["Midwinter", "1 Midwinter", "Midwinter 1", "midw 1492"]),
    (VALE, "Leapfeast 1492 06:00", ["Leapfeast"]),
    (VALE, "Feast of the Sheaf 1491 12:00", ["feast of the sheaf noon", "Feast 12:00"]),
    (VALE, "2 Quél'dar 1491 06:00", ["2 Quél’dar", "2 queldar"]),
    (EARTH, "Tue 5 March 2024 06:00", ["2024-03-05", "2024/3/5", "5 Mar", "Mar. 5", "5-Mar-2024"]),
    (EARTH, "Tue 5 March 2024 06:00", ["Tuesday, March 5th, 2024", "next Tuesday", "tues"]),
    (EARTH, "Tue 5 March 2024 14:00", ["2024-03-05T14:00:00", "5 March 2024 AD 2pm"]),
    (EARTH, "Wed 13 March 2024 06:00", ["13/03/2024", "3/13/2024", "13.3.2024", "13/3"]),
    (EARTH, "Sun 3 March 2024 06:00", ["03/03/2024", "Sunday", "on Sun", "sunday morning"]),
    (EARTH, "Tue 27 February 2024 14:00", ["Tuesday 14:00"]),
    (IMPERIUM, "3.413.815.M41 16:45", ["3.413.815.M41", "3413815M41", "3 413 815 m41", "413.815"]),
    (IMPERIUM, "3.413.815.M41 16:45", ["413.815.M41", "5.413.815.M41", "3413815.M41"]),
    (IMPERIUM, "3.413.815.M41 01:00", ["3.413.815.M41 01:00"]),
    (IMPERIUM, "3.414.815.M41 06:00", ["413.815 dawn", "tomorrow"]),
    (IMPERIUM, "3.000.816.M41 22:52", ["816.M41"]),
]


@pytest.mark.parametrize(
    ("calendar", "text", "meant"),
    [(calendar, text, meant) for calendar, meant, texts in SPELLINGS for text in texts],
)
def test_dates_as_people_write_them(calendar, text, meant):
    assert calendar.moment(Reader(calendar, NOW).future_time(text)) == meant


@pytest.mark.parametrize(
    ("calendar", "text", "cause"),
    [
        (VALE, "32 Thaw", "Thaw has days 1 to 31"),
        (VALE, "Thaw", "needs a day, such as 1 Thaw"),
        (VALE, "Thaw 14:00", "needs a day"),
        (VALE, "3 Mid", "Midwinter or Midsun"),
        (VALE, "Leapfeast 1493", "That year has no"),
        (VALE, "10 Thaw 07:00", "not later"),
        (VALE, "10 Thaw 1400", "starts at 9 Thaw 1491 00:00"),
        (VALE, "15 Thaw 25:00", "not a time of day"),
        (VALE, "Day 3 14:00", "12 Thaw 1491"),
        (EARTH, "05/03/2024", "Tue 5 March 2024 or Fri 3 May 2024"),
        (EARTH, "2024-02-30", "has no"),
        (EARTH, "2024-13-01", "has no"),
        (EARTH, "Monday 5 March", "not a Monday"),
        (EARTH, "5 March 24", "in full"),
        (world(months="Holiday 1, Year 364"), "5 year", r"until 5 year or \+5 year"),
    ],
)
def test_a_refused_date_names_the_cause(calendar, text, cause):
    with pytest.raises(Refusal, match=cause):
        Reader(calendar, NOW).future_time(text)


def test_a_date_to_set_keeps_the_time_and_takes_the_near_year():
    def set_to(text, now=NOW):
        return EARTH.moment(Reader(EARTH, now).date(text))

    assert set_to("26 Feb") == set_to("yesterday") == "Mon 26 February 2024 08:00"
    assert set_to("25 December") == "Wed 25 December 2024 08:00"
    assert set_to("2 January", NOW + 300 * DAY) == "Thu 2 January 2025 08:00"
    assert Reader(DAYS, 8 * HOUR).date("Day 5") == 4 * DAY + 8 * HOUR
    with pytest.raises(Refusal, match="use /campaign calendar"):
        set_to("2024-02-25")
    with pytest.raises(Refusal, match="too far off"):
        set_to("1 May 99999999")


@examples(100)
@given(calendars(), st.integers(0, 30 * DAY) | st.integers(0, LATEST - 10**6))
def test_every_written_moment_reads_back(calendar, now):
    reader = Reader(calendar, now)
    for minute in range(now, now + 20 * DAY, 2003):
        assert Reader(calendar, 0).date(calendar.moment(minute)) == minute
        assert calendar.date(reader.date(calendar.date(minute))) == calendar.date(minute)
        assert reader.date(calendar.moment(minute, now)) == minute
        assert Reader(calendar, minute).date(calendar.moment(now, minute)) == now
        assert minute == now or reader.future_time(calendar.moment(minute, now)) == minute
