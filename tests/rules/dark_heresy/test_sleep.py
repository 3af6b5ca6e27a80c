"""What each length of sleep earns."""

import pytest

from rules.character import Dose
from rules.gametime import DAY, HOUR
from tests.rules.table import JOHN, acolyte, go, sleep_for


def tired_john(**options):
    john = acolyte(JOHN, **options)
    go(john, 38 * HOUR, 41, 30, 77, 12, 90)
    return john


def meets(timeline, hours):
    start = timeline.now
    met = go(timeline, hours * HOUR)
    return [((minute - start) / HOUR, test.name, test.target) for minute, test in met]


def test_john_needs_ten_hours():
    john = tired_john()
    john.sleep()
    assert john.activity.until == 48 * HOUR
    go(john, 10 * HOUR)
    assert john.body == acolyte(JOHN).body


def test_john_sleeps_five_hours():
    john = tired_john()
    sleep_for(john, 5 * HOUR)
    assert john.body.fatigue == 0
    assert meets(john, 28) == [(23, "Toughness", 20), (24, "Willpower", 42), (28, "Toughness", 10)]


def test_john_naps_three_hours():
    john = tired_john()
    sleep_for(john, 3 * HOUR)
    assert john.body.fatigue == 0
    assert meets(john, 5) == [(5, "Toughness", 10)]


def test_more_short_sleeps_do_not_lower_the_ladder():
    john = tired_john()
    for _ in range(3):
        sleep_for(john, 5 * HOUR)
    assert meets(john, 23) == [(23, "Toughness", 20)]


def test_delay_keeps_hours_awake_and_puts_the_step_off():
    john = tired_john(short_sleep="delay")
    sleep_for(john, 5 * HOUR)
    assert john.body.awake == 38 * HOUR
    assert meets(john, 10) == [(10, "Toughness", 10)]


@pytest.mark.parametrize(
    ("slept", "fatigue", "awake", "willpower_awake"),
    [(59, 2, 38, 38), (60, 1, 38, 38), (61, 1, 38, 0), (239, 0, 38, 0), (240, 0, 0, 0)],
)
def test_the_edges_of_a_nap(slept, fatigue, awake, willpower_awake):
    john = tired_john()
    sleep_for(john, slept)
    body = john.body
    assert body.fatigue == fatigue
    assert (body.awake, body.willpower_awake) == (awake * HOUR, willpower_awake * HOUR)


def test_four_hours_a_day_meets_no_test_and_regains_no_intelligence():
    mira = acolyte()
    mira.adjust({"intelligence": -10})
    for _ in range(30):
        assert go(mira, 20 * HOUR) + sleep_for(mira, 4 * HOUR) == []
    assert mira.body.intelligence == 20


def test_intelligence_comes_back_once_per_day_on_which_a_sleep_ends():
    mira = acolyte()
    mira.adjust({"intelligence": -30})
    regained = []
    for _ in range(4):
        sleep_for(mira, 9 * HOUR)
        regained.append((mira.now // DAY, mira.body.intelligence))
    assert regained == [(0, 10), (0, 10), (1, 20), (1, 20)]


def test_a_collapse_slept_off_resets_all_but_intelligence():
    john = tired_john()
    john.adjust({"fatigue": 20, "intelligence": -10})
    go(john, 8 * HOUR)
    assert (john.body.fatigue, john.body.intelligence) == (0, 20)
    assert meets(john, 24) == [(23, "Toughness", 60), (24, "Willpower", 42)]


def test_a_collapse_long_enough_to_be_a_full_sleep_is_one():
    mira = acolyte("T32 WP40 Int30")
    mira.adjust({"fatigue": 3, "intelligence": -10})
    go(mira, 8 * HOUR)
    assert mira.body.intelligence == 30


def test_sleep_pays_on_waking_and_only_when_unbroken():
    john = tired_john()
    before = john.body
    john.sleep()
    go(john, 59)
    assert john.body == before
    john.get_up()
    sleep_for(john, 59)
    assert john.body == before


def test_resting_removes_no_fatigue_and_stops_no_clock():
    john = tired_john()
    john.rest()
    go(john, 4 * HOUR)
    assert (john.body.fatigue, john.body.awake) == (2, 42 * HOUR)


def test_a_crash_during_a_coma_lengthens_it():
    mira = acolyte(awake=47 * HOUR)
    mira.take(Dose("stimm", 15 * HOUR, crash=3))
    go(mira, 20 * HOUR)
    assert (mira.activity.knockout, mira.activity.until) == ("coma", 23 * HOUR)


def test_new_stats_during_a_sleep_judge_it_on_waking():
    john = tired_john()
    john.sleep(6 * HOUR)
    john.body = john.rules.restat(john.body, {"toughness": 20, "willpower": 60, "intelligence": 30})
    go(john, 6 * HOUR)
    assert meets(john, 20) == [(20, "Toughness", 30)]
