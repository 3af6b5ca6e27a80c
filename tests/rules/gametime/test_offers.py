import pytest

from rules.gametime.grammar import Reader
from rules.gametime.offers import offers, offers_for_today
from tests.rules.gametime.worlds import DAYS, EARTH, IMPERIUM, NOW, VALE, world


@pytest.mark.parametrize(
    ("calendar", "typed", "reading", "label"),
    [
        (DAYS, "", "future_time", "8h → Day 2 16:00"),
        (DAYS, "8h → Day 1 16:00", "future_time", "8h → Day 2 16:00"),
        (DAYS, "until da", "length_or_end", "until dawn → Day 3 06:00"),
        (DAYS, "until", "future_time", "until dusk → Day 2 18:00"),
        (DAYS, "22:00", "length_or_end", "until 22:00 → Day 2 22:00"),
        (DAYS, "1d5", "future_time", "1d5 hours → Day 2 09:00 to 13:00"),
        (DAYS, "2d10 mi", "repeat", "2d10 minutes → 2m to 20m"),
        (VALE, "15", "future_time", "15 Thaw → 15 Thaw 1491 06:00"),
        (VALE, "15 mi", "date", "15 Midsun → 15 Midsun 1491 08:00"),
        (VALE, "mi", "future_time", "1 Midsun → 1 Midsun 1491 06:00"),
        (VALE, "feast of t", "future_time", "Feast of the Sheaf → Feast of the Sheaf 1491 06:00"),
        (EARTH, "fr", "future_time", "Friday → Fri 1 March 2024 06:00"),
        (IMPERIUM, "3.4", "future_time", "3.414.815.M41 → 3.414.815.M41 01:31"),
    ],
)
def test_what_is_offered(calendar, typed, reading, label):
    assert label in [offer.label for offer in offers(calendar, NOW, typed, reading)]


@pytest.mark.parametrize("typed", ["", "1", "m", "until 3 M", "1h " * 32])
def test_offers_fit_discord_and_their_labels_read_back(typed):
    calendar = world(months=", ".join(f"{'M' * 35} {n} 5" for n in range(100)))
    reader, offered = Reader(calendar, NOW, lambda _: 1), offers(calendar, NOW, typed)
    assert 1 <= len(offered) <= 25
    for offer in offered:
        assert len(offer.label) <= 100
        assert reader.future_time(offer.label) == reader.future_time(offer.text)


@pytest.mark.parametrize("typed", ["banana", "1h " * 1000])
def test_nothing_is_offered_for_nonsense(typed):
    assert offers(VALE, NOW, typed) == []


def test_no_repeat_is_offered_that_would_drift():
    assert offers(EARTH, NOW, "2 mo", "repeat") == []


@pytest.mark.parametrize(
    ("calendar", "typed", "texts"),
    [
        (IMPERIUM, "3005000M42", ["3005000M42"]),
        (VALE, "13 Thaw 1400", []),
        (VALE, "13 Thaw 1500", ["13 Thaw 1500"]),
        (VALE, "1 mont", ["1 month"]),
        (VALE, "two mont", ["two months"]),
        (DAYS, "1", ["1", "1h", "1d", "1d5 hours", "1 hour", "1 minute", "1 day", "1 week"]),
    ],
)
def test_a_unit_is_offered_only_after_an_amount_and_agrees_with_it(calendar, typed, texts):
    readings = ("future_time", "date")
    found = [offer.text for one in readings for offer in offers(calendar, NOW, typed, one)]
    assert set(found) == set(texts)


@pytest.mark.parametrize(
    ("calendar", "typed", "kind", "months", "labels"),
    [
        (VALE, "3 Fr", None, None, ["3 Frost → 3 Frost 1491 08:00"]),
        (VALE, "3 Frost 12", None, None, ["3 Frost 12 → 3 Frost 12 08:00"]),
        (VALE, "3 Fr", "gregorian", None, []),
        (VALE, "2024-03-05", "gregorian", None, ["2024-03-05 → Tue 5 March 2024 08:00"]),
        (DAYS, "3.412.815.M41", None, None, ["3.412.815.M41 → 3.412.815.M41 08:00"]),
        (DAYS, "2 Ra", None, "Sun 90, Rain 90", ["2 Rain → 2 Rain 1 08:00"]),
        (DAYS, "2 Ra", None, "Sun", []),
        (DAYS, "dawn", None, None, []),
    ],
)
def test_today_is_offered_in_the_calendar_being_chosen(calendar, typed, kind, months, labels):
    assert [offer.label for offer in offers_for_today(calendar, NOW, typed, kind, months)] == labels
