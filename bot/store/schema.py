"""Brings a database to this release's schema, after a backup, or refuses it untouched."""

import asyncio
import logging
from pathlib import Path

import sqlalchemy
from sqlalchemy import URL, Connection, NullPool, inspect, text
from sqlalchemy.exc import DBAPIError

import migrations
from bot.store.backup import back_up
from bot.store.engines import create_engine, sqlite_file
from bot.store.errors import StorageError, storage_errors

log = logging.getLogger(__name__)

# Any number will do, so long as every process that shares a PostgreSQL database uses it.
_MIGRATION_LOCK = 0x4C57
_FAILED = "the migration failed, and was rolled back"


async def upgrade(url: URL) -> None:
    engine = create_engine(url, "migrator")
    try:
        with storage_errors():
            if file := sqlite_file(url):
                _check_after_crash(file)
            async with engine.begin() as connection:
                if connection.dialect.name == "postgresql":
                    await connection.execute(
                        text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
                    )
                version = await connection.run_sync(_version)
                if version == migrations.REVISIONS[-1]:
                    return
                if version is not None:
                    backup = await asyncio.to_thread(back_up, url, label=f"schema-{version}")
                    log.info("Backed up to %s before migrating", backup)
                await connection.run_sync(_migrate)
    finally:
        await engine.dispose()


def _check_after_crash(file: Path) -> None:
    """Closing a connection that may write would fold a leftover log into a newer release's file."""
    if file.exists() and Path(f"{file}-wal").exists():
        url = URL.create("sqlite", database=file.as_uri(), query={"mode": "ro", "uri": "true"})
        with sqlalchemy.create_engine(url, poolclass=NullPool).connect() as connection:
            _version(connection)


def _version(connection: Connection) -> str | None:
    """The schema's revision, or None in a new database. One that this release lacks is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if version is not None and version not in migrations.REVISIONS:
        raise StorageError(
            f"the database (schema {version}) is from a newer Longwatch, and was left untouched"
        )
    return version


def _migrate(connection: Connection) -> None:
    # Alembic stays in memory for good, so only a start that needs it imports it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option(
        "script_location", str(Path(migrations.__file__).parent).replace("%", "%%")
    )
    try:
        command.upgrade(config, "head")
    except DBAPIError as error:
        raise StorageError(f"{_FAILED}: {error.orig}") from error
    # SQLite migrates with foreign keys off, so nothing has checked them yet.
    is_sqlite = connection.dialect.name == "sqlite"
    if is_sqlite and (orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
        raise StorageError(f"{_FAILED}: a row of {orphan.table} has no campaign")
