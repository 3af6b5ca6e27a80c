"""Passing faults on the REST API, and the log in which to count retries."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Literal

from .model import Channel

Effect = int | Literal["hang", "lose_answer", "cut"]


@dataclass(eq=False)
class LoggedRequest:
    """`route` is a name from `routes`, "download", or "unknown" for a path the fake lacks.

    `status` stays None until an answer is sent. `code` is Discord's error code, if any.
    """

    method: str
    route: str
    path: str
    channel: Channel | None = None
    body: Any = field(default=None, repr=False)
    at: float = field(default_factory=monotonic)
    status: int | None = None
    code: int | None = None
    fault: Effect | None = None


@dataclass(frozen=True)
class Filter:
    """Picks requests. A field left None matches any."""

    routes: frozenset[str] | None
    channel: Channel | None

    def matches(self, request: LoggedRequest) -> bool:
        is_on_route = self.routes is None or request.route in self.routes
        return is_on_route and self.channel in (None, request.channel)


class Fault:
    """Made by `FakeDiscord.inject`. `hits` counts the requests that it has struck."""

    def __init__(self, effect: Effect, on: Filter, times: int | None, retry_after: float) -> None:
        self.effect, self.retry_after = effect, retry_after
        self.hits = 0
        self.cleared = asyncio.Event()
        self._on, self._times = on, times
        self._struck = asyncio.Event()

    def clear(self) -> None:
        """Stop striking, and let go of the requests being held."""
        self.cleared.set()

    async def hit(self, within: float = 10) -> None:
        """Wait for the first strike, which is the moment to kill a bot in mid-request."""
        await asyncio.wait_for(self._struck.wait(), within)

    def strike(self, request: LoggedRequest) -> bool:
        """Mark the request as struck by this fault, if it applies. Says whether it does."""
        if self.cleared.is_set() or self.hits == self._times or not self._on.matches(request):
            return False
        self.hits += 1
        request.fault = self.effect
        self._struck.set()
        return True
