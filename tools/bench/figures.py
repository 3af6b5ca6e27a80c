"""What a row of the benchmark is given, and what it gives back."""

from collections.abc import Awaitable
from pathlib import Path
from random import Random
from time import perf_counter
from typing import NamedTuple

from tools.loopback.interactions import ACK_SECONDS

IN_TIME_MS = 1000 * ACK_SECONDS


class Trial(NamedTuple):
    chance: Random
    # Empty, and on the disk that is being measured.
    directory: Path
    # The name of a fault in `planted`. Rows that play for minutes are then cut short.
    planted: str = ""


class Figure(NamedTuple):
    """`ours / baseline` must reach `target` if `at_least`, and otherwise not pass it."""

    work: str
    ours: float
    baseline: float
    unit: str
    target: float = 1
    at_least: bool = False
    # For a target that is out of reach: it shows as missed, and fails only past this ratio.
    guard: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.baseline if self.baseline else None

    @property
    def met(self) -> bool:
        return self._is_within(self.target)

    @property
    def passes(self) -> bool:
        return self._is_within(self.guard or self.target)

    def _is_within(self, ratio: float) -> bool:
        bound = ratio * self.baseline
        return self.ours >= bound if self.at_least else self.ours <= bound


async def milliseconds(work: Awaitable[object]) -> float:
    started = perf_counter()
    await work
    return 1000 * (perf_counter() - started)


def cpu_seconds(pid: int) -> float:
    """Of all its threads. A busy machine stretches this far less than the time of day."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def resident_mebibytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
