"""Margins, pools, and exploding and wild dice, against their worked values."""

from fractions import Fraction

import pytest

from rules.engine.character import Dose
from rules.engine.effort import Effort
from rules.errors import Refusal
from rules.forecast import odds
from rules.gametime import DAY, HOUR, WEEK
from tests.rules.house.files import EXPLODING, POOL, checked, night_shift, play, under
from tests.rules.table import narrator, told
from tools.bench.measures.odds import GAMES, our_answer

A_COST = night_shift(dice='"d6"', at_most=0, modifiers=None, failure='"margin"', limit=12)


def glance(text):
    return [p.text for p in checked(text).presentation.describe_rules() if p.topic == "At a glance"]


def test_exploding_dice_with_a_wild_die():
    mira = under(EXPLODING, "VIGOR6")
    assert odds(mira, 48 * HOUR).chance == Fraction(3025, 20736)
    play(mira, 48 * HOUR, (2, 4), (5, 3), (9, 2))
    assert told(mira) == [
        "Vigor roll: exploding d6 or wild d6 for 4+ · rolled 2, 4 · 4 counts: passed",
        "Vigor roll: exploding d6 or wild d6 −2 sleepless for 4+ · rolled 5, 3"
        " · 5 counts, total 3: failed · Fatigue 1/3",
        "Vigor roll: exploding d6 or wild d6 −4 sleepless −1 tired for 4+ · rolled 9, 2"
        " · 9 (6+3) counts, total 4: passed",
    ]


def test_a_pool_costs_the_hits_that_it_lacks():
    mira = under(POOL, "BOD4 WIL4")
    assert round(odds(mira, 39 * HOUR).chance * 100, 2) == Fraction("28.04")
    play(mira, 33 * HOUR, 6, 6, 6, (6, 5, 4, 3, 2, 2, 1, 1))
    assert told(mira)[-1] == (
        "Stamina: 8 dice for 4 hits on 5+ · rolled 6, 5, 4, 3, 2, 2, 1, 1"
        " · 2 hits of 4 needed: failed by 2 · Stun 2/10"
    )


@pytest.mark.parametrize(
    ("key", "party"),
    [
        ("a pool", [{"BOD": size, "WIL": size} for size in (1, 4, 10)]),
        ("exploding dice", [{"VIGOR": sides} for sides in (4, 6, 12)]),
    ],
)
@pytest.mark.parametrize("minutes", [39 * HOUR, WEEK])
def test_forecasts_equal_icepool(key, party, minutes):
    for stats in party:
        assert our_answer(key, stats, minutes) == GAMES[key][1](stats, minutes)


@pytest.mark.parametrize(
    ("modifier", "working"),
    [
        (-7, "8 −7 Drug = 1 die for 1 hit"),
        (2, "8 +2 Drug = 10 dice for 1 hit"),
        (30, "8 +30 Drug = 20 dice (the most) for 1 hit"),
    ],
)
def test_an_effect_adds_dice_to_a_pool(modifier, working):
    mira = under(POOL, "BOD4 WIL4")
    mira.take_dose(Dose("Drug", 2 * DAY, modifier))
    play(mira, DAY, 5)
    assert working in told(mira)[-1]


def test_no_dice_is_no_hits_and_needs_no_roll():
    mira = under(POOL, "BOD4 WIL4")
    mira.take_dose(Dose("Drug", 2 * DAY, -9))
    assert odds(mira, 27 * HOUR).measures["Stun"].chances == {1 + 2: 1}
    play(mira, 27 * HOUR)
    assert told(mira)[-1].endswith("0 dice for 2 hits on 5+ · failed with no roll · Stun 3/10")


def test_a_test_that_cannot_pass_still_rolls_for_its_margin():
    mira = under(A_COST, awake=19 * HOUR)
    assert narrator(mira).describe_what_comes_next(mira) == "Grit test costs d6 at 01:00"
    assert odds(mira, HOUR).measures["Strain"].chances == dict.fromkeys(range(1, 7), Fraction(1, 6))
    play(mira, HOUR, 4)
    assert told(mira) == ["Grit test: costs d6 · rolled 4 · costs 4 · Strain 4/12"]


def test_the_worse_of_two_rolls_gives_the_margin():
    mira = under(night_shift(failure='"margin // 2"\nworst_of_two = true'), awake=19 * HOUR)
    play(mira, HOUR, (5, 5, 4, 6, 6, 5))
    assert told(mira)[-1].endswith("17 counts: failed by 5 · Strain 2/3")


def test_a_stat_named_margin_or_slept_is_still_that_stat():
    text = night_shift(failure='"margin // 6"', wait='\nheals = "margin // 12"')
    for name in ("MARGIN", "SLEPT"):
        mira = under(text.replace("GRIT", name).replace("margin", name.lower()), f"{name}12")
        play(mira, 20 * HOUR, 6)
        assert mira.body.level == 2
        mira.sleep(HOUR)
        play(mira, HOUR)
        assert mira.body.level == 1


def test_twenty_dice_are_counted_and_not_tried_one_by_one():
    huge = EXPLODING.replace("d(VIGOR)", "20d(VIGOR)").replace("at_least = 4", "at_least = 150")
    for text, stats in ((POOL.replace("(BOD + WIL)", "20"), "BOD1 WIL1"), (huge, "VIGOR12")):
        mira = under(text, stats)
        mira.effort = Effort(20_000)
        assert 0 < odds(mira, 3 * DAY).chance <= 1


def test_a_forecast_of_many_kinds_of_huge_exploding_dice_is_refused():
    mira = under(EXPLODING.replace("d(VIGOR)", "20d(max(2, 101 - n))"), "VIGOR6")
    mira.take_dose(Dose("Curse", WEEK, -100))
    with pytest.raises(Refusal, match="would take over"):
        odds(mira, WEEK)


def test_each_shape_is_said_back_in_plain_words():
    assert glance(POOL)[1:4] == [
        "Roll (BOD + WIL)d6. Each 5+ is a hit.",
        "Hits needed: at least 1, 2, 3 and so on.",
        "A failure raises Stun by as much as the roll missed by.",
    ]
    assert glance(EXPLODING)[1:4] == [
        "Roll d(VIGOR) for at least 4.",
        "Also roll a wild d6, and keep the better.",
        "A die that shows its top face is rolled again and added.",
    ]
    assert glance(EXPLODING.replace("wild = 6", 'wild = "d6"')) == glance(EXPLODING)
