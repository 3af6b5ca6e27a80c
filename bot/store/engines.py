"""Creates SQLAlchemy's engines, with the settings that SQLite and PostgreSQL each need."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import URL, Connection, event, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.store import postgres_url
from bot.store.errors import StorageError, cause_of

# How long a commit waits for a lock that another program holds.
BUSY_SECONDS = 5
# How long PostgreSQL may stay silent before its connection counts as broken.
STATEMENT_SECONDS = 30
READERS = 4

# A reader runs single statements, outside any transaction. The writer makes the bot's commits.
# A migrator works on the database as a whole: it migrates it, copies it or backs it up.
Role = Literal["reader", "writer", "migrator"]

_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgresql": "postgresql+asyncpg",
    "postgres": "postgresql+asyncpg",
}
# A commit waits until its data is on the disk. On macOS that takes `fullfsync`, because a plain
# sync stops at the drive's cache.
_DURABLE = ("synchronous=FULL", "fullfsync=ON")
_SQLITE_SETTINGS: dict[Role, tuple[str, ...]] = {
    "reader": _DURABLE,
    "writer": (*_DURABLE, "journal_mode=WAL", "foreign_keys=ON"),
    # A migration rebuilds tables. With foreign keys on, that would delete all of their child rows.
    "migrator": (*_DURABLE, "foreign_keys=OFF"),
}


def parse_url(text: str, name: str = "DATABASE_URL") -> URL:
    """Parse a database URL, and fill in its async driver.

    Raises `StorageError` if the URL is wrong. `name` is what the error's message calls the URL.
    """
    try:
        url = make_url(text)
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise StorageError(f"{name} must be sqlite:///FILE or postgresql://…") from None
    if url.get_backend_name() == "postgresql":
        return postgres_url.standardise(url, name)
    if url.database in (None, "", ":memory:"):
        raise StorageError(f"{name} must name a file, as in sqlite:///longwatch.db")
    return url


def sqlite_url(file: Path, *, read_only: bool = False) -> URL:
    if read_only:
        options = {"mode": "ro", "uri": "true"}
        return URL.create(_DRIVERS["sqlite"], database=file.resolve().as_uri(), query=options)
    return URL.create(_DRIVERS["sqlite"], database=str(file))


def sqlite_file(url: URL) -> Path | None:
    """The database's file, or None if it is on PostgreSQL."""
    return Path(url.database or "").resolve() if url.get_backend_name() == "sqlite" else None


def create_engine(url: URL, role: Role) -> AsyncEngine:
    options: dict[str, Any] = {
        "pool_size": READERS if role == "reader" else 1,
        "max_overflow": 0,
        # The values are players' data, which must not reach the bot's log.
        "hide_parameters": True,
    }
    if role == "reader":
        options |= {"isolation_level": "AUTOCOMMIT", "skip_autocommit_rollback": True}
    build = _sqlite_engine if sqlite_file(url) else _postgres_engine
    return build(url, role, options)


@asynccontextmanager
async def own_connection(url: URL, role: Role = "migrator") -> AsyncIterator[AsyncConnection]:
    """Open a separate connection for one job, such as a backup or a migration.

    Its transaction is committed unless the job raises. A database error becomes a `StorageError`.
    """
    engine = create_engine(url, role)
    try:
        async with engine.begin() as connection:
            yield connection
    # asyncpg refuses a malformed option with a ValueError.
    except (SQLAlchemyError, OSError, ValueError) as error:
        message = str(getattr(error, "orig", error))
        message = message.replace(url.password, "[password]") if url.password else message
        raise StorageError(cause_of(error), message) from error
    finally:
        await engine.dispose()


def _sqlite_engine(url: URL, role: Role, options: dict[str, Any]) -> AsyncEngine:
    # With this level, sqlite3 runs BEGIN IMMEDIATE just before a transaction's first write.
    arguments = {"timeout": BUSY_SECONDS, "isolation_level": "IMMEDIATE"}
    engine = create_async_engine(url, connect_args=arguments, **options)

    @event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        cursor = connection.cursor()
        for setting in _SQLITE_SETTINGS[role]:
            cursor.execute(f"PRAGMA {setting}")
        cursor.close()

    # sqlite3 begins no transaction for a read or for a change to the schema. A migration does both,
    # and must be all or nothing, so its transaction is begun explicitly.
    if role == "migrator":
        _run_at_begin(engine, "BEGIN IMMEDIATE")
    return engine


def _postgres_engine(url: URL, role: Role, options: dict[str, Any]) -> AsyncEngine:
    # A pooler such as PgBouncer may give each transaction a different session. So nothing may be
    # left behind in a session: no setting, and no prepared statement that has a name.
    arguments = postgres_url.asyncpg_arguments(url)
    arguments |= {"statement_cache_size": 0, "prepared_statement_name_func": lambda: ""}
    if role != "migrator":
        arguments |= {"command_timeout": STATEMENT_SECONDS}
    try:
        engine = create_async_engine(
            URL.create(url.drivername),
            connect_args=arguments,
            # A read that meets a broken connection is simply run again. A write can't safely be run
            # again, so its connection is tested before it is used.
            pool_pre_ping=role != "reader",
            **options,
        )
    except ImportError:
        raise StorageError('PostgreSQL needs the extra: pip install ".[postgres]"') from None
    # Only the writer gives up waiting for a lock. A migrator must be able to wait until another
    # process has finished its migration.
    if role == "writer":
        _run_at_begin(engine, f"SET LOCAL lock_timeout = '{BUSY_SECONDS}s'")
    return engine


def _run_at_begin(engine: AsyncEngine, sql: str) -> None:
    """Make the engine run this SQL at the start of every transaction."""

    @event.listens_for(engine.sync_engine, "begin")
    def run(connection: Connection) -> None:
        connection.exec_driver_sql(sql)
