"""Many tables play ordinary evenings on one process: how fast, and whether its memory is flat."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, cycle, islice, takewhile
from random import Random
from time import monotonic

from rules.registry import RULESETS
from tools.bench import stalls
from tools.bench.figures import (
    IN_TIME,
    Figure,
    Trial,
    at_least,
    at_most,
    cpu_seconds,
    resident_mebibytes,
)
from tools.bench.samples import PARTY, Sample
from tools.bench.seat import Seat, Timing, seated
from tools.loopback import Interaction

# An evening has about 15 actions, so one action in 75 draws a chart.
EVENINGS_TO_A_CHART = 5

SOAK_TABLES, SOAK_RATE, SOAK_MINUTES = 300, 77, 5

SUSTAINED_TABLES = 1000
# First a few tables play as fast as the bot answers. All the others then play at a share of that.
FLAT_OUT_TABLES, FLAT_OUT_SECONDS = 40, 8
HELD_SHARE, HELD_SECONDS = 0.6, 60

RATE = at_least(100)
MEMORY = at_most(1.15)
# Charts queue for one thread, which gets only what the event loop leaves of the core.
CHART = at_most(10_000)


class TimeUp(Exception):
    pass


class PacedSeat(Seat):
    """All seats share one timetable, `slots`. Each action waits for the next slot in it.

    An action is timed from its slot, so a bot that falls behind can't hide that by slowing us down.
    """

    slots: Iterator[float] = iter(monotonic, None)

    async def time(self, action: str, sent: Interaction, **options: bool) -> Interaction:
        if (slot := next(self.slots, None)) is None:
            raise TimeUp
        sent.delivered_at = slot
        await asyncio.sleep(slot - monotonic())
        return await super().time(action, sent, **options)


async def sustained(trial: Trial) -> list[Figure]:
    seconds = HELD_SECONDS / 12 if trial.planted else HELD_SECONDS
    tables = _tables(trial.chance, FLAT_OUT_TABLES + SUSTAINED_TABLES)
    async with seated(trial, tables, PacedSeat) as (bot, seats):
        first, rest = seats[:FLAT_OUT_TABLES], seats[FLAT_OUT_TABLES:]
        await first[0].slash("forecast")
        seats[0].fake.limit_requests()
        flat_out = await _play(trial.chance, first, FLAT_OUT_SECONDS)
        rate = HELD_SHARE * len(flat_out) / FLAT_OUT_SECONDS
        started, cpu = monotonic(), cpu_seconds(bot.pid)
        timings = await _play(trial.chance, rest, seconds, rate)
        busy, memory = (cpu_seconds(bot.pid) - cpu) / seconds, resident_mebibytes(bot.pid)
    plain = max(timing.milliseconds for timing in timings if not _has_chart(timing))
    chart = max((timing.milliseconds for timing in timings if _has_chart(timing)), default=0)
    return [
        Figure("actions at 1,000 tables, held for a minute", len(timings) / seconds, "/s", RATE),
        Figure("CPU in that minute", 100 * busy, "% of a core"),
        Figure("memory after that minute", memory, "MiB"),
        Figure("slowest reply with no chart in that minute", plain, "ms", IN_TIME),
        Figure("slowest chart in that minute", chart, "ms", CHART),
        stalls.figure("in that minute", bot, started, monotonic()),
    ]


async def soak(trial: Trial) -> list[Figure]:
    minute = 6 if trial.planted else 60
    async with seated(trial, _tables(trial.chance, SOAK_TABLES), PacedSeat) as (bot, seats):
        await seats[0].slash("forecast")
        started, cpu, seconds = monotonic(), cpu_seconds(bot.pid), SOAK_MINUTES * minute
        playing = asyncio.create_task(_play(trial.chance, seats, seconds, SOAK_RATE))
        await asyncio.sleep(minute)
        early = resident_mebibytes(bot.pid)
        await playing
        late = resident_mebibytes(bot.pid)
        busy = (cpu_seconds(bot.pid) - cpu) / seconds
    return [
        Figure("memory after five minutes of play, against one", late, "MiB", MEMORY, early),
        Figure(f"CPU in those minutes, at {SOAK_RATE} actions a second", 100 * busy, "% of a core"),
        stalls.figure("in those minutes", bot, started, monotonic()),
    ]


def _tables(chance: Random, number: int) -> list[Sample]:
    return [Sample(chance, key) for key in islice(cycle(RULESETS), number)]


async def _play(
    chance: Random, seats: Sequence[PacedSeat], seconds: float, rate: float | None = None
) -> list[Timing]:
    """At `rate` actions a second however the bot keeps up, or else as fast as it answers."""
    end = monotonic() + seconds
    times = count(monotonic(), 1 / rate) if rate else iter(monotonic, None)
    slots = takewhile(lambda slot: slot < end, times)
    for seat in seats:
        seat.slots = slots
    await asyncio.gather(*(_evenings(seat, Random(chance.random())) for seat in seats))
    return [timing for seat in seats for timing in seat.timings]


async def _evenings(seat: Seat, chance: Random) -> None:
    """Scenes come in any order, so that the tables don't keep in step."""
    scenes = [_stay_up, _sleep, _look, _slip, _chart]
    with suppress(TimeUp):
        while True:
            chance.shuffle(scenes)
            for scene in scenes:
                await scene(seat, chance)


async def _stay_up(seat: Seat, chance: Random) -> None:
    card = await seat.slash("advance", time=f"{chance.randint(20, 40)}h")
    for player in seat.awaited(card):
        await seat.tap(card, "Roll mine", player)
    await seat.panel(card, chance.choice(seat.players))


async def _sleep(seat: Seat, chance: Random) -> None:
    await seat.complete("sleep", "who", "par")
    await seat.open("sleep", who="party", may_refuse=True)
    await seat.slash("advance", time=f"{chance.randint(8, 16)}h", mode="auto")


async def _look(seat: Seat, chance: Random) -> None:
    await seat.panel(await seat.slash("status"))
    await seat.slash("log", chance.choice(seat.players))


async def _slip(seat: Seat, chance: Random) -> None:
    await seat.slash(
        "adjust", who=f"Hero {chance.randint(1, PARTY)}", awake=f"{chance.randint(1, 9)}h"
    )
    await seat.slash("undo")


async def _chart(seat: Seat, chance: Random) -> None:
    if not chance.randrange(EVENINGS_TO_A_CHART):
        await seat.slash("forecast", who="Hero 1, Hero 2, Hero 3, Hero 4, Hero 5, Hero 6")


def _has_chart(timing: Timing) -> bool:
    return timing.action.startswith("/forecast")
