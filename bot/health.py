"""A health check on loopback, for Docker and other supervisors."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from bot.app import Longwatch

HOST = "127.0.0.1"


def ailments(bot: Longwatch) -> list[str]:
    """What is wrong, from what the bot already knows: a check costs no query."""
    connected = bot.is_ready() and all(
        not shard.is_closed() and not math.isnan(shard.latency) for shard in bot.shards.values()
    )
    found = [] if connected else ["not connected to Discord"]
    found += [] if bot.dispatcher.is_running else ["the dispatcher has stopped"]
    return [*found, str(bot.database.failure)] if bot.database.failure else found


@asynccontextmanager
async def serving(bot: Longwatch, port: int) -> AsyncIterator[None]:
    async def check(_request: web.Request) -> web.Response:
        found = ailments(bot)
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
