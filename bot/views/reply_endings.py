"""Adds an ending to each public reply about a campaign, so that players always have buttons to tap.

The ending is the update (see `advance/update.py`) if the reply concerns time or rolls. Otherwise it
is just a row of buttons, usually More and GM.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from bot.services.core.campaigns import Done
from bot.services.core.stored.outbox_items import Call, DrawUpdate
from bot.views import buttons, controls, custom_ids
from bot.views.advance import update
from bot.views.advance.update import DrawnUpdate
from bot.views.message import Message


class EndedReply(NamedTuple):
    """A reply with its ending added, and what must be recorded once it has been sent."""

    message: Message
    # Set if the reply ends with the update. It is stored, so that the update can be edited later.
    update: DrawnUpdate | None = None
    # The pings in the outbox that this reply makes, which then need no message of their own.
    calls: Sequence[Call] = ()


def add_ending(reply: Message, done: Done[Any], *, may_ping: bool) -> EndedReply:
    """Return the reply with its ending. Private replies, edits and cards get none."""
    campaign = done.campaign
    import_is_unconfirmed = campaign.game.people.importer is not None
    if reply.private or reply.replaces or reply.card_id or import_is_unconfirmed:
        return EndedReply(reply)
    if _needs_the_update(reply, done):
        carrier = update.carrier_of_reply(campaign, reply)
        calls = update.calls_that_fit(
            campaign, carrier, calls_for_the_channel(done) if may_ping else ()
        )
        drawn = update.draw_with_update(campaign, carrier, calls)
        ending = drawn.message
        message = dataclasses.replace(
            reply, content=ending.content, rows=ending.rows, pings=ending.pings
        )
        ended = EndedReply(message, drawn, calls)
    else:
        row = reply.closing_buttons or [buttons.More().to_control(), buttons.Gm().to_control()]
        ended = EndedReply(dataclasses.replace(reply, rows=controls.append_row(reply.rows, row)))
    custom_ids.stamp_controls(ended.message, campaign.stamp)
    return ended


def calls_for_the_channel(done: Done[Any]) -> list[Call]:
    """Return the pings that this change caused, except to users who asked for direct messages."""
    game = done.campaign.game
    calls = (item for item in done.announcements if isinstance(item, Call))
    return [call for call in calls if not game.player(call.user).direct_messages]


def _needs_the_update(reply: Message, done: Done[Any]) -> bool:
    """Whether rolls are awaited, time has moved, or the reply shows results that may change."""
    campaign, world = done.campaign, done.campaign.game.world
    if done.saved and world.card_id == campaign.tag(campaign.revision):
        # This change has made a new card, which will be posted just below the reply. The card says
        # all that the update would.
        return False
    is_news = any(isinstance(item, DrawUpdate) and item.is_news for item in done.announcements)
    return world.is_waiting or is_news or reply.needs_update or reply.results is not None
