"""Posts and edits updates: the lines that give the game time and say who has to roll.

The bot's newest message in a channel must always be true, so the newest update is edited as the
game changes, and older ones are removed. An edit notifies nobody, so each `Call` (an outbox item
that pings a user) is sent with a new update.
"""

from collections.abc import Sequence

import discord

from bot.delivery import discord_io
from bot.delivery.campaign_turn import CampaignTurn, sorted_keys
from bot.delivery.courier import Posted
from bot.services.core.projection import Known
from bot.services.core.stored.outbox_items import Call, DrawUpdate, OutboxItem
from bot.services.core.stored.posted_updates import Carrier, PostedUpdate
from bot.services.notifications import placed_messages
from bot.views.advance import direct_messages, update
from bot.views.advance.update import DrawnUpdate
from bot.views.message import Message


async def send_direct_calls(turn: CampaignTurn) -> None:
    """Ping by direct message the users who asked for that.

    If a user refuses direct messages, their calls stay due, and `post_update` makes them in the
    channel.
    """
    game, calls = turn.campaign.game, turn.due_calls()
    for user in dict.fromkeys(call.user for call in calls):
        if user and game.player(user).direct_messages:
            theirs = [call for call in calls if call.user == user]
            await turn.attempt(theirs, _send_directly(turn, user, theirs))


async def post_update(turn: CampaignTurn) -> None:
    """Post a new update if someone must be pinged, or if a change of time would go unseen."""
    if (announcements := _due_announcements(turn)) and not turn.due_calls():
        await turn.attempt(announcements, _skip_if_an_edit_will_do(turn, announcements))
    while (calls := turn.due_calls()) or _due_announcements(turn):
        campaign = turn.campaign
        carrier = update.carrier_for_lone_update(campaign, calls, await _card_url(turn))
        calls = list(update.calls_that_fit(campaign, carrier, calls))
        items = [*calls, *_due_announcements(turn)]
        await turn.attempt(items, _post(turn, items, carrier, calls))


async def redraw_updates(turn: CampaignTurn) -> None:
    """Edit each channel's newest update to match the game, and remove the older updates."""
    if not (items := turn.due(DrawUpdate)):
        return
    every = await placed_messages.load_updates(turn.campaigns, turn.campaign.id)
    live = _updates_to_keep_current(turn.campaign, every)
    for posted in every:
        is_live = posted in live
        message, carrier, fingerprint = update.redraw_carrier(
            turn.campaign, posted.carrier, is_live=is_live
        )
        redrawn = PostedUpdate(posted.channel_id, posted.message_id, carrier, fingerprint)
        if redrawn != posted:
            may_change_again = is_live or carrier.results is not None
            await turn.attempt(items, _edit(turn, redrawn, message, keep=may_change_again))
    # If an edit failed, the items were postponed. `due` then leaves them out, so they stay stored.
    await turn.finish(turn.due(DrawUpdate))


def redraw_after(message_id: int) -> DrawUpdate:
    """Return the outbox item that removes older updates, now that this message has a newer one."""
    return DrawUpdate(f"update after {message_id}")


def _due_announcements(turn: CampaignTurn) -> list[DrawUpdate]:
    """Return the items saying that time has arrived, stopped or changed its destination."""
    return [item for item in turn.due(DrawUpdate) if item.is_news]


def _updates_to_keep_current(campaign: Known, every: Sequence[PostedUpdate]) -> list[PostedUpdate]:
    """Return each channel's newest update, if it is still about the latest advance."""
    newest_by_channel = {posted.channel_id: posted for posted in every}
    return [one for one in newest_by_channel.values() if update.is_current(campaign, one.carrier)]


async def _skip_if_an_edit_will_do(turn: CampaignTurn, announcements: Sequence[DrawUpdate]) -> None:
    """Drop these items if the card or the current update is the channel's newest message.

    Players will see that message being edited, so a new one is not needed.
    """
    campaign, channel_id = turn.campaign, _main_channel_id(turn.campaign)
    every = await placed_messages.load_updates(turn.campaigns, campaign.id)
    places = [*_updates_to_keep_current(campaign, every), await turn.place_of_card()]
    ours = [place.message_id for place in places if place and place.channel_id == channel_id]
    if ours and (await turn.newest_message_id(channel_id) or 0) <= max(ours):
        await turn.finish(announcements, next_items=[redraw_after(max(ours))] if every else [])


async def _post(
    turn: CampaignTurn, items: Sequence[OutboxItem], carrier: Carrier, calls: Sequence[Call]
) -> None:
    drawn = update.draw_with_update(turn.campaign, carrier, calls)
    posted = await turn.post(_main_channel_id(turn.campaign), drawn.message, *sorted_keys(items))
    await _finish_and_remember(turn, items, posted, drawn)


async def _send_directly(turn: CampaignTurn, user: int, calls: Sequence[Call]) -> None:
    campaign, card_url = turn.campaign, await _card_url(turn)
    if user in campaign.game.world.awaited:
        carrier = direct_messages.carrier_for_call_to_roll(campaign, user, card_url)
        drawn = update.draw_with_update(campaign, carrier)
        if posted := await turn.post_directly(user, drawn.message, calls):
            await _finish_and_remember(turn, calls, posted, drawn)
    else:
        message = direct_messages.draw_notice(campaign, user, calls, card_url)
        if await turn.post_directly(user, message, calls):
            await turn.finish(calls)


async def _finish_and_remember(
    turn: CampaignTurn, items: Sequence[OutboxItem], posted: Posted, drawn: DrawnUpdate
) -> None:
    """Remove the delivered items, record the new update, and have older updates removed."""
    campaign_id = turn.campaign.id
    if posted.is_current:
        fingerprint = drawn.fingerprint
        needs_redraw = bool(await placed_messages.load_updates(turn.campaigns, campaign_id))
    else:
        # An earlier try had already posted this message, with text that is now outdated. The empty
        # fingerprint makes the redraw edit it.
        fingerprint, needs_redraw = "", True
    record = PostedUpdate(posted.channel_id, posted.message_id, drawn.carrier, fingerprint)
    writes = placed_messages.remember_update(campaign_id, record)
    await turn.finish(items, writes, [redraw_after(posted.message_id)] if needs_redraw else [])


async def _edit(turn: CampaignTurn, posted: PostedUpdate, message: Message, *, keep: bool) -> None:
    """Edit a posted update. Its record is kept only if the message exists and `keep` is set."""
    campaign_id = turn.campaign.id
    try:
        is_there = await turn.edit(posted.channel_id, posted.message_id, message)
    except discord.HTTPException as error:
        if not discord_io.is_permanent(error):
            raise
        # The message was delivered when it was posted, so a failed edit is not reported to the GM.
        discord_io.log_failure(f"An update's edit in campaign {campaign_id}", error)
        is_there = False
    if is_there and keep:
        await turn.finish((), placed_messages.remember_update(campaign_id, posted))
    else:
        await turn.finish((), [placed_messages.forget_update(campaign_id, posted)])


def _main_channel_id(campaign: Known) -> int:
    card = campaign.game.world.card
    return card.channel_id if card else campaign.channel_id


async def _card_url(turn: CampaignTurn) -> str:
    """A link to the current card or, if that is not posted, to its channel."""
    campaign, place = turn.campaign, await turn.place_of_card()
    where = f"{place.channel_id}/{place.message_id}" if place else _main_channel_id(campaign)
    return f"https://discord.com/channels/{campaign.guild_id}/{where}"
