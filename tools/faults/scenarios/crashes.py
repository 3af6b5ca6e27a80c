"""SIGKILL: at random moments, in mid-send, and inside a migration."""

import asyncio
import signal
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import count

from tools.loopback import BotExited, BotProcess

from ..audit import audit, note_unrecorded
from ..migrating import KILL_AFTER, LATER_RELEASE
from ..stage import Stage, together
from ..table import REPLY, Table, seat_tables

TABLES = 6
# The time to the next kill is counted in changes, so a slow machine tries as much as a fast one.
MOST_CHANGES_BETWEEN_KILLS = 60
START_SECONDS = 0.4


@asynccontextmanager
async def playing(tables: Iterable[Table]) -> AsyncIterator[None]:
    games = [asyncio.create_task(table.play()) for table in tables]
    try:
        yield
    finally:
        for game in games:
            game.cancel()
        await together(*games)


async def kill(stage: Stage, bot: BotProcess, tables: Iterable[Table]) -> None:
    await bot.kill()
    stage.tally.faults += 1
    for table in tables:
        await note_unrecorded(table)


async def kill_under_load(stage: Stage, bot: BotProcess, tables: list[Table], kills: int) -> None:
    for number in range(1, kills + 1):
        last = _changes(tables) + stage.random.randrange(MOST_CHANGES_BETWEEN_KILLS)
        async with playing(tables):
            await stage.eventually(lambda n=last: _changes(tables) > n, "play goes on", "wrong")
            await asyncio.sleep(stage.random.uniform(0, 0.02))
            await kill(stage, bot, tables)
        if number % 10 == 0:
            # One more kill during start-up, while it sends what the last process left.
            await bot.start()
            await asyncio.sleep(stage.random.uniform(0, START_SECONDS))
            await kill(stage, bot, tables)
        await stage.start(bot)


async def random_kills(stage: Stage) -> None:
    await stage.open()
    tables = await seat_tables(stage, TABLES, deadline="2d")
    await kill_under_load(stage, stage.bot, tables, stage.size(200, 12))
    await audit(*tables)


async def kills_in_mid_send(stage: Stage) -> None:
    await stage.open()
    fake = stage.fake
    # Each is the faults to inject. The bot is killed when the last of them strikes.
    cuts = [
        [("hang", REPLY)],
        [("lose_answer", REPLY)],
        [("hang", "send")],
        [("lose_answer", "send")],
        # The reply fails, so the dispatcher is cut off in posting the card.
        [(404, REPLY), ("lose_answer", "send")],
    ]
    for cut in cuts:
        table = await Table.seated(stage)
        await table.must(table.remind())
        faults = [fake.inject(effect, route=route) for effect, route in cut]
        fake.deliver(table.advance())
        await faults[-1].hit(stage.patience)
        await stage.eventually(lambda t=table: _has_advanced(t), "the advance is stored")
        await kill(stage, stage.bot, [table])
        fake.clear_faults()
        await stage.start(stage.bot)
        await audit(table)


async def kills_in_first_migration(stage: Stage) -> None:
    await _kill_after_each_statement(stage, stage.add_bot())
    table = await Table.seated(stage)
    await table.open_advance()
    await audit(table)


async def kills_in_later_migration(stage: Stage) -> None:
    await stage.open()
    tables = await seat_tables(stage, 2, deadline="2d")
    for table in tables:
        await table.must(table.remind())
        await table.open_advance()
    await stage.bot.kill()
    stage.bot.env[LATER_RELEASE] = "1"
    await _kill_after_each_statement(stage, stage.bot)
    for (times,) in await stage.stored.rows("SELECT migrated FROM campaigns"):
        stage.tally.count(times, 1, "times that a campaign was migrated")
    stage.tally.expect(list(stage.directory.glob("backups/*.db")), "a backup comes first")
    await audit(*tables)


async def _kill_after_each_statement(stage: Stage, bot: BotProcess) -> None:
    """Start again and again on the same file, each time getting further, until one is through."""
    stride = stage.size(1, 3)
    for statements in count(stage.random.randint(1, stride), stride):
        bot.env[KILL_AFTER] = str(statements)
        await bot.start()
        try:
            await bot.ready()
        except BotExited:
            killed = await bot.wait() == -signal.SIGKILL
            stage.tally.require(killed, f"the migration runs again; it said: {bot.log[-300:]}")
            stage.tally.faults += 1
        else:
            break
    del bot.env[KILL_AFTER]
    await stage.restart()


def _changes(tables: list[Table]) -> int:
    return sum(len(table.changes) for table in tables)


async def _has_advanced(table: Table) -> bool:
    return (await table.campaign()).game.world.card is not None
