"""Sends a command's reply, and settles the reminders that the reply has made unnecessary."""

from contextlib import suppress
from typing import Any

import discord

from bot.delivery import wire
from bot.delivery.courier import Courier
from bot.delivery.reply import Reply
from bot.services import outbox
from bot.services.campaigns import Done
from bot.services.reminders import Reminder
from bot.views.message import Message


async def show_result(
    courier: Courier,
    interaction: discord.Interaction[Any],
    reply: Reply,
    message: Message,
    done: Done[Any],
) -> None:
    campaign, channel_id = done.campaign, interaction.channel_id or 0
    with courier.speaking(campaign.id) as earlier:
        message_id = await reply.send(message)

        def shown(reminder: Reminder) -> bool:
            if reminder.kind == "card":
                # An earlier drawing may still land on this one, so the dispatcher draws it again.
                return reminder.card_id == message.card_id and not earlier
            return reminder.kind in ("ping", "alert") and reminder.user in message.pings

        told = [reminder for reminder in done.announcements if message_id and shown(reminder)]
        courier.note_told(campaign.id, told)
        writes = outbox.done_with(campaign, told)
        if message_id and message.card_id and not message.replaces:
            writes += outbox.placed(campaign, message.card_id, channel_id, message_id)
        left = [reminder for reminder in done.announcements if reminder not in told]
        await outbox.hand_over(courier.campaigns, campaign, left, writes, wire.now())

    if (
        message_id is None
        and done.saved
        and not (message.private or message.card_id or message.pings)
    ):
        # The change stands, so the table must see it, or someone will make it again.
        with suppress(*wire.SEND_ERRORS):
            await wire.post(courier.client, channel_id, message, interaction.id)
