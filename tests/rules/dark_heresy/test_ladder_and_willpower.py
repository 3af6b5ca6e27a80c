"""The Toughness ladder, Willpower, collapse and coma."""

from fractions import Fraction

import pytest

from rules.engine.character import Dose
from rules.engine.dice import Roll
from rules.errors import Refusal
from rules.gametime import DAY, HOUR
from tests.rules.table import BOB, JOHN, acolyte, go, reloaded, sleep_for, told

IRON = "T200 WP200 Int30 TB3"


def targets(met, key):
    return [(minute / HOUR, test.target) for minute, test in met if test.key == key]


def test_toughness_30_first_tests_at_21_hours():
    mira = acolyte("T30 WP30 Int30")
    assert go(mira, 21 * HOUR - 1) == []
    assert targets(go(mira, 1), "toughness") == [(21, 40)]


@pytest.mark.parametrize(("roll", "until"), [(32, None), (33, 9 * HOUR)])
def test_bob_collapses_on_a_33(roll, until):
    bob = acolyte(BOB, awake=20 * HOUR)
    bob.adjust({"fatigue": 2})
    assert targets(go(bob, HOUR, roll), "toughness") == [(1, 32)]
    assert bob.activity.until == until


def test_john_stays_up_38_hours():
    john = acolyte(JOHN)
    met = go(john, 38 * HOUR, 41, 30, 77, 12, 90)
    assert targets(met, "toughness") == [(23, 60), (28, 50), (33, 30), (38, 20)]
    assert targets(met, "willpower") == [(24, 42)]
    assert [event.minute / HOUR for event in john.events if event.kind == "failed"] == [28, 38]
    assert john.body.fatigue == 2
    assert told(john)[3] == (
        "Toughness 50 −10 third test −10 fatigued = 30 · rolled 12 · passed by 1 degree"
    )


def chance_of_dropping(timeline, until, knockouts=("collapse", "coma")):
    """Follow both results of every test."""
    test = timeline.run(timeline.now, lambda *_: None)
    while not (test or timeline.activity.knockout) and timeline.now < until:
        test = timeline.run_to_next_test(min(until, timeline.next_step()))
    if timeline.activity.knockout or not test:
        return Fraction(timeline.activity.knockout in knockouts)
    total = Fraction(0)
    passes = max(0, test.target)
    for roll, faces in ((1, passes), (100, 100 - passes)):
        branch = reloaded(timeline)
        branch.answer(test, Roll((roll,)))
        total += Fraction(faces, 100) * chance_of_dropping(branch, until, knockouts)
    return total


@pytest.mark.parametrize(
    ("stats", "hour", "percent"),
    [
        (BOB, 26, "0"),
        (BOB, 27, "39.8112"),
        (BOB, 30, "80.7658"),
        (JOHN, 43, "12.096"),
        (JOHN, 53, "78.308"),
        (JOHN, 63, "99.28"),
        (JOHN, 68, "100"),
    ],
)
def test_chance_of_having_dropped(stats, hour, percent):
    chance = 100 * chance_of_dropping(acolyte(stats), hour * HOUR)
    assert round(chance, len(percent.partition(".")[2]) or 9) == Fraction(percent)


def test_the_few_who_hold_out_reach_the_coma_at_68_hours():
    assert chance_of_dropping(acolyte(JOHN), 68 * HOUR - 1, ["coma"]) == 0
    assert round(100 * chance_of_dropping(acolyte(JOHN), 68 * HOUR, ["coma"]), 2) == Fraction(".72")


def test_the_whole_ladder():
    mira = acolyte(IRON)
    ladder = targets(go(mira, 48 * HOUR), "toughness")
    assert [hour for hour, _ in ladder] == list(range(21, 46, 3))
    assert [target - 200 for _, target in ladder] == [10, 0, -10, -20, -30, -40, -50, -60, -60]
    assert mira.activity.knockout == "coma"


def test_willpower_falls_by_tens_to_the_cap():
    met = go(acolyte("T200 WP100 Int30 TB40"), 10 * DAY)
    assert targets(met, "willpower") == [
        (24 * day, target)
        for day, target in enumerate([120, 110, 100, 90, 80, 70, 60, 50, 40, 40], 1)
    ]


def test_willpower_comes_first_in_a_shared_minute_and_fatigue_counts_against_it():
    mira = acolyte("T60 WP35 Int30")
    mira.adjust({"fatigue": 2})
    met = go(mira, DAY)
    assert [(test.key, test.target) for _, test in met] == [("willpower", 45), ("toughness", 60)]


def test_intelligence_loss_adds_up_but_shows_no_lower_than_zero():
    mira = acolyte("T200 WP0 Int15 TB40")
    go(mira, 3 * DAY, 100, 100)
    assert (mira.body.intelligence, mira.body.intelligence_loss) == (0, 30)
    assert told(mira, "turning") == ["reaches Int 0"]


