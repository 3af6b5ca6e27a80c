"""Sends notes: reminders that game time has reached, and other notices that belong on no card."""

from collections.abc import Sequence

from bot.delivery.campaign_turn import CampaignTurn, sorted_keys
from bot.services.core.stored.outbox_items import Note
from bot.services.notifications import outbox
from bot.views import buttons, notes
from bot.views.message import Message


async def send_notes(turn: CampaignTurn) -> None:
    for batch in outbox.notes_in_batches(turn.left.values()):
        for in_message, message in notes.pack_into_messages(turn.campaign, batch):
            await turn.attempt(in_message, _send(turn, in_message, message))


async def _send(turn: CampaignTurn, in_message: Sequence[Note], message: Message) -> None:
    """Send one message of notes, directly or in a channel.

    All its notes have the same destination.
    """
    first = in_message[0]
    may_be_direct = first.direct != "no"
    if may_be_direct and first.user and await turn.post_directly(first.user, message, in_message):
        await turn.finish(in_message)
    elif first.direct == "only":
        cause = "it was set in a private thread, and its author takes no messages"
        await turn.give_up(in_message, cause)
    else:
        # A note lands below the card that caused it, and may push the card's buttons out of view.
        message.rows = [[buttons.More().to_control(), buttons.Gm().to_control()]]
        channel_id = first.channel_id or turn.campaign.channel_id
        await turn.post(channel_id, message, *sorted_keys(in_message))
        await turn.finish(in_message)
