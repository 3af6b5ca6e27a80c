"""Bugs in sending what the outbox holds."""

import asyncio
import secrets
import time
from contextlib import asynccontextmanager, suppress
from math import inf
from types import SimpleNamespace

import discord
from msgspec.structs import replace

from bot import app
from bot.app import Longwatch
from bot.delivery import discord_io, dispatcher, pacing, time_limit
from bot.delivery.campaign_turn import CampaignTurn
from bot.delivery.coordinator import Coordinator
from bot.delivery.courier import DiscordCourier
from bot.delivery.dispatcher import Dispatcher
from bot.services.core.commit import rows
from bot.services.notifications import outbox, placed_messages
from bot.views.advance import update

from .planting import overwrite, shows_as, wrap


@shows_as("messages with a note: 0", "bells: 0")
def reminders_are_removed_before_sending() -> None:
    @wrap(CampaignTurn, "attempt")
    async def _(attempt, delivery, items, *rest, **options):
        await outbox.save(delivery.campaigns, outbox.writes_to_remove(delivery.campaign.id, items))
        await attempt(delivery, items, *rest, **options)


@shows_as("messages with a note: 0")
def nothing_is_retried() -> None:
    overwrite(discord_io, "is_permanent", lambda error: True)


@shows_as("every reminder that is due is dealt with")
def everything_is_retried() -> None:
    overwrite(discord_io, "is_permanent", lambda error: False)


@shows_as("every reminder that is due is dealt with")
def sends_never_time_out() -> None:
    overwrite(time_limit, "SEND_SECONDS", 3600)


@shows_as("messages with a note: 2")
def nonces_are_random() -> None:
    @wrap(discord_io, "post")
    def _(post, client, channel_id, message, _identity):
        return post(client, channel_id, message, secrets.token_hex())


@shows_as("the nudge arrives")
def dispatcher_stops_with_the_gateway() -> None:
    Longwatch.on_disconnect = lambda bot: bot.dispatcher.stop(grace=0)


@shows_as("each channel is tried")
def channels_share_one_queue() -> None:
    queue = asyncio.Lock()

    @wrap(Coordinator, "deliver")
    async def _(deliver, *args):
        async with queue:
            return await deliver(*args)


@shows_as("new cards: 0", "a deleted board is replaced")
def failed_edits_count_as_shown() -> None:
    @wrap(discord_io, "edit")
    async def _(edit, *args):
        return await edit(*args) or True


@shows_as("the GM is told")
def gm_is_not_told() -> None:
    overwrite(rows, "add_notice", lambda *_: [])


@shows_as("for want of a DM: 0")
def closed_dms_swallow_the_ping() -> None:
    @wrap(CampaignTurn, "post_directly")
    async def _(post, delivery, user, message, items):
        await post(delivery, user, message, items)
        await delivery.finish(items)


@shows_as("one ping for an advance")
def sends_are_repeated() -> None:
    overwrite(outbox, "save_with_retries", outbox.save)


@shows_as("no 429")
def nothing_is_paced() -> None:
    overwrite(app, "PER_SECOND", pacing.UNLIMITED)


@shows_as("no 429")
def slots_are_freed_before_the_answer() -> None:
    @wrap(pacing.Pacer, "request")
    @asynccontextmanager
    async def _(request, pacer, campaign_id):
        async with request(pacer, campaign_id):
            for slot in pacer._taken:
                slot.free_at = min(slot.free_at, time.monotonic() + 6)
            yield


@shows_as("no 429")
def time_outs_free_their_slots() -> None:
    @wrap(pacing.Pacer, "_end_request")
    def _(end_request, pacer, slot, timed_out):
        end_request(pacer, slot, timed_out=False)


@shows_as("no 429")
def each_process_takes_the_whole_limit() -> None:
    overwrite(app, "Pacer", lambda _share: pacing.Pacer(pacing.PER_SECOND))


@shows_as("every reminder that is due is dealt with")
def time_outs_cancel_the_wait() -> None:
    overwrite(time_limit._Limit, "note_rate_limit", lambda *_, **__: None)


@shows_as("no late edit covers a newer one")
def held_edits_are_sent() -> None:
    overwrite(time_limit, "FRESH_SECONDS", inf)


@shows_as("the health check fails")
def health_ignores_the_outbox() -> None:
    overwrite(outbox, "is_stuck", lambda *_, **__: False)


@shows_as("the card shows the roll")
def archived_threads_stay_shut() -> None:
    overwrite(DiscordCourier, "_reopen", lambda *_: asyncio.sleep(0, False))


@shows_as("the link leads to the results")
def edits_in_archived_threads_are_dropped() -> None:
    @wrap(discord_io, "edit")
    async def _(edit, *args):
        with suppress(discord.HTTPException):
            await edit(*args)
        return True


@shows_as("the edit goes first")
def live_play_joins_the_queue() -> None:
    overwrite(Dispatcher, "hurry", lambda self, _campaign_id, due: self.expect(due))


@shows_as("the clock runs on")
def timers_are_trusted_over_the_clock() -> None:
    overwrite(dispatcher, "discord_io", SimpleNamespace(now=time.time))

    @wrap(outbox, "run_timers")
    async def _(run, *args):
        return replace(await run(*args), timers=())


@shows_as("the deadline rolls")
def clock_is_not_watched() -> None:
    overwrite(dispatcher, "CLOCK_CHECK_SECONDS", 3600)


@shows_as("the bot owns up")
def every_refusal_is_discords_fault() -> None:
    overwrite(discord_io, "is_bug", lambda error: False)


@shows_as("the awaited stay mentioned")
def edits_mention_nobody() -> None:
    @wrap(discord_io, "to_edit")
    def _(to_edit, message):
        return to_edit(message) | {"allowed_mentions": discord.AllowedMentions.none()}


@shows_as("pings at the deadline: 0")
def calls_are_not_split() -> None:
    overwrite(update, "CONTENT", inf)


@shows_as("the nudge names who is left")
def nudges_are_not_remembered() -> None:
    overwrite(placed_messages, "remember_update", lambda *_: [])
