"""`FakeDiscord`, through which tests act as users, inject faults and read the request log."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from time import monotonic
from typing import ParamSpec, Self, TypeVar

from aiohttp import web

from .client import Client
from .faults import Effect, Fault, Filter, LoggedRequest
from .interactions import ACK_SECONDS, Interaction
from .model import Channel
from .rates import GLOBAL_LIMIT
from .rest import API_PATH, Rest
from .routes import ROUTES
from .world import World

P = ParamSpec("P")
T = TypeVar("T")


class FakeDiscord(World):
    """Serves REST and the gateway on a free port of 127.0.0.1, and outlives any bot process.

    `slash`, `click`, `select`, `submit_modal` and `autocomplete` act as a user, and return the
    interaction's record at once. `prepare` has the same five, undelivered; `client.Client`
    describes them. `shard_count` is what a bot that sets none of its own is told to use.
    `ack_seconds` is the time allowed for an acknowledgement, which a busy machine may stretch.
    """

    def __init__(
        self,
        *,
        token: str = "loopback-token",
        shard_count: int = 1,
        ack_seconds: float = ACK_SECONDS,
    ) -> None:
        super().__init__(token, shard_count)
        self.ack_seconds = ack_seconds
        self.prepare = Client(self.commands)
        self.slash = self._delivering(self.prepare.slash)
        self.click = self._delivering(self.prepare.click)
        self.select = self._delivering(self.prepare.select)
        self.submit_modal = self._delivering(self.prepare.submit_modal)
        self.autocomplete = self._delivering(self.prepare.autocomplete)
        self._seconds_ahead = 0.0
        self._rest = Rest(self)
        self._runner = web.AppRunner(
            self._rest.application(),
            access_log=None,
            handler_cancellation=True,
            shutdown_timeout=0.1,
        )

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        host, port = self._runner.addresses[0]
        self.url = f"http://{host}:{port}"
        self.api_url = self.url + API_PATH
        self.gateway.url = f"ws://{host}:{port}/gateway"
        return self

    async def __aexit__(self, *_: object) -> None:
        self.gateway.drop()
        await self._runner.cleanup()

    def deliver(self, *interactions: Interaction, age: float = 0) -> None:
        """Send interactions in a single write to each shard, and start their three seconds.

        Pass one twice, or again later, to deliver it twice. With no bot on its shard, an
        interaction is never acknowledged. Nor is any while the app has an endpoint URL.

        `age` is how long ago the user acted. Past `ack_seconds` the callbacks get 10062, and past
        15 minutes the tokens get 50027.
        """
        for interaction in interactions:
            if interaction.id not in self.interactions:
                interaction.delivered_at = interaction.delivered_at or monotonic() - age
                interaction.renew_id(self._seconds_ahead)
                interaction.ack_seconds = self.ack_seconds
                self.interactions[interaction.id] = interaction
        if not self.application["interactions_endpoint_url"]:
            self.gateway.dispatch(
                *((each.channel.guild, "INTERACTION_CREATE", each.event) for each in interactions)
            )

    def replay(self, *interactions: Interaction, age: float) -> None:
        """Deliver prepared interactions by a resume, as if after an outage of `age` seconds."""
        with self.gateway.outage():
            self.deliver(*interactions, age=age)

    def skip(self, seconds: float) -> None:
        """Date later interactions this much further ahead, to match a bot whose clock was moved."""
        self._seconds_ahead += seconds

    def limit_requests(self, per_second: int | None = GLOBAL_LIMIT) -> None:
        """Turn on the global limit, or turn it off with None.

        All processes share it, and it holds over any one second. Replies to interactions and
        downloads are exempt.
        """
        self._rest.limit.per_second = per_second

    def block_requests(self, seconds: float) -> None:
        """For this long, answer all of the bot's own requests with a global 429."""
        self._rest.limit.blocked_until = monotonic() + seconds

    @contextmanager
    def stalled(self) -> Iterator[None]:
        """Hold the bot's own requests on their way. They all arrive as the block ends.

        One that the bot has given up on by then has no effect, but counts towards the global limit.
        """
        self._rest.flowing.clear()
        try:
            yield
        finally:
            for _ in range(self._rest.given_up_in_stall):
                self._rest.limit.count_request()
            self._rest.given_up_in_stall = 0
            self._rest.flowing.set()

    def limit_uploads(self, bytes_per_second: float | None) -> None:
        """Make files queue for a slow uplink. A request counts as made once its files are in."""
        self._rest.uplink.bytes_per_second = bytes_per_second

    def invalid_requests(self) -> Counter[int]:
        """Count the answers 401, 403 and 429. Discord bans a bot for 10,000 in ten minutes."""
        return Counter(each.status for each in self._rest.log if each.status in (401, 403, 429))

    def inject(
        self,
        effect: Effect,
        *,
        route: str | Iterable[str] | None = None,
        channel: Channel | None = None,
        times: int | None = None,
        retry_after: float = 0.05,
    ) -> Fault:
        """Make matching requests fail, `times` times or until the fault is cleared.

        429, 500, 503…  answered with that status, to no effect
        "hang"          held, to no effect; served when cleared, if the bot still waits
        "lose_answer"   takes effect, then held; the connection is cut when cleared
        "cut"           takes effect, and the connection is cut at once

        `route` is one or more function names from `routes`, such as "send", "edit" or
        "callback", or "download". A `channel` covers replies to its interactions too.
        """
        if not isinstance(effect, int) and effect not in ("hang", "lose_answer", "cut"):
            raise ValueError(f"No such effect: {effect!r}")
        fault = Fault(effect, _filter(route, channel), times, retry_after)
        self._rest.faults.append(fault)
        return fault

    def clear_faults(self) -> None:
        """Clear all that `inject` made."""
        while self._rest.faults:
            self._rest.faults.pop().clear()

    def requests(
        self,
        route: str | Iterable[str] | None = None,
        *,
        channel: Channel | None = None,
    ) -> list[LoggedRequest]:
        """The matching requests so far, oldest first, failed ones included."""
        return list(filter(_filter(route, channel).matches, self._rest.log))

    async def until(self, condition: Callable[[], T], within: float = 10) -> T:
        """Poll until `condition()` is truthy and return it, or raise TimeoutError."""
        async with asyncio.timeout(within):
            while not (result := condition()):  # noqa: ASYNC110 (any state may be watched)
                await asyncio.sleep(0.01)
        return result

    def _delivering(self, prepare: Callable[P, Interaction]) -> Callable[P, Interaction]:
        @wraps(prepare)
        def act(*args: P.args, **kwargs: P.kwargs) -> Interaction:
            interaction = prepare(*args, **kwargs)
            self.deliver(interaction)
            return interaction

        return act


def _filter(route: str | Iterable[str] | None, channel: Channel | None) -> Filter:
    if route is None:
        return Filter(None, channel)
    names = frozenset([route] if isinstance(route, str) else route)
    known = {each.name for each in ROUTES} | {"download", "unknown"}
    if not names <= known:
        raise ValueError(f"No route {sorted(names - known)} among {sorted(known)}")
    return Filter(names, channel)
