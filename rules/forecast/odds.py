"""Exact distributions: of when the downfall comes, and of each measure."""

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
        """The lowest value at which the running chance is more than `share`."""
        running, needed = 0, share * self.total
        for value, weight in self.weights.items():
            running += weight
            if running > needed:
                return value
        return None


class Odds(NamedTuple):
    """How a stretch of time can turn out, with no re-rolls.

    A future ends at its downfall. So `measures` are taken at the end of the stretch from those
    who last, and at the moment of the downfall from those who don't: the sleep that follows a
    knockout never hides what caused it.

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
