"""SQLite, at one trip to aiosqlite's thread for a read or for a whole transaction.

SQLAlchemy's own way of running a statement takes four or five trips, which cost more than the
statement. So it only opens the connections and compiles the statements, once each.
"""

import asyncio
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any

import aiosqlite
from sqlalchemy import URL
from sqlalchemy.ext.asyncio import AsyncEngine

from bot.store.drivers import AnyRow, Batch, Parameters, Query
from bot.store.drivers.compiled import CompiledQuery, CompiledWrite, Sql
from bot.store.engines import READERS, create_engine

# Rows are made on the event loop, so a long result comes in slices.
ROWS_AT_ONCE = 2000


class _WriterConnection(sqlite3.Connection):
    """Its script is a transaction with values, which aiosqlite then passes on in one call."""

    def executescript(self, script: Iterable[Sql]) -> sqlite3.Cursor:  # type: ignore[override]
        # An open cursor resets its last statement when another thread frees it, even in mid-use.
        with closing(self.execute("BEGIN IMMEDIATE")) as cursor, self:
            for text, values in script:
                cursor.executemany(text, values)
        return cursor


class _Held:
    """A connection that is opened when first needed, and then kept."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._connection: aiosqlite.Connection | None = None

    async def get(self) -> aiosqlite.Connection:
        if self._connection is None:
            pooled = await self._engine.raw_connection()
            self._connection = pooled.driver_connection
            pooled.detach()
        assert self._connection is not None
        return self._connection

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()


class SqliteDriver:
    def __init__(self, url: URL) -> None:
        reader = create_engine(url, "reader")
        self._dialect = reader.dialect
        self._writer = _Held(create_engine(url, "writer", factory=_WriterConnection))
        # Last in, first out: another reader is opened only when the open ones are all busy.
        self._readers = asyncio.LifoQueue[_Held]()
        for _ in range(READERS):
            self._readers.put_nowait(_Held(reader))
        self._compile_query = lru_cache(CompiledQuery)
        self._compile_write = lru_cache(CompiledWrite)

    async def read(self, query: Query, parameters: Parameters) -> Sequence[AnyRow]:
        # A query with its values built in is new each time, and would only crowd the cache.
        compiled = (self._compile_query if parameters else CompiledQuery)(query, self._dialect)
        reader = await self._readers.get()
        try:
            found: Any = await (await reader.get()).execute_fetchall(*compiled.bind(parameters))
        finally:
            self._readers.put_nowait(reader)
        rows = compiled.rows(found[:ROWS_AT_ONCE])
        for start in range(ROWS_AT_ONCE, len(found), ROWS_AT_ONCE):
            await asyncio.sleep(0)
            rows += compiled.rows(found[start : start + ROWS_AT_ONCE])
        return rows

    async def write(self, batches: Iterable[Batch]) -> None:
        # Being lazy, this does its work in aiosqlite's thread, however long an import is.
        script: Any = (
            sql
            for statement, rows in batches
            for sql in self._compile_write(statement, self._dialect, *rows[0]).for_rows(rows)
        )
        await (await self._writer.get()).executescript(script)

    async def close(self) -> None:
        readers = [await self._readers.get() for _ in range(READERS)]
        try:
            for held in (*readers, self._writer):
                await held.close()
        finally:
            for reader in readers:
                self._readers.put_nowait(reader)
