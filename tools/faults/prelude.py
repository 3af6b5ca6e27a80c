"""Runs in the bot's process before `longwatch run`: a clock to move, and any planted bug."""

import asyncio
import os
import signal
from datetime import UTC, datetime, timedelta
from pathlib import Path
from pkgutil import resolve_name

import discord

from bot import cli
from bot.app import Longwatch
from bot.cogs import double_taps
from bot.delivery import reply, time_limit
from bot.services.notifications import outbox
from bot.store import database

from . import migrating

BUG = "FAULTS_BUG"
# A row that waits for the bot's time-outs sets this, to cut them to so many seconds.
TIME_OUT = "FAULTS_TIME_OUT"
CLOCK_FILE = "skipped-seconds"


def prepare(arguments: list[str]) -> int:
    _follow_clock_file()
    outbox.STORAGE_RETRY_SECONDS = database.LATER_SECONDS = 0.2
    # The rows tap as fast as they can, to reach the guards that lie behind this one.
    double_taps.SECONDS_APART = 0
    if seconds := os.environ.get(TIME_OUT):
        time_limit.SEND_SECONDS = reply.ANSWER_SECONDS = float(seconds)
    migrating.prepare()
    if address := os.environ[BUG]:
        resolve_name(address).plant()
    return cli.main(arguments)


def _follow_clock_file() -> None:
    """Put the bot's time of day ahead by the seconds that `Stage.skip` writes to the file."""
    file, set_up = Path(CLOCK_FILE), Longwatch.setup_hook

    def now() -> datetime:
        # Read at every call, since a command could arrive before a signal that it has changed.
        ahead = float(file.read_text()) if file.exists() else 0
        return datetime.now(UTC) + timedelta(seconds=ahead)

    async def listen(bot: Longwatch) -> None:
        # At this signal the dispatcher works out afresh how long to sleep.
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, bot.dispatch, "outbox_item")
        await set_up(bot)

    discord.utils.utcnow, Longwatch.setup_hook = now, listen
