"""One server asks for the heaviest work that there is, and another must play on beside it."""

import asyncio
from math import inf
from time import monotonic
from typing import NamedTuple

from tools.bench import heavy
from tools.loopback import Interaction

from ..audit import audit_changes
from ..stage import Stage
from ..table import ROLL_THE_REST, Table, answers, was_accepted

# How much the bot may compute while a neighbour's command waits.
WAIT_CPU_SECONDS = 1
# How much it may compute for a command that should be cheap, or refused quickly.
QUICK_CPU_SECONDS = 1


class Wait(NamedTuple):
    seconds: float
    cpu_seconds: float


async def _tireless(stage: Stage, count: int) -> Table:
    """Characters with so much END that they never drop, and so never stop rolling."""
    table = await Table.seated(stage, players=0, ruleset="other-suns")
    for number in range(count):
        stats = f"Human CON{8 + number} END999"
        await table.do(table.gm, "character add", name=f"Hero {number}", stats=stats)
    return table


async def _play_beside(busy: Table, work: list[Interaction], most_cpu_seconds: float = inf) -> None:
    """Send the busy table's work, and play at another table until all of it is answered."""
    stage, tally = busy.stage, busy.stage.tally
    neighbour, waits = await Table.seated(stage), []
    started = stage.cpu_seconds
    stage.fake.deliver(*work)
    tally.faults += len(work)
    while not (waits and all(map(answers, work))):
        waits.append(await _play_an_advance(neighbour))
        await asyncio.sleep(0.5)
        spent = stage.cpu_seconds - started
        tally.require(spent <= most_cpu_seconds, f"a quick answer, not {spent:.1f} CPU-seconds")
    refused = [answers(each)[0].text for each in work if not was_accepted(each)]
    tally.measured.append(
        f"{spent:.1f} CPU-seconds, with {len(refused)} of {len(work)} refused. The other table's "
        f"slowest /advance took {max(wait.seconds for wait in waits):.2f} s"
    )
    longest = max(wait.cpu_seconds for wait in waits)
    tally.expect(longest <= WAIT_CPU_SECONDS, f"no wait behind {longest:.1f} CPU-seconds of work")
    tally.expect(not any("went wrong" in text for text in refused), "a result or a clear refusal")
    await audit_changes(neighbour)


async def _play_an_advance(table: Table) -> Wait:
    """Gives how long the `/advance` took. Its rolls are then made, ready for the next one."""
    cpu_seconds, started = table.stage.cpu_seconds, monotonic()
    card = await table.must(table.advance())
    wait = Wait(monotonic() - started, table.stage.cpu_seconds - cpu_seconds)
    if (await table.campaign()).game.world.is_waiting:
        await table.must(table.tap(table.gm, card, ROLL_THE_REST))
    return wait


async def heavy_forecasts(stage: Stage) -> None:
    await stage.open()
    table = await _tireless(stage, 12)
    prepare, count = stage.fake.prepare.slash, stage.size(6, 1)
    forecasts = [prepare(table.gm, table.channel, "forecast", time="30d") for _ in range(count)]
    await _play_beside(table, forecasts)


async def long_advance(stage: Stage) -> None:
    """Each character would go to bed millions of times."""
    await stage.open()
    table = await _tireless(stage, 2)
    await table.do(table.gm, "routine", who="party", pattern="cycle", awake="1m", asleep="1m")
    await _play_beside(table, [table.command(table.gm, "advance", time="5y")], QUICK_CPU_SECONDS)


async def long_watch_of_a_crowd(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage, players=0, ruleset="dnd-5e-2024")
    await _watch_for_ten_years(table, characters=100, stats="CON+2")


async def long_watch_under_a_hard_rule(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage, players=0, ruleset="house", rule_file=heavy.RULE_FILE)
    await _watch_for_ten_years(table, characters=6, stats="VIGOUR10")


async def _watch_for_ten_years(table: Table, characters: int, stats: str) -> None:
    """A cheap reply and a quick refusal both pass."""
    for number in range(characters):
        await table.do(table.gm, "character add", name=f"Hero {number}", stats=stats)
    watch = table.command(table.gm, "watch", who="party", duration="10y")
    await _play_beside(table, [watch], QUICK_CPU_SECONDS)
