"""Where a use case runs: on the event loop, in a thread, or in the queue for heavy work.

A use case is pure, so it is tried with a small allowance and run again where it needs a larger one.
"""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

from rules.engine.effort import Effort, OutOfEffort
from rules.errors import Refusal

T = TypeVar("T")

# About 10 ms, and about a quarter of a second.
STEPS_ON_THE_LOOP = 1000
STEPS_IN_A_THREAD = 25_000
HEAVY_JOBS_PER_SERVER = 3


class Workers:
    def __init__(self) -> None:
        self._heavy = asyncio.Lock()
        self._servers: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._queued = Counter[int]()

    async def run(
        self, job: Callable[[Effort], T], guild_id: int, *, slow: bool = False, must: bool = False
    ) -> T:
        """A job that `must` run is never refused for a full queue."""
        if not slow:
            try:
                return job(Effort(STEPS_ON_THE_LOOP))
            except OutOfEffort:
                pass
        with suppress(OutOfEffort):
            return await asyncio.to_thread(job, Effort(STEPS_IN_A_THREAD))
        if self._queued[guild_id] >= HEAVY_JOBS_PER_SERVER and not must:
            raise Refusal(
                "I am already working out several large things for this server. "
                "Try again when they are done."
            )
        self._queued[guild_id] += 1
        try:
            # Each server holds one place in the queue at a time, so servers take turns.
            async with self._servers.setdefault(guild_id, asyncio.Lock()), self._heavy:
                return await asyncio.to_thread(job, Effort())
        finally:
            self._queued -= Counter([guild_id])
