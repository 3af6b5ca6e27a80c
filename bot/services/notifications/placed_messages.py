"""Stores which Discord messages the bot will edit later: cards, the board and updates.

The `remember_` and `forget_` functions return writes, which the caller must commit.
"""

from bot.services.core.campaigns import Campaigns
from bot.services.core.stored.codec import from_json, to_json
from bot.services.core.stored.posted_updates import Carrier, PostedUpdate
from bot.store.writes import Op, Write

# The board's message is stored like a card's, under this id. No card has it.
BOARD = 0


def remember_card(campaign_id: int, card_id: int, channel_id: int, message_id: int) -> list[Write]:
    row = {"campaign_id": campaign_id, "card_id": card_id}
    row |= {"channel_id": channel_id, "message_id": message_id}
    return [forget_card(campaign_id, card_id), Write(Op.ADD_MESSAGE, row)]


def forget_card(campaign_id: int, card_id: int) -> Write:
    return Write(Op.DROP_MESSAGE, {"campaign_id": campaign_id, "card_id": card_id})


async def load_updates(campaigns: Campaigns, campaign_id: int) -> list[PostedUpdate]:
    """Load the campaign's posted updates that may still need an edit, oldest first."""
    return [
        PostedUpdate(
            row.channel_id, row.message_id, from_json(Carrier, row.carrier), row.fingerprint
        )
        for row in await campaigns.queries.updates_of(campaign_id)
    ]


def remember_update(campaign_id: int, posted: PostedUpdate) -> list[Write]:
    row = {
        "campaign_id": campaign_id,
        "message_id": posted.message_id,
        "channel_id": posted.channel_id,
        "carrier": to_json(posted.carrier),
        "fingerprint": posted.fingerprint,
    }
    return [forget_update(campaign_id, posted), Write(Op.ADD_UPDATE, row)]


def forget_update(campaign_id: int, posted: PostedUpdate) -> Write:
    return Write(Op.DROP_UPDATE, {"campaign_id": campaign_id, "message_id": posted.message_id})
