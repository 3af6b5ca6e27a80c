"""Ids and timestamps, as Discord's JSON has them."""

from itertools import count
from time import time
from typing import Any

from discord.utils import DISCORD_EPOCH

Json = dict[str, Any]

LONG_AGO = "2020-01-01T00:00:00+00:00"

_serial = count()


def snowflake(seconds_ahead: float = 0) -> int:
    """A new id. Its top bits say when it was made."""
    return (int((time() + seconds_ahead) * 1000) - DISCORD_EPOCH) << 22 | next(_serial) % (1 << 22)
