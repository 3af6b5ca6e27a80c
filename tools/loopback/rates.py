"""How fast requests and files may reach Discord. Neither has a limit until one is set."""

import asyncio
from collections import deque
from math import inf
from time import monotonic

GLOBAL_LIMIT = 50


class GlobalLimit:
    """Counts over any one second. Discord doesn't say where its seconds begin, so this is safe."""

    def __init__(self) -> None:
        self.per_second: int | None = None
        # Every request is refused until this reading of `monotonic`.
        self.blocked_until = -inf
        self._allowed: deque[float] = deque()

    def count_request(self) -> float:
        """0 if the request may go ahead, or else the seconds until one may."""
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
