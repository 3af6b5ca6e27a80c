"""The bot's own dice. They have no seed, so there is none to leak."""

from secrets import token_bytes

from rules.engine.dice import Roll, Test

FIRST_DRAW = 16


class BotDice:
    """The dice of one command."""

    def __init__(self) -> None:
        # Of 64 bits each, which leaves no face measurably likelier than another.
        self._numbers: list[int] = []
        self._used = 0

    def rewind(self) -> None:
        """For running the command again. Fresh dice would discard only luck that made more work."""
        self._used = 0

    def face(self, sides: int) -> int:
        if self._used == len(self._numbers):
            # Many at once, since each call to the system queues behind any thread that computes.
            self._numbers += memoryview(token_bytes(8 * max(FIRST_DRAW, self._used))).cast("Q")
        self._used += 1
        return 1 + self._numbers[self._used - 1] % sides

    def roll(self, minute: int, test: Test) -> Roll:
        assert test.dice is not None
        return Roll(tuple(map(self.face, [test.dice.sides] * test.dice.needed)))
