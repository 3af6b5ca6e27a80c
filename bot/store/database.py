"""The open database: shared commits for writes, and plain reads."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Executable, Row

from bot.store.batcher import Batcher
from bot.store.engines import create_engine, parse_url, sqlite_file
from bot.store.errors import Conflict, StorageError, storage_errors
from bot.store.schema import upgrade
from bot.store.writes import Op, Write

# SQLAlchemy prepares rows on the event loop, so a long list goes in slices.
ROWS_AT_ONCE = 500
LARGEST_COMMIT = 200

AnyRow = Row[*tuple[Any, ...]]


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self._reader = create_engine(self.url, "reader")
        self._writer = create_engine(self.url, "writer")
        self._commits = Batcher[Sequence[Write], None](self._commit_together, LARGEST_COMMIT)
        self._file_lock: BaseFileLock | None = None
        # Why the latest commit failed, if it did.
        self.failure: StorageError | None = None

    async def open(self) -> None:
        """Claim the database and bring its schema up to date."""
        if (file := sqlite_file(self.url)) and not self._file_lock:
            lock = FileLock(f"{file}.lock", thread_local=False, is_singleton=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                raise StorageError(f"another Longwatch is using {file}") from None
            except OSError as error:
                raise StorageError(f"{file.parent} can't be written to") from error
            self._file_lock = lock
        await upgrade(self.url)

    async def close(self) -> None:
        await self._commits.drain()
        await self._reader.dispose()
        await self._writer.dispose()
        if self._file_lock:
            self._file_lock.release()
            self._file_lock = None

    async def read(self, query: Executable, **parameters: object) -> Sequence[AnyRow]:
        with storage_errors():
            async with self._reader.connect() as connection:
                return (await connection.execute(query, parameters)).all()

    async def commit(self, writes: Sequence[Write]) -> None:
        """Store all of these durably, or none. Raises `Conflict` or `StorageError`."""
        if writes:
            await self._commits.submit(writes)

    async def _commit_together(self, units: list[Sequence[Write]]) -> list[Exception | None]:
        """One transaction and one sync for everyone waiting, unless one of them conflicts."""
        rows = defaultdict(list)
        for unit in units:
            for op, row in unit:
                rows[op].append(row)
        try:
            with storage_errors():
                async with self._writer.begin() as connection:
                    for op in filter(rows.__contains__, Op):
                        for start in range(0, len(rows[op]), ROWS_AT_ONCE):
                            await connection.execute(
                                op.value, rows[op][start : start + ROWS_AT_ONCE]
                            )
        except Conflict as conflict:
            if len(units) == 1:
                return [conflict]
            half = len(units) // 2
            first = await self._commit_together(units[:half])
            return first + await self._commit_together(units[half:])
        except StorageError as error:
            self.failure = error
            return [error] * len(units)
        self.failure = None
        return [None] * len(units)
