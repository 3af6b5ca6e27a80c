"""Keeps replies and deliveries out of each other's way, so that nothing is said twice."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import discord
from cachetools import LRUCache

from bot.delivery import discord_io
from bot.delivery.outbox_sender import OutboxSender
from bot.services.campaign.lifecycle import erasure
from bot.services.core.campaigns import Campaigns
from bot.services.core.errors import Damaged
from bot.services.core.stored.records import OutboxItem
from bot.services.notifications import outbox
from bot.services.notifications.outbox import Due, Retry

log = logging.getLogger(__name__)

MEMORY = 20_000
DAMAGED_RETRY_SECONDS = 24 * 60 * 60


class Coordinator:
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

    def note_told(self, campaign_id: int, told: Iterable[OutboxItem]) -> None:
        """A reply showed these. If it was slow, the dispatcher has read them already."""
        for item in told:
            self._told[campaign_id, item.key] = True

    async def deliver(self, campaign_id: int, due: list[Due]) -> None:
        with self.speaking(campaign_id) as earlier:
            if earlier:
                await asyncio.wait(earlier)
            due = [one for one in due if (campaign_id, one.item.key) not in self._told]
            try:
                if due and (campaign := await self.campaigns.load(campaign_id)):
                    await OutboxSender(
                        self.client, self.campaigns, campaign, due, self._retries
                    ).run()
            except Damaged as damaged:
                await self._set_aside(damaged, [one.item for one in due])

    async def _set_aside(self, damaged: Damaged, items: list[OutboxItem]) -> None:
        log.error("Nothing can be delivered for a damaged campaign", exc_info=damaged)
        gone = self.client.is_ready() and self.client.get_guild(damaged.guild_id) is None
        if gone and any(item.kind == "erase" for item in items):
            await outbox.record(self.campaigns, [erasure(damaged.campaign_id)])
        else:
            retry = Retry(discord_io.now() + DAMAGED_RETRY_SECONDS, 0)
            await outbox.postpone(self.campaigns, damaged.campaign_id, items, retry)
