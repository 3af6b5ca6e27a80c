"""Keeps the bot's own requests under Discord's limit. Replies to interactions are exempt."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from math import inf

# Of Discord's 50, across all processes. The rest are for logging in and for lookups.
PER_SECOND = 45
UNLIMITED = 1_000_000
# A request that hangs, or that discord.py keeps trying, gives up its slot after this long.
LONGEST_HOLD = 5


@dataclass(slots=True)
class _Slot:
    free_at: float


class Pacer:
    """A request holds a slot until a second after its answer, whenever Discord counted it."""

    def __init__(self, per_second: float) -> None:
        self._size, self._window = max(1, int(per_second)), max(1, 1 / per_second)
        self._taken: list[_Slot] = []
        self._reserved: dict[int, _Slot] = {}
        # Requests in the middle of a message, which go before any new one.
        self._queued = 0

    def has_room(self) -> bool:
        return self._fits(self._queued)

    def reserve(self, campaign_id: int) -> bool:
        """Keep a slot for the campaign's next request, if there is one."""
        if room := self.has_room():
            self._reserved[campaign_id] = self._take()
        return room

    def release(self, campaign_id: int) -> None:
        """Give back a reserved slot that went unused."""
        if slot := self._reserved.pop(campaign_id, None):
            slot.free_at = -inf

    def seconds_to_wait(self) -> float:
        """After a refusal: when to ask again."""
        soonest = min((slot.free_at for slot in self._taken), default=inf) - time.monotonic()
        return min(max(soonest, 0.001), self._window)

    @asynccontextmanager
    async def request(self, campaign_id: int) -> AsyncIterator[None]:
        slot = self._reserved.pop(campaign_id, None)
        if slot is None or slot.free_at <= time.monotonic():
            slot = await self._wait_for_slot()
        slot.free_at = time.monotonic() + LONGEST_HOLD + self._window
        try:
            yield
        finally:
            slot.free_at = time.monotonic() + self._window

    async def _wait_for_slot(self) -> _Slot:
        self._queued += 1
        try:
            while not self._fits(0):  # noqa: ASYNC110 (slots are freed by time)
                await asyncio.sleep(self.seconds_to_wait())
        finally:
            self._queued -= 1
        return self._take()

    def _take(self) -> _Slot:
        self._taken.append(_Slot(time.monotonic() + LONGEST_HOLD + self._window))
        return self._taken[-1]

    def _fits(self, ahead: int) -> bool:
        if len(self._taken) + ahead >= self._size:
            now = time.monotonic()
            self._taken = [slot for slot in self._taken if slot.free_at > now]
        return len(self._taken) + ahead < self._size
