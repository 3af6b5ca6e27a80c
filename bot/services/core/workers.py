"""Where a use case runs: on the event loop, in a thread, or in the queue for heavy work.

A use case is pure, so it is tried with a small allowance and run again where it needs a larger one.
"""

import asyncio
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

# About 10 ms, and about a quarter of a second.
STEPS_ON_THE_LOOP = 1000
STEPS_IN_A_THREAD = 25_000
JOBS_PER_SERVER = 50
HEAVY_JOBS_PER_SERVER = 3


class Lane:
    """Threads that servers take turns at: each has one job there, while its others wait."""

    def __init__(self, threads: int, most_per_server: float = inf) -> None:
        self._pool, self._most = ThreadPoolExecutor(threads), most_per_server
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._queued = Counter[int]()

    async def run(self, job: Callable[[], T], guild_id: int, *, must: bool = False) -> T:
        """A job that `must` run is never refused for a full queue."""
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


class Workers:
    def __init__(self) -> None:
        self.brief = Lane(6, JOBS_PER_SERVER)
        self._heavy = Lane(1, HEAVY_JOBS_PER_SERVER)
        # Each thread that draws would keep fonts and buffers of its own.
        self.charts = Lane(1)

    async def run(
        self, job: Callable[[Effort], T], guild_id: int, *, slow: bool = False, must: bool = False
    ) -> T:
        if not slow:
            try:
                return job(Effort(STEPS_ON_THE_LOOP))
            except OutOfEffort:
                pass
        with suppress(OutOfEffort):
            return await self.brief.run(
                partial(job, Effort(STEPS_IN_A_THREAD)), guild_id, must=must
            )
        return await self._heavy.run(partial(job, Effort()), guild_id, must=must)
