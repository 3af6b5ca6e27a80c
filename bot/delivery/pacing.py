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
# A table makes one request at a time, and Discord answers about this many of those in a second.
ONE_TABLES_RATE = 15
# A request that hangs, or that discord.py keeps trying, gives up its slot after this long.
LONGEST_HOLD = 5


@dataclass(slots=True)
class _Slot:
    campaign_id: int
    free_at: float


class Pacer:
    """A request holds a slot until a second after its answer, whenever Discord counted it."""

    def __init__(self, per_second: float) -> None:
        self._size, self._window = max(1, int(per_second)), max(1, 1 / per_second)
        self._few_tables = max(1, self._size // ONE_TABLES_RATE)
        self._taken: list[_Slot] = []
        self._reserved: dict[int, _Slot] = {}
        # Requests in the middle of a message, which go before any new one.
        self._queued = 0
        self._crowded_until = -inf

    def has_room(self, campaign_id: int) -> bool:
        return self._fits(campaign_id, self._queued)

    def reserve(self, campaign_id: int) -> bool:
        """Keep a slot for the campaign's next request, if there is one."""
        if room := self.has_room(campaign_id):
            self._reserved[campaign_id] = self._take(campaign_id)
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
            slot = await self._wait_for_slot(campaign_id)
        slot.free_at = time.monotonic() + LONGEST_HOLD + self._window
        try:
            yield
        finally:
            slot.free_at = time.monotonic() + self._window

    async def _wait_for_slot(self, campaign_id: int) -> _Slot:
        self._queued += 1
        try:
            while not self._fits(campaign_id, 0):  # noqa: ASYNC110 (slots are freed by time)
                await asyncio.sleep(self.seconds_to_wait())
        finally:
            self._queued -= 1
        return self._take(campaign_id)

    def _take(self, campaign_id: int) -> _Slot:
        self._taken.append(_Slot(campaign_id, time.monotonic() + LONGEST_HOLD + self._window))
        return self._taken[-1]

    def _fits(self, campaign_id: int, ahead: int) -> bool:
        if len(self._taken) + ahead < self._size:
            return True
        now = time.monotonic()
        self._taken = [slot for slot in self._taken if slot.free_at > now]
        if len(self._taken) + ahead < self._size:
            return True
        # So few tables can't reach the limit, and need not wait unless others want a turn.
        tables = {campaign_id, *(slot.campaign_id for slot in self._taken)}
        if len(tables) <= self._few_tables and self._crowded_until <= now:
            return True
        self._crowded_until = now + 2 * self._window
        return False
