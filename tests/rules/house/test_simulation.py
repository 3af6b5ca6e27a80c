"""What each key of a rule file means in play."""

import pytest
from msgspec.structs import replace

from rules.engine.character import CalledTest, Dose
from rules.engine.ruleset import Situation
from rules.engine.schedule import stand_watch
from rules.engine.text.narrator import Narrator
from rules.engine.upcoming import foresee_tests
from rules.engine.waking import wake
from rules.errors import Refusal
from rules.forecast import forecast, odds
from rules.gametime import DAY, HOUR, LONGEST, WEEK
from rules.registry import ruleset
from tests.rules.house.files import NIGHT_SHIFT, NO_DICE, checked, night_shift, play, under
from tests.rules.scripts import take_downtime
from tests.rules.table import narrator, told

FINAL = night_shift(knockout="\nfinal = true")


def targets(met):
    return [(minute / HOUR, test.target) for minute, test in met]


def adopted(timeline, text):
    return checked(text).sheet.adapt_to_new_rules(timeline.body, timeline.rules.sheet)


def test_night_shift_tests_against_12_at_20_hours_and_after_a_failure_against_10_at_24():
    mira = under(NIGHT_SHIFT)
    assert targets(play(mira, DAY, (6, 4, 3), (3, 3, 4))) == [(20, 12), (24, 10)]
    assert told(mira) == [
        "Grit test: 3d6 vs 12 · rolled 6, 4, 3 · total 13: failed · Strain 1/3",
        "Grit test: 3d6 vs 12 −1 strained −1 long haul = 10 · rolled 3, 3, 4 · total 10: passed",
    ]


def test_division_is_exact_hours_round_up_and_the_rest_down():
    text = night_shift(first='"1/49 * 49"', every='"1/7 + 1"', at_most='"GRIT * 9/10"')
    met = play(under(text), 130, 1, 1)
    assert [(minute, test.base) for minute, test in met] == [(60, 10), (129, 10)]


def test_a_knockout_earns_what_any_sleep_does_and_comes_again_from_the_limit():
    mira = under(NIGHT_SHIFT, "GRIT4")
    play(mira, 28 * HOUR, 6)
    assert told(mira, "turning") == ["passes out for 6h"]
    assert (mira.body.level, mira.body.awake) == (0, 0)
    play(mira, 20 * HOUR, 6)
    wake(mira)
    play(mira, 4 * HOUR)
    assert len(told(mira, "turning")) == 3


def test_without_a_knockout_tests_at_the_limit_are_skipped_and_leave_n_alone():
    mira = under(night_shift(knockout=None), "GRIT7")
    assert targets(play(mira, 41 * HOUR, 6)) == [(20, 7)]
    mira.adjust({"fatigue": -1})
    assert targets(play(mira, 3 * HOUR, 1)) == [(44, 6)]


def test_both_of_two_cancel_and_a_sure_test_asks_for_no_dice():
    both = '\nworst_of_two = "n < 3"\nbest_of_two = "n > 1"'
    mira = under(night_shift(reroll=both, at_most='"18 if n == 4 else 9"', modifiers=None))
    met = play(mira, 32 * HOUR, 1, 1, (6, 6, 6, 1, 2, 3))
    assert [test.dice.of_two for _, test in met[:3]] == ["worst", None, "best"]
    assert told(mira)[-2].endswith("better of two · rolled 6, 6, 6, 1, 2, 3 · 6 counts: passed")
    assert told(mira)[-1].endswith("passed with no roll")


def test_a_sustaining_effect_lifts_the_penalty_and_holds_off_the_knockout():
    mira = under(night_shift(reroll='\nworst_of_two = "level"'), awake=19 * HOUR)
    mira.take_dose(Dose("Stimm", 2 * HOUR, modifier=2, sustains=True))
    mira.adjust({"fatigue": 3})
    assert (
        narrator(mira).describe_consequence(mira)
        == "No penalty while the effect lasts; passes out when it ends"
    )
    ((_, test),) = play(mira, 2 * HOUR, 1)
    assert (test.modifiers, test.target, test.dice.of_two) == ((("Stimm", 2),), 14, None)
    assert mira.activity.knockout_until == 8 * HOUR


def test_a_called_test_is_the_first_test_and_leaves_the_schedule_alone():
    mira = under(night_shift(failure='"n + 1"'), awake=25 * HOUR)
    mira.called_tests, before = (CalledTest(1, "Forced march", 0, -2),), mira.body
    assert targets(play(mira, 0, 6)) == [(0, 10)]
    assert mira.body == replace(before, level=2)


def test_a_called_test_asks_nothing_at_the_limit_or_under_a_file_without_dice():
    out, diceless = under(FINAL), under(night_shift(**NO_DICE))
    out.adjust({"fatigue": 3})
    assert diceless.simulation.called_test(diceless.body, Situation()) is None
    for mira in (out, diceless):
        mira.called_tests, before = (CalledTest(1, "March", 0),), mira.body
        assert (play(mira, 0), mira.body) == ([], before)


@pytest.mark.parametrize(("broken", "awake"), [(False, 0), (True, 10 * HOUR)])
def test_only_wake_or_time_up_and_about_breaks_a_stretch(broken, awake):
    mira = under(NIGHT_SHIFT, awake=10 * HOUR)
    mira.sleep(3 * HOUR)
    play(mira, 3 * HOUR)
    if broken:
        wake(mira)
    mira.sleep(5 * HOUR)
    play(mira, 5 * HOUR)
    assert mira.body.awake == awake


