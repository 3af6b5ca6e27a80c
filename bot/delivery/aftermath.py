"""Sends a command's reply, and settles the reminders that the reply has made unnecessary."""

from contextlib import AsyncExitStack, suppress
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
    async with AsyncExitStack() as stack:
        # A reply never waits. If the card is being drawn already, the dispatcher draws it again.
        easel = courier.easel(campaign.id)
        if drawn_alone := message.card_id is not None and not easel.locked():
            await stack.enter_async_context(easel)
        message_id = await reply.send(message)

        def shown(reminder: Reminder) -> bool:
            if reminder.kind == "card":
                return reminder.card_id == message.card_id and drawn_alone
            return reminder.kind in ("ping", "alert") and reminder.user in message.pings

        told = [reminder for reminder in done.announcements if message_id and shown(reminder)]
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
            channel = courier.client.get_partial_messageable(channel_id)
            await channel.send(**wire.to_send(message), nonce=interaction.id)
