"""Temporary faults that can be injected into the REST API, and the log of its requests."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Literal

from .model import Channel

Effect = int | Literal["hang", "lose_answer", "cut"]


@dataclass(eq=False)
class LoggedRequest:
    """A request that the fake received.

    `route` is the name of a function in `routes`, "download", or "unknown" for a path that the fake
    lacks. `status` stays None until an answer is sent. `code` is Discord's error code, if any.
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
    """Selects requests by route and channel. A field left as None matches anything."""

    routes: frozenset[str] | None
    channel: Channel | None

    def matches(self, request: LoggedRequest) -> bool:
        is_on_route = self.routes is None or request.route in self.routes
        return is_on_route and self.channel in (None, request.channel)


class Fault:
    """An injected fault, made by `FakeDiscord.inject`. `hits` counts the requests it affected."""

    def __init__(self, effect: Effect, on: Filter, times: int | None, retry_after: float) -> None:
        self.effect, self.retry_after = effect, retry_after
        self.hits = 0
        self.cleared = asyncio.Event()
        self._on, self._times = on, times
        self._was_hit = asyncio.Event()

    def clear(self) -> None:
        """End the fault, and release any requests that it is holding."""
        self.cleared.set()

    async def hit(self, within: float = 10) -> None:
        """Wait until the fault first affects a request. Use it to kill a bot in mid-request."""
        await asyncio.wait_for(self._was_hit.wait(), within)

    def apply_to(self, request: LoggedRequest) -> bool:
        """If this fault applies to the request, mark the request with it and return True."""
        if self.cleared.is_set() or self.hits == self._times or not self._on.matches(request):
            return False
        self.hits += 1
        request.fault = self.effect
        self._was_hit.set()
        return True
