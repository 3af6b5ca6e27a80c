"""Exact Dark Heresy odds for a party: ours beside icepool's, on the same chain."""

import random
from collections.abc import Callable, Mapping
from fractions import Fraction
from time import process_time

import icepool

from rules.engine.character import Character, Identity
from rules.engine.timeline import Timeline
from rules.forecast import odds
from rules.gametime import HOUR, WEEK
from rules.registry import ruleset

PARTY = 6
REPEATS = 7
LADDER = (10, 0, -10, -20, -30, -40, -50, -60, -60)
STILL_UP = -1

Stats = Mapping[str, int]
# The chances of each minute of dropping, of each Fatigue and of each Int lost.
Answer = tuple[dict[int, Fraction], ...]


def measure(seed: int) -> tuple[float, float]:
    """CPU seconds for six characters over a week: our best of a few turns, and icepool's."""
    chance = random.Random(seed)
    party = [
        {name: chance.randint(25, 55) for name in ("toughness", "willpower", "intelligence")}
        for _ in range(PARTY)
    ]
    ours, theirs = [], []
    for _ in range(REPEATS):
        our_seconds, our_answers = _timed(our_answer, party)
        their_seconds, their_answers = _timed(icepool_answer, party)
        if our_answers != their_answers:
            raise AssertionError(f"Our odds differ from icepool's for {party}")
        ours.append(our_seconds)
        theirs.append(their_seconds)
    return min(ours), min(theirs)


def our_answer(stats: Stats, minutes: int) -> Answer:
    rules = ruleset("dark-heresy")
    found = odds(
        Timeline(rules, Character(Identity(1, "Acolyte"), rules.sheet.create(stats, 0)), 0), minutes
    )
    return found.downfalls.chances, *(spread.chances for spread in found.measures.values())


def icepool_answer(stats: Stats, minutes: int) -> Answer:
    """A fresh character who stays awake, as a die of (minute dropped, Fatigue, Int lost)."""
    tb = max(1, stats["toughness"] // 10)

    def test(stat, modifier, fatigue, passed, failed):
        # Weighting the two results is three times as fast as `(d100 <= target).if_else`.
        target = stats[stat] + max(-60, min(60, modifier - 10 * bool(fatigue)))
        if 0 < target < 100:
            return icepool.Die({passed: target, failed: 100 - target})
        return passed if target > 0 else failed

    def step(state, minute, is_ladder, number):
        dropped, fatigue, lost = state
        if dropped != STILL_UP:
            return state
        if not is_ladder:
            dulled = (dropped, fatigue, lost + 10)
            return test("willpower", 30 - 10 * number, fatigue, state, dulled)
        if number > len(LADDER):
            return minute, fatigue, lost
        wearied = (minute if fatigue + 1 >= tb else dropped, fatigue + 1, lost)
        return test("toughness", LADDER[number - 1], fatigue, state, wearied)

    ladder = [((18 + step * tb) * HOUR, True, step) for step in range(1, 11)]
    days = [(24 * day * HOUR, False, day) for day in range(1, ladder[-1][0] // (24 * HOUR) + 1)]
    die = icepool.Die([(STILL_UP, 0, 0)])
    for event in sorted(ladder + days):
        if event[0] > minutes or all(dropped != STILL_UP for dropped, _, _ in die):
            break
        die = die.map(lambda state, event=event: step(state, *event), star=False)
    return tuple(
        {value: marginal.probability(value) for value in marginal if value != STILL_UP}
        for marginal in (die.marginals[index] for index in range(3))
    )


def _timed(answer: Callable[[Stats, int], Answer], party: list) -> tuple[float, list[Answer]]:
    started = process_time()
    answers = [answer(stats, WEEK) for stats in party]
    return process_time() - started, answers
