"""The messages that notify someone: pings, nudges, arrivals and notes."""

from collections.abc import Sequence

import discord

from bot.delivery import discord_io
from bot.delivery.campaign_turn import Delivery
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.notifications import outbox
from bot.services.notifications.outbox import PostedNudge
from bot.views.advance import pings
from bot.views.message import Message

# The kinds of item that call on someone to look at the card.
CALLS = ("ping", "alert", "nudge", "arrived")


async def send_calls(delivery: Delivery) -> None:
    """By direct message to those who asked for that, and then in the channel to everyone left."""
    campaign, items = delivery.campaign, delivery.due(*CALLS)
    if not (items and (posted := campaign.game.world.card)):
        return
    url = await _card_url(delivery)
    for user in dict.fromkeys(item.user for item in items):
        if user and campaign.game.player(user).direct_messages:
            theirs = [item for item in items if item.user == user]
            letter = pings.direct(campaign, theirs, url)
            await delivery.attempt(theirs, _write_directly(delivery, theirs, letter))
    for batch, message in pings.calls(campaign, delivery.due(*CALLS), url):
        await delivery.attempt(batch, _announce(delivery, posted.channel_id, batch, message))


async def update_nudges(delivery: Delivery) -> None:
    """Edit each posted nudge that names someone who is no longer awaited."""
    if not (items := delivery.due("answered")):
        return
    ending = max(items, key=lambda item: item.revision).text
    for nudge in await outbox.posted_nudges(delivery.campaigns, delivery.campaign.id):
        timers = delivery.campaign.timers
        awaited = {user: key for user, key in nudge.timers.items() if key in timers}
        if awaited != nudge.timers:
            job = _redraw_nudge(delivery, nudge._replace(timers=awaited), ending)
            await delivery.attempt(items, job)
    # If an edit failed, its items were put off. `due` then leaves them out, and they stay stored.
    await delivery.finish(delivery.due("answered"))


async def send_notes(delivery: Delivery) -> None:
    due = [one for one in delivery.left.values() if one.item.kind == "note"]
    for batch in outbox.in_batches(due):
        for notes, message in pings.notes(delivery.campaign, batch):
            await delivery.attempt(notes, _post_notes(delivery, notes, message))


async def _redraw_nudge(delivery: Delivery, nudge: PostedNudge, ending: str) -> None:
    """`ending` is what the nudge says if it now waits for nobody."""
    campaign = delivery.campaign
    if nudge.timers:
        items = [OutboxItem("nudge", key, user=user) for user, key in nudge.timers.items()]
        message = pings.call(campaign, items, await _card_url(delivery))
    else:
        message = pings.nudge_over(campaign, ending, direct=nudge.direct)
    try:
        editable = await delivery.edit(nudge.channel_id, nudge.message_id, message)
    except discord.HTTPException as error:
        if not discord_io.is_lasting(error):
            raise
        # The nudge has done its job, so the GM needs no notice of this.
        discord_io.log_failure(f"A nudge's edit in campaign {campaign.id}", error)
        editable = False
    kept = nudge if editable else nudge._replace(timers={})
    await delivery.finish((), outbox.remember_nudge(campaign.id, kept))


async def _post_notes(delivery: Delivery, notes: Sequence[OutboxItem], message: Message) -> None:
    first = notes[0]
    if first.direct != "no" and first.user and await _write_directly(delivery, notes, message):
        return
    if first.direct == "only":
        cause = "it was set in a private thread, and its author takes no messages"
        await delivery.give_up(notes, cause)
    else:
        await _announce(delivery, first.channel_id or delivery.campaign.channel_id, notes, message)


async def _write_directly(
    delivery: Delivery, items: Sequence[OutboxItem], message: Message
) -> bool:
    """False if the user takes no direct messages. The items then stay due, for the channel."""
    refused, key = delivery.shared.refused_directly, (delivery.campaign.id, items[0].key)
    if key in refused:
        return False
    try:
        channel_id = await delivery.direct_channel(items[0].user or 0)
        await _announce(delivery, channel_id, items, message, direct=True)
    except discord.HTTPException as error:
        if not discord_io.is_lasting(error):
            raise
        discord_io.log_failure(f"A direct message of campaign {delivery.campaign.id}", error)
        refused[key] = True
        return False
    return True


async def _announce(
    delivery: Delivery,
    channel_id: int,
    items: Sequence[OutboxItem],
    message: Message,
    *,
    direct: bool = False,
) -> None:
    """Post the message that tells of these items. A nudge is remembered, to be edited later."""
    posted = await delivery.post(channel_id, message, *sorted(item.key for item in items))
    timers = {item.user: item.key for item in items if item.kind == "nudge" and item.user}
    nudge = PostedNudge(channel_id, posted.message_id, direct, timers)
    writes = outbox.remember_nudge(delivery.campaign.id, nudge) if timers else []
    await delivery.finish(items, writes)


async def _card_url(delivery: Delivery) -> str:
    """A link to the current card or, if that is not posted yet, to its channel."""
    campaign, posted = delivery.campaign, delivery.campaign.game.world.card
    assert posted is not None
    place = await delivery.campaigns.queries.message((campaign.id, posted.id))
    where = f"{place.channel_id}/{place.message_id}" if place else posted.channel_id
    return f"https://discord.com/channels/{campaign.guild_id}/{where}"
