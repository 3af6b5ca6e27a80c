"""Counts the work of simulating, so that a limit holds whatever causes that work."""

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
