"""Tests and their dice: what is asked, what fell, and how likely each result is."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Annotated, Literal

from msgspec import Meta, Struct

from rules.engine.character import Label

MAX_SIDES = 1000
MAX_COUNT = 20

Face = Annotated[int, Meta(ge=1, le=MAX_SIDES)]
Faces = Annotated[tuple[Face, ...], Meta(max_length=2 * MAX_COUNT)]
# Each one's name and value. Positive helps.
Modifiers = tuple[tuple[Label, int], ...]


class Dice(Struct, frozen=True, omit_defaults=True, gc=False):
    sides: Face
    count: Annotated[int, Meta(ge=1, le=MAX_COUNT)] = 1
    # Roll them all twice, and keep this result.
    of_two: Literal["best", "worst"] | None = None

    @property
    def needed(self) -> int:
        return 2 * self.count if self.of_two else self.count


class Test(Struct, frozen=True, omit_defaults=True, gc=False):
    """Something that falls due. With no `dice` it simply happens."""

    key: Label
    name: Label
    dice: Dice | None = None
    # With a target it is passed or failed. Without one, the dice give an amount.
    target: int | None = None
    # The number that the modifiers change.
    base: int = 0
    modifiers: Modifiers = ()
    # No dice can change the result, so they are asked for only where not asking would tell.
    foregone: bool = False
    rolled_by_bot: bool = False
    # What the GM called it for.
    reason: Label = ""
    # The modifiers change the roll instead, which must reach the target.
    roll_high: bool = False


class Roll(Struct, frozen=True, omit_defaults=True, gc=False):
    """The answer to a test. A foregone test's may have no faces."""

    faces: Faces = ()
    entered: bool = False
    secret: bool = False
    # The failure that this re-rolled.
    replaces: Faces = ()
    # What was typed, before the GM put it right.
    mistyped: Faces = ()

    def fits(self, test: Test) -> bool:
        if not self.faces or (test.foregone and not self.secret):
            return test.foregone and not self.faces
        dice = test.dice
        return dice is not None and len(self.faces) == dice.needed and max(self.faces) <= dice.sides

    def totals(self, dice: Dice) -> list[int]:
        """One total, or two where the dice are rolled twice."""
        faces = self.faces or (1,) * dice.count
        return [sum(faces[at : at + dice.count]) for at in range(0, len(faces), dice.count)]


# A ruleset's verdict on a total, where more is better. It rises with the total, or falls with it.
Judge = Callable[[Test, int], int]
# Gives the roll for a test in a minute, or None to leave the test waiting.
Roller = Callable[[int, Test], Roll | None]


def roll_key(minute: int, test: Test) -> str:
    return f"{minute} {test.key}"


def result_of(test: Test, roll: Roll, judge: Judge) -> int:
    if test.dice is None:
        return 0
    results = [judge(test, total) for total in roll.totals(test.dice)]
    return min(results) if test.dice.of_two == "worst" else max(results)


def chances(test: Test, judge: Judge) -> tuple[list[tuple[int, int]], int]:
    """Each result that the dice can give with its number of ways, and the sum of those."""
    assert test.dice is not None
    sides, count = test.dice.sides, test.dice.count
    ways_below, results = _ways_below(sides, count), []
    low, high = count, count * sides
    last = judge(test, high)
    while (result := judge(test, low)) != last:
        # Totals with one result lie together, so halving finds where they end.
        same, other = low, high
        while other - same > 1:
            middle = (same + other) // 2
            same, other = (middle, other) if judge(test, middle) == result else (same, middle)
        results.append((result, ways_below[other] - ways_below[low]))
        low = other
    out_of = ways_below[-1]
    results.append((last, out_of - ways_below[low]))
    if test.dice.of_two is None:
        return results, out_of
    # A result is kept when the other roll gives it too, or gives one that loses to it.
    results.sort(reverse=test.dice.of_two == "worst")
    losing = accumulate((ways for _, ways in results), initial=0)
    kept = [(r, ways * (ways + 2 * lost)) for (r, ways), lost in zip(results, losing, strict=False)]
    return kept, out_of**2


def no_dice(minute: int, test: Test) -> None:
    return None


def luckiest_dice(minute: int, test: Test) -> Roll:
    """The luckiest dice, for looking ahead, where no real die may be drawn."""
    if not test.dice or test.foregone:
        return Roll()
    return Roll((test.dice.sides if test.roll_high else 1,) * test.dice.needed)


def passing_dice(judge: Judge) -> Roller:
    """For looking ahead as if every test passed. No target matters, so none can be given away."""

    def roll(minute: int, test: Test) -> Roll:
        if test.dice is None or test.target is None:
            return luckiest_dice(minute, test)
        beyond = 10**12 if judge(test, 10**12) else -(10**12)
        return Roll((beyond,) * test.dice.needed)

    return roll


@cache
def _ways_below(sides: int, count: int) -> list[int]:
    """For each total, how many ways the dice have of making less."""
    ways = Counter({0: 1})
    for _ in range(count):
        ways, before = Counter(), ways
        for total, number in before.items():
            for face in range(1, sides + 1):
                ways[total + face] += number
    return list(accumulate((ways[total] for total in range(count * sides + 1)), initial=0))
