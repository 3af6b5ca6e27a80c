"""Upgrades a database to this release's schema when the bot starts."""

import logging
from pathlib import Path

from sqlalchemy import URL

import migrations
from bot.store import revisions
from bot.store.backup import back_up
from bot.store.engines import own_connection, sqlite_file, sqlite_url

log = logging.getLogger(__name__)


async def upgrade(url: URL) -> None:
    """Back up the database and migrate it, unless it is up to date.

    A database from a newer release raises `StorageError`, and is left unchanged.
    """
    if (file := sqlite_file(url)) and _was_left_by_a_crash(file):
        # Closing an ordinary connection copies the write-ahead log into the file. A newer
        # release's file must stay exactly as it is, so it is first checked without writing.
        async with own_connection(sqlite_url(file, read_only=True), "reader") as connection:
            await connection.run_sync(revisions.current)
    async with own_connection(url) as connection:
        await connection.run_sync(revisions.lock)
        revision = await connection.run_sync(revisions.current)
        if revision == migrations.REVISIONS[-1]:
            return
        if revision is not None:
            backup = await back_up(url, label=f"schema-{revision}")
            log.info("Backed up to %s before migrating", backup)
        await connection.run_sync(revisions.migrate)


def _was_left_by_a_crash(file: Path) -> bool:
    """Whether the file still has a write-ahead log, which SQLite removes at a proper close."""
    return file.exists() and Path(f"{file}-wal").exists()
