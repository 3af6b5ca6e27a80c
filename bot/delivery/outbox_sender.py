"""Turns due outbox items into messages. An item is removed only once delivered or void."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, MutableMapping, Sequence
from typing import Literal

import discord

from bot.delivery import discord_io
from bot.services.advance import running_clock
from bot.services.campaign.lifecycle import erasure
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import OutboxItem
from bot.services.notifications import outbox
from bot.services.notifications.outbox import BOARD, Due, Retry
from bot.store.writes import Write
from bot.views import card, pings
from bot.views.message import Message

log = logging.getLogger(__name__)

# What became of a card: "found" is one that an earlier try had posted, and now is edited.
Shown = Literal["in place", "posted", "found"]

_CAUSES = {
    discord_io.UNKNOWN_CHANNEL: "its channel is deleted. Use /campaign move in another channel",
    discord_io.THREAD_LOCKED: "its thread is locked. Unlock it, or use /campaign move",
}
_NO_PERMISSION = (
    "Discord refused. Check that I may View Channel, Send Messages (in threads too) and Embed Links"
)


class OutboxSender:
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
        self._left = {one.item.key: one for one in due}

    async def run(self) -> None:
        if leaving := self._due("erase"):
            if not self._client.is_ready():
                await self._put_off(leaving)
            elif self._client.get_guild(self._campaign.guild_id) is None:
                await outbox.record(self._campaigns, [erasure(self._campaign.id)])
                return
        timers = self._due("deadline", "tick")
        self._campaign = await outbox.run_timers(
            self._campaigns, self._campaign, timers, discord_io.now()
        )
        for timer in timers:
            if timer.key in self._campaign.timers:
                del self._left[timer.key]  # It was set again.
        await self._finish(
            [r for r, _ in self._left.values() if not outbox.still_stands(self._campaign, r)]
        )

        by_card = defaultdict(list)
        for item in self._due("card"):
            by_card[item.card_id].append(item)
        for items in by_card.values():
            # A new card that seems to fail may have arrived, and with it its pings.
            riders = self._channel_calls() if any(r.new for r in items) else []
            await self._attempt(items, self._draw_card(items), riders)
        await self._call_players()
        for notes in outbox.in_batches(d for d in self._left.values() if d.item.kind == "note"):
            for told, message in pings.notes(self._campaign, notes):
                await self._attempt(told, self._post_notes(told, message))
        if redraws := self._due("board"):
            await self._attempt(redraws, self._draw_board(redraws))

    async def _draw_card(self, items: Sequence[OutboxItem]) -> None:
        game, latest = self._campaign.game, max(items, key=lambda item: item.revision)
        calls, unseen = [], any(item.new for item in items)
        if game.world.card and game.world.card.id == latest.card_id:
            calls = self._channel_calls()
            users = list(dict.fromkeys(filter(None, (ping.user for ping in calls))))
            message, channel_id = card.card(self._campaign, users), game.world.card.channel_id
            wanted = unseen or game.world.is_waiting
        else:
            # A withdrawn card has no channel: if it was never posted, it never is.
            message, channel_id = card.epitaph(latest.text), latest.channel_id
            wanted = unseen and bool(channel_id)
        shown, writes = await self._show(latest.card_id, message, channel_id, post=wanted)
        # An edit notifies nobody, so a card stands in only for the calls that it was posted with.
        if shown == "found":
            first = min(item.revision for item in items)
            calls = [ping for ping in calls if ping.kind != "nudge" and ping.revision <= first]
        pinged = [ping for ping in calls if shown != "in place" and ping.user in message.pings]
        await self._finish([*items, *pinged], writes)

    async def _draw_board(self, items: Sequence[OutboxItem]) -> None:
        campaign, on = self._campaign, self._campaign.game.table.settings.board
        message = (
            await asyncio.to_thread(pings.board, campaign, discord_io.now())
            if on
            else card.epitaph("The board is off.")
        )
        _, writes = await self._show(BOARD, message, campaign.channel_id, post=on)
        await self._finish(items, writes)

    async def _show(
        self, card_id: int, message: Message, channel_id: int, *, post: bool
    ) -> tuple[Shown, list[Write]]:
        """Edit a message in place. If it isn't there, post it, and return where it now is."""
        place = await self._campaigns.queries.message((self._campaign.id, card_id))
        moved = place and post and place.channel_id != channel_id
        if place and not moved:
            post &= not await discord_io.edit(
                self._client, place.channel_id, place.message_id, message
            )
        if not post:
            return "in place", []
        sent = await self._post(channel_id, message, card_id, place and place.message_id)
        writes = outbox.placed(self._campaign.id, card_id, channel_id, sent.id)
        if discord_io.shows(sent, message):
            return "posted", writes
        await discord_io.edit(self._client, channel_id, sent.id, message)
        return "found", writes

    async def _call_players(self) -> None:
        campaign, items = self._campaign, self._due("ping", "alert", "nudge", "arrived")
        if not (items and (posted := campaign.game.world.card)):
            return
        place = await self._campaigns.queries.message((campaign.id, posted.id))
        where = f"{place.channel_id}/{place.message_id}" if place else posted.channel_id
        url = f"https://discord.com/channels/{campaign.guild_id}/{where}"
        for user in {
            r.user for r in items if r.user and campaign.game.player(r.user).direct_messages
        }:
            theirs = [item for item in items if item.user == user]
            await self._attempt(
                theirs, self._write_directly(theirs, pings.direct(campaign, theirs, url))
            )
        while group := self._due("ping", "alert", "nudge", "arrived")[: card.MAX_PINGS]:
            message = pings.call(campaign, group, url)
            await self._attempt(group, self._announce(posted.channel_id, group, message))

    async def _post_notes(self, notes: Sequence[OutboxItem], message: Message) -> None:
        first = notes[0]
        if first.direct != "no" and first.user and await self._write_directly(notes, message):
            return
        if first.direct == "only":
            await self._give_up(
                notes, "it was set in a private thread, and its author takes no messages"
            )
        else:
            await self._announce(first.channel_id or self._campaign.channel_id, notes, message)

    async def _write_directly(self, items: Sequence[OutboxItem], message: Message) -> bool:
        """If their user refuses direct messages, the items stay, and go to the channel."""
        try:
            channel_id = await discord_io.direct_channel(self._client, items[0].user or 0)
            await self._announce(channel_id, items, message)
        except discord.HTTPException as error:
            if not discord_io.is_lasting(error):
                raise
            return False
        return True

    async def _announce(
        self, channel_id: int, items: Sequence[OutboxItem], message: Message
    ) -> None:
        await self._post(channel_id, message, *sorted(item.key for item in items))
        await self._finish(items)

    async def _post(self, channel_id: int, message: Message, *identity: object) -> discord.Message:
        return await discord_io.post(
            self._client, channel_id, message, (self._campaign.id, identity)
        )

    async def _attempt(
        self, items: Sequence[OutboxItem], job: Awaitable[object], riders: Sequence[OutboxItem] = ()
    ) -> None:
        try:
            await job
        except discord_io.SEND_ERRORS as error:
            log.warning("A message of campaign %s failed: %r", self._campaign.id, error)
            if discord_io.is_lasting(error):
                await self._give_up(items, _CAUSES.get(getattr(error, "code", 0), _NO_PERMISSION))
            else:
                await self._put_off([*items, *riders])

    async def _give_up(self, items: Sequence[OutboxItem], cause: str) -> None:
        campaigns, campaign = self._campaigns, self._campaign
        notices = {f"I could not post this campaign's cards or reminders: {cause}.": None}
        # Without its time, so that a repeating note leaves one notice and not thousands.
        notes = {
            f"Undelivered note: {item.text}": item.user for item in items if item.kind == "note"
        }
        writes = [
            w
            for text, by in (notices | notes).items()
            for w in rows.add_notice(campaign.id, text, by)
        ]
        await self._finish(items, writes)
        campaigns.guilds_with_notices.add(campaign.guild_id)
        if not all(
            item.kind == "note" and (item.channel_id or item.direct == "only") for item in items
        ):
            await campaigns.run(
                Caller(None, discord_io.now()), running_clock.pause_unheard, campaign=campaign
            )

    async def _put_off(self, items: Sequence[OutboxItem]) -> None:
        if failed := [self._left.pop(r.key) for r in items if r.key in self._left]:
            key = self._campaign.id
            retry = self._retries[key] = outbox.next_try(
                failed, self._retries.get(key), discord_io.now()
            )
            await outbox.postpone(self._campaigns, key, [due.item for due in failed], retry)

    async def _finish(self, items: Sequence[OutboxItem], writes: Sequence[Write] = ()) -> None:
        await outbox.record(self._campaigns, [*outbox.done_with(self._campaign.id, items), *writes])
        for item in items:
            self._left.pop(item.key, None)

    def _due(self, *kinds: str) -> list[OutboxItem]:
        return [item for item, _ in self._left.values() if item.kind in kinds]

    def _channel_calls(self) -> list[OutboxItem]:
        due = self._due("ping", "alert", "nudge")
        return [r for r in due if not self._campaign.game.player(r.user).direct_messages]
