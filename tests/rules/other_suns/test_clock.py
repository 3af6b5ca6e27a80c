"""Zones, stages and what sleep takes off the clock."""

import pytest

from rules.errors import Refusal
from rules.gametime import HOUR
from tests.rules.reference import SPECIES, ZONES
from tests.rules.table import go, sleep_for, spacer, told


def stage(timeline):
    return timeline.rules.sheet.summary(timeline.body)["stage"]


def clock(timeline):
    return timeline.rules.sheet.summary(timeline.body)["hours_awake"]


@pytest.mark.parametrize(("hours", "expected"), [(17, 1), (18, 2), (36, 5), (42, 6), (48, 7)])
def test_a_human_of_con_12(hours, expected):
    human = spacer()
    go(human, hours * HOUR)
    assert stage(human) == expected


@pytest.mark.parametrize("zone_gap", ZONES)
@pytest.mark.parametrize("species", SPECIES)
def test_a_boundary_belongs_to_the_higher_zone(species, zone_gap):
    stages = SPECIES[species][0]
    for zone, start in enumerate(ZONES[zone_gap][1:], 1):
        one = spacer(f"{species} CON7 END9", int(start * 7 * HOUR) - 1, zone_gap=zone_gap)
        assert stage(one) == stages[zone - 1]
        go(one, 1)
        assert stage(one) == stages[zone]


@pytest.mark.parametrize("species", SPECIES)
def test_one_period_takes_its_share_of_con_off_the_clock(species):
    _, divisor, period = SPECIES[species]
    one = spacer(f"{species} CON{divisor} END9", 5 * HOUR)
    sleep_for(one, period)
    assert clock(one) == 4


@pytest.mark.parametrize(
    ("slept", "rate", "periods"),
    [(164, 18, 18), (165, 12, 12), (330, 6, 6), (440, 2, 6), (495, 0, 0), (900, 0, 0)],
)
def test_sleep_with_18_hours_on_the_clock(slept, rate, periods):
    for recovery, left in (("rate", rate), ("periods", periods)):
        human = spacer(awake=18 * HOUR, recovery=recovery)
        sleep_for(human, slept)
        assert clock(human) == left


@pytest.mark.parametrize(
    ("recovery", "slept", "wasted"), [("rate", 164, 164), ("periods", 440, 110)]
)
def test_waking_says_what_earned_nothing(recovery, slept, wasted):
    human = spacer(awake=18 * HOUR, recovery=recovery)
    sleep_for(human, slept)
    assert f"{wasted} minutes earned nothing" in told(human)[-1]


@pytest.mark.parametrize(
    ("recovery", "hours", "needed"),
    [("rate", 0, 165), ("rate", 16, 440), ("rate", 7, 193), ("periods", 16, 495)],
)
def test_until_rested(recovery, hours, needed):
    human = spacer(awake=hours * HOUR, recovery=recovery)
    human.sleep()
    assert human.activity.until == needed


@pytest.mark.parametrize(("species", "awake", "asleep"), [("Human", 960, 480), ("Altani", 30, 15)])
def test_the_natural_rhythm_returns_to_exactly_zero(species, awake, asleep):
    one = spacer(f"{species} CON11 END20")
    for _ in range(100):
        go(one, awake)
        assert one.rules.simulation.sleep_needed(one.body) == asleep
        sleep_for(one, asleep)
        assert one.body.clock_ticks == 0
    assert told(one, "alert") == []


def test_a_worse_stage_alerts_and_the_fifth_or_beyond_is_a_turning_point():
    altani = spacer("Altani CON2 END99")
    go(altani, 7 * HOUR)
    assert told(altani, "alert") == [f"stage {a} → {b}" for a, b in ("12", "23", "34", "46", "67")]
    assert told(altani, "turning") == ["reaches stage 6 and starts to spend END"]


def test_adjusting_stops_the_clock_at_zero():
    human = spacer(awake=HOUR)
    human.adjust({"awake": -2 * HOUR})
    assert clock(human) == 0


def test_new_stats_keep_the_clock():
    human = spacer(awake=18 * HOUR)
    human.body = human.rules.sheet.with_stats(
        human.body, {"species": "Altani", "con": 9, "max_end": 30}
    )
    assert human.rules.sheet.summary(human.body) == {"hours_awake": 18, "stage": 4, "end": 30}


@pytest.mark.parametrize("con", [0, 101])
def test_con_runs_from_1_to_100(con):
    with pytest.raises(Refusal, match="from 1 to 100"):
        spacer(f"Human CON{con} END20")
