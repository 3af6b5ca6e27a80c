"""Keeps replies and deliveries out of each other's way, so that nothing is said twice."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import discord
from cachetools import LRUCache

from bot.delivery import card_sender, discord_io, outbox_sender
from bot.delivery.access import Access
from bot.delivery.campaign_turn import MEMORY, Delivery, Shared, TurnOver
from bot.delivery.pacing import UNLIMITED, Pacer
from bot.services.campaign import data_removal
from bot.services.campaign.lifecycle import erasure
from bot.services.core.campaigns import Campaigns
from bot.services.core.errors import Damaged
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import OutboxItem
from bot.services.notifications import outbox
from bot.services.notifications.outbox import Due, Retry

log = logging.getLogger(__name__)

DAMAGED_RETRY_SECONDS = 24 * 60 * 60


class Coordinator:
    def __init__(
        self, client: discord.Client, campaigns: Campaigns, pacer: Pacer | None = None
    ) -> None:
        self.client, self.campaigns = client, campaigns
        self.pacer, self.access = pacer or Pacer(UNLIMITED), Access(client)
        # Told of the campaign and the time, when a reply leaves items for the dispatcher.
        self.on_leftovers: Callable[[int, float], None] = lambda campaign_id, due: None
        self._shared = Shared(client, campaigns, self.pacer, self.access)
        self._speakers: dict[int, list[asyncio.Future[None]]] = defaultdict(list)
        self._told = LRUCache[tuple[int, str], bool](MEMORY)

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

    async def deliver(self, campaign_id: int, due: list[Due]) -> bool:
        """One turn. True if it ended with more to send."""
        with self.speaking(campaign_id) as earlier:
            if earlier:
                await asyncio.wait(earlier)
            due = [one for one in due if (campaign_id, one.item.key) not in self._told]
            for erase in [one for one in due if one.item.kind == "erase"]:
                due.remove(erase)
                await self._erase_if_abandoned(campaign_id, erase)
            try:
                if due and (campaign := await self.campaigns.load(campaign_id)):
                    await self._send(campaign, due)
            except TurnOver:
                return True
            except Damaged as damaged:
                log.error("Nothing can be delivered for a damaged campaign", exc_info=damaged)
                retry = Retry(discord_io.now() + DAMAGED_RETRY_SECONDS, 0)
                await outbox.postpone(self.campaigns, campaign_id, [one.item for one in due], retry)
        return False

    async def _send(self, campaign: Campaign, due: list[Due]) -> None:
        timers = [item for item, _ in due if item.kind in ("deadline", "tick")]
        campaign = await outbox.run_timers(self.campaigns, campaign, timers, discord_io.now())
        set_again = [timer for timer in timers if timer.key in campaign.timers]
        due = [one for one in due if one.item not in set_again]
        delivery = Delivery(self._shared, campaign, due)
        await delivery.finish([item for item, _ in due if not outbox.still_stands(campaign, item)])
        await card_sender.send_cards(delivery)
        await outbox_sender.send_calls(delivery)
        await outbox_sender.update_nudges(delivery)
        await outbox_sender.send_notes(delivery)
        await card_sender.send_board(delivery)

    async def _erase_if_abandoned(self, campaign_id: int, due: Due) -> None:
        """Only if the bot is known to be gone, and nobody has played all this time."""
        campaigns, queries, now = self.campaigns, self.campaigns.queries, discord_io.now()
        if (row := await queries.campaign(campaign_id)) is None:
            return
        played = discord.utils.snowflake_time(await queries.latest_interaction(campaign_id))
        kept_until = played.timestamp() + data_removal.SECONDS_KEPT
        is_member = self.access.is_member(row.guild_id)
        if is_member:
            await outbox.record(campaigns, outbox.done_with(campaign_id, [due.item]))
        elif is_member is None or kept_until > now + 1:
            retry = outbox.next_try([due], None, now) if is_member is None else Retry(kept_until, 0)
            await outbox.postpone(campaigns, campaign_id, [due.item], retry)
        else:
            await outbox.record(campaigns, [erasure(campaign_id)])
