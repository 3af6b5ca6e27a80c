"""The bugs that `--planted` patches into the bot's process, one for each row to catch."""

import asyncio
import copy
import secrets
import time
from contextlib import suppress
from math import inf
from types import SimpleNamespace

import discord
import filelock
from msgspec.structs import replace
from sqlalchemy import Engine, event

from bot import app
from bot.app import Longwatch
from bot.delivery import discord_io, dispatcher, outbox_sender, pacing, reply, time_limit
from bot.delivery.access import Access
from bot.delivery.campaign_turn import Delivery
from bot.delivery.coordinator import Coordinator
from bot.delivery.dispatcher import Dispatcher
from bot.delivery.membership import Membership
from bot.services.advance import catching_up, rolling, size
from bot.services.campaign import data_removal
from bot.services.core import workers
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows, timers, undo_steps
from bot.services.notifications import outbox
from bot.store.database import Database
from bot.store.errors import Conflict, StorageError
from bot.store.queries import Queries
from bot.store.writes import Op
from bot.views.advance import pings

from .migrating import changes_schema


def _wrap(owner: object, name: str):
    """Put the decorated function in an attribute's place. It gets the original first."""

    def plant(bug):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **options: bug(original, *args, **options))

    return plant


def _set(owner: object, name: str, value: object) -> None:
    getattr(owner, name)  # A bug that no longer fits the code must fail loudly.
    setattr(owner, name, value)


def log_is_committed_separately(seconds_apart: float = 0.05, least: int = 0) -> None:
    @_wrap(Database, "commit")
    async def _(commit, database, writes):
        log = [write for write in writes if write.op is Op.ADD_LOG]
        await commit(database, [write for write in writes if write.op is not Op.ADD_LOG])
        await asyncio.sleep(seconds_apart if len(log) >= least else 0)
        await commit(database, log)


def reminders_are_removed_before_sending() -> None:
    @_wrap(Delivery, "attempt")
    async def _(attempt, delivery, items, *rest, **options):
        await outbox.save(delivery.campaigns, outbox.done_with(delivery.campaign.id, items))
        await attempt(delivery, items, *rest, **options)


def migration_is_not_atomic() -> None:
    @event.listens_for(Engine, "before_cursor_execute")
    def _(connection, _cursor, statement, *_):
        if changes_schema(statement):
            connection.connection.commit()


def stale_taps_count() -> None:
    _set(rolling, "require_fresh_tap", lambda work, seen: None)


def loser_of_a_race_reports_success() -> None:
    @_wrap(Campaigns, "run")
    def _(run, campaigns, *args, **options):
        unlocked = copy.copy(campaigns)
        _set(unlocked, "_locks", {})
        return run(unlocked, *args, **options)

    @_wrap(Database, "commit")
    async def _(commit, database, writes):
        await asyncio.sleep(0.1)
        with suppress(Conflict):
            await commit(database, writes)


def receipts_are_ignored() -> None:
    @_wrap(Campaigns, "run")
    async def _(run, campaigns, caller, *args, **options):
        if caller.interaction_id and await campaigns.queries.has_receipt(caller.interaction_id):
            caller = replace(caller, interaction_id=None)
        return await run(campaigns, caller, *args, **options)


def nothing_is_retried() -> None:
    _set(discord_io, "is_lasting", lambda error: True)


def everything_is_retried() -> None:
    _set(discord_io, "is_lasting", lambda error: False)


def sends_never_time_out() -> None:
    _set(time_limit, "SEND_SECONDS", 3600)


def nonces_are_random() -> None:
    @_wrap(discord_io, "post")
    def _(post, client, channel_id, message, _identity):
        return post(client, channel_id, message, secrets.token_hex())


def dispatcher_stops_with_the_gateway() -> None:
    Longwatch.on_disconnect = lambda bot: bot.dispatcher.stop(grace=0)


def failed_replies_count_as_shown() -> None:
    @_wrap(reply.Reply, "send")
    async def _(send, *args):
        return await send(*args) or 1


def nothing_is_deferred() -> None:
    _set(reply, "DEFER_AFTER", 3600)
    _set(reply, "LATE_AFTER", 3600)


def channels_share_one_queue() -> None:
    queue = asyncio.Lock()

    @_wrap(Coordinator, "deliver")
    async def _(deliver, *args):
        async with queue:
            return await deliver(*args)


def failed_edits_count_as_shown() -> None:
    @_wrap(discord_io, "edit")
    async def _(edit, *args):
        return await edit(*args) or True


