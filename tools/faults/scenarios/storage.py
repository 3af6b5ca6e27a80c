"""The database fails under a running bot. It must say so, and claim no success."""

import asyncio
import resource
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from tools.loopback import BotExited, BotProcess

from ..audit import audit
from ..stage import Stage
from ..table import Table, was_accepted


@contextmanager
def _full_disk(stage: Stage) -> Iterator[None]:
    """No file of the bot's can be written to, its log included."""
    usual = resource.prlimit(stage.bot.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(stage.bot.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(stage.bot.pid, resource.RLIMIT_FSIZE, usual)


async def _refused(table: Table, cause: str) -> None:
    table.stage.expects_errors = True
    tally, advance = table.stage.tally, table.advance()
    [answer] = await table.send(advance)
    tally.faults += 1
    tally.expect(not was_accepted(advance), "no success is claimed", "lost")
    tally.expect(cause in answer.text, f"the reply says '{cause}', not: {answer.text}")


async def _will_not_start(stage: Stage, bot: BotProcess, cause: str) -> None:
    stage.tally.faults += 1
    await bot.start()
    try:
        await bot.ready()
    except BotExited:
        clear = cause in bot.log and "Traceback" not in bot.log and await bot.wait() == 1
        stage.tally.expect(clear, f"it exits with 1 and says '{cause}', not: {bot.log}")
    else:
        stage.tally.expect(False, f"it doesn't start, because of '{cause}'")


async def full_disk(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage)
    with _full_disk(stage):
        await _refused(table, "disk is full")
        stage.tally.expect(was_accepted(await table.status(table.gm)), "reading still works")
    await table.open_advance()
    await audit(table)


async def full_disk_with_outbox_due(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage, nudge="5m", deadline="1h")
    await table.open_advance()
    stage.expects_errors = True
    with _full_disk(stage):
        stage.skip(5 * 60)
        await stage.eventually(lambda: table.saying("Still waiting"), "the nudge arrives")
        for _ in range(stage.size(10, 4)):
            stage.tally.faults += 1
            stage.fake.forget_nonces()
            stage.skip(5 * 60)
            await asyncio.sleep(0.3)
        stage.tally.count(len(table.saying("Still waiting")), 1, "nudges")
        stage.skip(60 * 60)
    await audit(table, nudges=1)
    stage.tally.count(len(table.saying("deadline passed")), 1, "deadline messages")


async def locked_file(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage)
    with closing(sqlite3.connect(stage.stored.file)) as other:
        other.execute("BEGIN IMMEDIATE")
        await _refused(table, "locked")
    await table.open_advance()
    await audit(table)


async def corrupt_file(stage: Stage) -> None:
    await stage.open()
    table, file = await Table.seated(stage), stage.stored.file
    with closing(sqlite3.connect(file)) as other:
        # Everything goes into the main file, and the bot's cached pages go out of date.
        other.execute("PRAGMA user_version = 1")
        other.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    whole = file.read_bytes()
    with file.open("r+b") as damaged:
        damaged.seek(100)
        damaged.write(stage.random.randbytes(len(whole) - 100))
    await _refused(table, "corrupt")
    await stage.bot.kill()
    await _will_not_start(stage, stage.add_bot(), "corrupt")
    file.write_bytes(whole)
    await stage.start(stage.bot)
    await table.open_advance()
    await audit(table)


async def second_process(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage)
    await _will_not_start(stage, second := stage.add_bot(), "another Longwatch")
    await second.kill()
    await table.open_advance()
    await audit(table)
