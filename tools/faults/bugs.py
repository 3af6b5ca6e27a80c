"""The bugs that `--planted` patches into the bot's process, one for each row to catch."""

import asyncio
import copy
import secrets
from contextlib import suppress

import filelock
from msgspec.structs import replace
from sqlalchemy import Engine, event

from bot.app import Longwatch
from bot.delivery import discord_io, reply
from bot.delivery.coordinator import Coordinator
from bot.delivery.outbox_sender import OutboxSender
from bot.services.advance import rolling
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.notifications import outbox
from bot.store.database import Database
from bot.store.errors import Conflict, StorageError
from bot.store.queries import Queries
from bot.store.writes import Op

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


def log_is_committed_separately() -> None:
    @_wrap(Database, "commit")
    async def _(commit, database, writes):
        await commit(database, [write for write in writes if write.op is not Op.ADD_LOG])
        await asyncio.sleep(0.05)
        await commit(database, [write for write in writes if write.op is Op.ADD_LOG])


def reminders_are_removed_before_sending() -> None:
    @_wrap(OutboxSender, "_attempt")
    async def _(attempt, sender, reminders, *rest):
        await outbox.save(sender._campaigns, outbox.done_with(sender._campaign.id, reminders))
        await attempt(sender, reminders, *rest)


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
    _set(discord_io, "SEND_SECONDS", None)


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


def channels_share_one_queue() -> None:
    queue = asyncio.Lock()

    @_wrap(Coordinator, "deliver")
    async def _(deliver, *args):
        async with queue:
            await deliver(*args)


def failed_edits_count_as_shown() -> None:
    @_wrap(discord_io, "edit")
    async def _(edit, *args):
        return await edit(*args) or True


def gm_is_not_told() -> None:
    _set(rows, "add_notice", lambda *_: [])


def closed_dms_swallow_the_ping() -> None:
    @_wrap(OutboxSender, "_write_directly")
    async def _(write, sender, reminders, message):
        await write(sender, reminders, message)
        await sender._finish(reminders)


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
