"""Sends a command's reply, and removes the outbox items that the reply has made unnecessary.

A change stores its messages in the outbox, such as a new card and its pings, so that a crash loses
none. Usually the reply shows them first, and they must not be sent a second time.
"""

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
from bot.services.core.stored.posted_updates import PostedUpdate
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
    """Send the reply to a command or tap, and update the outbox to match what the reply showed."""
    if done.time_rolls:
        _add_text(message, "\n".join(f"🎲 {roll.text}" for roll in done.time_rolls))
    await _ResultSender(coordinator, interaction, reply, message, done).show()


@dataclass(frozen=True, slots=True)
class _ResultSender:
    coordinator: Coordinator
    interaction: discord.Interaction[Any]
    reply: Reply
    message: Message
    done: Done[Any]

    async def show(self) -> None:
        ended = reply_endings.add_ending(
            self.message, self.done, may_ping=self._is_in_the_main_channel
        )
        if not (self.done.announcements or self.message.card_id or ended.update):
            # This reply has no bearing on the outbox. It may be a long upload, so don't make the
            # campaign's other messages wait for it.
            await self._send_or_post(ended)
            return
        with self.coordinator.sending(self.done.campaign.id) as earlier_sends:
            message_id, ended = await self._send_or_post(ended)
            await self._record(ended, message_id, may_be_overwritten=bool(earlier_sends))

    @property
    def _channel_id(self) -> int:
        return self.interaction.channel_id or 0

    @property
    def _is_in_the_main_channel(self) -> bool:
        """Whether the reply goes where the card is, and not to a side thread that few may read."""
        card = self.done.campaign.game.world.card
        return self._channel_id == (card.channel_id if card else self.done.campaign.channel_id)

    async def _send_or_post(self, ended: EndedReply) -> tuple[int | None, EndedReply]:
        """Send the reply or, if that fails after a change was saved, post it as a plain message.

        Return the message's id, which is None if nothing arrived, and what was sent.
        """
        message_id, message = await self._send(ended.message), self.message
        if message_id is None and self.done.saved and not (message.private or message.card_id):
            # Players must see the change, or someone will make it again. This message pings nobody:
            # the pings stay in the outbox, which can retry without notifying anyone twice.
            ended = reply_endings.add_ending(message, self.done, may_ping=False)
            message_id = await self._post_in_channel(ended.message)
        return message_id, ended

    async def _send(self, message: Message) -> int | None:
        """Answer the interaction with the message, or post it apart if the options are secret."""
        if not (answer := self._private_answer()):
            return await self.reply.send(message)
        await self.reply.send(private_text(answer))
        # If the bot can't post here, fall back on a follow-up to the interaction. That needs no
        # permission, and Discord doesn't show the command's options above it.
        return await self._post_in_channel(message) or await self.reply.send(message)

    async def _post_in_channel(self, message: Message) -> int | None:
        """Post an ordinary message, not tied to the interaction.

        Return its id, or None on failure.
        """
        client, interaction_id = self.coordinator.client, self.interaction.id
        try:
            async with self.coordinator.pacer.request(self.done.campaign.id), time_limit():
                posted = await discord_io.post(client, self._channel_id, message, interaction_id)
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"Posting the result of interaction {interaction_id}", error)
            return None
        return posted.id

    def _private_answer(self) -> str:
        """Return a private reply to use if the command's options are secret, and otherwise "".

        Discord shows everyone the options above a public reply. A tap has no options.
        """
        message, interaction = self.message, self.interaction
        if message.private or interaction.type is not discord.InteractionType.application_command:
            return ""
        options = (value for _, value in interaction.namespace)
        has_a_file = any(isinstance(value, discord.Attachment) for value in options)
        names_a_secret = self.done.names_a_secret or (has_a_file and message.has_secret_part)
        return message.private_answer or (OPTIONS_ARE_SECRET if names_a_secret else "")

    async def _record(
        self, ended: EndedReply, message_id: int | None, *, may_be_overwritten: bool
    ) -> None:
        """Store where the reply is, remove the outbox items that it showed, and make the rest due.

        `may_be_overwritten` means that an older edit of the card is still on its way, and could
        land after this reply. The card's item then stays in the outbox, so the card is drawn again.
        """
        campaigns, campaign = self.coordinator.campaigns, self.done.campaign
        shown: list[OutboxItem] = []
        writes: list[Write] = []
        if message_id:
            shown += self._items_settled_by_card(may_be_overwritten=may_be_overwritten)
            shown += [*ended.calls, *await self._update_items_settled(ended, may_be_overwritten)]
            writes += self._writes_to_remember_reply(ended, message_id)
        self.coordinator.note_shown(campaign.id, shown)
        writes += outbox.writes_to_remove(campaign.id, shown)
        left = [item for item in self.done.announcements if item not in shown]
        if left or (message_id and ended.update):
            at_once = outbox.Retry(discord_io.now(), attempts=0)
            await outbox.save_with_retries(
                campaigns, writes + outbox.writes_to_reschedule(campaign.id, left, at_once)
            )
            self.coordinator.on_leftovers(campaign.id, at_once.due)
        elif self.message.replaces:
            # This need not wait for the disk: if a crash loses it, the card is just drawn again.
            campaigns.database.commit_later(writes)
        else:
            await outbox.save_with_retries(campaigns, writes)

    def _writes_to_remember_reply(self, ended: EndedReply, message_id: int) -> list[Write]:
        campaign, message, channel_id = self.done.campaign, self.message, self._channel_id
        if ended.update:
            # The redraw removes the previous update. It also corrects this reply, if the game
            # changed while the reply was on its way.
            redraw = outbox.writes_to_add(
                campaign, [update_sender.redraw_after(message_id)], discord_io.now()
            )
            _, carrier, fingerprint = ended.update
            record = PostedUpdate(channel_id, message_id, carrier, fingerprint)
            return placed_messages.remember_update(campaign.id, record) + redraw
        if message.card_id and not message.replaces:
            return placed_messages.remember_card(
                campaign.id, message.card_id, channel_id, message_id
            )
        return []

    def _items_settled_by_card(self, *, may_be_overwritten: bool) -> Iterator[OutboxItem]:
        """If the reply is the card, yield the item for drawing it and the pings that it made."""
        message = self.message
        notified = () if message.replaces else discord_io.users_notified_by(message)
        for item in self.done.announcements if message.card_id else ():
            is_this_card = isinstance(item, DrawCard) and item.card_id == message.card_id
            is_a_ping_made = isinstance(item, Ping | Alert) and item.user in notified
            if is_a_ping_made or (is_this_card and not may_be_overwritten):
                yield item

    async def _update_items_settled(
        self, ended: EndedReply, may_be_overwritten: bool
    ) -> list[DrawUpdate]:
        """Return the `DrawUpdate` items that need no further work.

        Either this reply has the update, or no update is posted that could need an edit. Removing
        them here spares the dispatcher a turn after most taps.
        """
        items = [item for item in self.done.announcements if isinstance(item, DrawUpdate)]
        if ended.update:
            return items if self._is_in_the_main_channel else []
        if not items or may_be_overwritten or any(item.is_news for item in items):
            return []
        campaigns, campaign_id = self.coordinator.campaigns, self.done.campaign.id
        return [] if await placed_messages.load_updates(campaigns, campaign_id) else items


def _add_text(message: Message, text: str) -> None:
    """Add to the message's text or, if there is no room, send it in a message of its own."""
    whole = "\n".join(filter(None, [message.content, text]))
    if length(whole) <= CONTENT:
        message.content = whole
    else:
        message.then = Message(text, private=message.private, then=message.then)
