from unittest.mock import patch

import pytest

from rules.engine.character import Dose
from rules.engine.dice import luckiest_dice, no_dice
from rules.engine.schedule import stand_watch, start_routine
from rules.gametime import DAY, HOUR, WEEK, YEAR
from tests.rules.scripts import take_downtime
from tests.rules.table import acolyte, sleeps, spacer


def worn_out(make):
    one = make(awake=40 * HOUR, now=8 * HOUR)
    one.adjust(dict.fromkeys(one.rules.sheet.adjustable, -15))
    return one


def relax(timeline, minutes):
    def dice(minute, test):
        assert test.rolled_by_bot
        return luckiest_dice(minute, test)

    assert take_downtime(timeline, timeline.now + minutes, dice) is None


@pytest.mark.parametrize("make", [acolyte, spacer])
@pytest.mark.parametrize("span", [2 * DAY, 2 * DAY + 17 * HOUR + 1, 3 * WEEK, 10 * YEAR])
def test_everyone_arrives_awake_and_rested(make, span):
    one = worn_out(make)
    relax(one, span)
    assert (one.now, one.activity.asleep, one.effects) == (8 * HOUR + span, False, ())
    assert one.rules.sheet.summary(one.body) == one.rules.sheet.summary(make().body)


@pytest.mark.parametrize(("make", "needed"), [(acolyte, 540), (spacer, 1100)])
def test_the_first_sleep_may_outlast_the_downtime(make, needed):
    one = worn_out(make)
    relax(one, 2 * HOUR)
    assert (one.activity.asleep, one.activity.until) == (True, 8 * HOUR + needed)


def test_a_coma_is_slept_to_its_end():
    mira = acolyte(awake=48 * HOUR - 1, coma="long")
    mira.run(1, luckiest_dice)
    relax(mira, WEEK)
    assert sleeps(mira)[0] == (1, 1 + 42 * HOUR)


@pytest.mark.parametrize(("hours", "regained"), [(9, 10), (15, 10), (24, 10), (39, 20), (96, 40)])
def test_intelligence_comes_back_one_step_a_night(hours, regained):
    mira = acolyte("T32 WP35 Int100", now=8 * HOUR)
    mira.adjust({"intelligence": -100})
    relax(mira, hours * HOUR)
    assert mira.body.intelligence == regained


@pytest.mark.parametrize("make", [acolyte, spacer])
def test_ten_years_cost_no_more_than_a_fortnight(make):
    calls = []
    for span in (2 * WEEK, 10 * YEAR):
        one = worn_out(make)
        with patch.object(one.simulation, "elapse", wraps=one.simulation.elapse) as elapse:
            relax(one, span)
        calls.append(elapse.call_count)
    assert calls[0] == calls[1] < 40


@pytest.mark.parametrize("make", [acolyte, spacer])
@pytest.mark.parametrize("hours_before_arrival", [2, 12, 100])
def test_a_crash_long_into_the_downtime_is_slept_off(make, hours_before_arrival):
    one = make()
    one.take_dose(Dose("stimm", 3 * WEEK - hours_before_arrival * HOUR, crash=2))
    relax(one, 3 * WEEK)
    assert (one.body, one.activity.asleep) == (make().body, False)


def test_a_watch_ends_and_a_routine_resumes_afterwards():
    mira = acolyte()
    start_routine(mira, "nightly", 22 * HOUR, None, None)
    stand_watch(mira, [(0, HOUR)], 8 * HOUR)
    relax(mira, WEEK)
    assert (mira.watch, mira.routine.bedtime) == (None, WEEK + 22 * HOUR)


def test_a_missing_die_stops_the_downtime():
    human = worn_out(spacer)
    assert take_downtime(human, WEEK, no_dice).key == "regain"
    assert (human.now, human.effects) == (8 * HOUR + 15, ())


@pytest.mark.parametrize("make", [acolyte, spacer])
def test_the_last_week_shows_every_night(make):
    one = make()
    relax(one, YEAR)
    assert [end for _, end in sleeps(one)][-7:] == list(range(YEAR - 6 * DAY, YEAR + 1, DAY))
