"""A time limit for the bot's requests that is safe to use with discord.py.

After a global rate limit (HTTP 429), discord.py holds back every request until the refused one has
slept for as long as Discord asked. If a time-out cancels that sleep, the hold is never lifted. So
this limit runs only while a request is really on its way, which aiohttp's tracing reports.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from http import HTTPStatus

import aiohttp

# This is short enough that Discord still recognises a retry by its nonce, and doesn't post it
# twice.
SEND_SECONDS = 60
# A message that a rate limit has kept waiting for longer than this may be out of date.
FRESH_SECONDS = 2


class HeldBack(Exception):
    """A rate limit kept the request waiting for too long, so it was dropped unsent."""


class _Limit:
    """The time limit on one call to discord.py, which may make several HTTP attempts."""

    def __init__(self, timeout: asyncio.Timeout, *, drop_if_held: bool) -> None:
        self._timeout, self._drop_if_held = timeout, drop_if_held
        self._now = asyncio.get_running_loop().time
        # Start as held, because another request's rate limit can delay even the first attempt.
        self._held_since: float | None = self._now()

    def start_attempt(self) -> None:
        """Restart the limit as a request goes out, or raise `HeldBack` if it waited too long."""
        held_since, self._held_since = self._held_since, None
        held_for = 0 if held_since is None else self._now() - held_since
        if self._drop_if_held and held_for > FRESH_SECONDS:
            raise HeldBack
        self._timeout.reschedule(self._now() + SEND_SECONDS)

    def note_rate_limit(self, *, is_global: bool) -> None:
        """Note that Discord answered 429. During a global rate limit, suspend the time limit."""
        self._held_since = self._now()
        if is_global:
            self._timeout.reschedule(None)


_current: ContextVar[_Limit | None] = ContextVar("time limit", default=None)


@asynccontextmanager
async def time_limit(*, drop_if_held: bool = False) -> AsyncIterator[None]:
    """Raise TimeoutError if Discord leaves the request inside unanswered for `SEND_SECONDS`.

    With `drop_if_held`, raise `HeldBack` at the end of a long rate limit instead of sending.
    The client must have been made with `http_trace=tracing()`.
    """
    async with asyncio.timeout(None) as timeout:
        token = _current.set(_Limit(timeout, drop_if_held=drop_if_held))
        try:
            yield
        finally:
            _current.reset(token)


def tracing() -> aiohttp.TraceConfig:
    """Return the aiohttp hooks that tell the current time limit when a request starts and ends."""
    config = aiohttp.TraceConfig()
    config.on_request_start.append(_on_request)
    config.on_request_end.append(_on_answer)
    return config


async def _on_request(_session: object, _context: object, _request: object) -> None:
    if limit := _current.get():
        limit.start_attempt()


async def _on_answer(
    _session: object, _context: object, request: aiohttp.TraceRequestEndParams
) -> None:
    answer = request.response
    if answer.status == HTTPStatus.TOO_MANY_REQUESTS and (limit := _current.get()):
        body = await answer.json() if answer.content_type == "application/json" else {}
        limit.note_rate_limit(is_global=bool(body.get("global")))
