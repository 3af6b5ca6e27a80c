"""Reads what `probe` logged: each time that the bot's event loop was held."""

import re
from collections.abc import Iterable
from typing import NamedTuple

LONGEST_MS = 50
PROBE = f"{__package__}.probe"


class Stall(NamedTuple):
    """Times are `time.monotonic()` readings, which processes share."""

    start: float
    end: float


def read(log: str) -> list[Stall]:
    if " ERROR " in log:
        raise AssertionError(f"The bot logged an error:\n{log[log.index(' ERROR ') :][:4000]}")
    return [Stall(*map(float, times)) for times in re.findall(r"held (\S+) (\S+);", log)]


def longest(stalls: Iterable[Stall], start: float, end: float) -> float:
    """The milliseconds of the longest that falls between these times."""
    return 1000 * max(
        (s.end - s.start for s in stalls if start <= s.end and s.start <= end), default=0
    )
