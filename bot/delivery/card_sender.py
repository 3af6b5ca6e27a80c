"""The messages that are edited in place: each advance's card, and the board."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import discord

from bot.delivery import discord_io
from bot.delivery.campaign_turn import Delivery
from bot.services.core.stored.outbox_items import (
    Alert,
    Arrived,
    DrawBoard,
    DrawCard,
    DrawUpdate,
    Nudge,
    Ping,
    WithdrawCard,
)
from bot.services.notifications import placed_messages
from bot.services.notifications.placed_messages import BOARD
from bot.store.writes import Write
from bot.views import board
from bot.views.advance import card
from bot.views.message import Message

# What an edit gets in a channel that is deleted, or in a thread that is locked.
_CHANNEL_IS_CLOSED = (discord_io.UNKNOWN_CHANNEL, discord_io.THREAD_ARCHIVED)

CardItem = DrawCard | WithdrawCard


class Outcome(Enum):
    # It was edited in place, or it is gone and no longer needed.
    NOT_POSTED = auto()
    POSTED = auto()
    # A try whose answer was lost had posted it, and it has now been brought up to date.
    POSTED_EARLIER = auto()


class Shown(NamedTuple):
    outcome: Outcome
    # These record where a newly posted message is.
    writes: Sequence[Write] = ()


async def send_cards(delivery: Delivery) -> None:
    by_card = defaultdict[int, list[CardItem]](list)
    due: list[CardItem] = [*delivery.due(WithdrawCard), *delivery.due(DrawCard)]
    for item in due:
        by_card[item.card_id].append(item)
    for items in by_card.values():
        # A new card that seems to fail may have arrived, pings and all. Sending the pings by
        # themselves in the meantime could notify people twice.
        its_pings = _pings_for_the_channel(delivery) if _is_new(items) else []
        await delivery.attempt(items, _draw_card(delivery, items), retry_with=its_pings)


async def send_board(delivery: Delivery) -> None:
    if items := delivery.due(DrawBoard):
        await delivery.attempt(items, _draw_board(delivery, items))


async def _draw_card(delivery: Delivery, items: Sequence[CardItem]) -> None:
    """`items` are all about one card, so one drawing serves them all."""
    current = delivery.campaign.game.world.card
    if current and current.id == items[0].card_id:
        await _draw_current_card(delivery, items, current.channel_id)
    else:
        await _draw_past_card(delivery, items)


async def _draw_current_card(
    delivery: Delivery, items: Sequence[CardItem], channel_id: int
) -> None:
    due_pings = _pings_for_the_channel(delivery)
    message = card.draw_card(
        delivery.campaign, list(dict.fromkeys(ping.user for ping in due_pings))
    )
    # News of an arrival or a stop links to the card for the results.
    has_news = bool(delivery.due(Arrived)) or any(one.is_news for one in delivery.due(DrawUpdate))
    needed = _is_new(items) or delivery.campaign.game.world.is_waiting or has_news
    shown = await _show(delivery, items[0].card_id, message, channel_id, needed=needed)
    notified = discord_io.notified_by(message)
    made = [ping for ping in _pings_made(shown.outcome, due_pings, items) if ping.user in notified]
    await delivery.finish([*items, *made], shown.writes)


async def _draw_past_card(delivery: Delivery, items: Sequence[CardItem]) -> None:
    latest, calendar = max(items, key=_revision), delivery.campaign.game.table.calendar
    if isinstance(latest, WithdrawCard):
        # If it was never posted, it never is.
        message, channel_id = card.draw_withdrawn_card(calendar, latest), 0
    else:
        message, channel_id = card.draw_replaced_card(calendar, latest), latest.channel_id
    needed = _is_new(items) and bool(channel_id)
    shown = await _show(delivery, latest.card_id, message, channel_id, needed=needed)
    await delivery.finish(items, shown.writes)


async def _draw_board(delivery: Delivery, items: Sequence[DrawBoard]) -> None:
    campaign = delivery.campaign
    if campaign.game.table.settings.board:
        message = await asyncio.to_thread(board.draw_board, campaign, discord_io.now())
        shown = await _show(delivery, BOARD, message, campaign.channel_id, needed=True)
        await delivery.finish(items, shown.writes)
    else:
        await _show(
            delivery, BOARD, board.draw_board_turned_off(), campaign.channel_id, needed=False
        )
        # By the time that it is turned on again, this message will be far up the channel.
        await delivery.finish(items, [placed_messages.forget_card(campaign.id, BOARD)])


async def _show(
    delivery: Delivery, card_id: int, message: Message, channel_id: int, *, needed: bool
) -> Shown:
    """Edit a message in place. If it is `needed` and is not in this channel, post it there."""
    campaign_id = delivery.campaign.id
    place = await delivery.campaigns.queries.message((campaign_id, card_id))
    if not needed:
        if place:
            await _edit_if_possible(delivery, place.channel_id, place.message_id, message)
        return Shown(Outcome.NOT_POSTED)
    is_here = place and place.channel_id == channel_id
    if place and is_here and await delivery.edit(channel_id, place.message_id, message):
        return Shown(Outcome.NOT_POSTED)
    # With the id of the message that it replaces, Discord won't take it for a repeat of that one.
    posted = await delivery.post(channel_id, message, card_id, place and place.message_id)
    writes = placed_messages.remember_card(campaign_id, card_id, channel_id, posted.message_id)
    if posted.is_current:
        return Shown(Outcome.POSTED, writes)
    await delivery.edit(channel_id, posted.message_id, message)
    return Shown(Outcome.POSTED_EARLIER, writes)


async def _edit_if_possible(
    delivery: Delivery, channel_id: int, message_id: int, message: Message
) -> None:
    """An old card may be in a channel that the game has left, which is no news for the GM."""
    try:
        await delivery.edit(channel_id, message_id, message)
    except discord.HTTPException as error:
        if error.code not in _CHANNEL_IS_CLOSED:
            raise


def _is_new(items: Sequence[CardItem]) -> bool:
    return any(isinstance(item, DrawCard) and item.new for item in items)


def _revision(item: CardItem) -> int:
    return item.revision


def _pings_for_the_channel(delivery: Delivery) -> list[Ping | Alert | Nudge]:
    game = delivery.campaign.game
    pings = (call for call in delivery.due_calls() if not isinstance(call, Arrived))
    return [ping for ping in pings if not game.player(ping.user).direct_messages]


def _pings_made(
    outcome: Outcome, due_pings: Sequence[Ping | Alert | Nudge], card_items: Sequence[CardItem]
) -> Sequence[Ping | Alert | Nudge]:
    """An edit notifies nobody, so a card makes only the pings that were due when it was posted."""
    if outcome is Outcome.POSTED_EARLIER:
        first = min(map(_revision, card_items))
        return [one for one in due_pings if not isinstance(one, Nudge) and one.revision <= first]
    return due_pings if outcome is Outcome.POSTED else []
