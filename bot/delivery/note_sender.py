"""Sends reminders that the clock has reached, and other news that has no card to stand on."""

from collections.abc import Sequence

from bot.delivery.campaign_turn import Delivery, keys_of
from bot.services.core.stored.outbox_items import Note
from bot.services.notifications import outbox
from bot.views import buttons, notes
from bot.views.message import Message


async def send_notes(delivery: Delivery) -> None:
    for batch in outbox.notes_in_batches(delivery.left.values()):
        for told, message in notes.pack_into_messages(delivery.campaign, batch):
            await delivery.attempt(told, _send(delivery, told, message))


async def _send(delivery: Delivery, told: Sequence[Note], message: Message) -> None:
    """The notes of one message all go to the same place."""
    first = told[0]
    may_be_direct = first.direct != "no"
    if may_be_direct and first.user and await delivery.post_directly(first.user, message, told):
        await delivery.finish(told)
    elif first.direct == "only":
        cause = "it was set in a private thread, and its author takes no messages"
        await delivery.give_up(told, cause)
    else:
        # A note lands below the card that caused it, and may push the card's buttons out of view.
        message.rows = [[buttons.More().to_control(), buttons.Gm().to_control()]]
        channel_id = first.channel_id or delivery.campaign.channel_id
        await delivery.post(channel_id, message, *keys_of(told))
        await delivery.finish(told)
