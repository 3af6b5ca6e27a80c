"""A turn: one campaign's chance to send the items that are due in its outbox.

An item is removed only once it has been delivered, is no longer true, or has been refused in a way
that a retry would not change.
"""

import time
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import discord
from cachetools import LRUCache

from bot.delivery import access, discord_io
from bot.delivery.access import Access
from bot.delivery.courier import Courier, Posted
from bot.delivery.pacing import Pacer
from bot.delivery.time_limit import HeldBack
from bot.services.advance import running_clock
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.core.projection import to_players
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.outbox_items import Call, Note, OutboxItem
from bot.services.notifications import outbox
from bot.services.notifications.outbox import Due, Retry
from bot.store.database import AnyRow
from bot.store.writes import Write
from bot.views.custom_ids import stamp_controls
from bot.views.message import Message

Item = TypeVar("Item", bound=OutboxItem)

# How many entries each cache in memory keeps. Forgetting one costs at most an extra message.
CACHE_SIZE = 20_000
# A turn ends after this long, so that the campaign is read again. Someone may have rolled
# meanwhile.
TURN_SECONDS = 2


class TurnOver(Exception):
    """Raised to end a turn early. The unsent items stay due, and are sent in a later turn."""


@dataclass(frozen=True)
class TurnResources:
    """The objects that all turns share, and what is remembered from one turn to the next."""

    campaigns: Campaigns
    courier: Courier
    pacer: Pacer
    access: Access
    # By campaign id: the retry that is planned for its failed messages.
    retries: LRUCache[int, Retry] = field(default_factory=lambda: LRUCache(CACHE_SIZE))
    # By campaign id and item key: the items that a user refused as a direct message.
    refused_directly: LRUCache[tuple[int, str], bool] = field(
        default_factory=lambda: LRUCache(CACHE_SIZE)
    )


