"""Real dice that a player types in."""

from collections import deque

from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.dice import Dice, Roll, Test
from rules.engine.text.typed_dice import Mistyped, read_dice, sides_named
from rules.errors import Refusal

NONE_USED = "None of these dice was used."


class EnteredDice:
    """A `Roller` that answers tests with the faces in the order typed, for as long as they last."""

    def __init__(self, work: UnitOfWork, text: str) -> None:
        self._moment, self._sides_named = work.moment, sides_named(text)
        self.left = deque(read_dice(text, work.rules.presentation.dice_example))

    def __call__(self, minute: int, test: Test) -> Roll | None:
        if not (self.left and test.dice):
            return None
        what, wanted = f"{test.name} at {self._moment(minute)}", test.sides_to_roll
        if self._sides_named and (missing := set(wanted) - self._sides_named):
            raise Mistyped(f"That roll is of other dice: {what} takes a D{min(missing)}.")
        if len(self.left) < len(wanted):
            count = f"{len(wanted)} more" if test.kept_faces else len(wanted)
            raise Mistyped(
                f"{what} takes {count} dice, and I have {len(self.left)} for it. "
                f"{_how_to_type(test.dice)} {NONE_USED}"
            )
        faces = tuple(self.left.popleft() for _ in wanted)
        for face, sides in zip(faces, wanted, strict=True):
            if not test.dice.can_show(face, sides):
                raise Mistyped(f"{_why_impossible(test.dice, face, sides, what)} {NONE_USED}")
        return Roll(faces, entered=True)


def require_allowed(work: UnitOfWork) -> None:
    if not work.table.settings.entered_dice:
        raise Refusal("The GM has turned entered dice off. Tap Roll mine instead.")


def _how_to_type(dice: Dice) -> str:
    if dice.hits_from:
        return "Give what each die shows, not the number of hits."
    if dice.wild:
        return "Give each die by itself, with the wild die last."
    return "Give each die by itself, not their total."


def _why_impossible(dice: Dice, face: int, sides: int, what: str) -> str:
    highest = dice.highest_face(sides)
    if face > highest:
        return f"{face} is not on a D{sides}, the die for {what}. Give 1 to {highest}."
    return (
        f"A D{sides} can't end on {face} in {what}: each {sides} is rolled again and added. "
        f"Give the die's total, such as {sides + 1} for {sides} and then 1."
    )
