"""PostgreSQL, through SQLAlchemy's pools, which replace the connections that a network drops."""

from collections.abc import Iterable, Sequence

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from bot.store.drivers import AnyRow, Batch, Parameters, Query
from bot.store.engines import create_engine
from bot.store.errors import AnswerLost, cause_of


class PostgresDriver:
    def __init__(self, url: URL) -> None:
        self._reader = create_engine(url, "reader")
        self._writer = create_engine(url, "writer")

    async def read(self, query: Query, parameters: Parameters) -> Sequence[AnyRow]:
        try:
            return await self._read(query, parameters)
        except DBAPIError as error:
            # A read is safe to repeat, which costs less than a ping before each.
            if not error.connection_invalidated:
                raise
        return await self._read(query, parameters)

    async def write(self, batches: Iterable[Batch]) -> None:
        async with self._writer.connect() as connection:
            for statement, rows in batches:
                await connection.execute(statement, rows)
            try:
                await connection.commit()
            except (DBAPIError, OSError) as error:
                if connection.invalidated:
                    raise AnswerLost(cause_of(error)) from error
                raise

    async def close(self) -> None:
        await self._reader.dispose()
        await self._writer.dispose()

    async def _read(self, query: Query, parameters: Parameters) -> Sequence[AnyRow]:
        async with self._reader.connect() as connection:
            return (await connection.execute(query, parameters)).all()
