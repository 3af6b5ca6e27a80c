"""Runs in the bot's process before `longwatch run`: a clock to move, and any planted bug."""

import asyncio
import os
import signal
from datetime import UTC, datetime, timedelta
from pathlib import Path

import discord

from bot import cli
from bot.app import Longwatch
from bot.delivery import discord_io, reply
from bot.services.notifications import outbox
from bot.store import database

from . import bugs, migrating

BUG = "FAULTS_BUG"
# Set where a row waits for time-outs, to make them this many seconds.
TIME_OUT = "FAULTS_TIME_OUT"
CLOCK_FILE = "skipped-seconds"


def prepare(arguments: list[str]) -> int:
    _follow_clock_file()
    outbox.STORAGE_RETRY_SECONDS = database.LATER_SECONDS = 0.2
    if seconds := os.environ.get(TIME_OUT):
        discord_io.SEND_SECONDS = reply.ANSWER_SECONDS = float(seconds)
    migrating.prepare()
    if name := os.environ[BUG]:
        getattr(bugs, name)()
    return cli.main(arguments)


def _follow_clock_file() -> None:
    file, set_up = Path(CLOCK_FILE), Longwatch.setup_hook

    def read_clock() -> None:
        ahead = timedelta(seconds=float(file.read_text()) if file.exists() else 0)
        discord.utils.utcnow = lambda: datetime.now(UTC) + ahead

    async def listen(bot: Longwatch) -> None:
        def skip() -> None:
            read_clock()
            # The dispatcher then works out afresh how long to sleep.
            bot.dispatch("outbox_item")

        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, skip)
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR2, read_clock)
        read_clock()
        await set_up(bot)

    Longwatch.setup_hook = listen