@pytest.mark.parametrize(("modifier", "target"), [(100, 92), (-100, -28), (5, 47)])
def test_modifiers_total_60_at_most(modifier, target):
    mira = acolyte()
    mira.take_dose(Dose("recaf", DAY, modifier))
    assert mira.simulation.upcoming(mira.body, mira.situation)[0].test.target == target


@pytest.mark.parametrize(
    ("stats", "roll", "kind"), [("T90", 100, "passed"), ("T89", 100, "failed")]
)
def test_100_is_not_special(stats, roll, kind):
    mira = acolyte(f"{stats} WP30 Int30 TB3")
    go(mira, 21 * HOUR, roll)
    assert mira.events[0].kind == kind


def test_a_target_of_zero_fails_with_no_roll():
    mira = acolyte("T0 WP0 Int30 TB40", awake=71 * HOUR)
    assert go(mira, 27 * HOUR) == []
    assert ["with no roll" in text for text in told(mira, "failed")] == [True] * 3


@pytest.mark.parametrize(
    ("stats", "tb", "sleep"),
    [("T9 WP9", 1, 12), ("T45 WP39 TB8", 8, 9), ("T45 WP30 TB0 WPB7", 1, 5), ("T200 WP200", 20, 1)],
)
def test_bonuses(stats, tb, sleep):
    mira = acolyte(f"{stats} Int30")
    assert (mira.body.sheet.tb, mira.simulation.sleep_needed(mira.body)) == (tb, sleep * HOUR)


def test_stats_stop_at_200():
    with pytest.raises(Refusal, match="from 0 to 200"):
        acolyte("T201 WP30 Int30")


def test_woken_at_tb_stays_up_until_fatigue_next_rises():
    mira = acolyte()
    mira.adjust({"fatigue": 4})
    assert (mira.activity.knockout, mira.activity.until) == ("collapse", 8 * HOUR)
    mira.get_up()
    mira.adjust({"fatigue": -1})
    go(mira, 21 * HOUR)
    assert (mira.body.fatigue, mira.activity.asleep) == (3, False)
    go(mira, 3 * HOUR, 1, 100)
    assert mira.activity.knockout == "collapse"


@pytest.mark.parametrize(
    ("tb", "coma", "hours"), [(3, "short", 18), (3, "long", 42), (12, "short", 1), (40, "long", 1)]
)
def test_coma_length(tb, coma, hours):
    mira = acolyte(f"T30 WP200 Int30 TB{tb}", awake=(18 + 10 * tb) * HOUR - 1, coma=coma)
    assert targets(go(mira, 1), "toughness") == []
    assert (mira.activity.knockout, mira.activity.until) == ("coma", 1 + hours * HOUR)


@pytest.mark.parametrize(("slept", "next_step"), [(1, 3), (5, 17)])
def test_a_coma_cut_short_comes_again(slept, next_step):
    mira = acolyte(awake=47 * HOUR)
    go(mira, (1 + slept) * HOUR)
    mira.get_up()
    assert "the GM decides the harm" in told(mira)[-1]
    go(mira, next_step * HOUR)
    assert (mira.activity.knockout, mira.activity.since) == ("coma", mira.now)


def test_joining_awake_passes_the_tests_of_that_very_minute():
    mira = acolyte(awake=DAY)
    assert [(minute, test.target) for minute, test in go(mira, 3 * HOUR)] == [(3 * HOUR, 22)]


def test_a_change_of_toughness_keeps_the_step_and_its_time():
    mira = acolyte(awake=22 * HOUR)
    mira.body = mira.rules.sheet.with_stats(
        mira.body, acolyte(JOHN).rules.sheet.stats_of(acolyte(JOHN).body)
    )
    assert targets(go(mira, 7 * HOUR), "toughness") == [(2, 50), (7, 40)]


@pytest.mark.parametrize("before", [0, 20, 21, 26, 45, 48, 51, 100])
@pytest.mark.parametrize("after", [0, 21, 23, 47, 48, 52])
def test_adjusting_hours_awake_is_like_joining_at_that_hour(before, after):
    mira = acolyte(awake=before * HOUR)
    mira.adjust({"awake": (after - before) * HOUR})
    assert mira.body == acolyte(awake=after * HOUR).body


@pytest.mark.parametrize("awake", [10, 25])
def test_taking_a_minute_off_keeps_a_delayed_step_delayed(awake):
    mira = acolyte(awake=awake * HOUR, short_sleep="delay")
    sleep_for(mira, 4 * HOUR)
    ladder = mira.body.ladder
    mira.adjust({"awake": -1})
    assert mira.body.ladder == ladder


def test_taking_a_minute_off_after_losing_toughness_keeps_the_due_time():
    mira = acolyte(JOHN, awake=20 * HOUR)
    mira.body = mira.rules.sheet.with_stats(
        mira.body, {"toughness": 10, "willpower": 22, "intelligence": 30}
    )
    mira.adjust({"awake": -1})
    assert mira.body.ladder.due == 23 * HOUR
