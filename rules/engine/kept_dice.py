"""Dice stay rolled when a replay changes how many of them a test takes.

A re-roll can lower a character's level, and so turn a later test's "worse of two" into one die, or
add a die to its pool. The test then takes the dice that it has, in the order rolled. Any that are
left over are set aside, and only those that are missing are asked for.
"""

from typing import NamedTuple

from msgspec.structs import replace

from rules.engine.dice import MAX_FACES, AssumedPass, Dice, Roll, Test


class RolledDie(NamedTuple):
    sides: int
    face: int


def still_to_roll(test: Test, earlier: Roll | None) -> Test | None:
    """The test to ask, with any faces that it keeps. None if it needs no more dice."""
    dice = test.dice
    assert dice is not None
    if earlier is None:
        return test
    if _fits_as_it_is(earlier, test, dice) or _takes_no_dice(test, earlier):
        return None
    return with_kept_faces(test, earlier) if None in _match_faces(earlier, dice)[0] else None


def completed_roll(test: Test, earlier: Roll | None, more: Roll | None) -> Roll:
    """Join a test's `earlier` dice with `more`, the new ones that `still_to_roll` asked for."""
    dice = test.dice
    assert dice is not None
    if earlier is None or isinstance(more, AssumedPass):
        assert more is not None
        return _with_sides(more, dice, []) if _has_several_sizes(dice) else more
    if _fits_as_it_is(earlier, test, dice):
        return earlier
    if _takes_no_dice(test, earlier):
        return replace(earlier, faces=(), set_aside=(earlier.faces + earlier.set_aside)[:MAX_FACES])

    faces, left_over = _match_faces(earlier, dice)
    if more is not None:
        earlier = _with_flags_of(more, earlier) if any(faces) else more
        new_faces = iter(more.faces)
        faces = [face or next(new_faces, None) for face in faces]
    set_aside = tuple(die.face for die in left_over)
    roll = replace(earlier, faces=tuple(filter(None, faces)), set_aside=set_aside)
    return _with_sides(roll, dice, left_over)


def with_kept_faces(test: Test, earlier: Roll | None) -> Test:
    """The test, with the faces that an earlier roll already gives it."""
    if earlier is None or test.dice is None:
        return test
    faces, _ = _match_faces(earlier, test.dice)
    return replace(test, kept_faces=tuple(faces)) if any(faces) else test


def _takes_no_dice(test: Test, earlier: Roll) -> bool:
    """Whether the test's result is now certain, so that its dice can be set aside.

    A secret roll keeps its dice, or players could tell that the result was certain.
    """
    return test.foregone and not earlier.secret


def _fits_as_it_is(roll: Roll, test: Test, dice: Dice) -> bool:
    """Whether the roll has just the dice that the test takes. A quick check for the usual case."""
    if not roll.faces:
        return test.foregone
    if (test.foregone and not roll.secret) or roll.sides or dice.wild or dice.explodes:
        return False
    return len(roll.faces) == dice.needed and max(roll.faces) <= dice.sides


def _match_faces(roll: Roll, dice: Dice) -> tuple[list[int | None], list[RolledDie]]:
    """Give each die that the test wants the first unused face from a rolled die of its size.

    Returns a face or None for each wanted die, and the rolled dice that are left over.
    """
    all_faces = roll.faces + roll.set_aside
    all_sides = roll.sides or (dice.sides,) * len(all_faces)
    rolled = map(RolledDie, all_sides, all_faces)
    left = [die for die in rolled if dice.can_show(die.face, die.sides)]
    faces: list[int | None] = []
    for sides in dice.sides_of_each:
        match = next((die for die in left if die.sides == sides), None)
        faces.append(match.face if match else None)
        if match:
            left.remove(match)
    return faces, left[:MAX_FACES]


def _with_flags_of(more: Roll, earlier: Roll) -> Roll:
    """A roll counts as entered, or as secret, if any of its dice was."""
    return replace(
        earlier, entered=earlier.entered or more.entered, secret=earlier.secret or more.secret
    )


def _has_several_sizes(dice: Dice) -> bool:
    return dice.size_varies or dice.wild is not None


def _with_sides(roll: Roll, dice: Dice, left_over: list[RolledDie]) -> Roll:
    """Note the size of each die if a later replay could not tell it from the test."""
    used = dice.sides_of_each if roll.faces else ()
    sides = (*used, *(die.sides for die in left_over))
    is_needed = _has_several_sizes(dice) or any(one != dice.sides for one in sides)
    return replace(roll, sides=sides if is_needed else ())
