"""Rows that play through Discord's interface, on a fresh process with its event loop watched."""

import sys

from rules.registry import RULESETS
from tools.bench import heavy, stalls
from tools.bench.figures import IN_TIME, Figure, Trial, at_most, cpu_seconds
from tools.bench.samples import LARGE, PARTY, Sample, small_and_large
from tools.bench.seat import Timing, seated
from tools.bench.tour import left_out, tour

FORECAST = at_most(2000)
HEAVIEST_FORECAST = at_most(3)
LISTING = "{:>9}{:>9}  {:<20}{}"


async def everything(trial: Trial) -> list[Figure]:
    async with seated(trial, small_and_large(trial.chance)) as (bot, seats):
        for seat in seats:
            await tour(seat)
    for size in (PARTY, LARGE):
        timings = [timing for s in seats if len(s.players) == size for timing in s.timings]
        if missing := left_out(seats[0].fake.commands, timings):
            raise AssertionError(f"With {size} characters, the tour leaves out {missing}")
    held = stalls.read(bot.log)
    stalled = {t: stalls.longest(held, t.start, t.end) for seat in seats for t in seat.timings}
    _list_worst_first(stalled)
    slowest = max(timing.milliseconds for timing in stalled)
    return [
        Figure(f"slowest of {len(stalled):,} actions of every kind", slowest, "ms", IN_TIME),
        Figure("longest stall among them", max(stalled.values()), "ms", stalls.TARGET),
    ]


async def forecast(trial: Trial) -> list[Figure]:
    tables = [heavy.tireless(trial.chance), *(Sample(trial.chance, key) for key in RULESETS)]
    async with seated(trial, tables) as (bot, (tireless, *seats)):
        for seat in (seats[0], *seats):
            if not (await seat.slash("forecast", time="7d")).attachments:
                raise AssertionError("The forecast came without its chart")
        cpu = cpu_seconds(bot.pid)
        await tireless.open("forecast", time="30d", may_refuse=True)
        cpu = cpu_seconds(bot.pid) - cpu
    first, *later = (timing.milliseconds for seat in seats for timing in seat.timings)
    return [
        Figure("a week's forecast, the first of its process", first, "ms", FORECAST),
        Figure("slowest week's forecast after that", max(later), "ms", FORECAST),
        Figure("CPU for a 30-day forecast of 12 with END 999", cpu, "s", HEAVIEST_FORECAST),
    ]


async def downtime(trial: Trial) -> list[Figure]:
    async with seated(trial, [Sample(trial.chance, key, LARGE) for key in RULESETS]) as (_, seats):
        for seat in seats:
            await seat.slash("advance", time="365d", mode="downtime")
    slowest = max(seat.timings[-1].milliseconds for seat in seats)
    return [Figure("a year of downtime for 200 characters", slowest, "ms", IN_TIME)]


def _list_worst_first(stalled: dict[Timing, float]) -> None:
    """List each action with its slowest time and longest stall, on standard error."""
    lines = [LISTING.format("reply ms", "stall ms", "slowest in", "action")]
    slowest: dict[str, Timing] = {}
    for timing in sorted(stalled, key=lambda timing: -timing.milliseconds):
        slowest.setdefault(timing.action, timing)
    for action, timing in slowest.items():
        stall = max(held for other, held in stalled.items() if other.action == action)
        reply = f"{timing.milliseconds:.0f}"
        lines.append(LISTING.format(reply, f"{stall:.0f}", timing.campaign, action))
    print(*lines, sep="\n", file=sys.stderr)
