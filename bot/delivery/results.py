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


async def show_result(
    coordinator: Coordinator,
    interaction: discord.Interaction[Any],
    reply: Reply,
    message: Message,
    done: Done[Any],
) -> None:
    campaign, channel_id = done.campaign, interaction.channel_id or 0
    rolled = [f"🎲 {roll.text}" for roll in done.time_rolls]
    message.content = "\n".join(filter(None, [message.content, *rolled]))
    with coordinator.speaking(campaign.id) as earlier:
        if message.panel:
            await reply.send(message.panel)
        message_id = await reply.send(message)

        def shown(item: OutboxItem) -> bool:
            if item.kind == "card":
                # An earlier drawing may still land on this one, so the dispatcher draws it again.
                return item.card_id == message.card_id and not earlier
            return item.kind in ("ping", "alert") and item.user in message.pings

        told = [item for item in done.announcements if message_id and shown(item)]
        coordinator.note_told(campaign.id, told)
        writes = outbox.done_with(campaign.id, told)
        if message_id and message.card_id and not message.replaces:
            writes += outbox.placed(campaign.id, message.card_id, channel_id, message_id)
        left = [item for item in done.announcements if item not in told]
        if left or not message.replaces:
            at_once = outbox.Retry(discord_io.now(), 0)
            await outbox.postpone(coordinator.campaigns, campaign.id, left, at_once, writes)
        else:
            # If this is lost in a crash, the card is only drawn once more.
            coordinator.campaigns.database.commit_later(writes)

    if (
        message_id is None
        and done.saved
        and not (message.private or message.card_id or message.pings)
    ):
        # The change stands, so the table must see it, or someone will make it again.
        with suppress(*discord_io.SEND_ERRORS):
            await discord_io.post(coordinator.client, channel_id, message, interaction.id)
