"""Turns due reminders into messages. A reminder is removed only once delivered or void."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, MutableMapping, Sequence
from typing import Literal

import discord

from bot.delivery import wire
from bot.services import notices, outbox
from bot.services.campaigns import Campaigns
from bot.services.model import Campaign
from bot.services.outbox import BOARD, Due, Retry
from bot.services.reminders import Reminder
from bot.store.writes import Write
from bot.views import calls, card
from bot.views.message import Message

log = logging.getLogger(__name__)

# What became of a card: "found" is one that an earlier try had posted, and now is edited.
Shown = Literal["in place", "posted", "found"]

_CAUSES = {
    wire.UNKNOWN_CHANNEL: "its channel is deleted. Use /campaign move in another channel",
    wire.THREAD_LOCKED: "its thread is locked. Unlock it, or use /campaign move",
}
_NO_PERMISSION = (
    "Discord refused. Check that I may View Channel, Send Messages (in threads too) and Embed Links"
)


class Errand:
    """Everything that is due for one campaign, in as few messages as will do."""

    def __init__(
        self,
        client: discord.Client,
        campaigns: Campaigns,
        campaign: Campaign,
        due: list[Due],
        retries: MutableMapping[int, Retry],
    ) -> None:
        self._client, self._campaigns, self._campaign = client, campaigns, campaign
        self._retries = retries
        self._left = {one.reminder.key: one for one in due}

    async def run(self) -> None:
        if erasure := self._due("erase"):
            if not self._client.is_ready():
                await self._put_off(erasure)
            elif self._client.get_guild(self._campaign.guild_id) is None:
                await outbox.erase(self._campaigns, self._campaign)
                return
        timers = self._due("deadline", "tick")
        self._campaign = await outbox.run_timers(
            self._campaigns, self._campaign, timers, wire.now()
        )
        await self._finish(
            [r for r, _ in self._left.values() if not outbox.still_stands(self._campaign, r)]
        )

        by_card = defaultdict(list)
        for reminder in self._due("card"):
            by_card[reminder.card_id].append(reminder)
        for reminders in by_card.values():
            # A new card that seems to fail may have arrived, and with it its pings.
            riders = self._channel_calls() if any(r.new for r in reminders) else []
            await self._attempt(reminders, self._draw_card(reminders), riders)
        await self._call_players()
        for notes in outbox.in_batches(d for d in self._left.values() if d.reminder.kind == "note"):
            for told, message in calls.notes(self._campaign, notes):
                await self._attempt(told, self._announce(self._campaign.channel_id, told, message))
        if redraws := self._due("board"):
            await self._attempt(redraws, self._draw_board(redraws))

    async def _draw_card(self, reminders: Sequence[Reminder]) -> None:
        game, latest = self._campaign.game, max(reminders, key=lambda reminder: reminder.revision)
        pings, unseen = [], any(reminder.new for reminder in reminders)
        if game.card and game.card.id == latest.card_id:
            pings = self._channel_calls()
            users = list(dict.fromkeys(filter(None, (ping.user for ping in pings))))
            message, channel_id = card.card(self._campaign, users), game.card.channel_id
            wanted = unseen or game.is_waiting
        else:
            # A withdrawn card has no channel: if it was never posted, it never is.
            message, channel_id = card.epitaph(latest.text), latest.channel_id
            wanted = unseen and bool(channel_id)
        shown, writes = await self._show(latest.card_id, message, channel_id, post=wanted)
        # An edit notifies nobody, so a card stands in only for the pings that it was posted with.
        if shown == "found":
            first = min(reminder.revision for reminder in reminders)
            pings = [ping for ping in pings if ping.kind != "nudge" and ping.revision <= first]
        pinged = [ping for ping in pings if shown != "in place" and ping.user in message.pings]
        await self._finish([*reminders, *pinged], writes)

    async def _draw_board(self, reminders: Sequence[Reminder]) -> None:
        campaign, on = self._campaign, self._campaign.game.settings.board
        message = (
            await asyncio.to_thread(calls.board, campaign, wire.now())
            if on
            else card.epitaph("The board is off.")
        )
        _, writes = await self._show(BOARD, message, campaign.channel_id, post=on)
        await self._finish(reminders, writes)

    async def _show(
        self, card_id: int, message: Message, channel_id: int, *, post: bool
    ) -> tuple[Shown, list[Write]]:
        """Edit a message in place. If it isn't there, post it, and return where it now is."""
        place = await self._campaigns.queries.message((self._campaign.id, card_id))
        moved = place and post and place.channel_id != channel_id
        if place and not moved:
            post &= not await wire.edit(self._client, place.channel_id, place.message_id, message)
        if not post:
            return "in place", []
        sent = await self._post(channel_id, message, card_id, place and place.message_id)
        writes = outbox.placed(self._campaign, card_id, channel_id, sent.id)
        if wire.shows(sent, message):
            return "posted", writes
        await wire.edit(self._client, channel_id, sent.id, message)
        return "found", writes

    async def _call_players(self) -> None:
        campaign, reminders = self._campaign, self._due("ping", "alert", "nudge", "arrived")
        if not (reminders and (posted := campaign.game.card)):
            return
        place = await self._campaigns.queries.message((campaign.id, posted.id))
        where = f"{place.channel_id}/{place.message_id}" if place else posted.channel_id
        url = f"https://discord.com/channels/{campaign.guild_id}/{where}"
        for user in {
            r.user for r in reminders if r.user and campaign.game.player(r.user).direct_messages
        }:
            theirs = [reminder for reminder in reminders if reminder.user == user]
            await self._attempt(theirs, self._write_directly(user, theirs, url))
        while group := self._due("ping", "alert", "nudge", "arrived")[: card.MAX_PINGS]:
            message = calls.call(campaign, group, url)
            await self._attempt(group, self._announce(posted.channel_id, group, message))

    async def _write_directly(self, user: int, reminders: Sequence[Reminder], url: str) -> None:
        """If they refuse direct messages, the reminders stay, and go to the channel."""
        try:
            channel_id = await wire.direct_channel(self._client, user)
            await self._announce(channel_id, reminders, calls.direct(self._campaign, user, url))
        except discord.HTTPException as error:
            if not wire.is_lasting(error):
                raise

    async def _announce(
        self, channel_id: int, reminders: Sequence[Reminder], message: Message
    ) -> None:
        await self._post(channel_id, message, *sorted(reminder.key for reminder in reminders))
        await self._finish(reminders)

    async def _post(self, channel_id: int, message: Message, *identity: object) -> discord.Message:
        return await wire.post(self._client, channel_id, message, (self._campaign.id, identity))

    async def _attempt(
        self, reminders: Sequence[Reminder], job: Awaitable[None], riders: Sequence[Reminder] = ()
    ) -> None:
        try:
            await job
        except wire.SEND_ERRORS as error:
            log.warning("A reminder of campaign %s failed: %r", self._campaign.id, error)
            if wire.is_lasting(error):
                await self._give_up(
                    reminders, _CAUSES.get(getattr(error, "code", 0), _NO_PERMISSION)
                )
            else:
                await self._put_off([*reminders, *riders])

    async def _give_up(self, reminders: Sequence[Reminder], cause: str) -> None:
        texts = [f"I could not post this campaign's cards or reminders: {cause}."]
        # Without its time, so that a repeating note leaves one notice and not thousands.
        texts += [f"Undelivered note: {r.text}" for r in reminders if r.kind == "note"]
        writes = [
            w for text in set(texts) for w in notices.leave(self._campaigns, self._campaign, text)
        ]
        await self._finish(reminders, writes)
        await outbox.pause_clock(self._campaigns, self._campaign, wire.now())

    async def _put_off(self, reminders: Sequence[Reminder]) -> None:
        if failed := [self._left.pop(r.key) for r in reminders if r.key in self._left]:
            key = self._campaign.id
            retry = self._retries[key] = outbox.next_try(failed, self._retries.get(key), wire.now())
            await outbox.retry_later(self._campaigns, self._campaign, failed, retry)

    async def _finish(self, reminders: Sequence[Reminder], writes: Sequence[Write] = ()) -> None:
        await outbox.record(
            self._campaigns, [*outbox.done_with(self._campaign, reminders), *writes]
        )
        for reminder in reminders:
            self._left.pop(reminder.key, None)

    def _due(self, *kinds: str) -> list[Reminder]:
        return [reminder for reminder, _ in self._left.values() if reminder.kind in kinds]

    def _channel_calls(self) -> list[Reminder]:
        due = self._due("ping", "alert", "nudge")
        return [r for r in due if not self._campaign.game.player(r.user).direct_messages]
