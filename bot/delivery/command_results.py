"""Sends a command's reply, and removes the outbox items that the reply has made unnecessary."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import discord

from bot.delivery import discord_io
from bot.delivery.coordinator import Coordinator
from bot.delivery.reply import Reply
from bot.delivery.time_limit import time_limit
from bot.services.core.campaigns import Done
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.notifications import outbox
from bot.views.message import Message
from bot.views.refusals import private_text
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
    channel_id = interaction.channel_id or 0
    if done.time_rolls:
        _add_text(message, "\n".join(f"🎲 {roll.text}" for roll in done.time_rolls))

    async def post() -> int | None:
        try:
            async with coordinator.pacer.request(done.campaign.id), time_limit():
                posted = await discord_io.post(
                    coordinator.client, channel_id, message, interaction.id
                )
        except discord_io.SEND_ERRORS as error:
            discord_io.log_failure(f"Posting the result of interaction {interaction.id}", error)
            return None
        return posted.id

    async def send() -> int | None:
        if not (answer := _private_answer(interaction, message, done)):
            return await reply.send(message)
        await reply.send(private_text(answer))
        # A follow-up needs no permission in the channel, and shows no options either.
        return await post() or await reply.send(message)

    if done.announcements or message.card_id:
        message_id = await _reply_and_update_outbox(coordinator, channel_id, send, message, done)
    else:
        # The campaign's reminders need not wait for this reply, which may be a long upload.
        message_id = await send()
    outbox_has_it = message.card_id or message.pings
    if message_id is None and done.saved and not (message.private or outbox_has_it):
        # The change stands, so the table must see it, or someone will make it again.
        await post()


def _private_answer(
    interaction: discord.Interaction[Any], message: Message, done: Done[Any]
) -> str:
    """Empty unless the command's options must be kept from the table. A tap has none."""
    if message.private or interaction.type is not discord.InteractionType.application_command:
        return ""
    has_a_file = any(isinstance(value, discord.Attachment) for _, value in interaction.namespace)
    names_a_secret = done.names_a_secret or (has_a_file and message.has_secret_part)
    return message.private_answer or (OPTIONS_ARE_SECRET if names_a_secret else "")


async def _reply_and_update_outbox(
    coordinator: Coordinator,
    channel_id: int,
    send: Callable[[], Awaitable[int | None]],
    message: Message,
    done: Done[Any],
) -> int | None:
    """Gives the id of the reply's message, or None if it didn't arrive."""
    campaigns, campaign_id = coordinator.campaigns, done.campaign.id
    with coordinator.sending(campaign_id) as earlier:
        message_id = await send()
        shown = list(_shown_by(message, done, may_be_covered=bool(earlier))) if message_id else []
        coordinator.note_shown(campaign_id, shown)
        writes = outbox.done_with(campaign_id, shown)
        if message_id and message.card_id and not message.replaces:
            writes += outbox.placed(campaign_id, message.card_id, channel_id, message_id)
        if left := [item for item in done.announcements if item not in shown]:
            at_once = outbox.Retry(discord_io.now(), attempts=0)
            await outbox.record(campaigns, writes + outbox.moved(campaign_id, left, at_once))
            coordinator.on_leftovers(campaign_id, at_once.due)
        elif message.replaces:
            # This need not wait for the disk: if a crash loses it, the card is just drawn again.
            campaigns.database.commit_later(writes)
        else:
            await outbox.record(campaigns, writes)
    return message_id


def _shown_by(message: Message, done: Done[Any], *, may_be_covered: bool) -> Iterator[OutboxItem]:
    """The outbox items that a reply has dealt with.

    A card `may_be_covered` by an older drawing that is still on its way. Its item then stays, and
    the dispatcher draws the card again.
    """
    notified = () if message.replaces else discord_io.notified_by(message)
    for item in done.announcements:
        is_the_card = item.kind == "card" and item.card_id == message.card_id
        is_a_ping_made = item.kind in ("ping", "alert") and item.user in notified
        if is_a_ping_made or (is_the_card and not may_be_covered):
            yield item


def _add_text(message: Message, text: str) -> None:
    """Add to the message's text or, if there is no room, send it in a message of its own."""
    whole = "\n".join(filter(None, [message.content, text]))
    if length(whole) <= CONTENT:
        message.content = whole
    else:
        message.then = Message(text, private=message.private, then=message.then)
