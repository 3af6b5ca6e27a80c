"""Brings a database to this release's schema, after a backup, or refuses it untouched."""

import asyncio
import logging
from pathlib import Path

from sqlalchemy import URL, Connection, inspect, text

import migrations
from bot.store.backup import back_up
from bot.store.engines import create_engine
from bot.store.errors import StorageError, storage_errors

log = logging.getLogger(__name__)

# Any number will do, so long as every process that shares a PostgreSQL database uses it.
_MIGRATION_LOCK = 0x4C57


async def upgrade(url: URL) -> None:
    engine = create_engine(url, "migrator")
    try:
        with storage_errors():
            async with engine.begin() as connection:
                if connection.dialect.name == "postgresql":
                    await connection.execute(
                        text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
                    )
                version = await connection.run_sync(_version)
                if version == migrations.REVISIONS[-1]:
                    return
                if version is not None:
                    if version not in migrations.REVISIONS:
                        raise StorageError(
                            f"the database (schema {version}) is from a newer Longwatch, "
                            "and was left untouched"
                        )
                    backup = await asyncio.to_thread(back_up, url, label=f"schema-{version}")
                    log.info("Backed up to %s before migrating", backup)
                await connection.run_sync(_migrate)
    finally:
        await engine.dispose()


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return version


def _migrate(connection: Connection) -> None:
    # Alembic stays in memory for good, so only a start that needs it imports it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option(
        "script_location", str(Path(migrations.__file__).parent).replace("%", "%%")
    )
    command.upgrade(config, "head")
