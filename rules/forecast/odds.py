"""The exact odds of when a character goes down, and of the state that they end in."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

HALF = Fraction(1, 2)


class Spread(NamedTuple):
    """Whole-number values in rising order, each with a weight out of `total`."""

    weights: Mapping[int, int]
    total: int

    @property
    def chances(self) -> dict[int, Fraction]:
        return {value: Fraction(weight, self.total) for value, weight in self.weights.items()}

    def first_past(self, share: Fraction) -> int | None:
        """The lowest value for which "this or less" has a chance above `share`."""
        running, needed = 0, share * self.total
        for value, weight in self.weights.items():
            running += weight
            if running > needed:
                return value
        return None


class Odds(NamedTuple):
    """How a stretch of time can turn out, with no re-rolls.

    The downfall is what the game counts as going down, such as a collapse. A future is followed
    no further than that. So `measures` are taken at the end from those who last, and at the
    downfall from those who don't. Otherwise the sleep after a collapse would hide its cause.

    For a character who starts down, the downfall is the next one after they recover. If they
    never recover, it is dated at the start.
    """

    # By minute. The weight that is missing from the total belongs to those who last.
    downfalls: Spread
    measures: Mapping[str, Spread]

    @property
    def chance(self) -> Fraction:
        return Fraction(sum(self.downfalls.weights.values()), self.downfalls.total)

    @property
    def tipping_point(self) -> int | None:
        """The minute from which the downfall is likelier than not."""
        return self.downfalls.first_past(HALF)
