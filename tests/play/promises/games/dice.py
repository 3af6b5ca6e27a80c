"""The bot's dice in a random game."""

from random import Random

from bot.services.core.dice import BotDice
from rules.engine.dice import Roll, highest_roll, lowest_roll


class GameDice:
    """A die depends on the move and the test alone, and not on what else has been rolled.

    So hidden NPCs use up nobody's luck, and a script rolls the same with other moves left out.
    """

    def __init__(self, monkeypatch):
        self.luck = ""
        # Each roll since the last move began, as (minute, test, faces).
        self.rolled = []
        # Set to choose the faces of every roll: (test, whether to pass) → faces.
        self.loaded = None
        monkeypatch.setattr(BotDice, "roll", self._roll)
        monkeypatch.setattr(BotDice, "face", self._face)

    def _face(self, sides):
        return Random(self.luck).randint(1, sides)

    def _roll(self, minute, test):
        random = Random(f"{self.luck} {minute} {test.key} {test.base}")
        # One move in four is all bad luck, which brings re-rolls and collapses.
        is_cursed = Random(self.luck).random() < 0.25
        if self.loaded or (is_cursed and test.target is not None):
            faces = (self.loaded or extreme)(test, not is_cursed and random.random() < 0.6)
        else:
            faces = tuple(random.randint(1, sides) for sides in test.sides_to_roll)
        self.rolled.append((minute, test, faces))
        return Roll(faces)


def extreme(test, passes):
    """The best faces, or the worst."""
    return (highest_roll if passes == test.roll_high else lowest_roll)(test).faces


def nearly_extreme(test, passes):
    """Other faces, for a test that is only passed or failed."""
    if test.target is None:
        return extreme(test, passes)
    return tuple(2 if face == 1 else face - 1 for face in extreme(test, passes))


def always_passing(test, passes):
    return extreme(test, True)