@pytest.mark.parametrize(("watch", "due"), [(2, 3), (4, 5), (9, 5)])
def test_a_watch_holds_the_clock_for_4_hours_at_most(watch, due):
    mira = under(NIGHT_SHIFT, awake=19 * HOUR)
    stand_watch(mira, [(0, watch * HOUR)], watch * HOUR)
    assert foresee_tests(mira).coming[0].minute == due * HOUR
    assert targets(play(mira, 5 * HOUR, 1)) == [(due, 12)]


@pytest.mark.parametrize("knockout", [None, 6])
def test_a_limit_that_a_rest_undoes_in_the_same_minute_is_told_and_forecast(knockout):
    mira = under(night_shift(**NO_DICE, knockout=knockout), "GRIT4", awake=18 * HOUR)
    mira.sleep(6 * HOUR)
    assert odds(mira, DAY).downfalls.chances == {8 * HOUR: 1}
    play(mira, 8 * HOUR)
    assert told(mira, "alert") == ["Grit test, with no roll · Strain"]
    assert "A full rest · Strain ends" in told(mira)


def test_advice_tells_a_sleep_that_earns_nothing_from_one_that_does():
    advice = forecast(under(NIGHT_SHIFT, "GRIT7", 19 * HOUR), 12 * HOUR).advice
    assert [(one.choice, one.minutes // HOUR, one.chance > 0) for one in advice] == [
        ("nap", 5, True),
        ("full", 6, True),
        ("full", 8, False),
    ]


def test_odds_with_huge_weights_are_refused_before_they_are_summed():
    text = night_shift(every='"1/6"', dice='"10d100"', at_most=700, modifiers=None, first=1)
    with pytest.raises(Refusal, match="Try a time shorter"):
        odds(under(text, "GRIT4"), 30 * DAY)


def test_downtime_removes_levels_as_fast_as_the_wait_allows():
    mira = under(night_shift(removes=1, wait=72, limit=9), awake=DAY)
    mira.adjust({"fatigue": 5})
    take_downtime(mira, WEEK + 8 * HOUR, None)
    assert (mira.body.level, mira.body.awake) == (2, 0)


def test_ten_years_can_be_passed_over_at_once():
    mira = under(night_shift(every='"max(1/6, 9 - n)"'), awake=LONGEST)
    assert (mira.body.n, mira.body.level, mira.body.next_test) == (200, 0, LONGEST + 10)


def test_a_sheets_level_includes_what_its_hours_awake_have_cost():
    mira = under(night_shift(**NO_DICE, limit=9), awake=DAY)
    mira.adjust({"fatigue": 3}, innate=True)
    assert (mira.body.level, mira.body.next_test) == (3, 28 * HOUR)


def test_a_formula_that_the_trial_could_not_see_through_gives_0():
    text = night_shift(modifiers='{ odd = "10 // (GRIT - 12)" }', every='"GRIT - 12"')
    body = (rules := ruleset("house", None, text)).sheet.create({"GRIT": 12}, 20 * HOUR)
    ((minutes, test, _),) = rules.simulation.upcoming(body, Situation())
    assert (minutes, test.modifiers) == (10, ())


def test_new_stats_move_only_a_first_test_and_never_end_or_undo_a_death():
    mira = under(night_shift(first='"GRIT"'), awake=10 * HOUR)
    restat = mira.rules.sheet.with_stats
    assert [restat(mira.body, {"GRIT": grit}).next_test for grit in (16, 8)] == [960, 601]
    play(mira, 2 * HOUR, 6)
    assert restat(mira.body, {"GRIT": 18}).next_test == mira.body.next_test

    mira = under(FINAL)
    mira.adjust({"fatigue": 2})
    with pytest.raises(Refusal, match="out of play"):
        mira.rules.sheet.with_stats(mira.body, {"GRIT": 8})
    mira.adjust({"fatigue": 1})
    assert mira.simulation.is_out(mira.rules.sheet.with_stats(mira.body, {"GRIT": 18}))


@pytest.mark.parametrize(
    ("changes", "n", "next_test"),
    [
        ({"at_most": 9}, 1, 20 * HOUR),
        ({"first": 30}, 1, 30 * HOUR),
        ({"first": 10}, 3, 18 * HOUR),
        ({"first": 10, "every": None}, 1, 15 * HOUR + 1),
    ],
)
def test_a_new_file_owes_no_backlog_of_tests(changes, n, next_test):
    body = adopted(under(NIGHT_SHIFT, awake=15 * HOUR), night_shift(**changes))
    assert (body.awake, body.n, body.next_test) == (15 * HOUR, n, next_test)


def test_a_new_file_adds_and_drops_stats_or_says_why_not():
    mira, wits = under(NIGHT_SHIFT), '18\n[stats.WITS]\nlabel = "Wits"\nlow = 0\nhigh = 5'
    body = adopted(mira, night_shift(high=f"{wits}\ndefault = 2"))
    assert body.stats == (("GRIT", 12), ("WITS", 2))
    assert mira.rules.sheet.adapt_to_new_rules(body, mira.rules.sheet) == mira.body
    with pytest.raises(Refusal, match="WITS is a new stat, so it needs a default"):
        adopted(mira, night_shift(high=wits))
    with pytest.raises(Refusal, match="GRIT 12 is outside the new file's 3 to 10"):
        adopted(mira, night_shift(high=10))


def test_facts_read_the_same_under_any_other_file():
    mira = under(night_shift(at_limit='"rested"'), "GRIT8")
    play(mira, 3 * DAY, 6, 6, 1, 6, 6)
    assert "rested for 6h" in told(mira)
    for key in ("dnd-5e-2024", "pathfinder-2e"):
        other = Narrator(ruleset(key), mira.calendar)
        assert [other.describe_event(event) for event in mira.events] == told(mira)
