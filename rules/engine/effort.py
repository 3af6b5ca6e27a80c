"""Counts the work of simulating, so that a limit holds whatever causes that work."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf


class OutOfEffort(Exception):
    """The allowance is used up."""


class Effort:
    """An allowance of steps. A step is one test, or one stretch of time, on one timeline."""

    def __init__(self, steps: float = inf, within: "Effort | None" = None) -> None:
        self.left, self._within = steps, within

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfEffort
        if self._within:
            self._within.spend(steps)


@contextmanager
def allowance(steps: int, within: Effort) -> Iterator[Effort]:
    """Leaves the `with` block quietly if these steps run out, but not if `within` does."""
    effort = Effort(steps, within)
    try:
        yield effort
    except OutOfEffort:
        if effort.left >= 0:
            raise
