"""Real dice that a player types in."""

from collections import deque

from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.dice import Roll, Test
from rules.engine.text.typed_dice import Mistyped, read_dice, sides_named
from rules.errors import Refusal


class EnteredDice:
    """Answers tests with the faces in the order typed, for as long as they last."""

    def __init__(self, work: UnitOfWork, text: str) -> None:
        self._moment, self._sides_named = work.moment, sides_named(text)
        self.left = deque(read_dice(text, work.rules.presentation.dice_example))

    def __call__(self, minute: int, test: Test) -> Roll | None:
        dice = test.dice
        if not (self.left and dice):
            return None
        what = f"{test.name} at {self._moment(minute)}"
        if self._sides_named and dice.sides not in self._sides_named:
            raise Mistyped(f"That roll is of other dice: {what} takes a D{dice.sides}.")
        if len(self.left) < dice.needed:
            raise Mistyped(
                f"{what} takes {dice.needed} dice, and I have {len(self.left)} for it. "
                "Give each die by itself, not their total. None of these dice was used."
            )
        faces = tuple(self.left.popleft() for _ in range(dice.needed))
        if max(faces) > dice.sides:
            raise Mistyped(
                f"{max(faces)} is not on a D{dice.sides}, the die for {what}. "
                f"Give 1 to {dice.sides}. None of these dice was used."
            )
        return Roll(faces, entered=True)


def require_allowed(work: UnitOfWork) -> None:
    if not work.table.settings.entered_dice:
        raise Refusal("The GM has turned entered dice off. Tap Roll mine, or /roll without dice.")
