"""Tests and their dice: what is asked for, what was rolled, and what that comes to."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from rules.engine.character import Label

MAX_SIDES = 1000
MAX_COUNT = 20
# An exploding die is rolled at most this many times, so that its odds can be exact.
MAX_EXPLODING_ROLLS = 10
# The largest roll has `MAX_COUNT` dice and a wild die, and is rolled twice.
MAX_FACES = 2 * (MAX_COUNT + 1)

# What one die showed. For an exploding die, it is the sum of all its rolls.
Face = Annotated[int, Meta(ge=1, le=MAX_SIDES)]
Faces = Annotated[tuple[Face, ...], Meta(max_length=MAX_FACES)]
Sides = Annotated[int, Meta(ge=1, le=MAX_SIDES)]
# The name and the value of each modifier. A positive value helps.
Modifiers = tuple[tuple[Label, int], ...]


class Dice(Struct, frozen=True, omit_defaults=True, gc=False):
    """The dice that a test asks for. They give a total: their sum, or their number of hits."""

    sides: Sides
    count: Annotated[int, Meta(ge=0, le=MAX_COUNT)] = 1
    # Roll them all twice, and keep this result.
    of_two: Literal["best", "worst"] | None = None
    # If this is set, the total is the number of dice that show this face or a higher one.
    hits_from: Face | None = None
    # A die that shows its top face is rolled again, and the rolls are added up.
    explodes: bool = False
    # The sides of an extra die, which counts instead of the others if it is better.
    wild: Sides | None = None
    # The same test would use a die of another size if earlier tests went differently.
    size_varies: bool = False

    @property
    def sides_of_each(self) -> tuple[int, ...]:
        """The sides of every die to roll, in order.

        A pool with no dice left lists one, which counts for nothing. It is rolled only under
        secret rolls, where asking for no dice would show players that the pool is empty.
        """
        once = (self.sides,) * self.count + ((self.wild,) if self.wild else ()) or (self.sides,)
        return once * 2 if self.of_two else once

    @property
    def needed(self) -> int:
        return len(self.sides_of_each)

    def highest_face(self, sides: int) -> int:
        return sides * MAX_EXPLODING_ROLLS if self.explodes else sides

    def can_show(self, face: int, sides: int) -> bool:
        """An exploding d6 never ends on 6 or 12, since a 6 is rolled again."""
        highest = self.highest_face(sides)
        would_roll_again = self.explodes and face % sides == 0 and face < highest
        return face <= highest and not would_roll_again

    def total(self, faces: Sequence[int]) -> int:
        """What these dice come to, without the wild die."""
        if self.hits_from is None:
            return sum(faces)
        return sum(face >= self.hits_from for face in faces)


class Test(Struct, frozen=True, omit_defaults=True, gc=False):
    """A check that a character must make. One without `dice`, such as a new stage, just happens."""

    key: Label
    name: Label
    dice: Dice | None = None
    # With a target it is passed or failed. Without one, the dice give an amount.
    target: int | None = None
    # The number that the modifiers change.
    base: int = 0
    modifiers: Modifiers = ()
    # No dice can change the result. They are asked for only under secret rolls, where not asking
    # would give the target away.
    foregone: bool = False
    rolled_by_bot: bool = False
    # The name that the GM gave it, if the GM called for it.
    reason: Label = ""
    # The roll must reach the target. Otherwise it must not go over it.
    roll_high: bool = False
    # How far a failure missed decides what it costs.
    by_margin: bool = False
    # If some of its dice have been rolled already: each die's face, or None for one still to roll.
    kept_faces: Annotated[tuple[Face | None, ...], Meta(max_length=MAX_FACES)] = ()

    @property
    def sides_to_roll(self) -> tuple[int, ...]:
        """The sides of each die that has yet to be rolled, in order."""
        each = self.dice.sides_of_each if self.dice else ()
        if not self.kept_faces:
            return each
        return tuple(s for s, face in zip(each, self.kept_faces, strict=False) if face is None)


class Roll(Struct, frozen=True, omit_defaults=True, gc=False):
    """The dice that were rolled for a test. A foregone test's roll may have no faces."""

    faces: Faces = ()
    entered: bool = False
    secret: bool = False
    # The failure that this re-rolled.
    replaces: Faces = ()
    # What was typed, before the GM put it right.
    mistyped: Faces = ()
    # Dice that were rolled for this test, and that it no longer takes.
    set_aside: Faces = ()
    # The sides of each die in `faces` and then `set_aside`, if the test's dice can differ in size.
    sides: Annotated[tuple[Sides, ...], Meta(max_length=2 * MAX_FACES)] = ()


