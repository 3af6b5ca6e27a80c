"""What the bot costs while nobody plays: its memory, and its queries."""

import asyncio
import sys
from asyncio.subprocess import PIPE
from pathlib import Path

import simcord
from sqlalchemy import Engine, event

from bot.app import create_bot
from bot.settings import Settings
from tools.bench import growth, samples
from tools.bench.figures import Figure, Trial
from tools.loopback import BotProcess, FakeDiscord

BARE = "import discord, sqlalchemy; print(flush=True); input()"
SETTLE_SECONDS = 2
HOUR = 3600


async def memory(trial: Trial) -> list[Figure]:
    tables = await growth.crowd(trial.chance, trial.directory / samples.DATABASE)
    async with FakeDiscord() as fake:
        for table in tables:
            guild = fake.add_guild(id=table.campaign.guild_id)
            channel = fake.add_channel(guild, id=table.campaign.channel_id)
        async with BotProcess(fake, trial.directory) as bot:
            await fake.slash(fake.add_user(guild), channel, "status").reply()
            await asyncio.sleep(SETTLE_SECONDS)
            ours = _resident(bot.pid)
    bare = await asyncio.create_subprocess_exec(sys.executable, "-c", BARE, stdin=PIPE, stdout=PIPE)
    await bare.stdout.readline()
    theirs = _resident(bare.pid)
    await bare.communicate(b"\n")
    return [Figure("idle memory, beside the bare imports", ours, theirs, "MiB", 1.3)]


async def hour(trial: Trial) -> list[Figure]:
    """An hour of SimCord's virtual time, with nudges and deadlines stored for later days."""
    file = trial.directory / samples.DATABASE
    tables = samples.awaiting_rolls(trial.chance, growth.FEW, pace="post")
    await samples.store(file, tables)
    statements = []

    def count(_connection, _cursor, statement, *_):
        statements.append(statement)

    bot = create_bot(Settings(database_url=f"sqlite:///{file}", _env_file=None))
    event.listen(Engine, "before_cursor_execute", count)
    async with simcord.run(bot) as env:
        await env.advance_time(1)
        if not (statements and bot.dispatcher.is_running):
            raise AssertionError("The bot did not start, or its queries are not being counted")
        statements.clear()
        for _ in range(HOUR // 10):
            await env.advance_time(10)
        queries = len(statements)
        await bot.dispatcher.stop(grace=1)
        await bot.database.close()
    event.remove(Engine, "before_cursor_execute", count)
    return [Figure("an idle hour", queries, 0, "queries")]


def _resident(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
