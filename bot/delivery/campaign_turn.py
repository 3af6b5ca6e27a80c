"""One campaign's turn to send what is due in its outbox.

An item is removed only once it is delivered, no longer true, or refused for good.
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
# After this long the campaign is read again, since someone may have rolled.
TURN_SECONDS = 2


class TurnOver(Exception):
    """The turn has to end. What is left stays due, and goes in a later turn."""


@dataclass(frozen=True)
class Shared:
    """What every turn uses, and what is remembered from one turn to the next."""

    campaigns: Campaigns
    courier: Courier
    pacer: Pacer
    access: Access
    # The next retry that each campaign has planned.
    retries: LRUCache[int, Retry] = field(default_factory=lambda: LRUCache(CACHE_SIZE))
    # By campaign and item key: what a user would not take as a direct message.
    refused_directly: LRUCache[tuple[int, str], bool] = field(
        default_factory=lambda: LRUCache(CACHE_SIZE)
    )


class Delivery:
    """One turn, as the senders see it.

    A sender picks its items with `due`, and passes `attempt` a job for each message. The job
    calls `post` or `edit`, and then `finish`. Failures are dealt with by `attempt`.
    """

    def __init__(self, shared: Shared, campaign: Campaign, due: Sequence[Due]) -> None:
        self.shared, self.campaigns, self._whole = shared, shared.campaigns, campaign
        # All that a turn sends is for players to see, so its senders get no secrets.
        self.campaign = to_players(campaign)
        # By key: the items that are neither finished nor put off yet.
        self.left = {one.item.key: one for one in due}
        self._ends_at = time.monotonic() + TURN_SECONDS
        self._has_made_a_request = False
        # Where the latest post or edit went, which is the channel to blame for a refusal.
        self._channel_id: int | None = None

    def due(self, kind: type[Item]) -> list[Item]:
        return [item for item, _ in self.left.values() if isinstance(item, kind)]

    def due_calls(self) -> list[Call]:
        return [item for item, _ in self.left.values() if isinstance(item, Call)]

    async def place_of_card(self) -> AnyRow | None:
        """Where the current card is, if it has been posted."""
        card_id = self.campaign.game.world.card_id
        return (
            await self.campaigns.queries.message((self.campaign.id, card_id)) if card_id else None
        )

    async def post(self, channel_id: int, message: Message, *identity: object) -> Posted:
        """`identity` must be the same at every try of one message, and differ between messages."""
        self._has_made_a_request, self._channel_id = True, channel_id
        campaign_id = self.campaign.id
        stamp_controls(message, self.campaign.stamp)
        posted = await self.shared.courier.post(
            campaign_id, channel_id, message, (campaign_id, identity)
        )
        self.shared.access.forget_warnings(channel_id)
        return posted

    async def edit(self, channel_id: int, message_id: int, message: Message) -> bool:
        """False if the message can't be edited any more, as when someone has deleted it."""
        self._has_made_a_request, self._channel_id = True, channel_id
        stamp_controls(message, self.campaign.stamp)
        return await self.shared.courier.edit(self.campaign.id, channel_id, message_id, message)

    async def post_directly(
        self, user_id: int, message: Message, items: Sequence[OutboxItem]
    ) -> Posted | None:
        """Send a direct message about these items. None if the user takes none."""
        refused, key = self.shared.refused_directly, (self.campaign.id, items[0].key)
        if key in refused:
            return None
        self._has_made_a_request = True
        try:
            channel_id = await self.shared.courier.direct_channel(self.campaign.id, user_id)
            return await self.post(channel_id, message, *keys_of(items))
        except discord.HTTPException as error:
            if not discord_io.is_lasting(error):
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
        """Run the job that sends one message, on behalf of these items.

        If Discord refuses it for good, the items are given up. After any other failure they are
        put off until a retry, and so are those in `retry_with`.
        """
        if self._has_made_a_request and not self._may_go_on():
            job.close()
            raise TurnOver
        try:
            await job
        except HeldBack:
            # Players may have acted during the wait. The next turn draws the message again.
            raise TurnOver from None
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"A message of campaign {self.campaign.id}", error)
            if discord_io.is_lasting(error):
                await self._handle_refusal(items, error)
            else:
                await self._put_off([*items, *retry_with])

    async def finish(
        self,
        items: Sequence[OutboxItem],
        writes: Sequence[Write] = (),
        next_items: Sequence[OutboxItem] = (),
    ) -> None:
        """Remove the items from the outbox, in one commit with `writes`.

        `next_items` are added in that commit, and are due in this turn.
        """
        added = outbox.added(self.campaign, next_items, discord_io.now())
        removed = outbox.done_with(self.campaign.id, items)
        await outbox.record(self.campaigns, [*removed, *added, *writes])
        for item in items:
            self.left.pop(item.key, None)
        self.left |= {item.key: Due(item, attempts=0) for item in next_items}

    async def give_up(self, items: Sequence[OutboxItem], cause: str | None) -> None:
        """Drop the items. Leave the GM a notice of the cause, if given, and of each note."""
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

    def _may_go_on(self) -> bool:
        return time.monotonic() < self._ends_at and self.shared.pacer.has_room()

    async def _handle_refusal(self, items: Sequence[OutboxItem], error: BaseException) -> None:
        if discord_io.is_bug(error):
            await self.give_up(items, access.cause(error))
            return
        # A warning about permissions doesn't tell the GM that the channel has gone since.
        is_deleted = discord_io.code_of(error) == discord_io.UNKNOWN_CHANNEL
        gm_knows = not is_deleted and self.shared.access.gm_was_warned(self._channel_id)
        await self.give_up(items, None if gm_knows else access.cause(error))
        # A running clock must not play on where nobody can see it. A note with a channel of its
        # own was set in a side thread, so its refusal says nothing about the table's channel.
        if not all(isinstance(item, Note) and item.channel_id for item in items):
            bot = Caller(None, discord_io.now())
            await self.campaigns.run(bot, running_clock.pause_unheard, campaign=self._whole)

    async def _put_off(self, items: Sequence[OutboxItem]) -> None:
        failed = [self.left.pop(item.key) for item in items if item.key in self.left]
        if not failed:
            return
        campaign_id, retries = self.campaign.id, self.shared.retries
        retry = outbox.next_try(failed, retries.get(campaign_id), discord_io.now())
        retries[campaign_id] = retry
        await outbox.postpone(self.campaigns, campaign_id, [due.item for due in failed], retry)


def keys_of(items: Sequence[OutboxItem]) -> list[str]:
    """As the identity of the message that tells of these items."""
    return sorted(item.key for item in items)
