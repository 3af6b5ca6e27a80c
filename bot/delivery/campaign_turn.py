"""One campaign's turn to send. An item is removed only once delivered, void or refused for good."""

import logging
import time
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import discord
from cachetools import LRUCache

from bot.delivery import access, discord_io
from bot.delivery.access import Access
from bot.delivery.pacing import Pacer
from bot.services.advance import running_clock
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import OutboxItem
from bot.services.notifications import outbox
from bot.services.notifications.outbox import Due, Retry
from bot.store.writes import Write
from bot.views.message import Message

log = logging.getLogger(__name__)

MEMORY = 20_000
# After this long the campaign is read afresh, since someone may have rolled.
TURN_SECONDS = 2


class TurnOver(Exception):
    """What is left stays due, and goes in a later turn."""


@dataclass(frozen=True)
class Shared:
    """What outlasts a turn."""

    client: discord.Client
    campaigns: Campaigns
    pacer: Pacer
    access: Access
    retries: LRUCache[int, Retry] = field(default_factory=lambda: LRUCache(MEMORY))
    # By campaign and key: items whose user refused them as a direct message.
    not_direct: LRUCache[tuple[int, str], bool] = field(default_factory=lambda: LRUCache(MEMORY))


class Delivery:
    def __init__(self, shared: Shared, campaign: Campaign, due: Sequence[Due]) -> None:
        self.shared, self.campaigns, self.campaign = shared, shared.campaigns, campaign
        self.left = {one.item.key: one for one in due}
        self._ends_at = time.monotonic() + TURN_SECONDS
        # Where the latest request went. None until there has been one.
        self._channel_id: int | None = None

    def due(self, *kinds: str) -> list[OutboxItem]:
        return [item for item, _ in self.left.values() if item.kind in kinds]

    async def post(self, channel_id: int, message: Message, *identity: object) -> discord.Message:
        async with self._request(channel_id) as client:
            sent = await discord_io.post(client, channel_id, message, (self.campaign.id, identity))
        self.shared.access.forget(channel_id)
        return sent

    async def edit(self, channel_id: int, message_id: int, message: Message) -> bool:
        async with self._request(channel_id) as client:
            return await discord_io.edit(client, channel_id, message_id, message)

    async def direct_channel(self, user_id: int) -> int:
        async with self._request(0) as client:
            return await discord_io.direct_channel(client, user_id)

    async def attempt(
        self,
        items: Sequence[OutboxItem],
        job: Coroutine[Any, Any, object],
        riders: Sequence[OutboxItem] = (),
    ) -> None:
        """Send one message. If it is to be tried again, its `riders` wait for that too."""
        if self._channel_id is not None and not self._may_go_on():
            job.close()
            raise TurnOver
        try:
            await job
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"A message of campaign {self.campaign.id}", error)
            if discord_io.is_lasting(error):
                await self._refused(items, error)
            else:
                await self._put_off([*items, *riders])

    async def finish(self, items: Sequence[OutboxItem], writes: Sequence[Write] = ()) -> None:
        await outbox.record(self.campaigns, [*outbox.done_with(self.campaign.id, items), *writes])
        for item in items:
            self.left.pop(item.key, None)

    async def give_up(self, items: Sequence[OutboxItem], cause: str | None) -> None:
        """Leave the GM a notice of the cause, if there is one, and of each note's words."""
        campaign = self.campaign
        # Without its time, so that a repeating note leaves one notice and not thousands.
        notices = {f"Undelivered note: {r.text}": r.user for r in items if r.kind == "note"}
        if cause:
            notices[f"I could not post this campaign's cards or reminders: {cause}."] = None
        writes = [w for text, by in notices.items() for w in rows.add_notice(campaign.id, text, by)]
        await self.finish(items, writes)
        if writes:
            self.campaigns.guilds_with_notices.add(campaign.guild_id)

    @asynccontextmanager
    async def _request(self, channel_id: int) -> AsyncIterator[discord.Client]:
        self._channel_id = channel_id
        async with self.shared.pacer.request(self.campaign.id):
            yield self.shared.client

    def _may_go_on(self) -> bool:
        return time.monotonic() < self._ends_at and self.shared.pacer.has_room()

    async def _refused(self, items: Sequence[OutboxItem], error: BaseException) -> None:
        shut_out = not discord_io.is_bug(error)
        deleted = getattr(error, "code", 0) == discord_io.UNKNOWN_CHANNEL
        known = shut_out and not deleted and self.shared.access.gm_knows(self._channel_id or 0)
        await self.give_up(items, None if known else access.cause(error))
        # A note has a channel only if it was set in a thread, where the game is not played.
        if shut_out and not all(item.kind == "note" and item.channel_id for item in items):
            bot = Caller(None, discord_io.now())
            await self.campaigns.run(bot, running_clock.pause_unheard, campaign=self.campaign)

    async def _put_off(self, items: Sequence[OutboxItem]) -> None:
        if failed := [self.left.pop(item.key) for item in items if item.key in self.left]:
            key, retries = self.campaign.id, self.shared.retries
            retry = retries[key] = outbox.next_try(failed, retries.get(key), discord_io.now())
            await outbox.postpone(self.campaigns, key, [due.item for due in failed], retry)