def gm_is_not_told() -> None:
    _set(rows, "add_notice", lambda *_: [])


def closed_dms_swallow_the_ping() -> None:
    @_wrap(outbox_sender, "_write_directly")
    async def _(write, delivery, items, message):
        await write(delivery, items, message)
        await delivery.finish(items)


def deadline_rolls_nothing() -> None:
    _set(rolling, "roll_at_deadline", lambda work: work)


async def _ignoring_storage_errors(method, *args):
    with suppress(StorageError):
        return await method(*args)


def failed_commits_report_success() -> None:
    _wrap(Database, "commit")(_ignoring_storage_errors)


def failed_reads_find_nothing() -> None:
    _wrap(Campaigns, "find")(_ignoring_storage_errors)


def sends_are_repeated() -> None:
    _set(outbox, "record", outbox.save)


def file_is_not_locked() -> None:
    _set(filelock.BaseFileLock, "acquire", lambda *_, **__: None)


def shards_are_ignored() -> None:
    @_wrap(Queries, "__init__")
    def _(init, queries, database, _shards):
        init(queries, database, None)


def nothing_is_paced() -> None:
    _set(app, "PER_SECOND", pacing.UNLIMITED)


def each_process_takes_the_whole_limit() -> None:
    _set(app, "Pacer", lambda _share: pacing.Pacer(pacing.PER_SECOND))


def live_play_joins_the_queue() -> None:
    _set(Dispatcher, "hurry", lambda self, _campaign_id, due: self.expect(due))


def timers_are_trusted_over_the_clock() -> None:
    _set(dispatcher, "discord_io", SimpleNamespace(now=time.time))

    @_wrap(outbox, "run_timers")
    async def _(run, *args):
        return replace(await run(*args), timers=())


def clock_is_not_watched() -> None:
    _set(dispatcher, "CLOCK_CHECK_SECONDS", 3600)


def clock_cards_are_not_merged() -> None:
    _set(catching_up, "_card_to_add_to", lambda *_: None)


def idle_clocks_run_on() -> None:
    _set(timers, "IDLE_REAL_DAYS", 10_000)
    _set(timers, "IDLE_GAME_DAYS", 10_000)


def commands_do_not_put_off_erasure() -> None:
    @_wrap(data_removal, "left_server")
    async def _(leave, campaigns, guild_id, now):
        if guild_id not in await campaigns.queries.guilds_with_item(data_removal.ERASE.key):
            await leave(campaigns, guild_id, now)


def unavailable_servers_count_as_left() -> None:
    @_wrap(Membership, "is_member")
    def _(is_member, membership, guild_id):
        guild = membership._client.get_guild(guild_id)
        return is_member(membership, guild_id) and not guild.unavailable


def access_is_not_checked() -> None:
    _set(Access, "warning", lambda *_: None)


def every_refusal_is_discords_fault() -> None:
    _set(discord_io, "is_bug", lambda error: False)


def late_interactions_count() -> None:
    _set(reply.Reply, "require_acknowledged_if_late", lambda _: asyncio.sleep(0))


def files_go_with_the_acknowledgement() -> None:
    _set(reply, "SLOW_UPLINK", inf)


def edits_mention_nobody() -> None:
    @_wrap(discord_io, "to_edit")
    def _(to_edit, message):
        return to_edit(message) | {"allowed_mentions": discord.AllowedMentions.none()}


def calls_are_not_split() -> None:
    _set(pings, "CONTENT", inf)


def nudges_are_not_remembered() -> None:
    _set(outbox, "remember_nudge", lambda *_: [])


def follow_ups_are_public() -> None:
    @_wrap(discord.Webhook, "send")
    def _(send, *args, **options):
        return send(*args, **options | {"ephemeral": False})


def import_is_committed_in_parts() -> None:
    log_is_committed_separately(seconds_apart=3, least=10)


def undo_history_keeps_the_user() -> None:
    _set(data_removal, "_scrub_steps", lambda *_: [])


def dead_logs_stay() -> None:
    @_wrap(Database, "commit")
    def _(commit, database, writes):
        return commit(database, [write for write in writes if write.op is not Op.DROP_LATER_LOGS])


def every_step_keeps_the_world() -> None:
    @_wrap(undo_steps, "snapshot")
    def _(snapshot, before, work, _scope):
        return snapshot(before, work, "time")


def heavy_work_runs_on_the_loop() -> None:
    _set(workers, "STEPS_ON_THE_LOOP", 10**9)


def sleeps_are_not_counted() -> None:
    _set(size.limits, "MAX_ROUTINE_SLEEPS", inf)
