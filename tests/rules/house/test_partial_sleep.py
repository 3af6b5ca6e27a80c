"""`heals` and `nap`: what a sleep earns by the hour."""

import pytest

from rules.engine.best_rota import foresee_night
from rules.engine.schedule import stand_watch
from rules.engine.upcoming import foresee_tests
from rules.forecast import forecast
from rules.gametime import DAY, HOUR
from tests.rules.house.files import POINTS, checked, play, under
from tests.rules.house.test_broken_rests import order
from tests.rules.table import narrator, told


def tired(text=POINTS, level=5):
    mira = under(text, "HT10", 16 * HOUR)
    mira.adjust({"fatigue": level})
    return mira


def sleep(mira, minutes):
    order(mira, "sleep", minutes)
    play(mira, minutes)


def next_loss_in(mira):
    return foresee_tests(mira).coming[0].minute - mira.now


@pytest.mark.parametrize(("hours", "level"), [(7, 5), (8, 4), (10, 2), (12, 0)])
def test_each_hour_past_the_seventh_heals_a_point(hours, level):
    mira = tired()
    sleep(mira, hours * HOUR)
    assert mira.body.level == level


def test_healing_is_paid_as_each_hour_ends():
    mira = tired()
    mira.sleep(12 * HOUR)
    play(mira, 9 * HOUR - 1)
    assert mira.body.level == 4
    play(mira, 1)
    assert told(mira)[-1] == "Sleep · Drain 4 → 3"


@pytest.mark.parametrize(
    ("minutes", "away"), [(59, 1), (60, 121), (6 * HOUR, 721), (7 * HOUR - 1, 721), (480, 961)]
)
def test_a_short_night_puts_the_next_loss_off(minutes, away):
    mira = tired()
    sleep(mira, minutes)
    assert next_loss_in(mira) == away


def test_a_short_night_says_what_it_earned():
    mira = tired()
    sleep(mira, 6 * HOUR)
    assert told(mira)[-1] == (
        "wakes from 6h of sleep · 2h short of a full rest · the next test is now 12h01 away"
    )


def test_a_nap_never_brings_a_test_closer():
    mira = under(POINTS, "HT10", HOUR)
    sleep(mira, 2 * HOUR)
    assert next_loss_in(mira) == 15 * HOUR + 1


def test_removes_still_counts_if_the_file_gives_it():
    mira = tired(POINTS + "removes = 2")
    sleep(mira, 8 * HOUR)
    assert mira.body.level == 2


def test_level_is_the_one_at_bedtime():
    mira = tired(POINTS.replace("max(0, slept - 7)", "level * min(slept, 8) // 8"), level=8)
    sleep(mira, 4 * HOUR)
    assert mira.body.level == 4


def test_the_first_test_goes_by_the_level_that_a_long_sleep_leaves():
    mira = tired(POINTS.replace("16 + 1/60", "max(1, 17 - level)"))
    sleep(mira, 10 * HOUR)
    assert next_loss_in(mira) == (17 - 2) * HOUR


@pytest.mark.parametrize(("pause", "level", "away"), [("", 5, 12), ("pause = 1", 4, 16)])
def test_hours_add_up_only_across_a_break_that_the_rest_survives(pause, level, away):
    mira = tired(POINTS + pause)
    sleep(mira, 6 * HOUR)
    order(mira, "wake")
    sleep(mira, 2 * HOUR)
    assert (mira.body.level, next_loss_in(mira)) == (level, away * HOUR + 1)


def test_a_doze_does_not_earn_the_same_nap_again():
    mira = tired(POINTS + "pause = 9")
    sleep(mira, 6 * HOUR)
    play(mira, 8 * HOUR)
    sleep(mira, 1)
    assert "next test" not in told(mira)[-1]


@pytest.mark.parametrize(
    ("night", "prospect", "level"),
    [(8, "a short sleep (2h and 4h)", 5), (10, "a full rest (2h and 6h)", 4)],
)
def test_a_watcher_earns_what_the_rota_says(night, prospect, level):
    mira = tired()
    stand_watch(mira, [(2 * HOUR, 4 * HOUR)], night * HOUR)
    assert narrator(mira).describe_prospect(foresee_night(mira)) == prospect
    play(mira, night * HOUR)
    assert (mira.body.level, next_loss_in(mira)) == (level, (12 if level == 5 else 16) * HOUR + 1)


def test_a_rota_that_goes_on_for_days_heals_like_separate_nights():
    mira = tired()
    stand_watch(mira, [(day * DAY + 8 * HOUR, (day + 1) * DAY) for day in range(3)], 3 * DAY)
    play(mira, 3 * DAY)
    assert mira.body.level == 2


def test_a_forecast_compares_a_short_sleep_with_a_full_one():
    advice = forecast(tired(level=7), 14 * HOUR).advice
    assert [(one.choice, one.minutes // HOUR) for one in advice] == [("short", 4), ("full", 8)]


def test_it_is_said_back_with_its_figures():
    glance = [
        p.text for p in checked(POINTS).presentation.describe_rules() if p.topic == "At a glance"
    ]
    assert glance[-3:] == [
        "It restarts the hours awake.",
        "In all, one sleep lowers Drain by 1 after 8h, 2 after 9h, 3 after 10h and so on.",
        "A shorter sleep keeps the next test away for 2h01 after 1h, 4h01 after 2h, 6h01 after 3h"
        " and so on.",
    ]
