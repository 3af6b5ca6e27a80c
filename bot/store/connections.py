"""Runs reads and transactions through SQLAlchemy, in the same way on SQLite and on PostgreSQL."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from sqlalchemy import URL, Executable, Row
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from bot.store.engines import create_engine
from bot.store.errors import AnswerLost, cause_of

AnyRow = Row[*tuple[Any, ...]]
Parameters = Mapping[str, Any]


class Statement(NamedTuple):
    """One piece of SQL, and the rows to run it for. All of the rows have the same keys."""

    sql: Executable
    rows: Sequence[Parameters]


class Connections:
    """A few connections for reading and one for writing, so that no read waits for a commit."""

    def __init__(self, url: URL) -> None:
        self._reader = create_engine(url, "reader")
        self._writer = create_engine(url, "writer")
        # How many reads and transactions are under way.
        self.in_use = 0

    async def read(self, query: Executable, parameters: Parameters) -> Sequence[AnyRow]:
        """Run a select. If the connection turns out to be broken, try once more on a new one."""
        try:
            return await self._read_once(query, parameters)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        return await self._read_once(query, parameters)

    async def write(self, statements: Iterable[Statement]) -> None:
        """Run the statements in one transaction, and return once it is safely on the disk."""
        async with self._connect(self._writer) as connection:
            for sql, rows in statements:
                await connection.execute(sql, rows)
            await _commit(connection)

    async def close(self) -> None:
        await self._reader.dispose()
        await self._writer.dispose()

    async def _read_once(self, query: Executable, parameters: Parameters) -> Sequence[AnyRow]:
        async with self._connect(self._reader) as connection:
            return (await connection.execute(query, parameters)).all()

    @asynccontextmanager
    async def _connect(self, engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
        self.in_use += 1
        try:
            async with engine.connect() as connection:
                yield connection
        finally:
            self.in_use -= 1


async def _commit(connection: AsyncConnection) -> None:
    try:
        await connection.commit()
    except (DBAPIError, OSError) as error:
        if connection.invalidated:
            raise AnswerLost(cause_of(error)) from error
        # SQLite may keep a transaction open after refusing to commit it. If this connection were
        # used again, the next commit would store writes that their callers were told had failed.
        await connection.invalidate()
        raise
