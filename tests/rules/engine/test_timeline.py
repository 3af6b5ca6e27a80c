"""Sleep, effects and the cost of passing time, whatever the ruleset."""

from unittest.mock import patch

import pytest

from rules.engine.character import MAX_EFFECTS, Dose
from rules.engine.dice import Roll
from rules.engine.schedule import start_routine
from rules.errors import Refusal
from rules.gametime import DAY, HOUR, YEAR
from tests.rules.table import acolyte, go, narrator, sleeps, spacer, told


def steps_taken(timeline, minutes):
    with patch.object(timeline.simulation, "elapse", wraps=timeline.simulation.elapse) as elapse:
        go(timeline, minutes)
    return elapse.call_count


@pytest.mark.parametrize("make", [acolyte, spacer])
def test_work_grows_with_events(make):
    awake, asleep, habitual = make(), make(), make()
    asleep.sleep(YEAR)
    start_routine(habitual, "nightly", 22 * HOUR, None, None)
    assert steps_taken(asleep, YEAR) == 1
    assert steps_taken(awake, 60 * DAY) <= len(awake.events) + 1
    assert steps_taken(habitual, 60 * DAY) <= len(habitual.events) + 1


def test_ten_years_at_end_0_are_one_step():
    human = spacer(awake=3 * DAY)
    human.adjust({"end": -20})
    assert steps_taken(human, 10 * YEAR) == 1


def test_an_unanswered_test_holds_the_timeline_at_its_minute():
    mira = acolyte()
    test = mira.run(3 * DAY, lambda minute, test: None)
    assert (mira.now, test.target, mira.events) == (21 * HOUR, 42, [])


def test_sleeping_again_sets_a_new_end_and_stays_unbroken():
    mira = acolyte()
    mira.sleep(8 * HOUR)
    go(mira, 3 * HOUR)
    mira.sleep(2 * HOUR)
    go(mira, 4 * HOUR)
    assert sleeps(mira) == [(0, 5 * HOUR)]


@pytest.mark.parametrize(("slept", "wakes"), [(3, 9), (11, 11)])
def test_until_rested_counts_what_is_already_slept(slept, wakes):
    mira = acolyte()
    mira.sleep(DAY)
    go(mira, slept * HOUR)
    mira.sleep()
    go(mira, 12 * HOUR)
    assert sleeps(mira) == [(0, wakes * HOUR)]


@pytest.mark.parametrize(("asked", "wakes"), [(1, 8), (10, 10)])
def test_sleeping_again_never_shortens_a_collapse(asked, wakes):
    mira = acolyte()
    mira.adjust({"fatigue": 3})
    mira.sleep(asked * HOUR)
    assert mira.activity.until == wakes * HOUR


def test_an_effect_covers_the_test_in_its_last_minute_and_is_named():
    mira = acolyte()
    mira.take_dose(Dose("recaf", 21 * HOUR, 10, crash=1))
    met = go(mira, DAY)
    assert [test.target for _, test in met] == [52, 45, 22]
    assert "+10 recaf" in told(mira)[1]
    assert "recaf wears off · Fatigue 1/3" in told(mira, "note")


@pytest.mark.parametrize("make", [acolyte, spacer])
def test_a_suspending_effect_stops_the_awake_clock(make):
    one = make(awake=HOUR)
    one.take_dose(Dose("cryo", YEAR, suspends=True))
    assert go(one, YEAR + 5) == []
    assert one.rules.sheet.minutes_awake(one.body) == HOUR + 5


def test_another_dose_renews_an_effect_and_it_crashes_once():
    human = spacer()
    human.take_dose(Dose("Stimm", HOUR, crash=4))
    go(human, 30)
    human.take_dose(Dose("stimm", HOUR, crash=4))
    go(human, 2 * HOUR)
    assert list(zip([event.minute for event in human.events], told(human), strict=True))[2:] == [
        (90, "stimm wears off · END 20 → 16")
    ]


def test_a_crash_in_the_last_minute_of_a_sleep_extends_it():
    mira = acolyte()
    mira.take_dose(Dose("stimm", 2 * HOUR, crash=3))
    mira.sleep(2 * HOUR)
    go(mira, 12 * HOUR)
    assert sleeps(mira) == [(0, 10 * HOUR)]


def test_effects_are_limited_but_one_can_still_be_renewed():
    mira = acolyte()
    for number in [*range(MAX_EFFECTS), 0]:
        mira.take_dose(Dose(f"drug {number}", HOUR))
    with pytest.raises(Refusal, match="10 effects"):
        mira.take_dose(Dose("one more", HOUR))
    assert len(mira.effects) == MAX_EFFECTS


def test_a_veiled_roll_shows_neither_die_nor_target():
    mira = acolyte()
    mira.run(21 * HOUR, lambda minute, test: Roll((77,), secret=True))
    assert told(mira) == ["Toughness · failed · Fatigue 1/3"]
    assert "rolled 77" in narrator(mira, shows_secret_rolls=True).describe_event(mira.events[0])
