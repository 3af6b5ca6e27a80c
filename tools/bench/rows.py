"""Every row of the benchmark, by the name that selects it."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from bot.running import tune_interpreter
from tools.bench import planted
from tools.bench.figures import Figure, Trial
from tools.bench.measures import (
    disk,
    growth,
    idle,
    lateness,
    mixed,
    neighbours,
    odds,
    rolls,
    taps,
    wide,
)


class Row(NamedTuple):
    measure: Callable[[Trial], Awaitable[list[Figure]]]
    # What `--planted` patches into the bot for this row.
    fault: Callable[[], None] | None = None
    # How many of the row's figures, from the first, must then miss their targets.
    catchers: int = 1
    # To save time, a row that a busy second core hardly affects runs during the long `soak`.
    runs_beside_soak: bool = False


SOAK = "soak"
ROWS = {
    "taps": Row(taps.measure, planted.each_commit_takes_3_ms_more),
    "rolls": Row(rolls.measure, planted.each_commit_takes_3_ms_more, catchers=2),
    "sustained": Row(mixed.sustained, planted.each_answer_takes_20_ms_more),
    "neighbours": Row(neighbours.quick_commands, planted.heavy_work_stays_on_the_loop),
    "threads": Row(neighbours.longer_commands, planted.heavy_work_never_gives_way),
    "reminders": Row(lateness.measure),
    "forecast": Row(wide.forecast),
    "downtime": Row(wide.downtime),
    "odds": Row(odds.parties),
    SOAK: Row(mixed.soak, planted.each_answer_leaks_20_kb),
    "memory": Row(idle.memory, planted.charts_load_at_start, runs_beside_soak=True),
    "idle": Row(idle.hour, runs_beside_soak=True),
    "campaigns": Row(growth.stored, runs_beside_soak=True),
    "log": Row(growth.long_log, runs_beside_soak=True),
    "advance": Row(growth.advance, runs_beside_soak=True),
    "disk": Row(disk.growth, planted.log_entries_get_a_row_each, runs_beside_soak=True),
    "archive": Row(neighbours.archive, runs_beside_soak=True),
    "wide": Row(wide.everything, runs_beside_soak=True),
}


def run_row(name: str, seed: int, directory: Path, *, plant: bool) -> list[Figure]:
    row, fault = ROWS[name], ""
    tune_interpreter()
    if plant:
        # This plants it in the present process. A row that starts a bot passes its name on.
        row.fault()
        fault = row.fault.__name__
    return asyncio.run(row.measure(Trial(Random(seed), directory, fault)))
