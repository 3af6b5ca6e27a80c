"""Rows that play through Discord's interface, on a fresh process with its event loop watched."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from itertools import cycle, product

from rules.registry import RULESETS
from tools.bench import samples, stalls
from tools.bench.figures import Figure, Trial
from tools.bench.seat import Seat, Timing
from tools.bench.tour import tour
from tools.loopback import BotProcess, FakeDiscord
from tools.loopback.interactions import ACK_SECONDS

LARGE = 200
IN_TIME_MS = 1000 * ACK_SECONDS
FORECAST_MS = 2000
NEIGHBOUR_MS = 500
LISTING = "{:>9}{:>9}  {:<18}{}"


async def everything(trial: Trial) -> list[Figure]:
    async with _seated(trial, product(RULESETS, (samples.PARTY, LARGE))) as (bot, seats):
        for seat in seats:
            await tour(seat)
    held = stalls.read(bot.log)
    stalled = {t: stalls.longest(held, t.start, t.end) for seat in seats for t in seat.timings}
    _list_worst_first(stalled)
    slowest = max(timing.milliseconds for timing in stalled)
    return [
        Figure(f"slowest of those {len(stalled)} actions", slowest, IN_TIME_MS, "ms"),
        Figure("longest stall among them", max(stalled.values()), stalls.LONGEST_MS, "ms"),
    ]


async def forecast(trial: Trial) -> list[Figure]:
    first, later = [], []
    for key in RULESETS:
        async with _seated(trial, [(key, samples.PARTY)]) as (_, (seat,)):
            for times in (first, later):
                if not (await seat.slash("forecast", time="7d")).attachments:
                    raise AssertionError("The forecast came without its chart")
                times.append(seat.timings[-1].milliseconds)
    return [
        Figure("a week's forecast, first of its process", max(first), FORECAST_MS, "ms"),
        Figure("a week's forecast, later", max(later), FORECAST_MS, "ms"),
    ]


async def downtime(trial: Trial) -> list[Figure]:
    async with _seated(trial, product(RULESETS, [LARGE])) as (_, seats):
        for seat in seats:
            await seat.slash("advance", time="365d", mode="downtime")
    slowest = max(seat.timings[-1].milliseconds for seat in seats)
    return [Figure("a year of downtime for 200 characters", slowest, IN_TIME_MS, "ms")]


async def neighbours(trial: Trial) -> list[Figure]:
    """One table plays on while others take an advance near the largest that is allowed."""
    shapes = [(next(iter(RULESETS)), samples.PARTY), *product(RULESETS, [LARGE])]

    async def work_hard(seats: Sequence[Seat]) -> None:
        for seat in seats:
            card = await seat.slash("advance", time="120d", mode="auto")
            await seat.tap(card, "Details")
            await seat.slash("status")
            await seat.tap(await seat.slash("undo"), "Redo")

    async with _seated(trial, shapes) as (bot, (light, *heavy)):
        work, commands = asyncio.create_task(work_hard(heavy)), cycle(("sleep", "wake"))
        while not work.done():
            await light.slash(next(commands), light.players[0])
        await work
    slowest = max(timing.milliseconds for timing in light.timings)
    stall = stalls.longest(stalls.read(bot.log), light.timings[0].start, light.timings[-1].end)
    return [
        Figure("slowest command beside a heavy campaign", slowest, NEIGHBOUR_MS, "ms"),
        Figure("longest stall beside it", stall, stalls.LONGEST_MS, "ms"),
    ]


@asynccontextmanager
async def _seated(
    trial: Trial, shapes: Iterable[tuple[str, int]]
) -> AsyncIterator[tuple[BotProcess, list[Seat]]]:
    """A running bot, with a campaign of each ruleset and size."""
    tables = [samples.Sample(trial.chance, key, size) for key, size in shapes]
    await samples.store(trial.directory / samples.DATABASE, tables)
    async with FakeDiscord() as fake:
        seats = [Seat(fake, table) for table in tables]
        async with BotProcess(fake, trial.directory, prelude=stalls.PROBE) as bot:
            yield bot, seats


def _list_worst_first(stalled: dict[Timing, float]) -> None:
    """Each action once, with its slowest campaign and its longest stall in any."""
    print("\n" + LISTING.format("reply ms", "stall ms", "slowest in", "action"))
    slowest: dict[str, Timing] = {}
    for timing in sorted(stalled, key=lambda timing: -timing.milliseconds):
        slowest.setdefault(timing.action, timing)
    for action, timing in slowest.items():
        stall = max(held for other, held in stalled.items() if other.action == action)
        print(LISTING.format(f"{timing.milliseconds:.0f}", f"{stall:.0f}", timing.campaign, action))
    print(flush=True)
