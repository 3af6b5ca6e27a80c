"""An HTTP health check on 127.0.0.1, for Docker and other supervisors."""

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
DATABASE_TIMEOUT_SECONDS = 3
# The outbox counts as stuck if something is due and nothing has been sent for this long.
STUCK_SECONDS = 60


async def find_problems(bot: Longwatch) -> list[str]:
    """Return everything that is wrong with the bot now, in words for whoever hosts it."""
    found = []
    if not _is_connected(bot):
        found.append("not connected to Discord")
    if not bot.dispatcher.is_running:
        found.append("the dispatcher has stopped")
    try:
        async with asyncio.timeout(DATABASE_TIMEOUT_SECONDS):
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
    """Whether messages are due and none is being sent. A backlog that is moving is healthy."""
    now = discord_io.now()
    if now - bot.courier.last_success < STUCK_SECONDS:
        return False
    # Look ahead too: an item that keeps failing is never overdue, since each failure postpones it.
    rows = await bot.campaigns.queries.outbox_due(now + outbox.LONGEST_BACK_OFF)
    if not any(outbox.is_stuck(row, due_before=now - STUCK_SECONDS) for row in rows):
        return False
    # Wake the dispatcher, which doesn't know about an item that another process stored.
    bot.dispatcher.expect(now)
    return True


@asynccontextmanager
async def serving(bot: Longwatch, port: int) -> AsyncIterator[None]:
    """Answer `GET /health` on this port until the block ends."""

    async def check(_request: web.Request) -> web.Response:
        found = await find_problems(bot)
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
