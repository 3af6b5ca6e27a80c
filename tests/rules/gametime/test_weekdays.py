"""A file's own weekdays, and repeats such as `daily` and `Monday`."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.errors import Refusal
from rules.gametime import DAY, HOUR, Calendar
from rules.gametime.change import change_calendar
from rules.gametime.grammar import Reader
from rules.gametime.offers import offers
from rules.gametime.weekdays import Weekdays
from tests.rules.gametime.worlds import DAYS, EARTH, LONG, NOW, file_of, month, vale, world, years
from tests.rules.scripts import examples

NAMES = ["Wolfday", "Market Day", "Quél'sen", "Restday", "Restless"]


def file_with(months, names=NAMES, **year):
    """Today is the first day of the year 640, which begins the count of weekdays."""
    return file_of(
        vale(
            months=months,
            weekdays=[{"name": name} for name in names],
            currentDate={"year": 640, "month": 0, "day": 0},
            year={"yearZero": 640} | year,
        )
    )


PLAIN = [month("Frost", 12), month("Thaw", 11)]
COAST = world(file=file_with(PLAIN))
FAIR = month("Fair", 1, intercalary=True)
WITH_FAIR = world(file=file_with([month("Frost", 2), FAIR, month("Thaw", 11)]))


def future(calendar, text):
    return calendar.moment(Reader(calendar, NOW).future_time(text))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Market Day", "2 Frost 640 06:00"),
        ("until market at noon", "2 Frost 640 12:00"),
        ("quelsen 9pm", "3 Frost 640 21:00"),
        ("Restday night", "4 Frost 640 18:00"),
        ("Wolfday", "6 Frost 640 06:00"),
        ("wolf 14:00", "1 Frost 640 14:00"),
        ("next Wolfday 14:00", "6 Frost 640 14:00"),
        ("Market Day, 7 Frost", "7 Frost 640 06:00"),
        ("Quél’sen the 1st of Thaw 640 at dusk", "1 Thaw 640 18:00"),
        ("Restday 1 Frost 641", "1 Frost 641 06:00"),
    ],
)
def test_a_files_weekdays_can_be_typed(text, meant):
    assert future(COAST, text) == meant


@pytest.mark.parametrize(
    ("text", "cause"), [("Wolfday 2 Frost", "2 Frost 640 is not a Wolfday"), ("rest", "can't read")]
)
def test_a_wrong_or_unclear_weekday_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        future(COAST, text)


def test_the_file_says_where_the_week_begins():
    assert "today is Wolfday" in COAST.describe(NOW)
    assert "today is Quél'sen" in world(file=file_with(PLAIN, firstWeekday=2)).describe(NOW)
    assert "today is Restday" in world(file=file_with(PLAIN, yearZero=639)).describe(NOW)
    assert "today is Market Day" in world(calendar=COAST, date="2 Frost").describe(NOW)


def test_a_festival_is_outside_the_week_unless_the_file_includes_it():
    assert future(WITH_FAIR, "Quél'sen") == "1 Thaw 640 06:00"
    months = [month("Frost", 2), FAIR | {"intercalaryInclude": True}, month("Thaw", 11)]
    assert future(world(file=file_with(months)), "Quél'sen") == "Fair 640 06:00"


def test_a_month_can_always_begin_on_one_weekday():
    calendar = world(file=file_with([month("Frost", 2), month("Thaw", 9, startingWeekday=5)]))
    assert future(calendar, "Restless") == "1 Thaw 640 06:00"
    never = world(file=file_with([month("Frost", 2, startingWeekday=1)]))
    with pytest.raises(Refusal, match="no Restless in the next 400 days"):
        future(never, "Restless")


@pytest.mark.parametrize("names", [["1st", "2nd"], ["Work", "work"], ["Work", None], ["a" * 41]])
def test_names_that_could_not_be_typed_are_left_out_and_said_to_be(names):
    calendar, remarks = change_calendar(DAYS, NOW, file=file_with(PLAIN, names))
    assert "the names of weekdays" in remarks[0] and calendar.week == len(names)
    assert future(calendar, "2nd Frost") == "2 Frost 640 06:00"


def test_a_weekday_may_share_a_name_with_a_month_or_a_festival():
    calendar = world(file=file_with([month("Frost", 9), FAIR], ["Fair", "Frost"]))
    assert future(calendar, "Frost") == "2 Frost 640 06:00"
    assert future(calendar, "Frost 5") == "5 Frost 640 06:00"
    assert future(calendar, "Fair") == "Fair 640 06:00"


def test_weekdays_are_stored_and_checked():
    stored = msgspec.to_builtins(WITH_FAIR)
    assert msgspec.convert(stored, Calendar) == WITH_FAIR
    stored["dates"]["weekdays"]["skipped_months"] = [7]
    with pytest.raises(msgspec.ValidationError, match="must fit"):
        msgspec.convert(stored, Calendar)


@examples(60)
@given(years(), st.integers(-(10**5), 10**5), st.data())
def test_the_week_goes_on_one_day_at_a_time_around_festivals(years, start, data):
    skipped = data.draw(st.sets(st.sampled_from(range(len(years.months)))))
    weekdays = Weekdays(tuple(NAMES), 2, tuple(skipped))
    found = [weekdays.position_on(years, day) for day in range(start, start + 100)]
    counted = [weekday for weekday in found if weekday is not None]
    assert counted == [(counted[0] + n) % len(NAMES) for n in range(len(counted))]


@pytest.mark.parametrize(
    ("calendar", "text", "minutes"),
    [
        *((DAYS, text, DAY) for text in ("daily", "Day", "every day", "nightly", "once a day")),
        *((DAYS, text, 7 * DAY) for text in ("week", "weekly", "each week")),
        *((DAYS, text, HOUR) for text in ("hourly", "hour", "every 60m")),
        *((DAYS, text, 2 * DAY) for text in ("every 2 days", "other day", "every other day")),
        (LONG, "daily", 31 * HOUR),
        (COAST, "weekly", 5 * DAY),
        (COAST, "yearly", 23 * DAY),
    ],
)
def test_a_repeat_in_everyday_words(calendar, text, minutes):
    reader = Reader(calendar, NOW)
    assert reader.interval(text) == minutes
    assert reader.repeat(text) == (minutes, NOW + minutes)
    assert reader.repeat(text, "2h") == (minutes, NOW + 2 * HOUR)


@pytest.mark.parametrize(
    ("calendar", "text", "time", "first"),
    [
        (EARTH, "Monday", None, "Mon 4 March 2024 06:00"),
        (EARTH, "every mon", "9am", "Mon 4 March 2024 09:00"),
        (EARTH, "on Mondays", "1 April 20:00", "Mon 1 April 2024 20:00"),
        (EARTH, "Tuesday", None, "Tue 5 March 2024 06:00"),
        (EARTH, "Tuesday", "9am", "Tue 27 February 2024 09:00"),
        (EARTH, "Tuesday", "7am", "Tue 5 March 2024 07:00"),
        (COAST, "Restless", None, "5 Frost 640 06:00"),
    ],
)
def test_a_weekdays_repeat_starts_on_that_weekday(calendar, text, time, first):
    repeat = Reader(calendar, NOW).repeat(text, time)
    assert (repeat.every, calendar.moment(repeat.first)) == (calendar.week * DAY, first)


def test_what_starts_now_can_repeat_only_on_todays_weekday():
    assert Reader(EARTH, NOW).interval("Tuesday") == 7 * DAY
    with pytest.raises(Refusal, match="today is Tuesday, so it can't repeat on “Monday”"):
        Reader(EARTH, NOW).interval("Monday")


@pytest.mark.parametrize(
    ("calendar", "text", "cause"),
    [
        (DAYS, "Monday", "has no “Monday”. Use weekly"),
        (COAST, "Monday", "Its weekdays are Wolfday, Market Day"),
        (WITH_FAIR, "Wolfday", "would drift off Wolfday"),
        (EARTH, "monthly", "Months differ"),
        (DAYS, "days", "daily or weekly"),
    ],
)
def test_a_repeat_that_cannot_be_kept_names_the_cause(calendar, text, cause):
    with pytest.raises(Refusal, match=cause):
        Reader(calendar, NOW).repeat(text)


def test_weekdays_are_offered():
    assert "Market Day → 2 Frost 640 06:00" in [one.label for one in offers(COAST, NOW, "ma")]
    assert "Monday → 7d" in [one.label for one in offers(EARTH, NOW, "mond", "repeat")]
