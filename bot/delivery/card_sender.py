"""The messages that are edited in place: each advance's card, and the board."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from bot.delivery import discord_io
from bot.delivery.campaign_turn import Delivery
from bot.services.core.stored.records import OutboxItem
from bot.services.notifications import outbox
from bot.services.notifications.outbox import BOARD
from bot.store.writes import Write
from bot.views.advance import card, pings
from bot.views.message import Message

# What became of a card: "found" is one that an earlier try had posted, and now is edited.
Shown = Literal["in place", "posted", "found"]


async def send_cards(delivery: Delivery) -> None:
    by_card = defaultdict(list)
    for item in delivery.due("card"):
        by_card[item.card_id].append(item)
    for items in by_card.values():
        # A new card that seems to fail may have arrived, and with it its pings.
        riders = _channel_calls(delivery) if any(item.new for item in items) else []
        await delivery.attempt(items, _draw_card(delivery, items), riders)


async def send_board(delivery: Delivery) -> None:
    if items := delivery.due("board"):
        await delivery.attempt(items, _draw_board(delivery, items))


async def _draw_card(delivery: Delivery, items: Sequence[OutboxItem]) -> None:
    world, latest = delivery.campaign.game.world, max(items, key=lambda item: item.revision)
    calls, unseen = [], any(item.new for item in items)
    if world.card and world.card.id == latest.card_id:
        calls = _channel_calls(delivery)
        users = list(dict.fromkeys(filter(None, (ping.user for ping in calls))))
        message, channel_id = card.card(delivery.campaign, users), world.card.channel_id
        wanted = unseen or world.is_waiting
    else:
        # A withdrawn card has no channel: if it was never posted, it never is.
        message, channel_id = card.epitaph(latest.text), latest.channel_id
        wanted = unseen and bool(channel_id)
    shown, writes = await _show(delivery, latest.card_id, message, channel_id, post=wanted)
    # An edit notifies nobody, so a card stands in only for the calls that it was posted with.
    if shown == "found":
        first = min(item.revision for item in items)
        calls = [ping for ping in calls if ping.kind != "nudge" and ping.revision <= first]
    notified = () if shown == "in place" else discord_io.notified_by(message)
    await delivery.finish([*items, *(ping for ping in calls if ping.user in notified)], writes)


async def _draw_board(delivery: Delivery, items: Sequence[OutboxItem]) -> None:
    campaign, on = delivery.campaign, delivery.campaign.game.table.settings.board
    message = (
        await asyncio.to_thread(pings.board, campaign, discord_io.now())
        if on
        else card.epitaph("The board is off.")
    )
    _, writes = await _show(delivery, BOARD, message, campaign.channel_id, post=on)
    await delivery.finish(items, writes)


async def _show(
    delivery: Delivery, card_id: int, message: Message, channel_id: int, *, post: bool
) -> tuple[Shown, list[Write]]:
    """Edit a message in place. If it isn't there, post it, and return where it now is."""
    campaign_id = delivery.campaign.id
    place = await delivery.campaigns.queries.message((campaign_id, card_id))
    moved = place and post and place.channel_id != channel_id
    if place and not moved:
        post &= not await delivery.edit(place.channel_id, place.message_id, message)
    if not post:
        return "in place", []
    sent = await delivery.post(channel_id, message, card_id, place and place.message_id)
    writes = outbox.placed(campaign_id, card_id, channel_id, sent.id)
    if discord_io.shows(sent, message):
        return "posted", writes
    await delivery.edit(channel_id, sent.id, message)
    return "found", writes


def _channel_calls(delivery: Delivery) -> list[OutboxItem]:
    game, due = delivery.campaign.game, delivery.due("ping", "alert", "nudge")
    return [item for item in due if not game.player(item.user).direct_messages]
