"""A health check on loopback, for Docker and other supervisors."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from sqlalchemy import select

from bot.app import Longwatch
from bot.store.errors import StorageError

HOST = "127.0.0.1"
PATIENCE_SECONDS = 3


async def ailments(bot: Longwatch) -> list[str]:
    connected = bot.is_ready() and all(
        not shard.is_closed() and not math.isnan(shard.latency) for shard in bot.shards.values()
    )
    found = [] if connected else ["not connected to Discord"]
    found += [] if bot.dispatcher.is_running else ["the dispatcher has stopped"]
    try:
        await asyncio.wait_for(bot.database.read(select(1)), PATIENCE_SECONDS)
    except TimeoutError:
        return [*found, "the database does not answer"]
    except StorageError as error:
        return [*found, str(error)]
    return [*found, str(bot.database.failure)] if bot.database.failure else found


@asynccontextmanager
async def serving(bot: Longwatch, port: int) -> AsyncIterator[None]:
    async def check(_request: web.Request) -> web.Response:
        found = await ailments(bot)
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
