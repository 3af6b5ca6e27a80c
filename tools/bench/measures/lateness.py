"""How late 3,000 reminders are when they fall due together, beside APScheduler.

Both sides run the same two jobs. Sending a ready text tests the scheduler alone. Sending a whole
nudge also loads its campaign, checks that the nudge still stands, and draws it with its buttons.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from statistics import median, quantiles
from time import time

import discord
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from discord.http import Route
from sqlalchemy import bindparam, create_engine, select
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from bot.delivery import discord_io
from bot.delivery.coordinator import Coordinator
from bot.delivery.dispatcher import Deliver, Dispatcher
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows, timers
from bot.services.core.stored.codec import read_campaign
from bot.services.core.stored.outbox_items import Nudge
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.notifications import outbox, placed_messages
from bot.store.tables import campaigns as campaigns_table
from bot.views.advance import update
from tools.bench import samples
from tools.bench.baselines.stock_orm import make_durable
from tools.bench.figures import Figure, Target, Trial, at_most
from tools.loopback import Channel, Message
from tools.loopback.model import Json

REMINDERS = 3000
ROUNDS = 3
# Each side is given this long to store its reminders, before they are due.
OUR_NOTICE, THEIR_NOTICE = 2, 5
PATIENCE = 120
TEXTS = at_most(0.5)
# This is a tenth easier than what the bot reaches. docs/performance.md has the profile.
WHOLE_NUDGES = at_most(0.74)

_CAMPAIGN = select(campaigns_table).where(campaigns_table.c.id == bindparam("id"))


class Sink(discord.Client):
    """A discord.py client whose HTTP calls succeed at once. It notes when each was made."""

    def __init__(self) -> None:
        super().__init__(intents=discord.Intents.none())
        self.arrivals: asyncio.Queue[float] = asyncio.Queue()
        self.http.request = self._accept

    async def _accept(self, route: Route, *, json: Json, **_: object) -> Json:
        if route.method != "POST":
            # It would be counted as a reminder, and the last real ones would go untimed.
            raise AssertionError(f"A reminder caused a {route.method} request")
        self.arrivals.put_nowait(time())
        posted = Message(Channel("table", id=route.channel_id), content=json["content"])
        return posted.payload()


# APScheduler stores a job by its name, so the jobs and their sink belong to the module.
_sink = Sink()


async def measure(trial: Trial) -> list[Figure]:
    tables = samples.awaiting_rolls(trial.chance, REMINDERS)
    nudges = {
        table.campaign.id: next(
            timers.required_timers(UnitOfWork.on(table.campaign, table.caller(table.gm)))
        )[0]
        for table in tables
    }
    file, jobs = trial.directory / samples.DATABASE, trial.directory / "jobs.db"
    await samples.store(file, tables)
    async with _sink, samples.opened(file) as campaigns:

        async def deliver_text(campaign_id: int, due: list[outbox.Due]) -> None:
            ((nudge, _),) = due
            await send_text(campaign_id, nudge)
            await campaigns.database.commit([rows.drop_item(campaign_id, nudge.key)])

        deliver_nudge = Coordinator(_sink, campaigns).deliver
        texts, whole_nudges = [], []
        for _ in range(ROUNDS):
            ours = await _ours(campaigns, nudges, deliver_text)
            texts.append((ours, await _theirs(jobs, nudges, send_text)))
            ours = await _ours(campaigns, nudges, deliver_nudge)
            whole_nudges.append((ours, await _theirs(jobs, nudges, send_nudge, file)))
    await _reader(file).dispose()
    return [
        _figure("ready texts", texts, TEXTS),
        _figure("whole nudges", whole_nudges, WHOLE_NUDGES),
    ]


def _figure(sent: str, rounds: list[tuple[float, float]], target: Target) -> Figure:
    ours, theirs = map(median, zip(*rounds, strict=True))
    work = f"p99 lateness of {REMINDERS:,} {sent}, against APScheduler"
    return Figure(work, ours, "ms", target, theirs)


async def send_text(channel_id: int, nudge: Nudge) -> None:
    await _sink.get_partial_messageable(channel_id).send(f"Still waiting for <@{nudge.user}>")


async def send_nudge(campaign_id: int, nudge: Nudge, file: Path) -> None:
    """One query and then the bot's own check, drawing and sending."""
    async with _reader(file).connect() as connection:
        row = (await connection.execute(_CAMPAIGN, {"id": campaign_id})).one()
    campaign = read_campaign(row.ruleset, row.document)
    if outbox.still_stands(campaign, nudge):
        url = f"https://discord.com/channels/{campaign.guild_id}/{campaign.channel_id}"
        carrier = update.carrier_for_lone_update(campaign, [nudge], url)
        message = update.draw_with_update(campaign, carrier, [nudge]).message
        await discord_io.post(_sink, campaign.channel_id, message, nudge.key)


@cache
def _reader(file: Path) -> AsyncEngine:
    return create_async_engine(
        f"sqlite+aiosqlite:///{file}", isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True
    )


async def _ours(campaigns: Campaigns, nudges: dict[int, Nudge], deliver: Deliver) -> float:
    due = time() + OUR_NOTICE
    await campaigns.database.commit(
        [rows.drop_item(key, nudge.key) for key, nudge in nudges.items()]
        + [rows.add_item(key, 0, nudge, due) for key, nudge in nudges.items()]
    )
    dispatcher = Dispatcher(_sink, campaigns.queries, deliver)
    dispatcher.start()
    lateness = await _p99(due)
    await dispatcher.stop(PATIENCE)
    await _forget_posted_nudges(campaigns, nudges)
    return lateness


async def _forget_posted_nudges(campaigns: Campaigns, campaign_ids: Iterable[int]) -> None:
    """Let the next round start as this one did. Otherwise it would also edit these nudges."""
    writes = [
        placed_messages.forget_update(key, posted)
        for key in campaign_ids
        for posted in await placed_messages.load_updates(campaigns, key)
    ]
    await campaigns.database.commit(writes)


async def _theirs(
    file: Path, nudges: dict[int, Nudge], job: Callable[..., Awaitable[None]], *more: object
) -> float:
    engine = create_engine(f"sqlite:///{file}")
    make_durable(engine)
    scheduler = AsyncIOScheduler(
        jobstores={"default": SQLAlchemyJobStore(engine=engine)},
        job_defaults={"misfire_grace_time": None},
        timezone=UTC,
    )
    scheduler.start(paused=True)
    due = time() + THEIR_NOTICE
    for key, nudge in nudges.items():
        scheduler.add_job(
            job, "date", (key, nudge, *more), run_date=datetime.fromtimestamp(due, UTC)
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
