"""The exact odds of when a character goes down, and of the state that they end in."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

HALF = Fraction(1, 2)


class Spread(NamedTuple):
    """A probability distribution of whole numbers, in rising order.

    The chance of a value is its weight divided by `total`.
    """

    weights: Mapping[int, int]
    total: int

    @property
    def chances(self) -> dict[int, Fraction]:
        return {value: Fraction(weight, self.total) for value, weight in self.weights.items()}

    def quantile(self, share: Fraction) -> int | None:
        """The lowest value for which "this or less" has a chance above `share`, if there is one."""
        running, needed = 0, share * self.total
        for value, weight in self.weights.items():
            running += weight
            if running > needed:
                return value
        return None


class Odds(NamedTuple):
    """What can happen to a character during a forecast, if nobody re-rolls.

    The downfall is what the game counts as going down, such as a collapse. A future is followed no
    further than that. So `measures`, such as Fatigue, are taken at the downfall if there is one,
    and otherwise at the end. Playing on would let the sleep after a collapse hide what caused it.

    For a character who starts down, the downfall is the next one after they recover. If they never
    recover, it is dated at the start.
    """

    # The chance of going down in each minute. These add up to less than 1 if the character may last
    # to the end.
    downfalls: Spread
    measures: Mapping[str, Spread]

    @property
    def chance(self) -> Fraction:
        """The chance that the character goes down at any time in the forecast."""
        return Fraction(sum(self.downfalls.weights.values()), self.downfalls.total)

    @property
    def tipping_point(self) -> int | None:
        """The minute from which the downfall is likelier than not."""
        return self.downfalls.quantile(HALF)
