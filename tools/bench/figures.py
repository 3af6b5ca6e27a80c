"""What a row of the benchmark is given, and what it gives back."""

from collections.abc import Awaitable
from pathlib import Path
from random import Random
from time import perf_counter
from typing import NamedTuple


class Trial(NamedTuple):
    chance: Random
    # Empty, and on the disk that is being measured.
    directory: Path


class Figure(NamedTuple):
    """`ours / baseline` must reach `target` if `at_least`, and otherwise not pass it."""

    work: str
    ours: float
    baseline: float
    unit: str
    target: float = 1
    at_least: bool = False

    @property
    def ratio(self) -> float | None:
        return self.ours / self.baseline if self.baseline else None

    @property
    def met(self) -> bool:
        bound = self.target * self.baseline
        return self.ours >= bound if self.at_least else self.ours <= bound


async def milliseconds(work: Awaitable[object]) -> float:
    started = perf_counter()
    await work
    return 1000 * (perf_counter() - started)
