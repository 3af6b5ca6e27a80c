"""How a command's cost grows with the database, the log, the cast and the days."""

import gc
import tracemalloc
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

from bot.services import advancing, history, logbook, rolling, sleeping, status
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.store.writes import Op, Write
from rules.registry import RULESETS
from tools.bench import samples
from tools.bench.figures import Figure, Trial, milliseconds
from tools.bench.samples import Sample

FEW, MANY = 100, 100_000
LONG_LOG = 100_000
VISITS = 200
ADVANCES = 15
DAYS = 3


async def stored(trial: Trial) -> list[Figure]:
    few, many = trial.directory / "few.db", trial.directory / "many.db"
    tables = await crowd(trial.chance, many)
    await samples.store(few, tables)

    def copy_of(table: Sample, offset: int) -> Callable[[int], Caller]:
        guild, channel = table.campaign.guild_id + offset, table.campaign.channel_id + offset
        return lambda user: replace(table.caller(user), guild_id=guild, channel_id=channel)

    small, large = Stopwatch(), Stopwatch()
    async with samples.opened(few) as among_few, samples.opened(many) as among_many:
        for table in islice(cycle(tables), VISITS):
            await small.visit(among_few, table.gm, table.caller)
            offset = trial.chance.randrange(MANY // FEW)
            await large.visit(among_many, table.gm, copy_of(table, offset))
    return [large.beside(small, "among 100,000 campaigns, beside 100")]


async def crowd(chance: Random, file: Path) -> list[Sample]:
    """Store 100,000 campaigns, and return the hundred that the others are copies of."""
    tables = [_under_way(chance, key) for key in islice(cycle(RULESETS), FEW)]
    await samples.store(file, tables)
    samples.multiply(file, MANY // FEW)
    return tables


async def long_log(trial: Trial) -> list[Figure]:
    figures = []
    for key in RULESETS:
        seed = trial.chance.random()
        new, old = _under_way(Random(seed), key), _under_way(Random(seed), key)
        _lengthen_log(old)
        files = trial.directory / f"new-{key}.db", trial.directory / f"old-{key}.db"
        await samples.store(files[0], [new])
        await samples.store(files[1], [old])
        short, long = Stopwatch(), Stopwatch()
        async with samples.opened(files[0]) as young, samples.opened(files[1]) as aged:
            for _ in range(VISITS // 2):
                await short.visit(young, new.gm, new.caller)
                await long.visit(aged, old.gm, old.caller)
        figures.append(long.beside(short, "after 100,000 log entries, beside none"))
    return [max(figures, key=lambda figure: figure.ratio)]


async def advance(trial: Trial) -> list[Figure]:
    """The bot rolls for everyone, so that every day is played. The worse ruleset counts."""
    usual = (samples.PARTY, DAYS)
    larger = {"characters": (10 * samples.PARTY, DAYS), "days": (samples.PARTY, 10 * DAYS)}
    figures = defaultdict(list)
    async with samples.opened(trial.directory / samples.DATABASE) as campaigns:
        for key in RULESETS:
            for cost, unit, kind in ((milliseconds, "ms", "time"), (_peak_memory, "KiB", "memory")):
                costs = defaultdict(list)
                for size, days in [usual, *larger.values()] * ADVANCES:
                    table = Sample(trial.chance, key, size)
                    await campaigns.database.commit(table.writes)
                    act = partial(advancing.advance, time=f"{days}d", mode="auto")
                    work = campaigns.play(table.caller(table.gm), act, slow=True)
                    costs[size, days].append(await cost(work))
                for name, shape in larger.items():
                    work = f"advance with 10× the {name}: {kind}"
                    pair = median(costs[shape]), median(costs[usual])
                    figures[work].append(Figure(work, *pair, unit, 12))
    return [max(each, key=lambda figure: figure.ratio) for each in figures.values()]


class Stopwatch:
    def __init__(self) -> None:
        self._times: dict[str, list[float]] = defaultdict(list)

    async def visit(self, campaigns: Campaigns, gm: int, caller: Callable[[int], Caller]) -> None:
        """Time a round of commands, which leaves the game as it was."""

        async def run(command: str, work: Awaitable[object]) -> None:
            self._times[command].append(await milliseconds(work))

        def play(act: Callable, user: int = gm) -> Awaitable[object]:
            return campaigns.play(caller(user), act)

        await run("/status", play(lambda turn: status.status(turn, None)))
        await run("/sleep", play(lambda turn: sleeping.sleep(turn, "Hero 1", "4h")))
        await run("/advance", play(lambda turn: advancing.advance(turn, samples.USUAL_ADVANCE)))
        for player in (await campaigns.find(caller(gm))).game.awaited[:2]:
            await run("/roll", play(lambda turn: rolling.roll(turn, None), player))
        await run("/log", logbook.page(campaigns, caller(gm), ""))
        await run("/log who", logbook.page(campaigns, caller(gm), "Hero 2, Hero 3"))
        await run("/undo", history.undo(campaigns, caller(gm)))
        await history.undo(campaigns, caller(gm))

    def beside(self, baseline: "Stopwatch", work: str) -> Figure:
        """The command that compares worst."""
        figures = (
            Figure(f"{command} {work}", median(times), median(baseline._times[command]), "ms", 1.5)
            for command, times in self._times.items()
        )
        return max(figures, key=lambda figure: figure.ratio)


def _under_way(chance: Random, ruleset: str) -> Sample:
    table = Sample(chance, ruleset)
    table.play(table.gm, lambda turn: advancing.advance(turn, "12h", "auto"))
    return table


def _lengthen_log(table: Sample) -> None:
    """Repeat its entries until there are 100,000."""
    rows = cycle([row for op, row in table.writes if op is Op.ADD_LOG])
    positions = range(table.campaign.log_size, LONG_LOG)
    table.writes += [Write(Op.ADD_LOG, next(rows) | {"position": each}) for each in positions]
    table.campaign = replace(table.campaign, log_size=LONG_LOG)
    table.play(table.gm, lambda turn: None)


async def _peak_memory(work: Awaitable[object]) -> float:
    gc.collect(1)
    tracemalloc.start()
    try:
        await work
        return tracemalloc.get_traced_memory()[1] / 1024
    finally:
        tracemalloc.stop()
