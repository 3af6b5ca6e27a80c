"""How fast requests and files may reach Discord. Neither has a limit until one is set."""

import asyncio
from collections import deque
from time import monotonic

GLOBAL_LIMIT = 50


class GlobalLimit:
    """Its second slides, which is the stricter reading: Discord doesn't say where one begins."""

    def __init__(self) -> None:
        self.per_second: int | None = None
        self._allowed: deque[float] = deque()

    def count_request(self) -> float:
        """0 if the request may go ahead, or else the seconds until one may."""
        if self.per_second is None:
            return 0
        now = monotonic()
        while self._allowed and self._allowed[0] + 1 <= now:
            self._allowed.popleft()
        if len(self._allowed) >= self.per_second:
            return self._allowed[0] + 1 - now
        self._allowed.append(now)
        return 0


class Uplink:
    def __init__(self) -> None:
        self.bytes_per_second: float | None = None
        self._in_use = asyncio.Lock()

    async def carry(self, size: int) -> None:
        if size and (speed := self.bytes_per_second):
            async with self._in_use:
                await asyncio.sleep(size / speed)
