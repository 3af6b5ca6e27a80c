"""Chooses where a use case runs: on the event loop, in a thread, or in the queue for heavy work.

Nobody knows how much work a use case is until it runs. So it is first tried on the event loop with
a small allowance of steps, and if that runs out it starts again in a thread with a larger one.
That is safe because a use case stores nothing itself.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from math import inf
from typing import TypeVar
from weakref import WeakValueDictionary

from rules.engine.effort import Effort, OutOfEffort
from rules.errors import Refusal

T = TypeVar("T")

# A hundred steps take about a millisecond.
STEPS_ON_THE_LOOP = 1000
STEPS_IN_A_THREAD = 25_000
# No command may take more steps. Those known to be large have lower limits of their own.
MOST_STEPS = 5_000_000
JOBS_PER_SERVER = 50
HEAVY_JOBS_PER_SERVER = 3

# An everyday command, such as a week's forecast for six, is over before its first pause.
STEPS_BEFORE_PAUSING = 4000
STEPS_BETWEEN_PAUSES = 300
# However busy the bot is, a pause ends after this long, so that heavy work always finishes.
LONGEST_PAUSE_MS = 20


class Lane:
    """Threads that servers take turns at. A server runs one job at a time, and its others wait."""

    def __init__(self, threads: int, most_per_server: float = inf) -> None:
        self._pool, self._most = ThreadPoolExecutor(threads), most_per_server
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._queued = Counter[int]()

    @property
    def is_busy(self) -> bool:
        return bool(self._queued)

    async def run(self, job: Callable[[], T], guild_id: int, *, must: bool = False) -> T:
        """Run a job in a thread. Unless it `must` run, refuse if the server has too many."""
        if self._queued[guild_id] >= self._most and not must:
            raise Refusal(
                "I am already working out several large things for this server. "
                "Try again when they are done."
            )
        self._queued[guild_id] += 1
        try:
            async with self._turns.setdefault(guild_id, asyncio.Lock()):
                return await asyncio.get_running_loop().run_in_executor(self._pool, job)
        finally:
            self._queued -= Counter([guild_id])


class PausingEffort(Effort):
    """An allowance that also makes its thread pause while more urgent work is going on.

    Python runs one thread at a time. A commit or a chart gives up its turn hundreds of times, and
    each time it would wait a millisecond behind a thread that only computes.
    """

    def __init__(self, steps: float, should_pause: Callable[[], bool]) -> None:
        super().__init__(steps)
        self._should_pause = should_pause
        self._steps_to_next_pause = STEPS_BEFORE_PAUSING

    def spend(self, steps: int) -> None:
        super().spend(steps)
        self._steps_to_next_pause -= steps
        if self._steps_to_next_pause <= 0:
            self._steps_to_next_pause = STEPS_BETWEEN_PAUSES
            self._pause()

    def _pause(self) -> None:
        for _ in range(LONGEST_PAUSE_MS):
            if not self._should_pause():
                return
            time.sleep(0.001)


class Workers:
    def __init__(self, is_database_busy: Callable[[], bool]) -> None:
        self._is_database_busy = is_database_busy
        self.brief = Lane(6, JOBS_PER_SERVER)
        # Heavy jobs take a lot of memory, so they run one at a time.
        self._heavy = Lane(1, HEAVY_JOBS_PER_SERVER)
        # Charts have one thread too, as each thread that draws keeps its own fonts and buffers.
        self.charts = Lane(1)

    async def run(
        self, job: Callable[[Effort], T], guild_id: int, *, slow: bool = False, must: bool = False
    ) -> T:
        """Run a job, up to three times, until it is given enough steps.

        A `slow` job does work that steps don't count, so it is never tried on the event loop.
        """
        if not slow:
            with suppress(OutOfEffort):
                return job(Effort(STEPS_ON_THE_LOOP))
        with suppress(OutOfEffort):
            limited = PausingEffort(STEPS_IN_A_THREAD, self._is_storing_or_drawing)
            return await self.brief.run(partial(job, limited), guild_id, must=must)
        largest = PausingEffort(inf if must else MOST_STEPS, self._is_anything_else_running)
        with suppress(OutOfEffort):
            return await self._heavy.run(partial(job, largest), guild_id, must=must)
        raise Refusal(
            "That is more than I can work out at once, so nothing changed. "
            "Try a shorter time, or fewer characters."
        )

    def _is_storing_or_drawing(self) -> bool:
        return self._is_database_busy() or self.charts.is_busy

    def _is_anything_else_running(self) -> bool:
        return self._is_storing_or_drawing() or self.brief.is_busy
