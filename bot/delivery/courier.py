"""Keeps replies and deliveries out of each other's way, so that nothing is said twice."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import discord
from cachetools import LRUCache

from bot.delivery.errand import Errand
from bot.services.campaigns import Campaigns
from bot.services.outbox import Due, Retry
from bot.services.reminders import Reminder

MEMORY = 2000


class Courier:
    def __init__(self, client: discord.Client, campaigns: Campaigns) -> None:
        self.client = client
        self.campaigns = campaigns
        self._speakers: dict[int, list[asyncio.Future[None]]] = defaultdict(list)
        self._told = LRUCache[tuple[int, str], bool](MEMORY)
        self._retries = LRUCache[int, Retry](MEMORY)

    @contextmanager
    def speaking(self, campaign_id: int) -> Iterator[list[asyncio.Future[None]]]:
        """Join those who are sending about a campaign, and get the ones who began earlier.

        A delivery waits for them, so that an older drawing of a card never lands on a newer one.
        A reply has three seconds, and never waits.
        """
        finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        speakers = self._speakers[campaign_id]
        speakers.append(finished)
        try:
            yield speakers[:-1]
        finally:
            finished.set_result(None)
            speakers.remove(finished)
            if not speakers:
                del self._speakers[campaign_id]

    def note_told(self, campaign_id: int, told: Iterable[Reminder]) -> None:
        """A reply showed these. If it was slow, the dispatcher has read them already."""
        for reminder in told:
            self._told[campaign_id, reminder.key] = True

    async def deliver(self, campaign_id: int, due: list[Due]) -> None:
        with self.speaking(campaign_id) as earlier:
            if earlier:
                await asyncio.wait(earlier)
            due = [one for one in due if (campaign_id, one.reminder.key) not in self._told]
            if due and (campaign := await self.campaigns.load(campaign_id)):
                await Errand(self.client, self.campaigns, campaign, due, self._retries).run()
