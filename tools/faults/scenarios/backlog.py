"""A restart finds more overdue nudges than Discord lets a bot send at once."""

import asyncio
import shutil
from random import Random
from time import monotonic

from tools.bench import samples
from tools.loopback import Channel

from ..prelude import TIME_OUT
from ..stage import Stage, together
from ..table import Table

# Requests that may go between a command and its card's edit: three seconds' worth.
OVERTAKING = 150
# Long enough for a second wave of requests, if the bot didn't wait for the first one's answers.
STALL_SECONDS = 8


async def _overdue(stage: Stage, count: int) -> list[Channel]:
    """Stop the bot, store campaigns that wait for rolls, and let their nudges fall due."""
    await stage.bot.kill()
    chance = Random(stage.random.random())
    tables = await asyncio.to_thread(samples.awaiting_rolls, chance, count)
    async with samples.opened(stage.stored.file) as campaigns:
        await campaigns.database.commit([write for table in tables for write in table.writes])
    fake, campaigns = stage.fake, [table.campaign for table in tables]
    channels = [fake.add_channel(fake.add_guild(id=c.guild_id), id=c.channel_id) for c in campaigns]
    stage.skip(60 * 60)
    stage.tally.faults += count
    fake.limit_requests()
    return channels


async def _all_arrive(stage: Stage, channels: list[Channel]) -> None:
    def nudged() -> int:
        return sum(bool(channel.history) for channel in channels)

    # A slow machine may take its time, so long as nudges keep coming.
    while (so_far := nudged()) < len(channels):
        await asyncio.sleep(0.2)
        await stage.eventually(lambda n=so_far: nudged() > n, "every nudge arrives")
    stage.tally.count(sum(len(c.history) for c in channels), len(channels), "nudges")
    refusals = stage.fake.invalid_requests()
    stage.tally.expect(not refusals, f"no 429, but {dict(refusals)}")


async def overdue_nudges(stage: Stage) -> None:
    await stage.open()
    channels = await _overdue(stage, stage.size(3000, 200))
    started = monotonic()
    await stage.start(stage.bot)
    memory = stage.resident_mebibytes
    await _all_arrive(stage, channels)
    seconds = max(channel.history[0].created_at for channel in channels) - started
    stage.tally.measured.append(
        f"{len(channels):,} in {seconds:.0f} s from the process's start, while its memory went "
        f"from {memory:.0f} to {stage.resident_mebibytes:.0f} MiB"
    )


async def stalled_link(stage: Stage, **env: str) -> None:
    """Nothing gets through for a while, and then all that was sent reaches Discord at once."""
    await stage.open(**env)
    channels = await _overdue(stage, 200)
    await stage.start(stage.bot)
    await stage.eventually(lambda: stage.fake.requests("send"), "the nudges start", "wrong")
    with stage.fake.stalled():
        await asyncio.sleep(STALL_SECONDS)
    await _all_arrive(stage, channels)


async def stall_past_the_time_out(stage: Stage) -> None:
    await stalled_link(stage, **{TIME_OUT: "3"})


async def two_processes(stage: Stage) -> None:
    """They share Discord's limit. Each has a copy of the database, and serves its own shard."""
    await stage.open()
    channels = await _overdue(stage, stage.size(600, 200))
    for shard in "01":
        file = shutil.copy(stage.stored.file, stage.directory / f"shard-{shard}.db")
        stage.add_bot(DATABASE_URL=f"sqlite:///{file}", SHARD_COUNT="2", SHARD_IDS=shard)
    await together(*map(stage.start, stage.bots[1:]))
    await _all_arrive(stage, channels)


async def live_play(stage: Stage) -> None:
    await stage.open()
    # This table's nudge falls due after all the others.
    table = await Table.seated(stage, nudge="50m")
    card = await table.open_advance()
    channels = await _overdue(stage, stage.size(1000, 400))
    await stage.start(stage.bot)
    await table.do(table.gm, "roll", who="party")
    before = len(stage.fake.requests("send"))
    await stage.eventually(lambda: card.edits, "the card is edited")
    edit = stage.fake.requests("edit", channel=table.channel)[0]
    ahead = sum(request.at < edit.at for request in stage.fake.requests("send")[before:])
    stage.tally.expect(ahead <= OVERTAKING, f"the edit goes first, not after {ahead} nudges")
    stage.tally.measured.append(f"a card's edit went after {ahead} of {len(channels):,} nudges")
    await _all_arrive(stage, channels)
    await table.settle()
    stale = [message for message in table.channel.messages if "Still waiting" in message.text]
    stage.tally.expect(not stale, "no nudge stands for rolls that were made while it waited")
