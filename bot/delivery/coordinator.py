"""Runs each campaign's turn to send its outbox items, without clashing with replies to commands.

A reply often shows something that the outbox also holds, such as a new card. The coordinator makes
sure that it is not sent twice.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import discord
from cachetools import LRUCache

from bot.delivery import card_sender, discord_io, note_sender, update_sender
from bot.delivery.access import Access
from bot.delivery.campaign_turn import CACHE_SIZE, CampaignTurn, TurnOver, TurnResources
from bot.delivery.courier import Courier, DiscordCourier
from bot.delivery.membership import Membership
from bot.delivery.pacing import UNLIMITED, Pacer
from bot.services.campaign import data_removal
from bot.services.core.campaigns import Campaigns
from bot.services.core.errors import Damaged
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.outbox_items import Deadline, Erase, OutboxItem, Tick
from bot.services.notifications import outbox
from bot.services.notifications.outbox import Due, Retry

log = logging.getLogger(__name__)

DAMAGED_RETRY_SECONDS = 24 * 60 * 60

# Each function sends its own kinds of outbox item. Cards go first, since other messages link to
# them.
SENDERS = (
    card_sender.send_cards,
    update_sender.send_direct_calls,
    update_sender.post_update,
    update_sender.redraw_updates,
    note_sender.send_notes,
    card_sender.send_board,
)


class Coordinator:
    def __init__(
        self,
        client: discord.Client,
        campaigns: Campaigns,
        pacer: Pacer | None = None,
        courier: Courier | None = None,
    ) -> None:
        self.client, self.campaigns = client, campaigns
        self.pacer = pacer or Pacer(UNLIMITED)
        self.access, self.membership = Access(), Membership(client)
        # Called with a campaign's id and a due time, when a reply leaves items to the dispatcher.
        self.on_leftovers: Callable[[int, float], None] = lambda campaign_id, due: None
        courier = courier or DiscordCourier(client, self.pacer)
        self._shared = TurnResources(campaigns, courier, self.pacer, self.access)
        # By campaign: a future for each reply or turn that is sending, in the order they began.
        self._sending: dict[int, list[asyncio.Future[None]]] = defaultdict(list)
        self._shown_by_replies = LRUCache[tuple[int, str], bool](CACHE_SIZE)

    @contextmanager
    def sending(self, campaign_id: int) -> Iterator[list[asyncio.Future[None]]]:
        """Record that a message of this campaign is being sent, until the block ends.

        Yields a future for each send that began earlier and is not finished. A turn waits for
        those, so that an older drawing of a card never overwrites a newer one. A reply doesn't
        wait, since Discord gives it only three seconds.
        """
        finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        sends = self._sending[campaign_id]
        sends.append(finished)
        try:
            yield sends[:-1]
        finally:
            finished.set_result(None)
            sends.remove(finished)
            if not sends:
                del self._sending[campaign_id]

    def note_shown(self, campaign_id: int, items: Iterable[OutboxItem]) -> None:
        """Remember that a reply has shown these items, in case the dispatcher has read them too."""
        for item in items:
            self._shown_by_replies[campaign_id, item.key] = True

    async def deliver(self, campaign_id: int, due: list[Due]) -> bool:
        """Send the campaign's due items. Return True if the turn ended with some still unsent."""
        with self.sending(campaign_id) as earlier:
            if earlier:
                await asyncio.wait(earlier)
            due = [one for one in due if (campaign_id, one.item.key) not in self._shown_by_replies]
            # This comes before the campaign is loaded, so that a damaged one can be erased too.
            due = await self._run_erase_timers(campaign_id, due)
            try:
                if due and (campaign := await self.campaigns.load(campaign_id)):
                    await self._send(campaign, due)
            except TurnOver:
                return True
            except Damaged as damaged:
                log.error("Nothing can be delivered for a damaged campaign", exc_info=damaged)
                retry = Retry(discord_io.now() + DAMAGED_RETRY_SECONDS, attempts=0)
                await outbox.postpone(self.campaigns, campaign_id, [one.item for one in due], retry)
        return False

    async def _run_erase_timers(self, campaign_id: int, due: list[Due]) -> list[Due]:
        """Act on any timer for erasing the campaign, and return the other items."""
        for countdown in (one for one in due if isinstance(one.item, Erase)):
            is_member, now = self.membership.is_member, discord_io.now()
            await data_removal.end_countdown(self.campaigns, campaign_id, countdown, is_member, now)
        return [one for one in due if not isinstance(one.item, Erase)]

    async def _send(self, campaign: Campaign, due: list[Due]) -> None:
        """Run the due timers, drop the items that are no longer true, and send the rest."""
        timers = [item for item, _ in due if isinstance(item, Deadline | Tick)]
        campaign = await outbox.run_timers(self.campaigns, campaign, timers, discord_io.now())
        # If the host's clock has been set back, running a timer may store it again under the same
        # key. That new timer must not be removed as finished.
        set_again = [timer for timer in timers if timer.key in campaign.timers]
        due = [one for one in due if one.item not in set_again]
        turn = CampaignTurn(self._shared, campaign, due)
        await turn.finish([item for item, _ in due if not outbox.still_stands(campaign, item)])
        for send in SENDERS:
            await send(turn)
