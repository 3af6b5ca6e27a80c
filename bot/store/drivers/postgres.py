"""PostgreSQL, through SQLAlchemy's pools, which replace the connections that a network drops."""

from collections.abc import Iterable, Sequence

from sqlalchemy import URL

from bot.store.drivers import AnyRow, Batch, Parameters, Query
from bot.store.engines import create_engine


class PostgresDriver:
    def __init__(self, url: URL) -> None:
        self._reader = create_engine(url, "reader")
        self._writer = create_engine(url, "writer")

    async def read(self, query: Query, parameters: Parameters) -> Sequence[AnyRow]:
        async with self._reader.connect() as connection:
            return (await connection.execute(query, parameters)).all()

    async def write(self, batches: Iterable[Batch]) -> None:
        async with self._writer.begin() as connection:
            for statement, rows in batches:
                await connection.execute(statement, rows)

    async def close(self) -> None:
        await self._reader.dispose()
        await self._writer.dispose()
