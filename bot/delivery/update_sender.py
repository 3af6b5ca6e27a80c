"""Keeps the bottom of the channel true: posts an update if one is needed, and edits earlier ones.

An edit notifies nobody, so every ping, nudge and word of an arrival goes out with a new update.
"""

from collections.abc import Sequence

import discord

from bot.delivery import discord_io
from bot.delivery.campaign_turn import Delivery, keys_of
from bot.delivery.courier import Posted
from bot.services.core.projection import Known
from bot.services.core.stored.outbox_items import Call, DrawUpdate, OutboxItem
from bot.services.core.stored.posted_updates import Carrier, PostedUpdate
from bot.services.notifications import placed_messages
from bot.store.writes import Write
from bot.views.advance import direct_messages, update
from bot.views.message import Message


async def send_direct_calls(delivery: Delivery) -> None:
    """Calls that can't be sent directly stay due, and go out in the channel."""
    game, calls = delivery.campaign.game, delivery.due_calls()
    for user in dict.fromkeys(call.user for call in calls):
        if user and game.player(user).direct_messages:
            theirs = [call for call in calls if call.user == user]
            await delivery.attempt(theirs, _send_directly(delivery, user, theirs))


async def post_update(delivery: Delivery) -> None:
    """Post one if there is someone to notify, or if news would otherwise go unseen."""
    if (news := _due_news(delivery)) and not delivery.due_calls():
        await delivery.attempt(news, _pass_over_if_seen(delivery, news))
    while (calls := delivery.due_calls()) or _due_news(delivery):
        campaign = delivery.campaign
        carrier = update.carrier_for_lone_update(campaign, calls, await _card_url(delivery))
        calls = list(update.calls_that_fit(campaign, carrier, calls))
        items = [*calls, *_due_news(delivery)]
        await delivery.attempt(items, _post(delivery, items, carrier, calls))


async def redraw_updates(delivery: Delivery) -> None:
    """Bring each channel's newest update up to date, and take the others away."""
    if not (items := delivery.due(DrawUpdate)):
        return
    every = await placed_messages.updates(delivery.campaigns, delivery.campaign.id)
    live = _live_among(delivery.campaign, every)
    for posted in every:
        is_live = posted in live
        message, carrier = update.redraw_carrier(delivery.campaign, posted.carrier, is_live=is_live)
        redrawn = _record(posted.channel_id, posted.message_id, carrier, message)
        if redrawn != posted:
            may_change_again = is_live or carrier.results is not None
            await delivery.attempt(items, _edit(delivery, redrawn, message, keep=may_change_again))
    # If an edit failed, the items were put off. `due` then leaves them out, and they stay stored.
    await delivery.finish(delivery.due(DrawUpdate))


def remember(campaign: Known, channel_id: int, message_id: int, carrier: Carrier) -> list[Write]:
    """The writes that record a message which has just been posted with an update."""
    posted = _record(channel_id, message_id, carrier, update.draw_with_update(campaign, carrier))
    return placed_messages.remember_update(campaign.id, posted)


def redraw_after(message_id: int) -> DrawUpdate:
    """A new update makes the one before it old."""
    return DrawUpdate(f"update after {message_id}")


def _record(channel_id: int, message_id: int, carrier: Carrier, shown: Message) -> PostedUpdate:
    return PostedUpdate(channel_id, message_id, carrier, update.fingerprint(shown))


def _due_news(delivery: Delivery) -> list[DrawUpdate]:
    return [item for item in delivery.due(DrawUpdate) if item.is_news]


def _live_among(campaign: Known, every: Sequence[PostedUpdate]) -> list[PostedUpdate]:
    newest_by_channel = {posted.channel_id: posted for posted in every}
    return [one for one in newest_by_channel.values() if update.is_current(campaign, one.carrier)]


async def _pass_over_if_seen(delivery: Delivery, news: Sequence[DrawUpdate]) -> None:
    """If the card or the live update is the channel's newest message, an edit tells the news."""
    campaign, channel_id = delivery.campaign, _channel_of(delivery.campaign)
    every = await placed_messages.updates(delivery.campaigns, campaign.id)
    places = [*_live_among(campaign, every), await delivery.place_of_card()]
    ours = [place.message_id for place in places if place and place.channel_id == channel_id]
    if ours and (await delivery.newest_message_id(channel_id) or 0) <= max(ours):
        await delivery.finish(news, next_items=[redraw_after(max(ours))] if every else [])


async def _post(
    delivery: Delivery, items: Sequence[OutboxItem], carrier: Carrier, calls: Sequence[Call]
) -> None:
    message = update.draw_with_update(delivery.campaign, carrier, calls)
    posted = await delivery.post(_channel_of(delivery.campaign), message, *keys_of(items))
    await _finish(delivery, items, posted, carrier)


async def _send_directly(delivery: Delivery, user: int, calls: Sequence[Call]) -> None:
    campaign, card_url = delivery.campaign, await _card_url(delivery)
    if user in campaign.game.world.awaited:
        carrier = direct_messages.carrier_for_call_to_roll(campaign, user, card_url)
        if posted := await delivery.post_directly(
            user, update.draw_with_update(campaign, carrier), calls
        ):
            await _finish(delivery, calls, posted, carrier)
    else:
        message = direct_messages.draw_notice(campaign, user, calls, card_url)
        if await delivery.post_directly(user, message, calls):
            await delivery.finish(calls)


async def _finish(
    delivery: Delivery, items: Sequence[OutboxItem], posted: Posted, carrier: Carrier
) -> None:
    campaign = delivery.campaign
    if posted.is_current:
        writes = remember(campaign, posted.channel_id, posted.message_id, carrier)
        needs_redraw = bool(await placed_messages.updates(delivery.campaigns, campaign.id))
    else:
        # An earlier try had posted it after all, and the game has changed since.
        outdated = PostedUpdate(posted.channel_id, posted.message_id, carrier, fingerprint="")
        writes, needs_redraw = placed_messages.remember_update(campaign.id, outdated), True
    await delivery.finish(items, writes, [redraw_after(posted.message_id)] if needs_redraw else [])


async def _edit(delivery: Delivery, posted: PostedUpdate, message: Message, *, keep: bool) -> None:
    campaign_id = delivery.campaign.id
    try:
        is_there = await delivery.edit(posted.channel_id, posted.message_id, message)
    except discord.HTTPException as error:
        if not discord_io.is_lasting(error):
            raise
        # The message has done its job, so the GM needs no notice of this.
        discord_io.log_failure(f"An update's edit in campaign {campaign_id}", error)
        is_there = False
    if is_there and keep:
        await delivery.finish((), placed_messages.remember_update(campaign_id, posted))
    else:
        await delivery.finish((), [placed_messages.forget_update(campaign_id, posted)])


def _channel_of(campaign: Known) -> int:
    card = campaign.game.world.card
    return card.channel_id if card else campaign.channel_id


async def _card_url(delivery: Delivery) -> str:
    """A link to the current card or, if that is not posted, to its channel."""
    campaign, place = delivery.campaign, await delivery.place_of_card()
    where = f"{place.channel_id}/{place.message_id}" if place else _channel_of(campaign)
    return f"https://discord.com/channels/{campaign.guild_id}/{where}"
