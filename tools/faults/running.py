"""Runs rows, each on a stage of its own."""

import asyncio
import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

from tools.loopback import FakeDiscord, ForkServer

from .rows import Row
from .stage import Stage
from .tally import Stuck, Tally

# Most rows spend their time waiting for a back-off or a restart.
ROWS_AT_ONCE = 5
# This is less than the bot's time limit on a send, so waiting behind a hung one counts as a loss.
PATIENCE = 45
# Many planted bugs show as something that never happens, and each such row waits this long.
PLANTED_PATIENCE = 15
# Only a row that hangs takes this long, even on a busy machine.
LONGEST_ROW = 1800
# discord.py reports an ordinary reconnection as an error.
ERROR_LINE = re.compile(r" ERROR (?!discord\.shard).*")


class Plan(NamedTuple):
    seed: int
    short: bool
    planted: bool


async def run_rows(rows: Sequence[Row], plan: Plan) -> list[Tally]:
    turns = asyncio.Semaphore(ROWS_AT_ONCE)

    async def in_turn(row: Row) -> Tally:
        async with turns:
            return await (_run_with_its_bug if plan.planted else _run_row)(row, plan, forks)

    async with ForkServer([f"{__package__}.prelude", "asyncpg"]) as forks:
        return await asyncio.gather(*map(in_turn, rows))


async def _run_with_its_bug(row: Row, plan: Plan, forks: ForkServer) -> Tally:
    """A wait that runs out shows the bug only if a sound bot would have been in time."""
    tally = await _run_row(row, plan, forks, row.bug.address)
    if tally.waited_in_vain and not tally.error:
        sound = await _run_row(row, plan, forks)
        if sound.found_any or sound.error:
            tally.error = "It timed out, and it fails without the bug too."
    return tally


async def _run_row(row: Row, plan: Plan, forks: ForkServer, bug: str = "") -> Tally:
    tally, started = Tally(), monotonic()
    patience = PLANTED_PATIENCE if plan.planted else PATIENCE
    with TemporaryDirectory(prefix="longwatch-faults-") as folder:
        # Speed is the benchmark's business, so a busy machine may acknowledge late here.
        async with FakeDiscord(ack_seconds=patience) as fake:
            random = Random(f"{plan.seed} {row.name}")
            stage = Stage(fake, forks, Path(folder), random, plan.short, patience, bug, tally)
            try:
                async with asyncio.timeout(LONGEST_ROW):
                    await row.scenario(stage)
            except Stuck:
                pass
            except Exception:
                tally.error = traceback.format_exc()
            finally:
                for bot in stage.bots:
                    if bot.running:
                        await bot.kill()
            if not (tally.faults or tally.skipped or tally.error):
                tally.error = "It ended before any fault was tried."
            logs = [bot.log for bot in stage.bots if bot.pid]
            if not stage.expects_errors:
                for error in ERROR_LINE.findall("".join(logs)):
                    tally.expect(False, f"no error in the log, but: {error}")
            tally.log = "".join(log[-1500:] for log in logs)
    tally.seconds = monotonic() - started
    return tally
