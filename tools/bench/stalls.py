"""Starts a bot with `probe` inside it, and reads the stalls that `probe` logs."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tools.bench.figures import Figure, Trial, at_most
from tools.loopback import BotProcess, FakeDiscord

TARGET = at_most(50)


class Stall(NamedTuple):
    """`start` and `end` come from `time.monotonic()`, which is the same in every process."""

    start: float
    end: float
    cpu_seconds: float


def watched(fake: FakeDiscord, trial: Trial, **options: str) -> BotProcess:
    env = {"BENCH_PLANTED": trial.planted}
    return BotProcess(fake, trial.directory, env=env, prelude=f"{__package__}.probe", **options)


def read(log: str) -> list[Stall]:
    if " ERROR " in log:
        raise AssertionError(f"The bot logged an error:\n{log[log.index(' ERROR ') :][:4000]}")
    return [Stall(*map(float, times)) for times in re.findall(r"held (\S+) (\S+) (\S+);", log)]


def longest(stalls: Iterable[Stall], start: float, end: float) -> float:
    """The milliseconds of the longest stall that overlaps this period."""
    within = (stall for stall in stalls if start <= stall.end and stall.start <= end)
    return 1000 * max((stall.cpu_seconds for stall in within), default=0)


def figure(when: str, bot: BotProcess, start: float, end: float) -> Figure:
    return Figure(f"longest stall {when}", longest(read(bot.log), start, end), "ms", TARGET)
