"""Optional limits on how fast the bot may send requests and upload files. Both start turned off."""

import asyncio
from collections import deque
from math import inf
from time import monotonic

GLOBAL_LIMIT = 50


class GlobalLimit:
    """Discord's global rate limit.

    It counts requests in every span of one second, which is the strictest reading of Discord's
    docs.
    """

    def __init__(self) -> None:
        self.per_second: int | None = None
        # Every request is refused until this reading of `monotonic`.
        self.blocked_until = -inf
        self._allowed: deque[float] = deque()

    def count_request(self) -> float:
        """Count a request and return 0 or, if it is over the limit, return the seconds to wait."""
        now = monotonic()
        if now < self.blocked_until:
            return self.blocked_until - now
        if self.per_second is None:
            return 0
        while self._allowed and self._allowed[0] + 1 <= now:
            self._allowed.popleft()
        if len(self._allowed) >= self.per_second:
            return self._allowed[0] + 1 - now
        self._allowed.append(now)
        return 0


class Uplink:
    """The bot's link to Discord, on which files queue one behind another."""

    def __init__(self) -> None:
        self.bytes_per_second: float | None = None
        self._in_use = asyncio.Lock()

    async def carry(self, size: int) -> None:
        if size and (speed := self.bytes_per_second):
            async with self._in_use:
                await asyncio.sleep(size / speed)
