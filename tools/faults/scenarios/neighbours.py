"""One server asks for the heaviest work that there is, and another must play on beside it."""

import asyncio
from time import monotonic

from tools.loopback import Interaction

from ..audit import audit_changes
from ..stage import Stage
from ..table import ROLL_THE_REST, Table, answers, was_accepted

# How much the bot may compute while a neighbour's command waits.
CPU_SECONDS = 1


async def _tireless(stage: Stage, count: int) -> Table:
    table = await Table.seated(stage, players=0, ruleset="other-suns")
    for number in range(count):
        stats = f"Human CON{8 + number} END999"
        await table.do(table.gm, "character add", name=f"Hero {number}", stats=stats)
    return table


async def _play_beside(heavy: Table, work: list[Interaction]) -> float:
    """Returns the CPU-seconds that it all took."""
    stage, tally = heavy.stage, heavy.stage.tally
    neighbour, waits, seconds = await Table.seated(stage), [], []
    started = stage.cpu_seconds
    stage.fake.deliver(*work)
    tally.faults += len(work)
    while not (waits and all(map(answers, work))):
        cpu, now = stage.cpu_seconds, monotonic()
        card = await neighbour.must(neighbour.advance())
        waits.append(stage.cpu_seconds - cpu)
        seconds.append(monotonic() - now)
        if (await neighbour.campaign()).game.world.is_waiting:
            await neighbour.must(neighbour.tap(neighbour.gm, card, ROLL_THE_REST))
        await asyncio.sleep(0.5)
    refused = [answers(each)[0].text for each in work if not was_accepted(each)]
    spent = stage.cpu_seconds - started
    tally.measured.append(
        f"the slowest /advance took {max(seconds):.2f} s, beside {spent:.1f} CPU-seconds "
        f"({len(refused)} of {len(work)} refused)"
    )
    tally.expect(max(waits) <= CPU_SECONDS, f"no wait behind {max(waits):.1f} CPU-seconds of work")
    tally.expect(not any("went wrong" in text for text in refused), "a result or a clear refusal")
    await audit_changes(neighbour)
    return spent


async def heavy_forecasts(stage: Stage) -> None:
    await stage.open()
    table = await _tireless(stage, 12)
    prepare, count = stage.fake.prepare.slash, stage.size(6, 1)
    forecasts = [prepare(table.gm, table.channel, "forecast", time="30d") for _ in range(count)]
    await _play_beside(table, forecasts)


async def long_rota(stage: Stage) -> None:
    await stage.open()
    table = await _tireless(stage, 2)
    await table.do(table.gm, "watch", who="party", duration="10y")
    await table.do(table.gm, "routine", who="party", pattern="cycle", awake="1m", asleep="8h")
    spent = await _play_beside(table, [table.command(table.gm, "advance", time="5y")])
    stage.tally.expect(spent <= 2 * CPU_SECONDS, f"a quick answer, not {spent:.1f} CPU-seconds")
