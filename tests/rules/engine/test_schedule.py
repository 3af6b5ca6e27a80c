"""Watches, routines, and moving a character along the calendar."""

import pytest

from rules.engine.character import Dose
from rules.engine.obeying import do_deed
from rules.engine.orders import Rest, Sleep, Wake
from rules.engine.schedule import moved_to_date, split_into_shifts, stand_watch, start_routine
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import DAY, HOUR
from tests.rules.reference import SPECIES
from tests.rules.table import acolyte, go, sleeps, spacer, told

NIGHT = 8 * HOUR


def in_hours(spans):
    return [(start / HOUR, end / HOUR) for start, end in spans]


def on_watch(timeline, turn, watchers=4, shift=None):
    shifts = split_into_shifts(watchers, timeline.now, NIGHT, shift)[turn]
    stand_watch(timeline, shifts, timeline.now + NIGHT)
    return timeline


def nightly(timeline):
    start_routine(timeline, "nightly", 22 * HOUR, None, NIGHT)
    return timeline


def test_a_rota_splits_the_night_or_takes_turns():
    assert split_into_shifts(3, 10, 100, None) == [[(10, 43)], [(43, 76)], [(76, 110)]]
    assert split_into_shifts(2, 0, 100, 40) == [[(0, 40), (80, 100)], [(40, 80)]]
    assert split_into_shifts(2, 0, 100, 500) == [[(0, 100)], []]


@pytest.mark.parametrize(
    ("duration", "shift", "cause"), [(2, None, "split 3 ways"), (201, 1, "200 shifts")]
)
def test_an_impossible_rota_is_refused(duration, shift, cause):
    with pytest.raises(Refusal, match=cause):
        split_into_shifts(3, 0, duration, shift)


@pytest.mark.parametrize("make", [acolyte, spacer])
@pytest.mark.parametrize(("turn", "slept"), [(0, [(2, 8)]), (1, [(0, 2), (4, 8)]), (3, [(0, 6)])])
def test_watchers_sleep_outside_their_shift(make, turn, slept):
    one = on_watch(make(), turn)
    go(one, NIGHT)
    assert in_hours(sleeps(one)) == slept
    assert (one.watch, one.activity.asleep) == (None, False)


@pytest.mark.parametrize(("turn", "slept"), [(0, [(0, 1), (3, 9)]), (3, [(0, 7)])])
def test_a_sleeper_is_woken_only_for_the_first_shift(turn, slept):
    mira = acolyte()
    mira.sleep()
    go(mira, HOUR)
    go(on_watch(mira, turn), NIGHT)
    assert in_hours(sleeps(mira)) == slept


def test_a_watcher_who_collapses_sleeps_through_later_shifts():
    mira = on_watch(acolyte("T10 WP30 Int30", awake=18 * HOUR), 0, 2, 2 * HOUR)
    go(mira, 10 * HOUR, 100)
    assert told(mira, "turning") == ["collapses for 8h, asleep on watch"]
    assert in_hours(sleeps(mira)) == [(1, 9)]


def test_the_collapsed_are_not_woken_for_a_shift():
    mira = acolyte()
    mira.adjust({"fatigue": 3})
    go(mira, HOUR)
    go(on_watch(mira, 0), NIGHT)
    assert in_hours(sleeps(mira)) == [(0, 9)]


def test_nightly():
    mira = nightly(acolyte(now=NIGHT))
    assert go(mira, 3 * DAY) == []
    assert in_hours(sleeps(mira)) == [(22, 30), (46, 54), (70, 78)]
    assert told(mira)[0] == "sleeps 8h each day at 22:00"


def test_a_routine_that_starts_at_bedtime_starts_at_once():
    assert nightly(acolyte(now=22 * HOUR)).activity.until == 30 * HOUR


