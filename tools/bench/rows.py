"""Every row of the benchmark, by the name that selects it."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from bot.running import tune_interpreter
from tools.bench import planted
from tools.bench.figures import Figure, Trial
from tools.bench.measures import growth, idle, lateness, mixed, neighbours, odds, rolls, taps, wide


class Row(NamedTuple):
    measure: Callable[[Trial], Awaitable[list[Figure]]]
    # A fault, and how many of the row's first figures it must fail.
    fault: Callable[[], None] | None = None
    catchers: int = 1
    # A busy second core hardly moves its ratios, so it runs during the `soak`.
    shares: bool = False


SOAK = "soak"
ROWS = {
    "taps": Row(taps.measure, planted.each_commit_takes_3_ms_more, catchers=2),
    "rolls": Row(rolls.measure, planted.each_commit_takes_3_ms_more, catchers=2),
    "sustained": Row(mixed.sustained, planted.each_answer_takes_20_ms_more),
    "neighbours": Row(neighbours.heavy_play, planted.heavy_work_stays_on_the_loop),
    "reminders": Row(lateness.measure),
    "forecast": Row(wide.forecast),
    "downtime": Row(wide.downtime),
    "odds": Row(odds.parties),
    SOAK: Row(mixed.soak, planted.each_answer_leaks_20_kb),
    "memory": Row(idle.memory, planted.charts_load_at_start, shares=True),
    "idle": Row(idle.hour, shares=True),
    "campaigns": Row(growth.stored, shares=True),
    "log": Row(growth.long_log, shares=True),
    "advance": Row(growth.advance, shares=True),
    "archive": Row(neighbours.archive, shares=True),
    "wide": Row(wide.everything, shares=True),
}


def run_row(name: str, seed: int, directory: Path, *, plant: bool) -> list[Figure]:
    row, fault = ROWS[name], ""
    tune_interpreter()
    if plant:
        # Here for a row that calls the services, and by name for one that starts a bot.
        row.fault()
        fault = row.fault.__name__
    return asyncio.run(row.measure(Trial(Random(seed), directory, fault)))
