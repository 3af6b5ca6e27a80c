"""Sends a command's reply, and removes the outbox items that the reply has made unnecessary."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import discord

from bot.delivery import discord_io, update_sender
from bot.delivery.coordinator import Coordinator
from bot.delivery.reply import Reply
from bot.delivery.time_limit import time_limit
from bot.services.core.campaigns import Done
from bot.services.core.stored.outbox_items import Alert, DrawCard, DrawUpdate, OutboxItem, Ping
from bot.services.notifications import outbox, placed_messages
from bot.store.writes import Write
from bot.views import reply_endings
from bot.views.message import Message
from bot.views.refusals import private_text
from bot.views.reply_endings import EndedReply
from bot.views.text import CONTENT, length

OPTIONS_ARE_SECRET = (
    "Anyone can read the options above a public reply, so I have posted the public part by itself."
)


async def show_result(
    coordinator: Coordinator,
    interaction: discord.Interaction[Any],
    reply: Reply,
    message: Message,
    done: Done[Any],
) -> None:
    if done.time_rolls:
        _add_text(message, "\n".join(f"🎲 {roll.text}" for roll in done.time_rolls))
    await _Result(coordinator, interaction, reply, message, done).show()


@dataclass(frozen=True, slots=True)
class _Result:
    coordinator: Coordinator
    interaction: discord.Interaction[Any]
    reply: Reply
    message: Message
    done: Done[Any]

    async def show(self) -> None:
        whole = reply_endings.add_ending(self.message, self.done, may_ping=self._is_at_the_table)
        if not (self.done.announcements or self.message.card_id or whole.carrier):
            # The campaign's reminders need not wait for this reply, which may be a long upload.
            await self._deliver(whole)
            return
        with self.coordinator.sending(self.done.campaign.id) as earlier_sends:
            message_id, whole = await self._deliver(whole)
            await self._record(whole, message_id, may_be_covered=bool(earlier_sends))

    @property
    def _channel_id(self) -> int:
        return self.interaction.channel_id or 0

    @property
    def _is_at_the_table(self) -> bool:
        """False in a side thread, where players may never look."""
        card = self.done.campaign.game.world.card
        return self._channel_id == (card.channel_id if card else self.done.campaign.channel_id)

    async def _deliver(self, whole: EndedReply) -> tuple[int | None, EndedReply]:
        """Gives the id of the message, or None if it didn't arrive, and what it showed."""
        message_id, message = await self._send(whole.message), self.message
        if message_id is None and self.done.saved and not (message.private or message.card_id):
            # The change stands, so the table must see it, or someone will make it again. Pings are
            # left to the outbox, since only it can try again without notifying anyone twice.
            whole = reply_endings.add_ending(message, self.done, may_ping=False)
            message_id = await self._post(whole.message)
        return message_id, whole

    async def _send(self, message: Message) -> int | None:
        if not (answer := self._private_answer()):
            return await self.reply.send(message)
        await self.reply.send(private_text(answer))
        # A follow-up needs no permission in the channel, and shows no options either.
        return await self._post(message) or await self.reply.send(message)

    async def _post(self, message: Message) -> int | None:
        """As a message of its own, and not as the answer to the interaction."""
        client, interaction_id = self.coordinator.client, self.interaction.id
        try:
            async with self.coordinator.pacer.request(self.done.campaign.id), time_limit():
                posted = await discord_io.post(client, self._channel_id, message, interaction_id)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"Posting the result of interaction {interaction_id}", error)
            return None
        return posted.id

    def _private_answer(self) -> str:
        """Empty unless the command's options must be kept from the table. A tap has none."""
        message, interaction = self.message, self.interaction
        if message.private or interaction.type is not discord.InteractionType.application_command:
            return ""
        options = (value for _, value in interaction.namespace)
        has_a_file = any(isinstance(value, discord.Attachment) for value in options)
        names_a_secret = self.done.names_a_secret or (has_a_file and message.has_secret_part)
        return message.private_answer or (OPTIONS_ARE_SECRET if names_a_secret else "")

    async def _record(
        self, whole: EndedReply, message_id: int | None, *, may_be_covered: bool
    ) -> None:
        """Store where the reply is, and hand what it has not shown to the dispatcher.

        It `may_be_covered` if an older drawing is still on its way, and could land after it.
        """
        campaigns, campaign = self.coordinator.campaigns, self.done.campaign
        shown: list[OutboxItem] = []
        writes: list[Write] = []
        if message_id:
            shown += self._shown_on_card(may_be_covered=may_be_covered)
            shown += [*whole.calls, *await self._needless_updates(whole, may_be_covered)]
            writes += self._where_it_is(whole, message_id)
        self.coordinator.note_shown(campaign.id, shown)
        writes += outbox.done_with(campaign.id, shown)
        left = [item for item in self.done.announcements if item not in shown]
        if left or (message_id and whole.carrier):
            at_once = outbox.Retry(discord_io.now(), attempts=0)
            await outbox.record(campaigns, writes + outbox.moved(campaign.id, left, at_once))
            self.coordinator.on_leftovers(campaign.id, at_once.due)
        elif self.message.replaces:
            # This need not wait for the disk: if a crash loses it, the card is just drawn again.
            campaigns.database.commit_later(writes)
        else:
            await outbox.record(campaigns, writes)

    def _where_it_is(self, whole: EndedReply, message_id: int) -> list[Write]:
        campaign, message, channel_id = self.done.campaign, self.message, self._channel_id
        if whole.carrier:
            # The redraw also puts this reply right, if the game changed while it was on its way.
            redraw = outbox.added(
                campaign, [update_sender.redraw_after(message_id)], discord_io.now()
            )
            return update_sender.remember(campaign, channel_id, message_id, whole.carrier) + redraw
        if message.card_id and not message.replaces:
            return placed_messages.remember_card(
                campaign.id, message.card_id, channel_id, message_id
            )
        return []

    def _shown_on_card(self, *, may_be_covered: bool) -> Iterator[OutboxItem]:
        """The items that the reply has dealt with, if it is the card."""
        message = self.message
        notified = () if message.replaces else discord_io.notified_by(message)
        for item in self.done.announcements if message.card_id else ():
            is_this_card = isinstance(item, DrawCard) and item.card_id == message.card_id
            is_a_ping_made = isinstance(item, Ping | Alert) and item.user in notified
            if is_a_ping_made or (is_this_card and not may_be_covered):
                yield item

    async def _needless_updates(self, whole: EndedReply, may_be_covered: bool) -> list[DrawUpdate]:
        """Most taps find no update to edit, and then the dispatcher is spared a turn."""
        items = [item for item in self.done.announcements if isinstance(item, DrawUpdate)]
        if whole.carrier:
            return items if self._is_at_the_table else []
        if not items or may_be_covered or any(item.is_news for item in items):
            return []
        campaigns, campaign_id = self.coordinator.campaigns, self.done.campaign.id
        return [] if await placed_messages.updates(campaigns, campaign_id) else items


def _add_text(message: Message, text: str) -> None:
    """Add to the message's text or, if there is no room, send it in a message of its own."""
    whole = "\n".join(filter(None, [message.content, text]))
    if length(whole) <= CONTENT:
        message.content = whole
    else:
        message.then = Message(text, private=message.private, then=message.then)
