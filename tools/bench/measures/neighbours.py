"""One server plays on, while others give the bot the heaviest work that they may."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from itertools import cycle
from random import Random
from statistics import median

from rules.registry import HOUSE, RULESETS
from tools.bench import heavy, samples, stalls
from tools.bench.figures import IN_TIME, Figure, Trial, at_most
from tools.bench.samples import LARGE, Sample
from tools.bench.seat import Seat, Timing, offers, seated
from tools.loopback import Message

ADVANCE = at_most(1000)
ANY_COMMAND = at_most(500)
LONGER_COMMAND = at_most(4, small_enough=1000)
ROUNDS_ALONE = 5
PAUSE_SECONDS = 0.05

Job = Callable[[Seat], Awaitable[None]]


async def quick_commands(trial: Trial) -> list[Figure]:
    name = "the heaviest work"
    timings, stall = await _quick_commands_beside(trial, name, _heaviest_jobs(trial.chance))
    advances = [timing for timing in timings if timing.action.startswith("/advance")]
    return [
        Figure(f"slowest /advance beside {name}", _slowest(advances), "ms", ADVANCE),
        Figure(f"slowest command beside {name}", _slowest(timings), "ms", ANY_COMMAND),
        stall,
    ]


async def longer_commands(trial: Trial) -> list[Figure]:
    """These need threads too, so they compete with the heaviest work for the interpreter."""
    jobs = _heaviest_jobs(trial.chance)
    bystanders = [Sample(trial.chance, key) for key in RULESETS]
    async with seated(trial, [*bystanders, *jobs]) as (_, seats):
        seats, others = seats[: len(bystanders)], seats[len(bystanders) :]
        for seat in seats * ROUNDS_ALONE:
            await _forecast_and_advance(seat)
        alone = _take_timings(seats)
        async with _running(jobs, others) as busy:
            for seat in cycle(seats):
                await _forecast_and_advance(seat)
                if busy.done():
                    break
        beside = _take_timings(seats)
    commands = {"/forecast": "week-long /forecast", "/advance": "30-day /advance"}
    return [_worst(command, name, alone, beside) for command, name in commands.items()]


async def archive(trial: Trial) -> list[Figure]:
    """An import is one transaction, so every other write waits for the whole of it."""

    async def transfer(seat: Seat) -> None:
        await seat.tap(await seat.slash("log"), "Download")
        (export,) = (await seat.slash("export")).attachments
        await seat.slash("import", file=export)

    table = samples.under_way(trial.chance, trial.chance.choice(list(RULESETS)))
    samples.lengthen_log(table)
    name = "a long log's transfer"
    timings, stall = await _quick_commands_beside(trial, name, {table: transfer})
    return [Figure(f"slowest command beside {name}", _slowest(timings), "ms", IN_TIME), stall]


def _heaviest_jobs(chance: Random) -> dict[Sample, Job]:
    """Each is on a server of its own."""
    return {
        heavy.largest_party(chance): _long_advance,
        Sample(chance, "other-suns"): _naps,
        heavy.tireless(chance): _forecasts,
        Sample(chance, HOUSE, heavy.FORECAST_CAST): _hard_rules,
        Sample(chance, "dnd-5e-2024", LARGE): _best_rota,
    }


async def _long_advance(seat: Seat) -> None:
    await _look_back(seat, await seat.slash("advance", time=heavy.LONGEST_ADVANCE, mode="auto"))


async def _naps(seat: Seat) -> None:
    await seat.slash("routine", pattern="cycle", who="party", awake="5m", asleep="1m")
    card = await seat.slash("advance", time="7d")
    if offers(panel := await seat.panel(card), "Roll the rest"):
        await seat.tap(panel, "Roll the rest")
    await _look_back(seat, card)


async def _forecasts(seat: Seat) -> None:
    """The first uses up all the work that a forecast is allowed. The second nearly does."""
    asked = (seat.open("forecast", time=time, may_refuse=True) for time in ("30d", "7d"))
    await asyncio.gather(*asked)


async def _hard_rules(seat: Seat) -> None:
    await seat.slash("campaign rules", file=seat.fake.upload("hard.toml", heavy.RULE_FILE))
    await seat.open("forecast", time="30d", may_refuse=True)
    await _look_back(seat, await seat.slash("advance", time="14d", mode="auto"))


async def _best_rota(seat: Seat) -> None:
    await seat.slash("watch", who=heavy.LARGEST_SEARCHED_ROTA, every="1d")


async def _look_back(seat: Seat, card: Message) -> None:
    """Everything that loads, replays or stores a large advance again."""
    await seat.tap(await seat.panel(card), "GM details")
    await seat.slash("status")
    await seat.tap(await seat.slash("undo"), "Redo")


@asynccontextmanager
async def _running(jobs: dict[Sample, Job], seats: Sequence[Seat]) -> AsyncIterator[asyncio.Future]:
    """Start all of the jobs together. If one fails, its error is raised at the end."""
    busy = asyncio.gather(*(job(seat) for job, seat in zip(jobs.values(), seats, strict=True)))
    yield busy
    await busy


async def _quick_commands_beside(
    trial: Trial, name: str, jobs: dict[Sample, Job]
) -> tuple[list[Timing], Figure]:
    """The timings of a table that plays until the jobs are over, and the longest stall."""
    bystander = Sample(trial.chance, trial.chance.choice(list(RULESETS)))
    async with (
        seated(trial, [bystander, *jobs]) as (bot, (seat, *others)),
        _running(jobs, others) as busy,
    ):
        while not busy.done():
            await seat.slash("sleep", seat.players[0])
            await seat.slash("wake", seat.players[0])
            await seat.slash("advance", time=samples.USUAL_ADVANCE)
            await seat.slash("undo")
            await asyncio.sleep(PAUSE_SECONDS)
    timings = seat.timings
    return timings, stalls.figure(f"beside {name}", bot, timings[0].start, timings[-1].end)


async def _forecast_and_advance(seat: Seat) -> None:
    await seat.slash("forecast", time="7d")
    await seat.slash("advance", time="30d", mode="auto")
    await seat.slash("undo")
    await asyncio.sleep(PAUSE_SECONDS)


def _take_timings(seats: Sequence[Seat]) -> dict[tuple[str, str], list[float]]:
    """Their milliseconds so far, by command and campaign. The seats then start afresh."""
    taken = defaultdict(list)
    for seat in seats:
        for timing in seat.timings:
            taken[timing.action.split()[0], timing.campaign].append(timing.milliseconds)
        seat.timings.clear()
    return taken


def _worst(command: str, name: str, alone: dict, beside: dict) -> Figure:
    """Each ruleset's slowest time is compared with its own median when alone."""
    work = f"slowest {name} beside the heaviest work, against itself alone"
    figures = [
        Figure(work, max(times), "ms", LONGER_COMMAND, median(alone[timed, campaign]))
        for (timed, campaign), times in beside.items()
        if timed == command
    ]
    return max(figures, key=lambda figure: (figure.is_missed, figure.ours))


def _slowest(timings: Sequence[Timing]) -> float:
    return max(timing.milliseconds for timing in timings)
