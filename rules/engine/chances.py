"""The exact chance of each result of a test, counted without trying every way the dice can fall."""

from collections.abc import Sequence
from itertools import accumulate
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from rules.engine.dice import MAX_EXPLODING_ROLLS, Dice, Judge, Test

# Counting this many totals takes about as long as one step of `Effort`.
TOTALS_PER_STEP = 50
# The counts for all dice share one cache, which holds this many totals.
TOTALS_CACHED = 200_000


class Chances(NamedTuple):
    # For each result that can come, the number of ways to get it.
    ways: dict[int, int]
    out_of: int


class _Band(NamedTuple):
    """The values of one die from `low` to `high`, each of which comes in so many `ways`."""

    low: int
    high: int
    ways: int


def chances(test: Test, judge: Judge) -> Chances:
    """Any faces that the test has kept count as rolled."""
    dice, kept = test.dice, test.kept_faces
    assert dice is not None
    if dice.of_two is None:
        return _of_one_throw(test, judge, dice, kept)
    half = len(kept) // 2
    first = _of_one_throw(test, judge, dice, kept[:half])
    second = _of_one_throw(test, judge, dice, kept[half:]) if kept else first
    return _of_two(first, second, keeps_worst=dice.of_two == "worst")


def steps_to_count(dice: Dice) -> int:
    """The `Effort` that counting these dice takes, the first time. Only exploding ones are slow."""
    if not dice.explodes:
        return 0
    highest_total = dice.count * dice.highest_face(dice.sides)
    return dice.count * highest_total * MAX_EXPLODING_ROLLS // TOTALS_PER_STEP


def _of_one_throw(test: Test, judge: Judge, dice: Dice, kept: Sequence[int | None]) -> Chances:
    known = [face for face in kept[: dice.count] if face] if kept else ()
    below = _ways_below(dice.sides, dice.count - len(known), dice.hits_from, dice.explodes)
    usual = _judged(test, judge, below, dice.total(known) if known else 0)
    if dice.wild is None:
        return usual
    if kept and kept[-1]:
        wild = Chances({judge(test, kept[-1]): 1}, 1)
    else:
        wild = _judged(test, judge, _ways_below(dice.wild, 1, None, dice.explodes), 0)
    return _of_two(usual, wild, keeps_worst=False)


def _judged(test: Test, judge: Judge, ways_below: list[int], added: int) -> Chances:
    """Group the totals by their result. `added` is the total of the dice already rolled.

    A result only rises, or only falls, with the total. So the totals that share one lie together,
    and a binary search finds where they end.
    """
    ways, out_of = {}, ways_below[-1]
    start, highest = 0, len(ways_below) - 2
    last_result = judge(test, highest + added)
    while (result := judge(test, start + added)) != last_result:
        same, different = start, highest
        while different - same > 1:
            middle = (same + different) // 2
            if judge(test, middle + added) == result:
                same = middle
            else:
                different = middle
        if count := ways_below[different] - ways_below[start]:
            ways[result] = count
        start = different
    ways[last_result] = out_of - ways_below[start]
    return Chances(ways, out_of)


def _of_two(one: Chances, other: Chances, *, keeps_worst: bool) -> Chances:
    """The chances of the better, or the worse, of two independent results."""
    ways, ways_of_one, ways_of_other, counted = {}, 0, 0, 0
    # From the result that always loses to the one that always wins.
    for result in sorted(one.ways.keys() | other.ways.keys(), reverse=keeps_worst):
        ways_of_one += one.ways.get(result, 0)
        ways_of_other += other.ways.get(result, 0)
        if (so_far := ways_of_one * ways_of_other) > counted:
            ways[result], counted = so_far - counted, so_far
    return Chances(ways, counted)


@cached(LRUCache(TOTALS_CACHED, getsizeof=len), lock=Lock())
def _ways_below(sides: int, count: int, hits_from: int | None, explodes: bool) -> list[int]:
    """For each total from 0 to one above the highest, the number of ways to make less."""
    bands, ways = _bands(sides, hits_from, explodes), [1]
    for _ in range(count):
        ways = _with_one_more_die(ways, bands)
    return list(accumulate(ways, initial=0))


def _bands(sides: int, hits_from: int | None, explodes: bool) -> list[_Band]:
    """What one die can add to the total, lowest first."""
    if hits_from is not None:
        misses = min(sides, hits_from - 1)
        return [band for band in (_Band(0, 0, misses), _Band(1, 1, sides - misses)) if band.ways]
    if not explodes:
        return [_Band(1, sides, 1)]
    # Every way counts all ten rolls, so a die that stops early stands for many ways.
    bands = [
        _Band(tops * sides + 1, (tops + 1) * sides - 1, sides ** (MAX_EXPLODING_ROLLS - 1 - tops))
        for tops in range(MAX_EXPLODING_ROLLS)
    ]
    return [*bands, _Band(MAX_EXPLODING_ROLLS * sides, MAX_EXPLODING_ROLLS * sides, 1)]


def _with_one_more_die(ways: list[int], bands: list[_Band]) -> list[int]:
    """A band adds the same number to a stretch of totals, so only its two ends are noted."""
    changes = [0] * (len(ways) + bands[-1].high + 1)
    for low, high, ways_of_band in bands:
        for total, ways_of_total in enumerate(ways):
            added = ways_of_total * ways_of_band
            changes[total + low] += added
            changes[total + high + 1] -= added
    return list(accumulate(changes[:-1]))
