"""The bot's own dice. They have no seed, so there is none to leak."""

from random import SystemRandom

_random = SystemRandom()


def roll_die(sides: int) -> int:
    return _random.randint(1, sides)
