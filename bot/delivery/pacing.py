"""Keeps the bot under Discord's limit of requests a second. Replies to interactions don't count."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from math import inf

# Discord allows 50 across all processes. The other 5 are left for logins and `longwatch check`.
PER_SECOND = 45
UNLIMITED = 1_000_000
# A campaign that is slow to make its first request loses its reservation after this long.
RESERVED_SECONDS = 6


@dataclass(slots=True)
class _Slot:
    free_at: float


class Pacer:
    """Limits the rate of requests, with one slot for each request that may be made in a second.

    Discord may count a request at any moment between its sending and its answer. So a request keeps
    its slot until a second after the answer, however long that takes. If slots were freed sooner, a
    stalled connection would collect several seconds' requests and deliver them all at once.
    """

    def __init__(self, per_second: float) -> None:
        self._size = max(1, int(per_second))
        # A rate below one a second is made with a single slot that is kept for more than a second.
        self._seconds_kept = max(1, 1 / per_second)
        self._taken: list[_Slot] = []
        self._reserved: dict[int, _Slot] = {}
        # How many requests are waiting for a slot. They go before any new reservation.
        self._queued = 0
        # How many requests in a row have timed out. Each blocks a slot, since it may yet reach
        # Discord.
        self._unanswered = 0

    def has_room(self) -> bool:
        return self._count_free_slots() > self._queued

    def reserve(self, campaign_id: int) -> bool:
        """Keep a slot for the campaign's next request. Return False if none is free."""
        if not self.has_room():
            return False
        self._reserved[campaign_id] = self._take_slot(for_seconds=RESERVED_SECONDS)
        return True

    def release(self, campaign_id: int) -> None:
        """Give back a reserved slot that went unused."""
        if slot := self._reserved.pop(campaign_id, None):
            slot.free_at = -inf

    def seconds_to_wait(self) -> float:
        """Return how long to wait before asking again, when no slot is free."""
        soonest = min((slot.free_at for slot in self._taken), default=inf) - time.monotonic()
        return min(max(soonest, 0.001), self._seconds_kept)

    @asynccontextmanager
    async def request(self, campaign_id: int) -> AsyncIterator[None]:
        """Hold a slot for the one request that is made inside, waiting for it if need be."""
        slot = self._reserved.pop(campaign_id, None)
        if slot is None or slot.free_at <= time.monotonic():
            slot = await self._wait_for_slot()
        slot.free_at, timed_out = inf, False
        try:
            yield
        except TimeoutError:
            timed_out = True
            raise
        finally:
            self._end_request(slot, timed_out=timed_out)

    def _end_request(self, slot: _Slot, *, timed_out: bool) -> None:
        slot.free_at = time.monotonic() + self._seconds_kept
        if timed_out:
            # Never block the last slot, or no request could find out that Discord is answering
            # again.
            self._unanswered = min(self._unanswered + 1, self._size - 1)
            return
        # Discord is answering again, so the requests that timed out may be reaching it now. Count
        # each of them for a second.
        for _ in range(self._unanswered):
            self._take_slot(for_seconds=self._seconds_kept)
        self._unanswered = 0

    async def _wait_for_slot(self) -> _Slot:
        self._queued += 1
        try:
            while self._count_free_slots() <= 0:  # noqa: ASYNC110 (slots are freed by time)
                await asyncio.sleep(self.seconds_to_wait())
        finally:
            self._queued -= 1
        return self._take_slot(for_seconds=inf)

    def _take_slot(self, *, for_seconds: float) -> _Slot:
        self._taken.append(_Slot(time.monotonic() + for_seconds))
        return self._taken[-1]

    def _count_free_slots(self) -> int:
        usable = self._size - self._unanswered
        # This is called very often, so expired slots are only cleared out when none seems free.
        if len(self._taken) + self._queued >= usable:
            now = time.monotonic()
            self._taken = [slot for slot in self._taken if slot.free_at > now]
        return usable - len(self._taken)
