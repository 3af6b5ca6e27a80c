"""Counts the steps of work that playing the rules takes, so that too much work can be stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf


class OutOfEffort(Exception):
    """More steps were spent than an `Effort` allowed."""


class Effort:
    """An allowance of steps. A step is one test, or one stretch of time, for one character.

    Steps that are spent here are also charged to the larger allowance `within`, if there is one.
    """

    def __init__(self, steps: float = inf, within: "Effort | None" = None) -> None:
        self.left, self._within = steps, within

    def spend(self, steps: int) -> None:
        """Use up some steps. Raises `OutOfEffort` if there were not that many left."""
        self.left -= steps
        if self.left < 0:
            raise OutOfEffort
        if self._within:
            self._within.spend(steps)


@contextmanager
def limit_work(steps: int, within: Effort) -> Iterator[Effort]:
    """Give a `with` block its own limit of steps, for work that can be left unfinished.

    If those steps run out, the block simply ends there. If the larger allowance `within` runs out,
    `OutOfEffort` is raised as usual.
    """
    effort = Effort(steps, within)
    try:
        yield effort
    except OutOfEffort:
        if effort.left >= 0:
            raise
