"""What the bot costs while nobody plays: its memory, and its queries."""

import asyncio
import sys
from asyncio.subprocess import PIPE

import simcord
from sqlalchemy import Engine, event

from bot.app import create_bot
from bot.settings import Settings
from tools.bench import samples, stalls
from tools.bench.figures import Figure, Trial, at_most, resident_mebibytes
from tools.bench.measures import growth
from tools.loopback import FakeDiscord

# The libraries that an idle bot needs. Matplotlib and Alembic load only when they are first used.
LIBRARIES = (
    "aiosqlite, cachetools, discord.ext.commands, filelock, msgspec, pydantic_settings,"
    " sqlalchemy.dialects.sqlite, sqlalchemy.ext.asyncio"
)
BARE = f"import {LIBRARIES}; print(flush=True); input()"
SETTLE_SECONDS = 2
HOUR = 3600
MEMORY = at_most(1.2)


async def memory(trial: Trial) -> list[Figure]:
    tables = await growth.crowd(trial.chance, trial.directory / samples.DATABASE)
    async with FakeDiscord() as fake:
        for table in tables:
            guild = fake.add_guild(id=table.campaign.guild_id)
            channel = fake.add_channel(guild, id=table.campaign.channel_id)
        async with stalls.watched(fake, trial) as bot:
            await fake.slash(fake.add_user(guild), channel, "status").reply()
            await asyncio.sleep(SETTLE_SECONDS)
            ours = resident_mebibytes(bot.pid)
    bare = await asyncio.create_subprocess_exec(sys.executable, "-c", BARE, stdin=PIPE, stdout=PIPE)
    await bare.stdout.readline()
    theirs = resident_mebibytes(bare.pid)
    await bare.communicate(b"\n")
    return [Figure("idle memory, against the libraries alone", ours, "MiB", MEMORY, theirs)]


async def hour(trial: Trial) -> list[Figure]:
    """An hour of SimCord's virtual time, with nudges and deadlines stored for later days."""
    file = trial.directory / samples.DATABASE
    tables = samples.awaiting_rolls(trial.chance, growth.FEW, pace="post")
    await samples.store(file, tables)
    statements = []

    def trace(connection, _record):
        connection.run_async(lambda driver: driver.set_trace_callback(statements.append))

    bot = create_bot(Settings(database_url=f"sqlite:///{file}", _env_file=None))
    event.listen(Engine, "connect", trace)
    async with simcord.run(bot) as env:
        await env.advance_time(1)
        if not (any("FROM reminders" in each for each in statements) and bot.dispatcher.is_running):
            raise AssertionError("The bot did not start, or its queries are not being counted")
        statements.clear()
        for _ in range(HOUR // 10):
            await env.advance_time(10)
        queries = len(statements)
        await bot.dispatcher.stop(grace=1)
        await bot.database.close()
    event.remove(Engine, "connect", trace)
    return [Figure("an idle hour", queries, "queries", at_most(0))]