class AssumedPass(Roll, frozen=True):
    """Takes the place of dice when looking ahead: the test passes, whatever its target is."""


# Turns the total of a test's dice into its result, where more is better. See `Simulation.judge`.
Judge = Callable[[Test, int], int]
# A source of dice. Given the game minute and a test, it returns a face for each of the test's
# `sides_to_roll`, or None to leave the test waiting.
Roller = Callable[[int, Test], Roll | None]


def roll_key(minute: int, test: Test) -> str:
    """What a test's roll is stored under."""
    return f"{minute} {test.key}"


def totals(test: Test, faces: Sequence[int]) -> list[int]:
    """The total of these faces, or both totals if the dice are rolled twice."""
    dice = test.dice
    assert dice is not None
    half = len(faces) // 2
    throws = (faces[:half], faces[half:]) if dice.of_two else (faces,)
    return [_total_of_throw(test, dice, throw) for throw in throws]


def result_of(test: Test, roll: Roll, judge: Judge) -> int:
    """The judge's result for a roll. A test without dice has the result 0."""
    if test.dice is None:
        return 0
    if isinstance(roll, AssumedPass):
        return 1
    # Any faces give the same result in a foregone test, so ones stand in for missing dice.
    faces = roll.faces or (1,) * test.dice.needed
    results = [judge(test, total) for total in totals(test, faces)]
    return min(results) if test.dice.of_two == "worst" else max(results)


def foregone_result(test: Test, judge: Judge) -> int:
    """The result of a test that needs no roll."""
    dice = test.dice
    if dice is None:
        return 0
    # Forecasts call this often, so plain dice take a short cut: their count is a possible total.
    is_plain = dice.hits_from is None and dice.wild is None
    return judge(test, dice.count) if is_plain else result_of(test, Roll(), judge)


def highest_roll(test: Test) -> Roll:
    dice = test.dice
    return Roll(tuple(map(dice.highest_face, test.sides_to_roll))) if dice else Roll()


def lowest_roll(test: Test) -> Roll:
    return Roll((1,) * len(test.sides_to_roll))


def can_pass(test: Test, judge: Judge) -> bool:
    whole = replace(test, kept_faces=())
    return any(
        result_of(test, roll, judge) > 0 for roll in (lowest_roll(whole), highest_roll(whole))
    )


def no_dice(minute: int, test: Test) -> None:
    """A `Roller` that leaves every test open."""


def luckiest_dice(minute: int, test: Test) -> Roll:
    """A `Roller` for looking ahead, where no real die may be drawn."""
    if test.foregone:
        return Roll()
    return highest_roll(test) if test.roll_high else lowest_roll(test)


def as_if_passed(minute: int, test: Test) -> Roll:
    """A `Roller` for looking ahead. It ignores targets, so it can't give a secret one away."""
    return luckiest_dice(minute, test) if test.target is None else AssumedPass()


def _total_of_throw(test: Test, dice: Dice, faces: Sequence[int]) -> int:
    total = dice.total(faces[: dice.count])
    if not (dice.wild and faces):
        return total
    return max(total, faces[-1]) if test.roll_high else min(total, faces[-1])
