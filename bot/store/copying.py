"""Copies every row from SQLite to PostgreSQL or the other way, and checks the copy."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from sqlalchemy import URL, LargeBinary, MetaData, Row, String, Table, func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import revisions, tables
from bot.store.engines import own_connection
from bot.store.errors import StorageError

ROWS_AT_ONCE = 1000
BYTES_AT_ONCE = 4_000_000

Rows = Sequence[Row[*tuple[Any, ...]]]


@dataclass
class _Checksum:
    """A checksum of rows. It ignores their order, because the databases sort text differently."""

    count: int = 0
    total: int = 0

    def add(self, rows: Rows) -> None:
        self.count += len(rows)
        self.total += sum(int.from_bytes(blake2b(repr(row[:]).encode()).digest()) for row in rows)


async def copy_to_postgres(source: URL, target: URL) -> dict[str, int]:
    """Fill an empty database from an up-to-date SQLite file, with all of its rows or none.

    Gives the number of rows that were copied into each table.
    """
    async with own_connection(source) as reading, own_connection(target) as writing:
        await writing.run_sync(revisions.lock)
        await writing.run_sync(revisions.migrate)
        all_tables = tables.metadata.sorted_tables
        for table in all_tables:
            await writing.exec_driver_sql(f'LOCK TABLE "{table.name}" IN EXCLUSIVE MODE')
            if (await writing.execute(select(table).limit(1))).first():
                raise StorageError(f"the target is not empty: it has rows in {table.name}")
        return {table.name: await _copy_table(table, reading, writing) for table in all_tables}


async def copy_to_sqlite(reading: AsyncConnection, target: URL) -> None:
    """Copy the database behind `reading` into a new SQLite file.

    The file gets the same schema revision as that database, even if the revision is an old one.
    """
    if (revision := await reading.run_sync(revisions.current)) is None:
        raise StorageError("the database has no tables of Longwatch's")
    async with own_connection(target) as writing:
        await writing.run_sync(revisions.migrate, revision)
        schema = MetaData()
        await writing.run_sync(schema.reflect, only=lambda name, _: name != "alembic_version")
        for table in schema.sorted_tables:
            await _copy_table(table, reading, writing)


async def _copy_table(table: Table, reading: AsyncConnection, writing: AsyncConnection) -> int:
    """Copy one table, read it back to check it, and give its number of rows."""
    size, sent, arrived = await _rows_that_fit(table, reading), _Checksum(), _Checksum()
    try:
        async for rows in _read_in_pages(table, reading, size):
            sent.add(rows)
            values = [dict(zip(table.c.keys(), row, strict=True)) for row in rows]
            await writing.execute(table.insert(), values)
        async for rows in _read_in_pages(table, writing, size):
            arrived.add(rows)
    except DBAPIError as error:
        cause = f"the copy failed at {table.name}, and was rolled back"
        raise StorageError(cause, str(error.orig)) from error
    if arrived != sent:
        raise StorageError(f"the copy of {table.name} came out different, and was rolled back")
    return sent.count


async def _rows_that_fit(table: Table, connection: AsyncConnection) -> int:
    """How many rows to hold in memory at once, allowing for the table's longest values."""
    long = (column for column in table.c if isinstance(column.type, String | LargeBinary))
    widest = sum([await connection.scalar(select(func.max(func.length(c)))) or 0 for c in long])
    return max(1, min(ROWS_AT_ONCE, BYTES_AT_ONCE // (1 + widest)))


async def _read_in_pages(
    table: Table, connection: AsyncConnection, size: int
) -> AsyncIterator[Rows]:
    async with connection.stream(select(table).execution_options(yield_per=size)) as result:
        async for rows in result.partitions():
            yield rows
