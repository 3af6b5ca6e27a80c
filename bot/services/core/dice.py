"""The bot's own dice. They come from the operating system, so there is no seed to leak."""

from secrets import token_bytes

from rules.engine.dice import MAX_EXPLODING_ROLLS, Roll, Test

FIRST_DRAW = 16


class BotDice:
    """The dice of one command."""

    def __init__(self) -> None:
        # Random numbers of 64 bits: so many that, after `% sides`, no face is measurably likelier.
        self._numbers: list[int] = []
        self._used = 0

    def rewind(self) -> None:
        """Start again with the same dice, for a command that is retried.

        Lucky runs take more steps and are retried more often, so new dice would favour failure.
        """
        self._used = 0

    def face(self, sides: int) -> int:
        if self._used == len(self._numbers):
            # Drawn in batches: each system call lets a busy thread in, and then has to wait for it.
            self._numbers += memoryview(token_bytes(8 * max(FIRST_DRAW, self._used))).cast("Q")
        self._used += 1
        return 1 + self._numbers[self._used - 1] % sides

    def roll(self, minute: int, test: Test) -> Roll:
        """A `Roller` that answers every test."""
        assert test.dice is not None
        roll_one = self._exploding_face if test.dice.explodes else self.face
        return Roll(tuple(map(roll_one, test.sides_to_roll)))

    def _exploding_face(self, sides: int) -> int:
        total = 0
        for _ in range(MAX_EXPLODING_ROLLS):
            face = self.face(sides)
            total += face
            if face < sides:
                break
        return total
