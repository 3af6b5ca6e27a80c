"""Sends a command's reply, and settles the outbox items that the reply has made unnecessary."""

from contextlib import suppress
from typing import Any

import discord

from bot.delivery import discord_io
from bot.delivery.coordinator import Coordinator
from bot.delivery.reply import Reply
from bot.services.core.campaigns import Done
from bot.services.core.stored.records import OutboxItem
from bot.services.notifications import outbox
from bot.views.message import Message
from bot.views.text import CONTENT, length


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
    if done.announcements or message.card_id:
        message_id = await _announce(coordinator, channel_id, reply, message, done)
    else:
        # The campaign's reminders need not wait for this one, which may be a long upload.
        message_id = await reply.send(message)

    if (
        message_id is None
        and done.saved
        and not (message.private or message.card_id or message.pings)
    ):
        # The change stands, so the table must see it, or someone will make it again.
        with suppress(*discord_io.SEND_ERRORS):
            async with coordinator.pacer.request(done.campaign.id):
                await discord_io.post(coordinator.client, channel_id, message, interaction.id)


async def _announce(
    coordinator: Coordinator, channel_id: int, reply: Reply, message: Message, done: Done[Any]
) -> int | None:
    campaigns, campaign_id = coordinator.campaigns, done.campaign.id
    with coordinator.speaking(campaign_id) as earlier:
        message_id = await reply.send(message)
        notified = () if message.replaces else discord_io.notified_by(message)

        def shown(item: OutboxItem) -> bool:
            if item.kind == "card":
                # An earlier drawing may still land on this one, so the dispatcher draws it again.
                return item.card_id == message.card_id and not earlier
            return item.kind in ("ping", "alert") and item.user in notified

        told = [item for item in done.announcements if message_id and shown(item)]
        coordinator.note_told(campaign_id, told)
        writes = outbox.done_with(campaign_id, told)
        if message_id and message.card_id and not message.replaces:
            writes += outbox.placed(campaign_id, message.card_id, channel_id, message_id)
        if left := [item for item in done.announcements if item not in told]:
            at_once = outbox.Retry(discord_io.now(), 0)
            await outbox.record(campaigns, writes + outbox.moved(campaign_id, left, at_once))
            coordinator.on_leftovers(campaign_id, at_once.due)
        elif message.replaces:
            # If this is lost in a crash, the card is only drawn once more.
            campaigns.database.commit_later(writes)
        else:
            await outbox.record(campaigns, writes)
    return message_id


def _add_text(message: Message, text: str) -> None:
    whole = "\n".join(filter(None, [message.content, text]))
    if length(whole) <= CONTENT:
        message.content = whole
    else:
        message.then = Message(text, private=message.private, then=message.then)
