"""How a command's cost grows with the database, the log, the cast and the days."""

import gc
import tracemalloc
from collections import defaultdict
from collections.abc import Awaitable, Callable
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

from msgspec.structs import replace

from bot.services.advance import advancing, rolling
from bot.services.characters import editing, joining, sleeping, status
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.stored.limits import MAX_CAMPAIGNS_PER_SERVER
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.history import log, undo
from rules.registry import RULESETS
from rules.stats import usual_values
from tools.bench import samples
from tools.bench.figures import Figure, Trial, at_most, milliseconds
from tools.bench.samples import Sample

FEW, MANY = 100, 100_000
SERVERS = MANY // MAX_CAMPAIGNS_PER_SERVER
VISITS = 200
ADVANCES = 15
DAYS = 3
GUARDS = "Guard 1, Guard 2"
# For a cost that should not grow at all, and for one that may grow tenfold with its job.
FLAT, TENFOLD = at_most(1.5), at_most(12)


async def stored(trial: Trial) -> list[Figure]:
    few, many = trial.directory / "few.db", trial.directory / "many.db"
    tables = await crowd(trial.chance, many)
    await samples.store(few, tables[:FEW])

    def copy_of(table: Sample, offset: int) -> Callable[[int], Caller]:
        channel = table.campaign.channel_id + offset
        return lambda user: replace(table.caller(user), channel_id=channel)

    small, large = Stopwatch(), Stopwatch()
    async with samples.opened(few) as among_few, samples.opened(many) as among_many:
        for table in islice(cycle(tables[:FEW]), VISITS):
            await small.visit(among_few, table.gm, table.caller)
            offset = trial.chance.randrange(MANY // SERVERS)
            await large.visit(among_many, table.gm, copy_of(table, offset))
    return [large.beside(small, "among 100,000 campaigns, against 100")]


async def crowd(chance: Random, file: Path) -> list[Sample]:
    """Store 100,000 campaigns, and return each server's first, of which the rest are copies."""
    tables = [samples.under_way(chance, key) for key in islice(cycle(RULESETS), SERVERS)]
    await samples.store(file, tables)
    samples.multiply(file, MANY // SERVERS)
    return tables


async def long_log(trial: Trial) -> list[Figure]:
    figures = []
    for key in RULESETS:
        seed = trial.chance.random()
        new, old = samples.under_way(Random(seed), key), samples.under_way(Random(seed), key)
        samples.lengthen_log(old)
        new.play(new.gm, _add_guards)
        old.play(old.gm, _add_guards)
        files = trial.directory / f"new-{key}.db", trial.directory / f"old-{key}.db"
        await samples.store(files[0], [new])
        await samples.store(files[1], [old])
        short, long = Stopwatch(), Stopwatch()
        async with samples.opened(files[0]) as young, samples.opened(files[1]) as aged:
            for _ in range(VISITS // 2):
                await short.run("/log of newcomers", log.page(GUARDS)(young, new.caller(new.gm)))
                await long.run("/log of newcomers", log.page(GUARDS)(aged, old.caller(old.gm)))
                await short.visit(young, new.gm, new.caller)
                await long.visit(aged, old.gm, old.caller)
        figures.append(long.beside(short, "after 100,000 log entries, against none"))
    return [max(figures, key=lambda figure: figure.ratio)]


async def advance(trial: Trial) -> list[Figure]:
    """The bot rolls for everyone, so that every day is played. The worst ruleset counts."""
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
                    work = advancing.advance(f"{days}d", "auto")(campaigns, table.caller(table.gm))
                    costs[size, days].append(await cost(work))
                for name, shape in larger.items():
                    work = f"advance with 10× the {name}: {kind}"
                    ours, baseline = median(costs[shape]), median(costs[usual])
                    figures[work].append(Figure(work, ours, unit, TENFOLD, baseline))
    return [max(each, key=lambda figure: figure.ratio) for each in figures.values()]


class Stopwatch:
    """Collects the times of commands, by name."""

    def __init__(self) -> None:
        self._times: dict[str, list[float]] = defaultdict(list)

    async def run(self, command: str, work: Awaitable[object]) -> None:
        self._times[command].append(await milliseconds(work))

    async def visit(self, campaigns: Campaigns, gm: int, caller: Callable[[int], Caller]) -> None:
        """Time a round of commands, which leaves the game as it was."""

        def play(request: Callable, user: int = gm) -> Awaitable[object]:
            return request(campaigns, caller(user))

        await self.run("/status", play(status.status(None)))
        await self.run("/sleep", play(sleeping.sleep("Hero 1", "4h")))
        await self.run("/advance", play(advancing.advance(samples.USUAL_ADVANCE)))
        for player in (await campaigns.find(caller(gm))).game.world.awaited[:2]:
            await self.run("/roll", play(rolling.roll(None), player))
        await self.run("/log", play(log.page("")))
        await self.run("/log who", play(log.page("Hero 2, Hero 3")))

        await self.run("/undo", play(undo.undo()))
        await play(undo.undo())

    def beside(self, baseline: "Stopwatch", work: str) -> Figure:
        """The figure for the command whose median compares worst with the baseline's."""
        figures = (
            Figure(f"{command} {work}", median(times), "ms", FLAT, median(baseline._times[command]))
            for command, times in self._times.items()
        )
        return max(figures, key=lambda figure: figure.ratio)


def _add_guards(work: UnitOfWork) -> tuple[UnitOfWork, object]:
    """Two newcomers. They are benched, so that later advances add nothing to their log."""
    guards = joining.NewCharacter("Guard", npc=True, copies=2)
    work, _ = joining.add.act(work, guards, usual_values(work.rules.sheet.stats))
    return editing.edit.act(work, "npcs", editing.Edit(bench=True))


async def _peak_memory(work: Awaitable[object]) -> float:
    gc.collect(1)
    tracemalloc.start()
    try:
        await work
        return tracemalloc.get_traced_memory()[1] / 1024
    finally:
        tracemalloc.stop()
