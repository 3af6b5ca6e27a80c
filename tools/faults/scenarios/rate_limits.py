"""Discord tells the whole bot to wait, for longer than the bot's own time limit on a request."""

import asyncio
import socket
from functools import partial

import aiohttp

from bot.services.notifications.outbox import OUTAGE

from ..audit import audit
from ..prelude import TIME_OUT
from ..stage import Stage
from ..table import ROLL_MINE, Table, drawing, seat_tables

# The example in Discord's docs, which is just past the bot's 60 seconds.
LONG_WAIT = 64.57
SHORT_WAIT, SHORT_TIME_OUT = 6.57, 3


async def _until_refused(stage: Stage, route: str) -> None:
    def refused() -> bool:
        return any(request.status == 429 for request in stage.fake.requests(route))

    await stage.eventually(refused, "the bot runs into the rate limit", "wrong")
    stage.tally.faults += 1


async def long_global_limit(stage: Stage) -> None:
    """One table's note draws the 429. That table and others play on while the bot waits."""
    wait = SHORT_WAIT if stage.short else LONG_WAIT
    await stage.open(**({TIME_OUT: str(SHORT_TIME_OUT)} if stage.short else {}))
    tables = await seat_tables(stage, 3)
    stage.fake.block_requests(wait)
    limit_ends = asyncio.create_task(asyncio.sleep(wait))
    for table in [*tables, *tables]:
        if table.advances:
            await table.do(table.gm, "roll", who="party")
        await table.must(table.remind())
        await table.must(table.advance())
        if not stage.tally.faults:
            await _until_refused(stage, "send")
    await limit_ends
    await audit(*tables)
    for table in tables:
        posted = [message.id for text in table.notes for message in table.saying(text)]
        stage.tally.expect(posted == sorted(posted), "notes come in the order they fell due")
    stage.tally.count(stage.fake.invalid_requests()[429], 1, "answers of 429")


async def edit_held_back(stage: Stage) -> None:
    """A card's edit waits out a 429. Meanwhile a tap, which is exempt, draws a newer card."""
    await stage.open()
    table = await Table.seated(stage)
    card, (ash, bel, _) = await table.open_advance(), table.players
    stage.fake.block_requests(SHORT_WAIT)
    await table.do(ash, "roll")
    await _until_refused(stage, "edit")
    await table.must(table.tap(bel, card, ROLL_MINE))
    tapped, earlier_edits = drawing(card.controls), len(stage.fake.requests("edit"))
    await audit(table)
    for edit in stage.fake.requests("edit")[earlier_edits:]:
        controls = [control for row in edit.body["components"] for control in row["components"]]
        # The reply to /roll is edited too, and has no card's buttons.
        drawn = drawing(controls) or tapped
        stage.tally.expect(drawn >= tapped, "no late edit covers a newer one")


async def health_check(stage: Stage) -> None:
    """It fails while nothing that is due goes out, whether requests wait or keep failing."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    await stage.open(HEALTH_PORT=str(port))
    fake, expect = stage.fake, stage.tally.expect

    async def is_healthy() -> bool:
        async with aiohttp.request("GET", f"http://127.0.0.1:{port}/health") as answer:
            return answer.ok

    table = await Table.seated(stage, nudge="1h")
    await table.open_advance()
    stage.skip(30 * 60)
    expect(await is_healthy(), "an idle bot is healthy")

    held = fake.inject("hang", route="send")
    stage.skip(32 * 60)
    await held.hit(stage.patience)
    stage.tally.faults += 1
    expect(not await is_healthy(), "the health check fails while a due nudge can't go")
    held.clear()
    await table.settle()
    expect(await is_healthy(), "it passes once the nudge has gone")

    table = await Table.seated(stage)
    await table.must(table.remind())
    outage = fake.inject(503, route="send")
    await table.must(table.advance())
    stage.skip(2 * 60)
    await stage.eventually(partial(_has_failed_often, table), "the note is tried again", "wrong")
    stage.tally.faults += outage.hits
    expect(not await is_healthy(), "the health check fails while a note keeps failing")
    outage.clear()
    await audit(table)
    expect(await is_healthy(), "it passes once the note has gone")


async def _has_failed_often(table: Table) -> bool:
    attempts = await table.stage.stored.of(table.id, "reminders", "attempts")
    return any(count >= OUTAGE for (count,) in attempts)