class CampaignTurn:
    """One campaign's due items, and the methods with which the sender modules deliver them.

    A sender picks its items with `due`. For each message, it passes `attempt` a coroutine that
    calls `post` or `edit`, and then `finish`. `attempt` deals with any failure.
    """

    def __init__(self, shared: TurnResources, campaign: Campaign, due: Sequence[Due]) -> None:
        self.shared, self.campaigns, self._whole = shared, shared.campaigns, campaign
        # Players can read everything that a turn sends, so senders get a copy without secrets.
        self.campaign = to_players(campaign)
        # By key: the items that this turn has not yet finished or postponed.
        self.left = {one.item.key: one for one in due}
        self._ends_at = time.monotonic() + TURN_SECONDS
        self._has_made_a_request = False
        # The channel of the latest request. If Discord refuses the request, the problem is there.
        self._channel_id: int | None = None

    def due(self, kind: type[Item]) -> list[Item]:
        """Return the remaining items of this kind."""
        return [item for item, _ in self.left.values() if isinstance(item, kind)]

    def due_calls(self) -> list[Call]:
        """Return the remaining items that ping a user about the advance."""
        return [item for item, _ in self.left.values() if isinstance(item, Call)]

    async def place_of_card(self) -> AnyRow | None:
        """Return the row that says where the current card is, or None if it is not posted."""
        card_id = self.campaign.game.world.card_id
        return (
            await self.campaigns.queries.message((self.campaign.id, card_id)) if card_id else None
        )

    async def post(self, channel_id: int, message: Message, *identity: object) -> Posted:
        """Post a message in a channel.

        `identity` lets Discord recognise a retry and not post the message twice. It must be the
        same at every try of one message, and differ between messages.
        """
        self._has_made_a_request, self._channel_id = True, channel_id
        campaign_id = self.campaign.id
        stamp_controls(message, self.campaign.stamp)
        posted = await self.shared.courier.post(
            campaign_id, channel_id, message, (campaign_id, identity)
        )
        self.shared.access.forget_warnings(channel_id)
        return posted

    async def edit(self, channel_id: int, message_id: int, message: Message) -> bool:
        """Edit a message. Return False if that is no longer possible, as when it was deleted."""
        self._has_made_a_request, self._channel_id = True, channel_id
        stamp_controls(message, self.campaign.stamp)
        return await self.shared.courier.edit(self.campaign.id, channel_id, message_id, message)

    async def post_directly(
        self, user_id: int, message: Message, items: Sequence[OutboxItem]
    ) -> Posted | None:
        """Send a direct message about these items. Return None if the user doesn't accept it."""
        refused, key = self.shared.refused_directly, (self.campaign.id, items[0].key)
        if key in refused:
            return None
        self._has_made_a_request = True
        try:
            channel_id = await self.shared.courier.direct_channel(self.campaign.id, user_id)
            return await self.post(channel_id, message, *sorted_keys(items))
        except discord.HTTPException as error:
            if not discord_io.is_permanent(error):
                raise
            discord_io.log_failure(f"A direct message of campaign {self.campaign.id}", error)
            refused[key] = True
            return None

    async def newest_message_id(self, channel_id: int) -> int | None:
        self._has_made_a_request, self._channel_id = True, channel_id
        return await self.shared.courier.newest_message_id(self.campaign.id, channel_id)

    async def attempt(
        self,
        items: Sequence[OutboxItem],
        job: Coroutine[Any, Any, object],
        retry_with: Sequence[OutboxItem] = (),
    ) -> None:
        """Run `job`, which sends the message for these outbox items, and handle its failure.

        If Discord refuses in a way that a retry would not change, the items are dropped. After any
        other failure they are postponed, together with the items in `retry_with`. Raises `TurnOver`
        if the turn is out of time or Discord's rate limit is reached.
        """
        if self._has_made_a_request and not self._has_time_and_capacity():
            job.close()
            raise TurnOver
        try:
            await job
        except HeldBack:
            # Players may have acted during the wait. The next turn draws the message again.
            raise TurnOver from None
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"A message of campaign {self.campaign.id}", error)
            if discord_io.is_permanent(error):
                await self._handle_refusal(items, error)
            else:
                await self._postpone([*items, *retry_with])

    async def finish(
        self,
        items: Sequence[OutboxItem],
        writes: Sequence[Write] = (),
        next_items: Sequence[OutboxItem] = (),
    ) -> None:
        """Remove the items from the outbox, in one commit with `writes`.

        `next_items` are added in that commit, and are due in this turn.
        """
        added = outbox.writes_to_add(self.campaign, next_items, discord_io.now())
        removed = outbox.writes_to_remove(self.campaign.id, items)
        await outbox.save_with_retries(self.campaigns, [*removed, *added, *writes])
        for item in items:
            self.left.pop(item.key, None)
        self.left |= {item.key: Due(item, attempts=0) for item in next_items}

    async def give_up(self, items: Sequence[OutboxItem], cause: str | None) -> None:
        """Drop the items, and store notices that the GM will see at their next command.

        There is a notice with the text of each undelivered note, and one with `cause` if it is
        given.
        """
        writes = []
        # A note's time is left out, so that a repeating note leaves one notice and not thousands.
        authors = {item.text: item.user for item in items if isinstance(item, Note)}
        for text, author in authors.items():
            writes += rows.add_notice(self.campaign.id, f"Undelivered note: {text}", author)
        if cause:
            notice = f"I could not post this campaign's cards or reminders: {cause}."
            writes += rows.add_notice(self.campaign.id, notice)
        await self.finish(items, writes)
        if writes:
            self.campaigns.guilds_with_notices.add(self.campaign.guild_id)

    def _has_time_and_capacity(self) -> bool:
        return time.monotonic() < self._ends_at and self.shared.pacer.has_room()

    async def _handle_refusal(self, items: Sequence[OutboxItem], error: BaseException) -> None:
        """Drop items that Discord will never accept, tell the GM why, and pause a running clock."""
        if discord_io.is_bug(error):
            await self.give_up(items, access.explain_refusal(error))
            return
        # Spare the GM a notice if they were already warned about permissions. If the channel has
        # since been deleted, that warning did not cover it.
        is_deleted = discord_io.error_code(error) == discord_io.UNKNOWN_CHANNEL
        gm_knows = not is_deleted and self.shared.access.gm_was_warned(self._channel_id)
        await self.give_up(items, None if gm_knows else access.explain_refusal(error))
        # Pause a running clock, so that the game doesn't go on where nobody can see it. A note with
        # its own channel was set in a side thread, so its failure is no reason to pause.
        if not all(isinstance(item, Note) and item.channel_id for item in items):
            bot = Caller(None, discord_io.now())
            await self.campaigns.run(bot, running_clock.pause_unheard, campaign=self._whole)

    async def _postpone(self, items: Sequence[OutboxItem]) -> None:
        failed = [self.left.pop(item.key) for item in items if item.key in self.left]
        if not failed:
            return
        campaign_id, retries = self.campaign.id, self.shared.retries
        retry = outbox.next_try(failed, retries.get(campaign_id), discord_io.now())
        retries[campaign_id] = retry
        await outbox.postpone(self.campaigns, campaign_id, [due.item for due in failed], retry)


def sorted_keys(items: Sequence[OutboxItem]) -> list[str]:
    """Return the items' keys, for use as the `identity` of the message that delivers them."""
    return sorted(item.key for item in items)
