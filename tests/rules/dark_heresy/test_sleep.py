"""What each length of sleep earns."""

import pytest

from rules.engine.character import Dose
from rules.engine.schedule import stand_watch, start_routine
from rules.gametime import HOUR
from tests.rules.table import JOHN, acolyte, go, sleep_for, sleeps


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


def test_john_sleeps_five_hours_and_carries_the_five_he_missed():
    john = tired_john()
    sleep_for(john, 5 * HOUR)
    assert (john.body.fatigue, john.body.awake) == (0, 5 * HOUR)
    assert meets(john, 23) == [(18, "Toughness", 20), (23, "Toughness", 10)]


def test_a_short_sleep_never_adds_hours_awake():
    john = acolyte(JOHN, awake=2 * HOUR)
    sleep_for(john, 4 * HOUR)
    assert john.body.awake == 2 * HOUR


def test_four_hours_a_night_no_longer_avoids_the_tests():
    mira = acolyte()
    go(mira, 20 * HOUR)
    for _ in range(5):
        sleep_for(mira, 4 * HOUR)
        assert meets(mira, 20)[0][:2] == (16, "Toughness")


def test_john_sleeps_five_hours_into_a_fresh_day():
    john = tired_john(short_sleep="fresh-day")
    sleep_for(john, 5 * HOUR)
    assert john.body.fatigue == 0
    assert meets(john, 28) == [(23, "Toughness", 20), (24, "Willpower", 42), (28, "Toughness", 10)]


def test_john_naps_three_hours():
    john = tired_john()
    sleep_for(john, 3 * HOUR)
    assert john.body.fatigue == 0
    assert meets(john, 5) == [(5, "Toughness", 10)]


def test_more_short_sleeps_do_not_lower_the_ladder():
    john = tired_john(short_sleep="fresh-day")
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
    [(59, 2, 38, 38), (60, 1, 38, 38), (61, 1, 38, 0), (239, 0, 38, 0), (240, 0, 6, 0)],
)
def test_the_edges_of_a_nap(slept, fatigue, awake, willpower_awake):
    john = tired_john()
    sleep_for(john, slept)
    body = john.body
    assert body.fatigue == fatigue
    assert (body.awake, body.willpower_awake) == (awake * HOUR, willpower_awake * HOUR)


def test_four_hours_a_fresh_day_meets_no_test_and_regains_no_intelligence():
    mira = acolyte(short_sleep="fresh-day")
    mira.adjust({"intelligence": -10})
    for _ in range(30):
        assert go(mira, 20 * HOUR) + sleep_for(mira, 4 * HOUR) == []
    assert mira.body.intelligence == 20


def test_intelligence_comes_back_only_20_hours_after_it_last_did():
    mira = acolyte()
    mira.adjust({"intelligence": -30})
    regained = []
    for _ in range(4):
        sleep_for(mira, 9 * HOUR)
        regained.append((mira.now // HOUR, mira.body.intelligence))
    assert regained == [(9, 10), (18, 10), (27, 10), (36, 20)]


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


def test_resting_removes_no_fatigue_of_failed_tests_and_stops_no_clock():
    john = tired_john()
    john.rest()
    go(john, 4 * HOUR)
    assert (john.body.fatigue, john.body.awake) == (2, 42 * HOUR)


def test_a_crash_during_a_coma_lengthens_it():
    mira = acolyte(awake=47 * HOUR)
    mira.take_dose(Dose("stimm", 15 * HOUR, crash=3))
    go(mira, 20 * HOUR)
    assert (mira.activity.knockout, mira.activity.until) == ("coma", 23 * HOUR)


def test_new_stats_during_a_sleep_judge_it_on_waking():
    john = tired_john()
    john.sleep(6 * HOUR)
    john.body = john.rules.sheet.with_stats(
        john.body, {"toughness": 20, "willpower": 60, "intelligence": 30}
    )
    go(john, 6 * HOUR)
    assert meets(john, 20) == [(20, "Toughness", 30)]


@pytest.mark.parametrize(("gap", "intelligence"), [(20 * HOUR - 1, 10), (20 * HOUR, 20)])
def test_the_edge_of_one_step_a_night(gap, intelligence):
    mira = acolyte(now=14 * HOUR)
    mira.adjust({"intelligence": -30})
    sleep_for(mira, 9 * HOUR)
    sleep_for(mira, gap)
    assert mira.body.intelligence == intelligence


def test_each_whole_unbroken_hour_of_rest_removes_other_fatigue_as_it_ends():
    john = tired_john()
    john.adjust({"fatigue": 2})
    sleep_for(john, 1)
    john.rest(59)
    go(john, 59)
    john.rest()
    fatigue = []
    for minutes in (59, 1, 60, 60):
        go(john, minutes)
        fatigue.append(john.body.fatigue)
    assert fatigue == [4, 3, 2, 2]


@pytest.mark.parametrize(("way", "after_rest"), [("sleep", 0), ("adjust", 2)])
def test_fatigue_of_failed_tests_goes_first_in_sleep_and_last_by_hand(way, after_rest):
    john = tired_john()
    john.adjust({"fatigue": 2})
    sleep_for(john, 2 * HOUR) if way == "sleep" else john.adjust({"fatigue": -2})
    assert john.body.fatigue == 2
    john.rest()
    go(john, 3 * HOUR)
    assert john.body.fatigue == after_rest


def test_fatigue_that_came_with_the_sheet_needs_sleep_and_a_watch_is_not_rest():
    imported, watcher = acolyte(), acolyte()
    imported.adjust({"fatigue": 1}, innate=True)
    watcher.adjust({"fatigue": 1})
    stand_watch(watcher, [(0, 4 * HOUR)], 4 * HOUR)
    for one in (imported, watcher):
        one.rest()
        go(one, 3 * HOUR)
        assert one.body.fatigue == 1


@pytest.mark.parametrize(
    ("reading", "slept", "next_in"),
    [("carry-over", 1, 1), ("carry-over", 4, 13), ("fresh-day", 4, 18), ("delay", 1, 18)],
)
def test_the_next_catnap_comes_at_18_hours_on_the_clock(reading, slept, next_in):
    mira = acolyte("T200 WP35 Int30", awake=18 * HOUR, short_sleep=reading)
    start_routine(mira, "catnap", None, None, None)
    go(mira, slept * HOUR)
    if mira.activity.asleep:
        mira.get_up()
    go(mira, 24 * HOUR)
    assert sleeps(mira)[1][0] == (slept + next_in) * HOUR


def test_the_rules_own_numbers_are_options():
    mira = acolyte(awake_hours=16, sleep_hours=10, collapse_hours=6)
    assert mira.simulation.sleep_needed(mira.body) == 7 * HOUR
    assert meets(mira, 19) == [(19, "Toughness", 42)]
    mira.adjust({"fatigue": 3})
    assert mira.activity.until == mira.now + 6 * HOUR
