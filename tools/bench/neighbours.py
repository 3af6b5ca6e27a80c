"""One table plays on, while others give the bot the heaviest work that they may."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import cycle

from rules.registry import RULESETS
from tools.bench import samples, stalls
from tools.bench.figures import Figure, Trial
from tools.bench.seat import Seat, offers, seated
from tools.bench.wide import IN_TIME_MS

UNNOTICED_MS = 500


async def heavy_play(trial: Trial) -> list[Figure]:
    async def play(seat: Seat) -> None:
        if len(seat.players) == samples.LARGE:
            card = await seat.slash("advance", time="120d", mode="auto")
        else:
            await seat.slash("routine", pattern="cycle", who="party", awake="5m", asleep="1m")
            card = await seat.slash("advance", time="7d")
            if offers(card, "Roll the rest"):
                await seat.tap(card, "Roll the rest")
        await seat.tap(card, "Details")
        await seat.slash("status")
        await seat.tap(await seat.slash("undo"), "Redo")

    tables = samples.small_and_large(trial.chance)
    return await _beside(trial, "the heaviest advances", tables, play, UNNOTICED_MS)


async def archive(trial: Trial) -> list[Figure]:
    """An import is one transaction, so every other write waits for the whole of it."""

    async def transfer(seat: Seat) -> None:
        await seat.tap(await seat.slash("log"), "Download")
        (export,) = (await seat.slash("export")).attachments
        await seat.slash("import", file=export)

    table = samples.under_way(trial.chance, trial.chance.choice(list(RULESETS)))
    samples.lengthen_log(table)
    return await _beside(trial, "a long log's transfer", [table], transfer, IN_TIME_MS)


async def _beside(
    trial: Trial,
    name: str,
    tables: Sequence[samples.Sample],
    work: Callable[[Seat], Awaitable[None]],
    limit: float,
) -> list[Figure]:
    bystander = samples.Sample(trial.chance, trial.chance.choice(list(RULESETS)))
    commands = cycle(("sleep", "wake"))
    async with seated(trial, [bystander, *tables]) as (bot, (light, *heavy)):
        for seat in heavy:
            busy = asyncio.ensure_future(work(seat))
            while not busy.done():
                await light.slash(next(commands), light.players[0])
            await busy
    slowest = max(timing.milliseconds for timing in light.timings)
    stall = stalls.longest(stalls.read(bot.log), light.timings[0].start, light.timings[-1].end)
    return [
        Figure(f"slowest command beside {name}", slowest, limit, "ms"),
        Figure(f"longest stall beside {name}", stall, stalls.LONGEST_MS, "ms"),
    ]
