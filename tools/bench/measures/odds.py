"""Exact odds for a party: ours against icepool's, for the same run of tests."""

import random
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, partial
from statistics import median
from time import process_time

import icepool

from rules.engine.character import Character, Identity
from rules.engine.timeline import Timeline
from rules.forecast import odds
from rules.gametime import DAY, HOUR, WEEK
from rules.registry import ruleset
from tools.bench.figures import Figure, Trial, at_least

PARTY = 6
REPEATS = 7
LADDER = (10, 0, -10, -20, -30, -40, -50, -60, -60)
# Stands for the minute of dropping, in a future where the character has not dropped.
STILL_UP = -1
DISADVANTAGE = icepool.d20.lowest(2)
HIT_ON_5 = icepool.Die({0: 4, 1: 2})

RULE_FILES = {
    "a pool": """
        title = "Pool"
        stats.BOD = { label = "Body", low = 1, high = 10 }
        stats.WIL = { label = "Will", low = 1, high = 10 }
        track = { name = "Stun", limit = 10, at_limit = "drops", final = true }
        sleep = { hours = 8 }

        [test]
        name = "Stamina"
        first = 24
        every = 3
        dice = "(BOD + WIL)d6"
        hits = 5
        at_least = "n"
        failure = "margin"
    """,
    "exploding dice": """
        title = "Exploding dice"
        stats.VIGOR = { label = "Vigor", low = 4, high = 12 }
        track = { name = "Fatigue", limit = 3, at_limit = "drops", final = true }
        sleep = { hours = 8 }

        [test]
        name = "Vigor roll"
        first = 24
        every = 12
        dice = "d(VIGOR)"
        explode = true
        wild = 6
        at_least = 4
        modifiers = { sleepless = "max(-6, 2 - 2 * n)", tired = "-level" }
    """,
}

Stats = Mapping[str, int]
# The chances of each minute of dropping, and of each value of the ruleset's measures.
Answer = tuple[dict[int, Fraction], ...]


async def parties(trial: Trial) -> list[Figure]:
    times = {key: measure(key, trial.chance.getrandbits(32)) for key in GAMES}
    return [
        Figure(f"parties' odds, {key}, against icepool", 1 / ours, "/s", at_least(2), 1 / theirs)
        for key, (ours, theirs) in times.items()
    ]


def measure(key: str, seed: int) -> tuple[float, float]:
    """CPU seconds for six characters over a week: our median, and icepool's."""
    chance, (ranges, icepool_answer) = random.Random(seed), GAMES[key]
    party = [{name: chance.choice(values) for name, values in ranges.items()} for _ in range(PARTY)]
    ours, theirs = [], []
    for _ in range(REPEATS):
        our_seconds, our_answers = _timed(partial(our_answer, key), party)
        their_seconds, their_answers = _timed(icepool_answer, party)
        if our_answers != their_answers:
            raise AssertionError(f"Our odds differ from icepool's for {party}")
        ours.append(our_seconds)
        theirs.append(their_seconds)
    return median(ours), median(theirs)


def our_answer(key: str, stats: Stats, minutes: int) -> Answer:
    rules = ruleset("house", None, RULE_FILES[key]) if key in RULE_FILES else ruleset(key)
    found = odds(
        Timeline(rules, Character(Identity(1, "Hero"), rules.sheet.create(stats, 0)), 0), minutes
    )
    return found.downfalls.chances, *(spread.chances for spread in found.measures.values())


def dark_heresy(stats: Stats, minutes: int) -> Answer:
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
    return _marginals(die, 3)


def dnd(edition: int, stats: Stats, minutes: int) -> Answer:
    """A fresh character who stays awake, as a die of (minute of death, Exhaustion)."""

    def save(state, day):
        died, level = state
        if died != STILL_UP:
            return state
        roll = DISADVANTAGE if edition == 2014 and level >= 3 else icepool.d20
        needed = 5 + 5 * day - stats["CON"] + (2 * level if edition == 2024 else 0)
        passes, ways = roll.quantity(">=", needed), roll.denominator()
        failed = (day * DAY if level == 5 else died, level + 1)
        if 0 < passes < ways:
            return icepool.Die({state: passes, failed: ways - passes})
        return state if passes else failed

    die = icepool.Die([(STILL_UP, 0)])
    for day in range(1, minutes // DAY + 1):
        die = die.map(lambda state, day=day: save(state, day), star=False)
    return _marginals(die, 2)


def pool(stats: Stats, minutes: int) -> Answer:
    """A fresh character who stays awake, as a die of (minute dropped, Stun)."""
    hits = _hits_of(stats["BOD"] + stats["WIL"])

    def test(state, minute, stun_taken):
        dropped, stun = state
        if dropped != STILL_UP:
            return state
        return stun_taken.map(
            lambda more: (minute, 10) if stun + more >= 10 else (dropped, stun + more)
        )

    die = icepool.Die([(STILL_UP, 0)])
    for number, minute in enumerate(range(DAY, minutes + 1, 3 * HOUR), 1):
        if all(dropped != STILL_UP for dropped, _ in die):
            break
        stun_taken = (number - hits).clip(0, None)
        die = die.map(partial(test, minute=minute, stun_taken=stun_taken), star=False)
    return _marginals(die, 2)


def exploding_dice(stats: Stats, minutes: int) -> Answer:
    """A fresh character who stays awake, as a die of (minute dropped, Fatigue)."""
    roll = _with_wild_die(stats["VIGOR"])

    def test(state, minute, number):
        dropped, level = state
        if dropped != STILL_UP:
            return state
        passes = roll.quantity(">=", 4 + min(6, 2 * number - 2) + level)
        failed = (minute if level == 2 else dropped, level + 1)
        return icepool.Die({state: passes, failed: roll.denominator() - passes})

    die = icepool.Die([(STILL_UP, 0)])
    for number, minute in enumerate(range(DAY, minutes + 1, 12 * HOUR), 1):
        die = die.map(partial(test, minute=minute, number=number), star=False)
    return _marginals(die, 2)


# Ours keeps its counts of the dice from one forecast to the next, so icepool may keep its own.
@cache
def _with_wild_die(sides: int) -> icepool.Die:
    return icepool.highest(icepool.d(sides).explode(depth=9), icepool.d6.explode(depth=9))


@cache
def _hits_of(count: int) -> icepool.Die:
    return count @ HIT_ON_5


# Each ruleset's stats, as a party has them, and its chain in icepool.
GAMES = {
    "dark-heresy": (
        dict.fromkeys(("toughness", "willpower", "intelligence"), range(25, 56)),
        dark_heresy,
    ),
    "dnd-5e-2014": ({"CON": range(-1, 9)}, partial(dnd, 2014)),
    "dnd-5e-2024": ({"CON": range(-1, 9)}, partial(dnd, 2024)),
    "a pool": (dict.fromkeys(("BOD", "WIL"), range(3, 11)), pool),
    "exploding dice": ({"VIGOR": range(4, 13, 2)}, exploding_dice),
}


def _marginals(die: icepool.Die, count: int) -> Answer:
    return tuple(
        {value: marginal.probability(value) for value in marginal if value != STILL_UP}
        for marginal in (die.marginals[index] for index in range(count))
    )


def _timed(answer: Callable[[Stats, int], Answer], party: list) -> tuple[float, list[Answer]]:
    started = process_time()
    answers = [answer(stats, WEEK) for stats in party]
    return process_time() - started, answers
