"""Engines for SQLite and PostgreSQL, set up so that no update is ever lost."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import URL, Connection, NullPool, event, make_url
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from bot.store import postgres_url
from bot.store.errors import StorageError, cause_of

BUSY_SECONDS = 5
STATEMENT_SECONDS = 30
READERS = 4
# On macOS a plain fsync stops at the drive's cache. Elsewhere `fullfsync` does nothing.
DURABLE = ("PRAGMA synchronous=FULL", "PRAGMA fullfsync=ON")

_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgresql": "postgresql+asyncpg",
    "postgres": "postgresql+asyncpg",
}

Role = Literal["reader", "writer", "migrator"]


class _HintingCompiler(SQLiteCompiler):
    """SQLAlchemy writes table hints for other databases, and would drop SQLite's."""

    def get_from_hint_text(self, table: object, text: str | None) -> str | None:
        return text


def parse_url(text: str, name: str = "DATABASE_URL") -> URL:
    """The URL with its async driver, whether or not it names one."""
    try:
        url = make_url(text)
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise StorageError(f"{name} must be sqlite:///FILE or postgresql://…") from None
    if url.get_backend_name() == "postgresql":
        return postgres_url.standardised(url, name)
    if url.database in (None, "", ":memory:"):
        raise StorageError(f"{name} must name a file, as in sqlite:///longwatch.db")
    return url


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "").resolve() if url.get_backend_name() == "sqlite" else None


def create_engine(url: URL, role: Role, **arguments: object) -> AsyncEngine:
    """`arguments` go to the driver's `connect`."""
    build = _sqlite_engine if sqlite_file(url) else _postgres_engine
    return build(url, role, arguments)


@asynccontextmanager
async def transaction(url: URL) -> AsyncIterator[AsyncConnection]:
    """For work on a database as a whole, on a connection of its own. Raises `StorageError`."""
    engine = create_engine(url, "migrator")
    try:
        async with engine.begin() as connection:
            yield connection
    # asyncpg refuses a malformed option with a ValueError.
    except (SQLAlchemyError, OSError, ValueError) as error:
        said = str(getattr(error, "orig", error))
        said = said.replace(url.password, "[password]") if url.password else said
        raise StorageError(cause_of(error), said) from error
    finally:
        await engine.dispose()


def _sqlite_engine(url: URL, role: Role, arguments: dict[str, object]) -> AsyncEngine:
    engine = create_async_engine(
        url,
        # With no isolation level, sqlite3 leaves it to us to begin a transaction.
        connect_args=arguments | {"timeout": BUSY_SECONDS, "isolation_level": None},
        poolclass=NullPool,
        hide_parameters=True,
    )
    engine.dialect.statement_compiler = _HintingCompiler

    @event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        cursor = connection.cursor()
        for setting in DURABLE:
            cursor.execute(setting)
        # A migration rebuilds tables, and with foreign keys on that deletes every child row.
        if role == "writer":
            cursor.execute("PRAGMA journal_mode=WAL")
            cursor.execute("PRAGMA foreign_keys=ON")
        cursor.close()

    if role == "migrator":
        _at_begin(engine, "BEGIN IMMEDIATE")
    return engine


def _postgres_engine(url: URL, role: Role, arguments: dict[str, object]) -> AsyncEngine:
    # A pooler may give each transaction another session, so nothing can be left in one:
    # no setting, and no prepared statement with a name.
    arguments |= {"statement_cache_size": 0, "prepared_statement_name_func": lambda: ""}
    options: dict[str, Any] = {"pool_size": 1, "pool_pre_ping": True}
    if role == "reader":
        # Every read is one statement, so a transaction would only add trips.
        options = {"pool_size": READERS, "isolation_level": "AUTOCOMMIT"}
        options |= {"skip_autocommit_rollback": True}
    if role != "migrator":
        # A connection that a network has dropped in silence would wait for ever.
        arguments |= {"command_timeout": STATEMENT_SECONDS}
    try:
        engine = create_async_engine(
            URL.create(url.drivername),
            connect_args=arguments | postgres_url.asyncpg_arguments(url),
            max_overflow=0,
            hide_parameters=True,
            **options,
        )
    except ImportError:
        raise StorageError('PostgreSQL needs the extra: pip install ".[postgres]"') from None
    # A starting process has no such limit, and waits for as long as another one's migration takes.
    if role == "writer":
        _at_begin(engine, f"SET LOCAL lock_timeout = '{BUSY_SECONDS}s'")
    return engine


def _at_begin(engine: AsyncEngine, statement: str) -> None:
    @event.listens_for(engine.sync_engine, "begin")
    def run(connection: Connection) -> None:
        connection.exec_driver_sql(statement)
