"""The exact chance of each result of a test, counted without trying every way the dice can fall."""

from functools import lru_cache
from itertools import accumulate
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached
from msgspec import Struct

from rules.engine.dice import MAX_EXPLODING_ROLLS, Dice, Judge, Test

# Counting this many totals takes about as long as one step of `Effort`.
TOTALS_PER_STEP = 50
# The counts for all dice share one cache, which holds this many totals.
TOTALS_CACHED = 200_000


# Some or all of `Test.kept_faces`.
KeptFaces = tuple[int | None, ...]


class Chances(Struct, gc=False):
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
        return _judged(test, judge, _ways_below(dice, test.roll_high, kept))
    half = len(kept) // 2
    first = _judged(test, judge, _ways_below(dice, test.roll_high, kept[:half]))
    second = _judged(test, judge, _ways_below(dice, test.roll_high, kept[half:])) if kept else first
    return _of_two(first, second, keeps_worst=dice.of_two == "worst")


def steps_to_count(dice: Dice) -> int:
    """The `Effort` that counting these dice takes, the first time. Only exploding ones are slow."""
    if not dice.explodes:
        return 0
    highest_total = dice.count * dice.highest_face(dice.sides)
    return dice.count * highest_total * MAX_EXPLODING_ROLLS // TOTALS_PER_STEP


def _judged(test: Test, judge: Judge, ways_below: list[int]) -> Chances:
    """Group the totals by their result.

    A result only rises, or only falls, with the total. So the totals that share one lie together,
    and a binary search finds where they end.
    """
    ways, out_of = {}, ways_below[-1]
    start, highest = 0, len(ways_below) - 2
    result, last_result = judge(test, start), judge(test, highest)
    while result != last_result:
        same, different, next_result = start, highest, last_result
        while different - same > 1:
            middle = (same + different) // 2
            if (found := judge(test, middle)) == result:
                same = middle
            else:
                different, next_result = middle, found
        if count := ways_below[different] - ways_below[start]:
            ways[result] = count
        start, result = different, next_result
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


# The large cache goes by size, as a table can take megabytes. The small one in front is faster.
@lru_cache(maxsize=4)
@cached(LRUCache(TOTALS_CACHED, getsizeof=len), lock=Lock())
def _ways_below(dice: Dice, roll_high: bool, kept: KeptFaces) -> list[int]:
    """For each total of one throw, and one above the highest: the number of ways to make less."""
    usual = _ways_below_for_sum(dice, dice.sides, dice.count, kept[: dice.count])
    if dice.wild is None:
        return usual
    wild = _ways_below_for_sum(dice, dice.wild, 1, kept[dice.count :])
    size = max(len(usual), len(wild))
    pairs = zip(*(one + one[-1:] * (size - len(one)) for one in (usual, wild)), strict=True)
    # The higher of the two is below a total only if both are. The lower is, unless neither is.
    if roll_high:
        return [a * b for a, b in pairs]
    out_of = usual[-1] * wild[-1]
    below = [out_of - (usual[-1] - a) * (wild[-1] - b) for a, b in pairs]
    return below[: min(len(usual), len(wild))]


def _ways_below_for_sum(dice: Dice, sides: int, count: int, kept: KeptFaces) -> list[int]:
    known = [face for face in kept if face]
    bands, ways = _bands(sides, dice.hits_from, dice.explodes), [0] * dice.total(known) + [1]
    for _ in range(count - len(known)):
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
