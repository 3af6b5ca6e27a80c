"""Rests that are broken, resumed or taken too soon, in the three games that come as files."""

import pytest

from rules.engine.obeying import do_deed
from rules.engine.schedule import stand_watch, start_routine
from rules.engine.upcoming import foresee_tests
from rules.gametime import DAY, HOUR
from tests.rules.house.files import play
from tests.rules.scripts import GMS_ORDERS, take_downtime
from tests.rules.table import seat

DND_2014, DND_2024, PATHFINDER = "dnd-5e-2014", "dnd-5e-2024", "pathfinder-2e"
BEDTIME = 22 * HOUR


def hero(key, level=0, rest=8, awake=16 * HOUR, now=BEDTIME):
    stats = f"REST{rest}" if key == PATHFINDER else f"CON2 REST{rest}"
    timeline = seat(key, stats, awake, now)
    timeline.adjust({"fatigue": level})
    return timeline


def order(timeline, command, *minutes):
    do_deed(timeline, GMS_ORDERS[command](*minutes))


def ambushed(timeline, after=5 * HOUR, up_for=5):
    order(timeline, "sleep")
    play(timeline, after)
    order(timeline, "wake")
    play(timeline, up_for)
    return timeline


def paid_at(timeline):
    """The times of day at which a full rest was complete."""
    return [timeline.calendar.time(e.minute) for e in timeline.events if e.earned == "full"]


@pytest.mark.parametrize("way_back", ["sleep", "back to sleep"])
@pytest.mark.parametrize(
    ("key", "pays"), [(DND_2014, "06:05"), (DND_2024, "07:05"), (PATHFINDER, "06:05")]
)
def test_five_minutes_up_at_three(key, pays, way_back):
    mira = ambushed(hero(key))
    assert mira.body.awake == 16 * HOUR + 5
    order(mira, way_back)
    assert (mira.body.awake, mira.calendar.time(mira.activity.until)) == (16 * HOUR, pays)
    play(mira, 6 * HOUR)
    assert (paid_at(mira), mira.body.level) == ([pays], 0)


@pytest.mark.parametrize("key", [DND_2014, DND_2024])
@pytest.mark.parametrize(("up_for", "is_kept"), [(59, True), (60, False)])
def test_an_hour_up_starts_a_long_rest_again(key, up_for, is_kept):
    mira = ambushed(hero(key), up_for=up_for)
    order(mira, "sleep")
    assert (mira.activity.until - mira.now < 8 * HOUR) == is_kept


def test_breaks_add_up_and_each_costs_even_if_no_time_passes():
    mira = ambushed(hero(DND_2024), up_for=0)
    order(mira, "wake")
    order(mira, "sleep")
    assert mira.activity.until - mira.now == 4 * HOUR
    ambushed(mira, HOUR, up_for=40)
    order(mira, "sleep")
    assert mira.activity.until - mira.now == 4 * HOUR
    ambushed(mira, HOUR, up_for=20)
    order(mira, "sleep")
    assert mira.activity.until - mira.now == 8 * HOUR


def test_waking_after_the_rest_has_paid_is_no_break():
    mira = hero(DND_2024)
    order(mira, "sleep", 10 * HOUR)
    play(mira, 9 * HOUR)
    order(mira, "wake")
    assert mira.simulation.kept_rest(mira.body) is None


def test_a_watcher_s_rest_is_broken_too():
    mira = hero(DND_2024)
    stand_watch(mira, [(BEDTIME, BEDTIME + 2 * HOUR)], BEDTIME + 8 * HOUR)
    play(mira, HOUR)
    order(mira, "wake")
    assert mira.simulation.kept_rest(mira.body) == (HOUR, HOUR, HOUR)


@pytest.mark.parametrize(("slept", "held"), [(5 * HOUR, 4 * HOUR), (HOUR, HOUR)])
def test_a_test_is_held_off_while_the_rest_is_kept_and_no_longer_than_it_lasted(slept, held):
    mira = ambushed(hero(PATHFINDER), slept, up_for=0)
    assert foresee_tests(mira).coming[0].minute == mira.now + held
    play(mira, held - 1)
    assert mira.body.level == 0
    play(mira, 1)
    assert mira.body.level == 1
    assert mira.simulation.kept_rest(mira.body) is None


def test_ending_fatigued_takes_eight_hours_in_a_row():
    mira = ambushed(hero(PATHFINDER, level=1))
    order(mira, "sleep")
    assert mira.activity.until - mira.now == 8 * HOUR


def test_pathfinder_s_hours_need_not_be_in_a_row_for_one_who_wakes_by_themselves():
    mira = hero(PATHFINDER)
    for _ in range(2):
        order(mira, "sleep", 4 * HOUR)
        play(mira, 6 * HOUR)
    assert (paid_at(mira), mira.body.level) == (["08:00"], 0)


def at_level_2_since_six(key):
    mira = hero(key, level=3)
    order(mira, "sleep")
    play(mira, 8 * HOUR)
    assert mira.body.level == 2
    return mira


@pytest.mark.parametrize("key", [DND_2014, DND_2024])
@pytest.mark.parametrize("how", ["until rested", "routine", "rota"])
def test_an_early_night_goes_on_until_it_counts(key, how):
    mira = at_level_2_since_six(key)
    play(mira, 12 * HOUR)
    if how == "routine":
        start_routine(mira, "nightly", 18 * HOUR, None, 8 * HOUR)
    elif how == "rota":
        stand_watch(mira, [(mira.now + 6 * HOUR, mira.now + 8 * HOUR)], mira.now + 8 * HOUR)
    else:
        order(mira, "sleep")
    play(mira, 8 * HOUR)
    assert (mira.body.level, mira.body.awake, mira.activity.asleep) == (2, 0, True)
    play(mira, 4 * HOUR)
    assert (mira.body.level, mira.activity.asleep, mira.body.wait) == (1, False, DAY)


@pytest.mark.parametrize(("up_for", "minutes"), [(12 * HOUR, 8 * HOUR), (12 * HOUR - 1, None)])
def test_a_sleep_of_a_set_length_or_far_too_early_ends_without_recovery(up_for, minutes):
    mira = at_level_2_since_six(DND_2014)
    play(mira, up_for)
    order(mira, "sleep", minutes)
    play(mira, 8 * HOUR)
    assert not mira.activity.asleep
    play(mira, 8 * HOUR)
    assert mira.body.level == 2


def test_the_wait_runs_from_a_rest_that_had_no_level_to_remove():
    mira = hero(DND_2014)
    order(mira, "sleep")
    play(mira, 8 * HOUR)
    mira.adjust({"fatigue": 1})
    order(mira, "sleep")
    play(mira, 9 * HOUR)
    assert mira.body.level == 1


@pytest.mark.parametrize("key", [DND_2014, DND_2024])
def test_an_elf_on_a_nightly_rota_recovers_every_night_whatever_their_shift(key):
    elf = hero(key, level=4, rest=4)
    for night, shift in enumerate([0, 3, 0, 3], 1):
        start = elf.now + shift * 2 * HOUR
        stand_watch(elf, [(start, start + 2 * HOUR)], elf.now + 8 * HOUR)
        play(elf, DAY)
        assert elf.body.level == 4 - night


def test_downtime_leaves_no_wait_running():
    mira = hero(DND_2014, level=5)
    take_downtime(mira, mira.now + 2 * DAY, lambda minute, test: None)
    level = mira.body.level
    order(mira, "sleep")
    play(mira, 8 * HOUR)
    assert mira.body.level == level - 1
