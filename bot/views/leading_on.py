"""Ends every public reply about a campaign with the way on: the update, or else More and GM."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from bot.services.core.campaigns import Done
from bot.services.core.stored.outbox_items import Call, DrawUpdate
from bot.services.core.stored.posted_updates import Carrier
from bot.views import buttons
from bot.views.advance import update
from bot.views.message import Message


class WholeReply(NamedTuple):
    message: Message
    # Set if it carries the update, and so must be remembered.
    carrier: Carrier | None = None
    # The outbox's calls whose users it notifies.
    calls: Sequence[Call] = ()


def completed(reply: Message, done: Done[Any], *, may_ping: bool) -> WholeReply:
    campaign = done.campaign
    is_on_hold = campaign.game.people.importer is not None
    if reply.private or reply.replaces or reply.card_id or is_on_hold:
        return WholeReply(reply)
    if _carries_the_update(reply, done):
        carrier = update.carrier_of_reply(campaign, reply)
        calls = update.calls_that_fit(campaign, carrier, calls_in(done) if may_ping else ())
        ending = update.drawn(campaign, carrier, calls)
        message = dataclasses.replace(
            reply, content=ending.content, rows=ending.rows, pings=ending.pings
        )
        whole = WholeReply(message, carrier, calls)
    else:
        row = reply.ways_on or [buttons.More().drawn(), buttons.Gm().drawn()]
        whole = WholeReply(dataclasses.replace(reply, rows=buttons.joined(reply.rows, row)))
    buttons.stamp_all(whole.message, campaign.stamp)
    return whole


def calls_in(done: Done[Any]) -> list[Call]:
    """Those who asked for direct messages are left to the dispatcher."""
    game = done.campaign.game
    calls = (item for item in done.announcements if isinstance(item, Call))
    return [call for call in calls if not game.player(call.user).direct_messages]


def _carries_the_update(reply: Message, done: Done[Any]) -> bool:
    campaign, world = done.campaign, done.campaign.game.world
    if done.saved and world.card_id == campaign.tag(campaign.revision):
        # This change has made a new card, which the dispatcher is about to post below the reply.
        return False
    is_news = any(isinstance(item, DrawUpdate) and item.is_news for item in done.announcements)
    return world.is_waiting or is_news or reply.needs_update or reply.results is not None
