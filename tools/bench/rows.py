"""Every row of the benchmark, by the name that selects it."""

import asyncio
from pathlib import Path
from random import Random

from bot.running import tune_interpreter
from tools.bench import growth, idle, lateness, neighbours, odds, rolls, taps, wide
from tools.bench.figures import Figure, Trial


async def _odds(trial: Trial) -> list[Figure]:
    times = {key: odds.measure(key, trial.chance.getrandbits(32)) for key in odds.GAMES}
    return [
        Figure(f"a party's odds beside icepool, {key}", 1 / ours, 1 / theirs, "/s", 2, True)
        for key, (ours, theirs) in times.items()
    ]


ROWS = {
    "rolls": rolls.measure,
    "taps": taps.measure,
    "reminders": lateness.measure,
    "odds": _odds,
    "campaigns": growth.stored,
    "log": growth.long_log,
    "advance": growth.advance,
    "memory": idle.memory,
    "idle": idle.hour,
    "forecast": wide.forecast,
    "downtime": wide.downtime,
    "neighbours": neighbours.heavy_play,
    "archive": neighbours.archive,
    "wide": wide.everything,
}


def run_row(name: str, seed: int, directory: Path) -> list[Figure]:
    tune_interpreter()
    return asyncio.run(ROWS[name](Trial(Random(seed), directory)))
