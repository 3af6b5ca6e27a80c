"""END spent and regained."""

import pytest

from rules.engine.character import Dose
from rules.gametime import DAY, HOUR
from tests.rules.table import go, sleep_for, spacer, told


def spent(awake, **options):
    human = spacer(awake=awake, **options)
    human.adjust({"end": -19})
    return human


def minutes_of(met):
    return [minute for minute, _ in met]


def test_a_human_of_con_12_spends_six_then_rolls():
    human = spacer()
    assert go(human, 42 * HOUR) == []
    assert human.body.end == 14
    met = [(minute / HOUR, test.dice.sides) for minute, test in go(human, 7 * HOUR)]
    assert met == [*((hour, 4) for hour in range(43, 49)), (49, 6)]


def test_the_count_carries_over_a_nap():
    human = spacer(awake=43 * HOUR)
    go(human, 40)
    sleep_for(human, 10)
    assert minutes_of(go(human, 30)) == [70]


def test_the_count_is_dropped_below_stage_5():
    human = spacer(awake=36 * HOUR)
    go(human, 40)
    sleep_for(human, 165)
    go(human, 5 * HOUR + 20 + 59)
    assert human.body.end == 20
    go(human, 1)
    assert human.body.end == 19


def test_end_stops_at_zero_and_asks_for_no_more_dice():
    human = spent(48 * HOUR)
    assert len(go(human, DAY, 6)) == 1
    assert human.body.end == 0
    assert told(human, "turning") == ["reaches END 0: the GM judges the effect"]


@pytest.mark.parametrize(
    ("hours", "dice"), [(0, [15, 30, 45, 60]), (18, [30, 60]), (24, [60]), (30, [])]
)
def test_resting_regains_by_stage(hours, dice):
    human = spent(hours * HOUR)
    human.rest()
    met = go(human, HOUR)
    assert minutes_of(met) == dice
    assert all(test.rolled_by_bot and test.dice.sides == 6 for _, test in met)
    assert human.body.end == 1 + len(dice)


@pytest.mark.parametrize("rest_minutes", [5, 15, 100])
def test_resting_with_the_clock_suspended_on_a_boundary_goes_by_the_higher_stage(rest_minutes):
    human = spent(18 * HOUR, rest_minutes=rest_minutes)
    human.take_dose(Dose("cryo", DAY, suspends=True))
    human.rest()
    assert minutes_of(go(human, 20) + go(human, 40)) == [30, 60]


@pytest.mark.parametrize(("rest_minutes", "dice"), [(15, [15, 30]), (20, [20]), (31, [])])
def test_sleep_regains_at_the_normal_rate_at_any_stage(rest_minutes, dice):
    assert minutes_of(sleep_for(spent(60 * HOUR, rest_minutes=rest_minutes), 30)) == dice


def test_only_unbroken_intervals_count_and_staying_up_regains_nothing():
    human = spent(0)
    human.rest(14)
    assert go(human, HOUR) + sleep_for(human, 14) + sleep_for(human, 14) == []


def test_regaining_stops_at_the_maximum():
    human = spent(0, rest_minutes=1)
    human.sleep(DAY)
    assert len(go(human, DAY, 6, 6, 6, 6)) == 4
    assert human.body.end == 20


@pytest.mark.parametrize(("modifier", "end"), [(1, 18), (9, 20), (-2, 15)])
def test_an_effect_is_taken_off_the_die(modifier, end):
    human = spacer(awake=43 * HOUR)
    human.take_dose(Dose("stimm", DAY, modifier))
    go(human, HOUR, 3)
    assert human.body.end == end


@pytest.mark.parametrize(("change", "maximum", "end"), [(0, 30, 30), (-5, 30, 15), (-5, 10, 10)])
def test_a_new_maximum(change, maximum, end):
    human = spacer()
    human.adjust({"end": change})
    stats = {**human.rules.sheet.stats_of(human.body), "max_end": maximum}
    assert human.rules.sheet.with_stats(human.body, stats).end == end
