"""Brings a database to this release's schema, after a backup, or refuses it untouched."""

import logging
from pathlib import Path

import sqlalchemy
from sqlalchemy import URL, NullPool

import migrations
from bot.store import revisions
from bot.store.backup import back_up
from bot.store.engines import sqlite_file, transaction
from bot.store.errors import storage_errors

log = logging.getLogger(__name__)


async def upgrade(url: URL) -> None:
    if file := sqlite_file(url):
        _check_after_crash(file)
    async with transaction(url) as connection:
        await connection.run_sync(revisions.lock)
        version = await connection.run_sync(revisions.current)
        if version == migrations.REVISIONS[-1]:
            return
        if version is not None:
            backup = await back_up(url, label=f"schema-{version}")
            log.info("Backed up to %s before migrating", backup)
        await connection.run_sync(revisions.migrate)


def _check_after_crash(file: Path) -> None:
    """Closing a connection that may write would fold a leftover log into a newer release's file."""
    if file.exists() and Path(f"{file}-wal").exists():
        url = URL.create("sqlite", database=file.as_uri(), query={"mode": "ro", "uri": "true"})
        with storage_errors(), sqlalchemy.create_engine(url, poolclass=NullPool).connect() as peek:
            revisions.current(peek)
