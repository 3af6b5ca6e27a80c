"""Reads which revision of the schema a database has, and runs Alembic's migrations."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError

import migrations
from bot.store.errors import StorageError

# Any number will do, so long as every process that shares a PostgreSQL database uses it.
_MIGRATION_LOCK = 0x4C57
_FAILED = "the migration failed, and was rolled back"


def lock(connection: Connection) -> None:
    """Keep other processes from migrating until this transaction ends.

    SQLite needs nothing more, because its transaction already holds the only write lock.
    """
    if connection.dialect.name == "postgresql":
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))


def current(connection: Connection) -> str | None:
    """Return the schema's revision, or None in a new database.

    Raises `StorageError` if a newer release of the bot made the schema.
    """
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if version is not None and version not in migrations.REVISIONS:
        raise StorageError(
            f"the database (schema {version}) is from a newer Longwatch, and was left untouched"
        )
    return version


def migrate(connection: Connection, revision: str = "head") -> None:
    """Upgrade the schema to `revision`, inside the connection's transaction."""
    # Alembic takes a lot of memory, so it is imported only when there is something to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option(
        "script_location", str(Path(migrations.__file__).parent).replace("%", "%%")
    )
    try:
        command.upgrade(config, revision)
    except DBAPIError as error:
        raise StorageError(f"{_FAILED}: {error.orig}") from error
    # SQLite migrates with foreign keys off, so nothing has checked them yet.
    is_sqlite = connection.dialect.name == "sqlite"
    if is_sqlite and (orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
        raise StorageError(f"{_FAILED}: a row of {orphan.table} has no campaign")
