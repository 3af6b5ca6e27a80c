"""Importing and forgetting are whole or nothing, and storage grows only with what is kept."""

import asyncio

from tools.loopback import Interaction

from ..audit import audit_records
from ..stage import Stage
from ..table import STATS, Table, seat_tables, was_accepted

# Several times what one character takes, and a small part of a huge advance.
SMALL_STEP_BYTES = 4000


async def _table_with_a_long_log(stage: Stage, npcs: int, days: int) -> Table:
    table = await Table.seated(stage)
    await table.do(table.gm, "character add", name="Guard", stats=STATS, npc=True, copies=npcs)
    await table.do(table.gm, "advance", time=f"{days}d", mode="auto")
    return table


def _importing(table: Table, data: bytes) -> Interaction:
    return table.command(table.gm, "import", file=table.fake.upload("vigil.json", data))


async def _is_stored(table: Table, change: Interaction) -> bool:
    return (change.id,) in await table.stage.stored.of(table.id, "receipts", "interaction_id")


async def kills_in_an_import(stage: Stage) -> None:
    await stage.open()
    tally, source = stage.tally, await _table_with_a_long_log(stage, npcs=10, days=20)
    data, imported = await source.export(), (await source.campaign()).game.world.characters
    for number in range(stage.size(12, 3)):
        table = await Table.seated(stage)
        before = (await table.campaign()).game.world.characters
        stage.fake.deliver(change := _importing(table, data))
        if number % 3:
            await asyncio.sleep(stage.random.uniform(0, 0.3))
        else:
            await stage.eventually(lambda t=table, c=change: _is_stored(t, c), "it is stored")
        await stage.restart()
        tally.faults += 1
        stored = await _is_stored(table, change)
        tally.changes += stored
        tally.expect(stored or not was_accepted(change), "an acknowledged import is stored", "lost")
        found = (await table.campaign()).game.world.characters
        tally.expect(found == (imported if stored else before), "all of it or none")
        await audit_records(table)

    stage.fake.inject(503, route="download")
    tally.faults += 1
    [answer] = await table.send(change := _importing(table, data))
    tally.expect("attach it again" in answer.text, "a file that can't be fetched is refused")
    tally.expect(not await _is_stored(table, change), "and changes nothing")


async def kills_in_forgetting(stage: Stage) -> None:
    await stage.open()
    fake, tables = stage.fake, await seat_tables(stage, stage.size(10, 3), nudge="5m")
    home, leaver = tables[0], fake.add_user(tables[0].guild, "Leaver")
    for table in tables:
        table.guild.members[leaver] = []
        await table.do(leaver, "character add", name="Vex", stats=STATS, awake="22h")
        await table.do(leaver, "remind", time="9d", note="Feed the cat")
        await table.open_advance()
    stage.skip(5 * 60)
    for table in tables:
        await table.settle()

    async def forgetting() -> Interaction:
        [question] = await home.send(fake.prepare.slash(leaver, home.channel, "me", forget=True))
        return fake.click(leaver, question, custom_id="lw:forget:")

    for _ in range(stage.size(5, 2)):
        await forgetting()
        await asyncio.sleep(stage.random.uniform(0, 0.03))
        await stage.restart()
        stage.tally.faults += 1
    answer = await home.answered(await forgetting())
    stage.tally.expect("is removed" in answer.text, f"asking again finishes it, not: {answer.text}")
    for table in tables:
        await table.settle()
        await audit_records(table)
        stage.tally.expect(leaver.id not in (await table.campaign()).game.world.awaited, "rolled")
    left = stage.stored.everything()
    stage.tally.expect(str(leaver.id) not in left and "Feed the cat" not in left, "no trace")


async def undone_imports(stage: Stage) -> None:
    await stage.open()
    data = await (await _table_with_a_long_log(stage, npcs=10, days=20)).export()
    table = await Table.seated(stage)
    for _ in range(stage.size(10, 2)):
        await table.must(_importing(table, data))
        await table.do(table.gm, "undo")
        stage.tally.faults += 1
    # Until the next change, Redo could bring the last one back.
    await table.do(table.gm, "sleep", who="Ash")
    logs = await stage.stored.of(table.id, "log", "DISTINCT epoch")
    stage.tally.count(len(logs), 1, "logs kept")
    [(size,)] = await stage.stored.of(table.id, "steps", "max(length(snapshot))")
    stage.tally.expect(size < SMALL_STEP_BYTES, f"no import's undo step is kept, but {size} bytes")


async def steps_after_a_huge_advance(stage: Stage) -> None:
    await stage.open()
    table = await _table_with_a_long_log(stage, npcs=stage.size(200, 40), days=30)
    before, steps = await table.campaign(), stage.size(10, 4)
    for number in range(steps):
        await table.do(table.gm, "wake" if number % 2 else "sleep", who="Ash")
        stage.tally.faults += 1
    sizes = dict(await stage.stored.of(table.id, "steps", "depth, length(snapshot)"))
    largest = max(size for depth, size in sizes.items() if depth > before.last_step)
    stage.tally.expect(largest < SMALL_STEP_BYTES, f"a small step, not {largest:,} bytes")
    stage.tally.measured.append(f"the largest undo step of a /sleep or /wake has {largest:,} bytes")
    for _ in range(steps + 1):
        await table.do(table.gm, "undo")
    clock = (await table.campaign()).game.world.clock
    stage.tally.expect(clock == table.start, "undo keeps its full depth", "lost")
