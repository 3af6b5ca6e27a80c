"""Sends the two kinds of message that are edited in place: each advance's card, and the board."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import discord

from bot.delivery import discord_io
from bot.delivery.campaign_turn import CampaignTurn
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
    """Whether showing a card took a new message. Only a new message notifies anyone."""

    # The old message was edited, or there is none and none is needed.
    NOT_POSTED = auto()
    POSTED = auto()
    # An earlier try had posted the message, but Discord's answer was lost. It has now been edited.
    POSTED_EARLIER = auto()


class ShowResult(NamedTuple):
    outcome: Outcome
    # The database writes that record where a newly posted message is.
    writes: Sequence[Write] = ()


async def send_cards(turn: CampaignTurn) -> None:
    by_card = defaultdict[int, list[CardItem]](list)
    due: list[CardItem] = [*turn.due(WithdrawCard), *turn.due(DrawCard)]
    for item in due:
        by_card[item.card_id].append(item)
    for items in by_card.values():
        # If posting a new card seems to fail, it may still have arrived with its pings. So the
        # pings are retried with the card. Sent by themselves, they could notify people twice.
        its_pings = _pings_for_the_channel(turn) if _card_is_new(items) else []
        await turn.attempt(items, _draw_card(turn, items), retry_with=its_pings)


async def send_board(turn: CampaignTurn) -> None:
    if items := turn.due(DrawBoard):
        await turn.attempt(items, _draw_board(turn, items))


async def _draw_card(turn: CampaignTurn, items: Sequence[CardItem]) -> None:
    """Draw one card, which settles all of these items, since they are all about that card."""
    current = turn.campaign.game.world.card
    if current and current.id == items[0].card_id:
        await _draw_current_card(turn, items, current.channel_id)
    else:
        await _draw_past_card(turn, items)


async def _draw_current_card(
    turn: CampaignTurn, items: Sequence[CardItem], channel_id: int
) -> None:
    due_pings = _pings_for_the_channel(turn)
    message = card.draw_card(turn.campaign, list(dict.fromkeys(ping.user for ping in due_pings)))
    # The message that announces an arrival or a stop links to the card, so the card must exist.
    will_be_linked = bool(turn.due(Arrived)) or any(one.is_news for one in turn.due(DrawUpdate))
    needed = _card_is_new(items) or turn.campaign.game.world.is_waiting or will_be_linked
    shown = await _edit_or_post(turn, items[0].card_id, message, channel_id, needed=needed)
    notified = discord_io.users_notified_by(message)
    made = [
        ping
        for ping in _pings_delivered_by_card(shown.outcome, due_pings, items)
        if ping.user in notified
    ]
    await turn.finish([*items, *made], shown.writes)


async def _draw_past_card(turn: CampaignTurn, items: Sequence[CardItem]) -> None:
    """Edit a card whose advance was undone or has been followed by a newer one."""
    latest, calendar = max(items, key=_revision), turn.campaign.game.table.calendar
    if isinstance(latest, WithdrawCard):
        # With no channel, the card is edited if it exists, but is never newly posted.
        message, channel_id = card.draw_withdrawn_card(calendar, latest), 0
    else:
        message, channel_id = card.draw_replaced_card(calendar, latest), latest.channel_id
    needed = _card_is_new(items) and bool(channel_id)
    shown = await _edit_or_post(turn, latest.card_id, message, channel_id, needed=needed)
    await turn.finish(items, shown.writes)


async def _draw_board(turn: CampaignTurn, items: Sequence[DrawBoard]) -> None:
    campaign = turn.campaign
    if campaign.game.table.settings.board:
        message = await asyncio.to_thread(board.draw_board, campaign, discord_io.now())
        shown = await _edit_or_post(turn, BOARD, message, campaign.channel_id, needed=True)
        await turn.finish(items, shown.writes)
    else:
        await _edit_or_post(
            turn, BOARD, board.draw_board_turned_off(), campaign.channel_id, needed=False
        )
        # Forget this message. If the board is turned on again, a new one is posted where people see
        # it.
        await turn.finish(items, [placed_messages.forget_card(campaign.id, BOARD)])


async def _edit_or_post(
    turn: CampaignTurn, card_id: int, message: Message, channel_id: int, *, needed: bool
) -> ShowResult:
    """Edit a card's message. If it is `needed` but is not in this channel, post a new one."""
    campaign_id = turn.campaign.id
    place = await turn.campaigns.queries.message((campaign_id, card_id))
    if not needed:
        if place:
            await _edit_if_possible(turn, place.channel_id, place.message_id, message)
        return ShowResult(Outcome.NOT_POSTED)
    is_here = place and place.channel_id == channel_id
    if place and is_here and await turn.edit(channel_id, place.message_id, message):
        return ShowResult(Outcome.NOT_POSTED)
    # The identity includes the old message's id. Otherwise Discord could take this replacement for
    # a retry of the old message, and post nothing.
    posted = await turn.post(channel_id, message, card_id, place and place.message_id)
    writes = placed_messages.remember_card(campaign_id, card_id, channel_id, posted.message_id)
    if posted.is_current:
        return ShowResult(Outcome.POSTED, writes)
    await turn.edit(channel_id, posted.message_id, message)
    return ShowResult(Outcome.POSTED_EARLIER, writes)


async def _edit_if_possible(
    turn: CampaignTurn, channel_id: int, message_id: int, message: Message
) -> None:
    """Edit an old card, and ignore the error if its channel has been deleted or locked."""
    try:
        await turn.edit(channel_id, message_id, message)
    except discord.HTTPException as error:
        if error.code not in _CHANNEL_IS_CLOSED:
            raise


def _card_is_new(items: Sequence[CardItem]) -> bool:
    return any(isinstance(item, DrawCard) and item.new for item in items)


def _revision(item: CardItem) -> int:
    return item.revision


def _pings_for_the_channel(turn: CampaignTurn) -> list[Ping | Alert | Nudge]:
    """Return the due pings that a card can make: not arrivals, and not direct messages."""
    game = turn.campaign.game
    pings = (call for call in turn.due_calls() if not isinstance(call, Arrived))
    return [ping for ping in pings if not game.player(ping.user).direct_messages]


def _pings_delivered_by_card(
    outcome: Outcome, due_pings: Sequence[Ping | Alert | Nudge], card_items: Sequence[CardItem]
) -> Sequence[Ping | Alert | Nudge]:
    """Return the pings that the card has delivered: those that were due when it was first posted.

    An edit notifies nobody, so it delivers none.
    """
    if outcome is Outcome.POSTED_EARLIER:
        first = min(map(_revision, card_items))
        return [one for one in due_pings if not isinstance(one, Nudge) and one.revision <= first]
    return due_pings if outcome is Outcome.POSTED else []
