"""One table plays on, while others give the bot the heaviest work that they may."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from rules.registry import HOUSE, RULESETS
from tools.bench import heavy, samples, stalls
from tools.bench.figures import IN_TIME_MS, Figure, Trial
from tools.bench.samples import LARGE, Sample
from tools.bench.seat import Seat, Timing, offers, seated
from tools.loopback import Message

ADVANCE_MS = 1000
UNNOTICED_MS = 500
# The largest advance holds SQLite's one writer, and then frees all that it made at once.
GUARD = 2.5

Work = Callable[[Seat], Awaitable[None]]


async def heavy_play(trial: Trial) -> list[Figure]:
    """Each is on a server of its own, and all start together."""
    chance = trial.chance
    jobs = {
        Sample(chance, "dark-heresy", LARGE): _long_advance,
        Sample(chance, "other-suns"): _naps,
        heavy.tireless(chance): _forecasts,
        Sample(chance, HOUSE, heavy.FORECAST_CAST): _hard_rules,
        Sample(chance, "dnd-5e-2024", LARGE): _best_rota,
    }
    timings, stall = await _beside(trial, "the heaviest work", jobs)
    advances = [timing for timing in timings if timing.action.startswith("/advance")]
    return [
        Figure("slowest /advance beside the heaviest work", _slowest(advances), ADVANCE_MS, "ms"),
        Figure("slowest command beside it", _slowest(timings), UNNOTICED_MS, "ms", guard=GUARD),
        stall._replace(guard=GUARD),
    ]


async def archive(trial: Trial) -> list[Figure]:
    """An import is one transaction, so every other write waits for the whole of it."""

    async def transfer(seat: Seat) -> None:
        await seat.tap(await seat.slash("log"), "Download")
        (export,) = (await seat.slash("export")).attachments
        await seat.slash("import", file=export)

    table = samples.under_way(trial.chance, trial.chance.choice(list(RULESETS)))
    samples.lengthen_log(table)
    name = "a long log's transfer"
    timings, stall = await _beside(trial, name, {table: transfer})
    return [Figure(f"slowest command beside {name}", _slowest(timings), IN_TIME_MS, "ms"), stall]


async def _long_advance(seat: Seat) -> None:
    await _look_back(seat, await seat.slash("advance", time="120d", mode="auto"))


async def _naps(seat: Seat) -> None:
    await seat.slash("routine", pattern="cycle", who="party", awake="5m", asleep="1m")
    card = await seat.slash("advance", time="7d")
    if offers(panel := await seat.panel(card), "Roll the rest"):
        await seat.tap(panel, "Roll the rest")
    await _look_back(seat, card)


async def _forecasts(seat: Seat) -> None:
    """One is refused for its size once its allowance is spent, and one nearly is."""
    asked = (seat.open("forecast", time=time, may_refuse=True) for time in ("30d", "7d"))
    await asyncio.gather(*asked)


async def _hard_rules(seat: Seat) -> None:
    await seat.slash("campaign rules", file=seat.fake.upload("hard.toml", heavy.RULE_FILE))
    await seat.open("forecast", time="30d", may_refuse=True)
    await _look_back(seat, await seat.slash("advance", time="14d", mode="auto"))


async def _best_rota(seat: Seat) -> None:
    await seat.slash("watch", who=heavy.LARGEST_SEARCHED_ROTA, every="1d")


async def _look_back(seat: Seat, card: Message) -> None:
    await seat.tap(await seat.panel(card), "GM details")
    await seat.slash("status")
    await seat.tap(await seat.slash("undo"), "Redo")


async def _beside(trial: Trial, name: str, jobs: dict[Sample, Work]) -> tuple[list[Timing], Figure]:
    """The bystander's timings, and the longest stall."""
    bystander = Sample(trial.chance, trial.chance.choice(list(RULESETS)))
    async with seated(trial, [bystander, *jobs]) as (bot, (light, *others)):
        if trial.planted:
            light.fake.ack_seconds = 60
        busy = asyncio.gather(*(work(s) for work, s in zip(jobs.values(), others, strict=True)))
        while not busy.done():
            await light.slash("sleep", light.players[0])
            await light.slash("wake", light.players[0])
            await light.slash("advance", time=samples.USUAL_ADVANCE)
            await light.slash("undo")
            await asyncio.sleep(0.05)
        await busy
    timings = light.timings
    return timings, stalls.figure(f"beside {name}", bot, timings[0].start, timings[-1].end)


def _slowest(timings: Sequence[Timing]) -> float:
    return max(timing.milliseconds for timing in timings)
