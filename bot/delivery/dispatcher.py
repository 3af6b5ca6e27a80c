"""Sleeps until the earliest outbox item is due, and never polls the database."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from math import inf

import discord

from bot.delivery import discord_io
from bot.services.core.commit.transaction import REPLY_SECONDS
from bot.services.notifications import outbox
from bot.services.notifications.outbox import Due, read_due
from bot.store.database import AnyRow
from bot.store.queries import Queries

log = logging.getLogger(__name__)

# Campaigns started between two turns of the event loop, so that commands get their share of it.
STARTS_AT_ONCE = 50

Deliver = Callable[[int, list[Due]], Awaitable[None]]
Read = Callable[[float], Awaitable[Sequence[AnyRow]]]


class Dispatcher:
    """Hands each campaign's due items to a task of their own, so no channel delays another."""

    def __init__(self, client: discord.Client, queries: Queries, deliver: Deliver) -> None:
        self._client, self._queries, self._deliver = client, queries, deliver
        self._alarm = inf
        self._loop: asyncio.Task[None] | None = None
        self._deliveries: dict[int, asyncio.Task[None]] = {}
        # Campaigns with more due, which had to wait for their delivery to end.
        self._backlog: set[int] = set()

    @property
    def is_running(self) -> bool:
        return self._loop is not None and not self._loop.done()

    def start(self) -> None:
        if not self.is_running:
            self._loop = asyncio.create_task(self._run(), name="dispatcher")

    async def stop(self, grace: float) -> None:
        """Let deliveries finish for a while. One that is cut off stays stored."""
        if self._loop:
            self._loop.cancel()
        if self._deliveries:
            _, unfinished = await asyncio.wait(self._deliveries.values(), timeout=grace)
            for task in unfinished:
                task.cancel()

    def expect(self, due: float) -> None:
        """An item was stored for this time."""
        if due < self._alarm:
            self._alarm = due
            self._client.dispatch("outbox_item")

    async def _run(self) -> None:
        now, read = discord_io.now(), self._due_at_start
        while True:
            self._alarm = inf
            try:
                await self._start_deliveries(now, read)
                upcoming = await self._queries.next_due(after=now)
            except Exception:
                log.exception("Could not read the outbox")
                upcoming = discord_io.now() + outbox.STORAGE_RETRY_SECONDS
            self._alarm = min(self._alarm, upcoming or inf)
            now, read = await self._sleep(), self._queries.outbox_due

    async def _due_at_start(self, now: float) -> Sequence[AnyRow]:
        """The last process will never reply, so what was kept back for its replies is due too."""
        overdue = await self._queries.outbox_due(now)
        if (await self._queries.next_due(after=now) or inf) > now + REPLY_SECONDS:
            return overdue
        known, soon = set(overdue), await self._queries.outbox_due(now + REPLY_SECONDS)
        return [r for r in soon if r in known or read_due(r).item.kind not in outbox.TIMERS]

    async def _sleep(self) -> float:
        while (delay := self._alarm - discord_io.now()) > 0:
            try:
                await self._client.wait_for("outbox_item", timeout=None if delay == inf else delay)
            except TimeoutError:
                return max(self._alarm, discord_io.now())
        return discord_io.now()

    async def _start_deliveries(self, now: float, read: Read) -> None:
        # What is read about a campaign during its delivery may be out of date by now.
        busy = set(self._deliveries)
        rows: dict[int, list[AnyRow]] = defaultdict(list)
        for row in await read(now):
            rows[row.campaign_id].append(row)
        for count, (campaign_id, due) in enumerate(rows.items(), 1):
            if campaign_id in self._deliveries:
                self._backlog.add(campaign_id)
            elif campaign_id in busy:
                self.expect(now)
            else:
                self._deliveries[campaign_id] = asyncio.create_task(self._attend(campaign_id, due))
            if count % STARTS_AT_ONCE == 0:
                await asyncio.sleep(0)

    async def _attend(self, campaign_id: int, rows: list[AnyRow]) -> None:
        try:
            await self._deliver(campaign_id, [read_due(row) for row in rows])
        except Exception:
            log.exception("Could not deliver the outbox of campaign %s", campaign_id)
            await asyncio.sleep(outbox.STORAGE_RETRY_SECONDS)
            self._backlog.add(campaign_id)
        finally:
            del self._deliveries[campaign_id]
        if campaign_id in self._backlog:
            self._backlog.remove(campaign_id)
            self.expect(discord_io.now())
