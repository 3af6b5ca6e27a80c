"""How late 3,000 reminders are when they fall due together, beside APScheduler."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import quantiles
from time import time

import discord
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from discord.http import Route
from sqlalchemy import create_engine

from bot.delivery.courier import Courier
from bot.delivery.dispatcher import Dispatcher
from bot.services import reminders
from tools.bench import samples
from tools.bench.figures import Figure, Trial
from tools.bench.stock_orm import make_durable
from tools.loopback import Channel, Message
from tools.loopback.model import Json

REMINDERS = 3000
# Each side is given this long to store its reminders, before they are due.
OUR_NOTICE, THEIR_NOTICE = 2, 8
PATIENCE = 120


class Sink(discord.Client):
    """discord.py as far as its HTTP call, which succeeds at once. Both sides send through it."""

    def __init__(self) -> None:
        super().__init__(intents=discord.Intents.none())
        self.arrivals: asyncio.Queue[float] = asyncio.Queue()
        self.http.request = self._accept

    async def _accept(self, route: Route, **_: object) -> Json:
        self.arrivals.put_nowait(time())
        return Message(Channel("table", None, id=route.channel_id)).payload()


_sink = Sink()


async def measure(trial: Trial) -> list[Figure]:
    tables = samples.awaiting_rolls(trial.chance, REMINDERS)
    async with _sink:
        ours = await _ours(trial.directory / "ours.db", tables)
        theirs = await _theirs(trial.directory / "theirs.db", tables)
    return [Figure("p99 lateness, beside APScheduler", ours, theirs, "ms", 0.5)]


async def send(channel_id: int, text: str) -> None:
    """APScheduler's job, which it stores by name."""
    await _sink.get_partial_messageable(channel_id).send(text)


async def _ours(file: Path, tables: Sequence[samples.Sample]) -> float:
    """One nudge at each table, which is checked against its campaign and drawn with buttons."""
    await samples.store(file, tables)
    async with samples.opened(file) as campaigns:
        due = time() + OUR_NOTICE
        await campaigns.database.commit(
            [reminders.move(t.campaign.id, t.campaign.timers[0], due) for t in tables]
        )
        dispatcher = Dispatcher(_sink, campaigns.queries, Courier(_sink, campaigns).deliver)
        dispatcher.start()
        lateness = await _p99(due)
        await dispatcher.stop(PATIENCE)
    return lateness


async def _theirs(file: Path, tables: Sequence[samples.Sample]) -> float:
    """Each job carries its finished text, so it has nothing to read or draw."""
    engine = create_engine(f"sqlite:///{file}")
    make_durable(engine)
    scheduler = AsyncIOScheduler(
        jobstores={"default": SQLAlchemyJobStore(engine=engine)},
        job_defaults={"misfire_grace_time": None},
        timezone=UTC,
    )
    scheduler.start(paused=True)
    due = time() + THEIR_NOTICE
    for table in tables:
        text = f"Still waiting for <@{table.campaign.game.awaited[0]}>"
        scheduler.add_job(
            send,
            "date",
            (table.campaign.channel_id, text),
            run_date=datetime.fromtimestamp(due, UTC),
        )
    scheduler.resume()
    lateness = await _p99(due)
    scheduler.shutdown()
    await asyncio.sleep(0)
    return lateness


async def _p99(due: float) -> float:
    # If storing them overran its notice, that is not counted as lateness.
    due = max(due, time())
    async with asyncio.timeout(PATIENCE):
        lateness = [await _sink.arrivals.get() - due for _ in range(REMINDERS)]
    return 1000 * quantiles(lateness, n=100)[98]