@pytest.mark.parametrize(
    ("hour", "override", "slept"),
    [
        (21, lambda mira: do_deed(mira, Sleep(10 * HOUR)), (21, 31)),
        (23, lambda mira: do_deed(mira, Sleep(4 * HOUR)), (22, 27)),
        (27, lambda mira: do_deed(mira, Wake()), (22, 27)),
        (21, lambda mira: on_watch(mira, 0), (23, 29)),
    ],
)
def test_an_explicit_order_overrides_a_routine_once(hour, override, slept):
    mira = nightly(acolyte(now=20 * HOUR))
    go(mira, hour * HOUR - mira.now)
    override(mira)
    go(mira, 60 * HOUR - mira.now)
    assert in_hours(sleeps(mira)) == [slept, (46, 54)]


@pytest.mark.parametrize(
    ("order", "slept"),
    [
        (Sleep(2 * HOUR), (21, 30)),
        (Rest(2 * HOUR), (23, 30)),
        (Rest(), (22, 30)),
        (Wake(5 * HOUR), (26, 30)),
    ],
)
def test_a_routine_goes_on_when_an_order_ends_in_the_night(order, slept):
    mira = nightly(acolyte(now=21 * HOUR))
    do_deed(mira, order)
    go(mira, 60 * HOUR - mira.now)
    assert in_hours(sleeps(mira)) == [slept, (46, 54)]


def test_a_routine_does_not_shorten_a_coma():
    mira = nightly(acolyte(awake=47 * HOUR, now=20 * HOUR))
    go(mira, 40 * HOUR)
    assert in_hours(sleeps(mira)) == [(21, 39), (46, 54)]


def test_a_cycle_counts_from_each_waking():
    mira = acolyte()
    start_routine(mira, "cycle", None, 4 * HOUR, 2 * HOUR)
    go(mira, 5 * HOUR)
    mira.get_up()
    go(mira, 12 * HOUR)
    assert in_hours(sleeps(mira)) == [(4, 5), (9, 11), (15, 17)]


@pytest.mark.parametrize("make", [acolyte, spacer])
def test_a_one_minute_cycle(make):
    one = make()
    start_routine(one, "cycle", None, 1, 1)
    go(one, 100)
    assert sleeps(one) == [(minute, minute + 1) for minute in range(1, 100, 2)]


@pytest.mark.parametrize("zone_gap", ["extend", "shift"])
@pytest.mark.parametrize("con", [1, 11, 100])
def test_catnaps_keep_every_species_at_stage_1(con, zone_gap):
    for species in SPECIES:
        one = spacer(f"{species} CON{con} END20", zone_gap=zone_gap)
        start_routine(one, "catnap", None, None, None)
        go(one, DAY)
        assert sleeps(one), species
        assert told(one, "alert") == [], species


def test_catnap_patterns():
    altani, mira = spacer("Altani CON11 END20"), acolyte()
    for one in (altani, mira):
        start_routine(one, "catnap", None, None, None)
        assert go(one, 2 * DAY) == []
    assert sleeps(altani)[:2] == [(30, 45), (75, 90)]
    assert in_hours(sleeps(mira)) == [(18, 22), (35, 39)]


@pytest.mark.parametrize("delta", [-3 * DAY, 7, 400 * DAY])
def test_a_shifted_character_lives_the_same_future(delta):
    mira = acolyte(awake=20 * HOUR, now=3 * DAY)
    start_routine(mira, "cycle", None, 9 * HOUR, HOUR)
    mira.take_dose(Dose("stimm", 20 * HOUR, crash=1))
    on_watch(mira, 1).adjust({"fatigue": 3})
    moved = Timeline(
        mira.rules,
        moved_to_date(mira.character, mira.now, mira.now + delta, mira.calendar),
        mira.now + delta,
    )
    go(mira, 2 * DAY)
    go(moved, 2 * DAY)
    assert moved_to_date(moved.character, moved.now, mira.now, mira.calendar) == mira.character


def test_a_shifted_nightly_routine_keeps_its_hour():
    mira = nightly(acolyte())
    assert (
        moved_to_date(mira.character, 0, DAY + 23 * HOUR, mira.calendar).routine.bedtime
        == 70 * HOUR
    )
