"""Sleeps until the earliest outbox item is due, and then has it sent. It never polls the database.

On waking it starts a round, in which each campaign with something due gets one turn to send. Only
ids wait in line: a campaign is loaded once there is room to send for it.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import chain, islice
from math import inf
from typing import NamedTuple

import discord

from bot.delivery import discord_io
from bot.delivery.pacing import UNLIMITED, Pacer
from bot.services.core.commit.transaction import REPLY_SECONDS
from bot.services.core.stored.outbox_items import Timer
from bot.services.notifications import outbox
from bot.services.notifications.outbox import Due, read_due
from bot.store.database import AnyRow
from bot.store.queries import DUE_AT_ONCE, Queries

log = logging.getLogger(__name__)

# After starting this many turns the dispatcher lets other tasks run, so commands don't wait.
STARTS_AT_ONCE = 50
# The most turns that run at once. This limits memory, since each turn holds its campaign for as
# long as Discord or the database keeps it waiting.
MOST_DELIVERIES = 500
CLOCK_CHECK_SECONDS = 10
# An asyncio timer can fire slightly early. An item this close to its time counts as due.
ROUNDING_SECONDS = 0.0005
# An alarm time that is always in the past, so the next round starts at once.
AT_ONCE = -inf

# Sends a campaign's due items. It returns True if some are still unsent.
Deliver = Callable[[int, list[Due]], Awaitable[bool | None]]


class QueuedTurn(NamedTuple):
    """A campaign's place in the line for a turn."""

    # Messages stored for this time or earlier are due, even if the clock has since stepped back.
    until: float
    # True if a command has just left these items. Such a turn goes ahead of those in the round.
    live: bool = False


