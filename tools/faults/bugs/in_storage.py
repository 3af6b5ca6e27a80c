"""Bugs in storing, keeping and erasing data."""

import asyncio
import copy
from contextlib import suppress

import filelock
from msgspec.structs import replace
from sqlalchemy import Engine, event

from bot.delivery.membership import Membership
from bot.services.campaign import data_removal
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import undo_steps
from bot.store.database import Database
from bot.store.errors import Conflict, StorageError
from bot.store.queries import Queries
from bot.store.writes import Op

from ..migrating import changes_schema
from .planting import overwrite, shows_as, wrap


@shows_as("entries in the log")
def log_is_committed_separately() -> None:
    _commit_log_separately(seconds_apart=0.05, least=0)


@shows_as("entries in the log")
def import_is_committed_in_parts() -> None:
    _commit_log_separately(seconds_apart=3, least=10)


def _commit_log_separately(seconds_apart: float, least: int) -> None:
    """The gap between the two commits is left only if the log gets at `least` so many rows."""

    @wrap(Database, "commit")
    async def _(commit, database, writes):
        log = [write for write in writes if write.op is Op.ADD_LOG]
        await commit(database, [write for write in writes if write.op is not Op.ADD_LOG])
        await asyncio.sleep(seconds_apart if len(log) >= least else 0)
        await commit(database, log)


@shows_as("the migration runs again")
def migration_is_not_atomic() -> None:
    @event.listens_for(Engine, "before_cursor_execute")
    def _(connection, _cursor, statement, *_):
        if changes_schema(statement):
            connection.connection.commit()


@shows_as("an acknowledged change is stored", "the deadline rolls")
def loser_of_a_race_reports_success() -> None:
    @wrap(Campaigns, "run")
    def _(run, campaigns, *args, **options):
        unlocked = copy.copy(campaigns)
        overwrite(unlocked, "_locks", {})
        return run(unlocked, *args, **options)

    @wrap(Database, "commit")
    async def _(commit, database, writes):
        await asyncio.sleep(0.1)
        with suppress(Conflict):
            await commit(database, writes)


@shows_as("changes stored")
def receipts_are_ignored() -> None:
    @wrap(Campaigns, "run")
    async def _(run, campaigns, caller, *args, **options):
        if caller.interaction_id and await campaigns.queries.has_receipt(caller.interaction_id):
            caller = replace(caller, interaction_id=None)
        return await run(campaigns, caller, *args, **options)


@shows_as("no success is claimed")
def failed_commits_report_success() -> None:
    wrap(Database, "commit")(_ignoring_storage_errors)


@shows_as("the reply says 'corrupt'")
def failed_reads_find_nothing() -> None:
    wrap(Campaigns, "find")(_ignoring_storage_errors)


async def _ignoring_storage_errors(method, *args):
    with suppress(StorageError):
        return await method(*args)


@shows_as("it doesn't start")
def file_is_not_locked() -> None:
    overwrite(filelock.BaseFileLock, "acquire", lambda *_, **__: None)


@shows_as("each delivers only its own")
def shards_are_ignored() -> None:
    @wrap(Queries, "__init__")
    def _(init, queries, database, _shards):
        init(queries, database, None)


@shows_as("a campaign in use is never erased")
def commands_do_not_put_off_erasure() -> None:
    @wrap(data_removal, "start_countdown")
    async def _(leave, campaigns, guild_id, now):
        if guild_id not in await campaigns.queries.guilds_with_item(data_removal.ERASE.key):
            await leave(campaigns, guild_id, now)


@shows_as("no countdown starts")
def unavailable_servers_count_as_left() -> None:
    @wrap(Membership, "is_member")
    def _(is_member, membership, guild_id):
        guild = membership._client.get_guild(guild_id)
        return is_member(membership, guild_id) and not guild.unavailable


@shows_as("expected: a countdown starts")
def cached_servers_count_as_joined() -> None:
    overwrite(Membership, "session_ready", lambda *_: None)


@shows_as("no trace")
def undo_history_keeps_the_user() -> None:
    overwrite(data_removal, "_scrub_steps", lambda *_: [])


@shows_as("logs kept")
def dead_logs_stay() -> None:
    @wrap(Database, "commit")
    def _(commit, database, writes):
        return commit(database, [write for write in writes if write.op is not Op.DROP_LATER_LOGS])


@shows_as("a small step")
def every_step_keeps_the_world() -> None:
    @wrap(undo_steps, "take_snapshot")
    def _(snapshot, before, work, _scope):
        return snapshot(before, work, "time")
