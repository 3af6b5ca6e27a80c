"""A health check on loopback, for Docker and other supervisors."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from sqlalchemy import select

from bot.app import Longwatch
from bot.delivery import discord_io
from bot.services.notifications import outbox
from bot.store.errors import StorageError

HOST = "127.0.0.1"
PATIENCE_SECONDS = 3
# With something due, this long without a message sent counts as stuck.
STUCK_SECONDS = 60


async def problems(bot: Longwatch) -> list[str]:
    """All that is wrong with the bot just now, in words for its host."""
    found = []
    if not _is_connected(bot):
        found.append("not connected to Discord")
    if not bot.dispatcher.is_running:
        found.append("the dispatcher has stopped")
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await bot.database.read(select(1))
            if await _is_outbox_stuck(bot):
                found.append("reminders are due, and none is going out")
    except TimeoutError:
        return [*found, "the database does not answer"]
    except StorageError as error:
        return [*found, str(error)]
    return [*found, str(bot.database.failure)] if bot.database.failure else found


def _is_connected(bot: Longwatch) -> bool:
    # A shard's latency is NaN until it has a connection.
    return bot.is_ready() and all(
        not shard.is_closed() and not math.isnan(shard.latency) for shard in bot.shards.values()
    )


async def _is_outbox_stuck(bot: Longwatch) -> bool:
    """A long backlog is healthy, so long as Discord keeps taking messages."""
    now = discord_io.now()
    if now - bot.courier.last_success < STUCK_SECONDS:
        return False
    # An item that keeps failing is never overdue, since each failure moves it ahead.
    rows = await bot.campaigns.queries.outbox_due(now + outbox.LONGEST_BACK_OFF)
    if not any(outbox.is_waiting_to_go(row, due_before=now - STUCK_SECONDS) for row in rows):
        return False
    # If another process stored the item, this one has yet to hear of it.
    bot.dispatcher.expect(now)
    return True


@asynccontextmanager
async def serving(bot: Longwatch, port: int) -> AsyncIterator[None]:
    """Answer `GET /health` on this port until the block ends."""

    async def check(_request: web.Request) -> web.Response:
        found = await problems(bot)
        return web.Response(status=503 if found else 200, text="; ".join(found) or "ok")

    app = web.Application()
    app.router.add_get("/health", check)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, HOST, port).start()
        yield
    finally:
        await runner.cleanup()