class Dispatcher:
    """Runs each campaign's turn in a task of its own, so that a slow channel delays no other."""

    def __init__(
        self, client: discord.Client, queries: Queries, deliver: Deliver, pacer: Pacer | None = None
    ) -> None:
        self._client, self._queries, self._deliver = client, queries, deliver
        self._pacer = pacer or Pacer(UNLIMITED)
        # When the next round is to start.
        self._alarm = inf
        self._loop: asyncio.Task[None] | None = None
        self._deliveries: dict[int, asyncio.Task[None]] = {}
        # By campaign id, the two lines that wait for a turn. Campaigns in which someone has just
        # played are "live", and go before those of the round.
        self._live: dict[int, QueuedTurn] = {}
        self._round: dict[int, QueuedTurn] = {}
        # Campaigns that missed a round because their last turn had not ended.
        self._missed_round: set[int] = set()

    @property
    def is_running(self) -> bool:
        return self._loop is not None and not self._loop.done()

    def start(self) -> None:
        if not self.is_running:
            self._alarm = AT_ONCE
            self._loop = asyncio.create_task(self._run(), name="dispatcher")

    async def stop(self, grace: float) -> None:
        """Wait up to `grace` seconds for running turns, and cancel the rest.

        Their items stay stored.
        """
        if self._loop:
            self._loop.cancel()
        if self._deliveries:
            _, unfinished = await asyncio.wait(self._deliveries.values(), timeout=grace)
            for task in unfinished:
                task.cancel()

    def expect(self, due: float) -> None:
        """Make sure that a round starts by the time `due`. Call this after storing an item."""
        if due < self._alarm:
            self._alarm = due
            self._wake()

    def hurry(self, campaign_id: int, due: float) -> None:
        """Put a campaign ahead of the round, because a command has just left items to send."""
        self._live[campaign_id] = QueuedTurn(due, live=True)
        self._wake()

    async def watch_clock(self) -> None:
        """Wake the dispatcher regularly, since asyncio's timers stop while the host sleeps."""
        while True:
            await asyncio.sleep(CLOCK_CHECK_SECONDS)
            self._wake()

    def _wake(self) -> None:
        # This is not an `asyncio.Event`, because SimCord, the tests' fake Discord, counts the bot
        # as idle only while it waits in the client's `wait_for`.
        self._client.dispatch("outbox_item")

    async def _run(self) -> None:
        # A command's messages are stored as due a few seconds later, so that its reply can show
        # them first. After a restart those replies will never come, so the first round sends them
        # too.
        first_round_until = _now() + REPLY_SECONDS
        while True:
            try:
                if not self._round and self._alarm <= (now := _now()):
                    await self._begin_round(now, max(now, first_round_until))
                    first_round_until = -inf
                if not await self._start_deliveries():
                    await self._sleep()
            except Exception:
                log.exception("Could not read the outbox")
                self._round.clear()
                self._alarm = _now() + outbox.STORAGE_RETRY_SECONDS
                await self._sleep()

    async def _begin_round(self, now: float, until: float) -> None:
        """Queue every campaign with items due by `until`, and set the alarm for the next item."""
        self._alarm = inf
        rows = await self._queries.outbox_due(until)
        due = {row.campaign_id: QueuedTurn(until) for row in rows}
        self._missed_round.update(due.keys() & self._deliveries.keys())
        self._round = {key: turn for key, turn in due.items() if key not in self._deliveries}
        has_next_page = len(rows) == DUE_AT_ONCE and self._round
        upcoming = AT_ONCE if has_next_page else await self._queries.next_due(after=now)
        self._alarm = min(self._alarm, upcoming or inf)

    def _next_in_line(self) -> list[tuple[int, QueuedTurn]]:
        """Return the next turns to start, live campaigns first, skipping any that is sending."""
        room = min(STARTS_AT_ONCE, MOST_DELIVERIES - len(self._deliveries))
        live = (entry for entry in self._live.items() if entry[0] not in self._deliveries)
        others = (entry for entry in self._round.items() if entry[0] not in self._live)
        return list(islice(chain(live, others), room))

    async def _start_deliveries(self) -> bool:
        """Start as many turns as there is room for. Return False if none was started."""
        turns = {}
        for campaign_id, turn in self._next_in_line():
            if not self._pacer.reserve(campaign_id):
                break
            turns[campaign_id] = turn
            self._live.pop(campaign_id, None)
            self._round.pop(campaign_id, None)
        if not turns:
            return False
        rows: dict[int, list[AnyRow]] = defaultdict(list)
        for row in await self._queries.outbox_of(*turns):
            rows[row.campaign_id].append(row)
        for key, turn in turns.items():
            self._deliveries[key] = asyncio.create_task(self._take_turn(key, rows[key], turn))
        return True

    async def _sleep(self) -> None:
        """Wait for the alarm, for room under the rate limit, or for `_wake`."""
        delay = inf if self._round else self._alarm - discord_io.now()
        if self._next_in_line():
            delay = min(delay, self._pacer.seconds_to_wait())
        if self._round or self._alarm > _now():
            with suppress(TimeoutError):
                await self._client.wait_for("outbox_item", timeout=None if delay == inf else delay)

    async def _take_turn(self, campaign_id: int, rows: list[AnyRow], turn: QueuedTurn) -> None:
        """Run one campaign's turn, and arrange another if it did not send everything."""
        try:
            due = self._due_among(rows, turn)
            unfinished = bool(due and await self._deliver(campaign_id, due))
        except Exception:
            log.exception("Could not deliver the outbox of campaign %s", campaign_id)
            self._pacer.release(campaign_id)
            await asyncio.sleep(outbox.STORAGE_RETRY_SECONDS)
            unfinished = True
        finally:
            self._pacer.release(campaign_id)
            del self._deliveries[campaign_id]
        if unfinished and turn.live:
            self._live.setdefault(campaign_id, turn)
        if unfinished or campaign_id in self._missed_round:
            self._missed_round.discard(campaign_id)
            self.expect(AT_ONCE)
        if self._live or self._round:
            self._wake()

    def _due_among(self, rows: list[AnyRow], turn: QueuedTurn) -> list[Due]:
        """Return the items that are due, and set the alarm for the others.

        `turn.until` can make a message due early, but never a timer such as a deadline.
        """
        now, due = _now(), []
        for row in rows:
            if row.due <= now or (row.due <= turn.until and not _is_timer(row)):
                due.append(read_due(row))
            else:
                self.expect(row.due)
        return due


def _is_timer(row: AnyRow) -> bool:
    return isinstance(read_due(row).item, Timer)


def _now() -> float:
    return discord_io.now() + ROUNDING_SECONDS
