"""What a row of the benchmark is given, and the figures that it gives back."""

from collections.abc import Awaitable
from pathlib import Path
from random import Random
from time import perf_counter
from typing import NamedTuple

from tools.loopback.interactions import ACK_SECONDS


class Trial(NamedTuple):
    """One run of one row."""

    chance: Random
    # An empty folder on the disk that is being measured.
    directory: Path
    # The name of a fault in `planted`, if one is planted. Long rows are then cut short.
    planted: str = ""


class Target(NamedTuple):
    """For a figure with a baseline, `bound` is a ratio. Otherwise it is in the figure's unit."""

    bound: float
    is_minimum: bool
    # A figure that is no more than this, in its own unit, passes whatever its ratio.
    small_enough: float | None = None


def at_least(bound: float) -> Target:
    return Target(bound, is_minimum=True)


def at_most(bound: float, *, small_enough: float | None = None) -> Target:
    return Target(bound, is_minimum=False, small_enough=small_enough)


# Discord gives up on an interaction that has no answer within this many milliseconds.
IN_TIME = at_most(1000 * ACK_SECONDS)


class Figure(NamedTuple):
    """One measurement. With no target it is only reported."""

    work: str
    ours: float
    unit: str
    target: Target | None = None
    baseline: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.baseline

    @property
    def is_missed(self) -> bool:
        if self.target is None:
            return False
        bound, is_minimum, small_enough = self.target
        if small_enough is not None and self.ours <= small_enough:
            return False
        value = self.ours if self.baseline is None else self.ratio
        return value < bound if is_minimum else value > bound


async def milliseconds(work: Awaitable[object]) -> float:
    started = perf_counter()
    await work
    return 1000 * (perf_counter() - started)


def cpu_seconds(pid: int) -> float:
    """The CPU time of all of a process's threads. Other programs disturb it less than a clock."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def resident_mebibytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
