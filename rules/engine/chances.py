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
# The cache behind `_ways_below` holds lists with this many entries in all.
TOTALS_CACHED = 200_000


# The face of each die that has been rolled already, with None for each die still to roll.
KeptFaces = tuple[int | None, ...]


class Chances(Struct, gc=False):
    """The chance of each result of a test, as its number of `ways` divided by `out_of`."""

    ways: dict[int, int]
    out_of: int


class _Band(NamedTuple):
    """A range of values that one die can give. Each value in it can come up in `ways` ways."""

    low: int
    high: int
    ways: int


def chances(test: Test, judge: Judge) -> Chances:
    """The exact chance of each result of a test. Dice that are already rolled keep their faces."""
    dice, kept = test.dice, test.kept_faces
    assert dice is not None
    if dice.of_two is None:
        return _chances_of_results(test, judge, _ways_below(dice, test.roll_high, kept))
    half = len(kept) // 2
    first = _chances_of_results(test, judge, _ways_below(dice, test.roll_high, kept[:half]))
    second = (
        _chances_of_results(test, judge, _ways_below(dice, test.roll_high, kept[half:]))
        if kept
        else first
    )
    return _chances_of_two_throws(first, second, keeps_worst=dice.of_two == "worst")


def steps_to_count(dice: Dice) -> int:
    """The steps of `Effort` to charge for counting these dice. Only exploding dice are slow."""
    if not dice.explodes:
        return 0
    highest_total = dice.count * dice.highest_face(dice.sides)
    return dice.count * highest_total * MAX_EXPLODING_ROLLS // TOTALS_PER_STEP


def _chances_of_results(test: Test, judge: Judge, ways_below: list[int]) -> Chances:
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


def _chances_of_two_throws(one: Chances, other: Chances, *, keeps_worst: bool) -> Chances:
    """The chances of the better, or the worse, of two independent results."""
    ways, ways_of_one, ways_of_other, counted = {}, 0, 0, 0
    # Start from the result that is least likely to be kept. A pair keeps one of the results seen so
    # far only if both of its throws have one of them.
    for result in sorted(one.ways.keys() | other.ways.keys(), reverse=keeps_worst):
        ways_of_one += one.ways.get(result, 0)
        ways_of_other += other.ways.get(result, 0)
        if (so_far := ways_of_one * ways_of_other) > counted:
            ways[result], counted = so_far - counted, so_far
    return Chances(ways, counted)


# One list can take megabytes, so the main cache is limited by the lists' total length. That cache
# is slow to look in, so a small and fast one stands in front of it.
@lru_cache(maxsize=4)
@cached(LRUCache(TOTALS_CACHED, getsizeof=len), lock=Lock())
def _ways_below(dice: Dice, roll_high: bool, kept: KeptFaces) -> list[int]:
    """A list whose entry `n` is the number of ways for these dice to total less than `n`.

    Its last entry is therefore the number of ways that the dice can fall.
    """
    usual = _ways_below_for_sum(dice, dice.sides, dice.count, kept[: dice.count])
    if dice.wild is None:
        return usual
    wild = _ways_below_for_sum(dice, dice.wild, 1, kept[dice.count :])
    size = max(len(usual), len(wild))
    pairs = zip(_padded(usual, size), _padded(wild, size), strict=True)
    # The better of the wild die and the usual dice counts. If high is good, that is below a total
    # only when both are. If low is good, it is below a total when at least one of them is.
    if roll_high:
        return [a * b for a, b in pairs]
    out_of = usual[-1] * wild[-1]
    below = [out_of - (usual[-1] - a) * (wild[-1] - b) for a, b in pairs]
    return below[: min(len(usual), len(wild))]


def _padded(ways_below: list[int], size: int) -> list[int]:
    """Lengthen the list by repeating its last entry, since every roll is below a higher total."""
    return ways_below + ways_below[-1:] * (size - len(ways_below))


def _ways_below_for_sum(dice: Dice, sides: int, count: int, kept: KeptFaces) -> list[int]:
    """Like `_ways_below`, for `count` dice of one size and no wild die."""
    known = [face for face in kept if face]
    bands = _bands_of_die(sides, dice.hits_from, dice.explodes)
    # Before any other die is rolled, there is one way to have the total of the known faces.
    ways = [0] * dice.total(known) + [1]
    for _ in range(count - len(known)):
        ways = _with_one_more_die(ways, bands)
    return list(accumulate(ways, initial=0))


def _bands_of_die(sides: int, hits_from: int | None, explodes: bool) -> list[_Band]:
    """The values that one die can add to the total, lowest first."""
    if hits_from is not None:
        misses = min(sides, hits_from - 1)
        return [band for band in (_Band(0, 0, misses), _Band(1, 1, sides - misses)) if band.ways]
    if not explodes:
        return [_Band(1, sides, 1)]
    # To keep all ways equally likely, each is counted as if the die were rolled the most times that
    # it can be. A die that stops early then has one way for each outcome of the rolls not made.
    bands = [
        _Band(tops * sides + 1, (tops + 1) * sides - 1, sides ** (MAX_EXPLODING_ROLLS - 1 - tops))
        for tops in range(MAX_EXPLODING_ROLLS)
    ]
    return [*bands, _Band(MAX_EXPLODING_ROLLS * sides, MAX_EXPLODING_ROLLS * sides, 1)]


def _with_one_more_die(ways: list[int], bands: list[_Band]) -> list[int]:
    """From the number of ways to make each total, work out the same with one more die.

    A band adds one amount to a whole run of totals. So this notes only where each run starts and
    stops, and a running sum then fills in the totals between.
    """
    changes = [0] * (len(ways) + bands[-1].high + 1)
    for low, high, ways_of_band in bands:
        for total, ways_of_total in enumerate(ways):
            added = ways_of_total * ways_of_band
            changes[total + low] += added
            changes[total + high + 1] -= added
    return list(accumulate(changes[:-1]))
