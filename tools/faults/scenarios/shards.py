"""Two processes, each with a shard of its own, on one PostgreSQL database."""

import asyncio
import os
from contextlib import AsyncExitStack

import asyncpg

from tools.postgres import postgres_available, throwaway_postgres

from ..audit import audit
from ..stage import Stage, together
from ..table import Table, seat_tables
from .crashes import kill, kill_under_load, playing


async def two_processes(stage: Stage) -> None:
    if not postgres_available() and os.environ.get("CI") != "true":
        stage.tally.skipped = "PostgreSQL is not installed"
        return
    async with AsyncExitStack() as stack:
        server = throwaway_postgres()
        url = await asyncio.to_thread(server.__enter__)
        stack.push_async_callback(asyncio.to_thread, server.__exit__, None, None, None)
        pool = asyncpg.create_pool(url, min_size=1, max_size=4)
        stage.stored.postgres = await stack.enter_async_context(pool)
        for shard in "01":
            bot = stage.add_bot(DATABASE_URL=url, SHARD_COUNT="2", SHARD_IDS=shard)
            stack.push_async_callback(bot.kill)
        # Both find an empty database, and only one may migrate it.
        await together(*map(stage.start, stage.bots))
        await _kill_one_under_load(stage)
        await _each_sends_only_its_own(stage)


def _by_shard(tables: list[Table]) -> list[list[Table]]:
    return [[t for t in tables if (t.guild.id >> 22) % 2 == shard] for shard in (0, 1)]


async def _kill_one_under_load(stage: Stage) -> None:
    tables = await seat_tables(stage, 6, deadline="2d")
    spared, killed = _by_shard(tables)
    async with playing(spared):
        await kill_under_load(stage, stage.bots[1], killed, stage.size(20, 3))
    for table in spared:
        # The last thing that it sent may still be on its way.
        await table.answered(table.changes[-1])
    await audit(*tables)


async def _each_sends_only_its_own(stage: Stage) -> None:
    [spared], [killed] = _by_shard(await seat_tables(stage, 2, nudge="5m"))
    for table in (killed, spared):
        await table.open_advance()
    await kill(stage, stage.bots[1], [killed])
    stage.skip(10 * 60)
    await stage.eventually(lambda: spared.saying("Still waiting"), "the live shard's nudge")
    await spared.settle()
    stage.tally.expect(not killed.saying("Still waiting"), "each delivers only its own reminders")
    await stage.start(stage.bots[1])
    await stage.eventually(lambda: killed.saying("Still waiting"), "the other one catches up")
    for table in (killed, spared):
        await audit(table, nudges=1)
        stage.tally.count(len(table.saying("Still waiting")), 1, "nudges")
