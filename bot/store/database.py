"""Opens the database, reads from it and commits to it.

Callers who commit at the same time share one transaction, which saves waiting for the disk. If one
caller's writes fail, the other callers' writes are still stored.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from itertools import chain, groupby, islice
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Executable, select

from bot.store.batcher import Batcher
from bot.store.connections import AnyRow as AnyRow
from bot.store.connections import Connections, Statement
from bot.store.engines import parse_url, sqlite_file
from bot.store.errors import BrokenConstraint, Conflict, StorageError, storage_errors
from bot.store.schema import upgrade
from bot.store.tables import receipts
from bot.store.writes import Op, Write

log = logging.getLogger(__name__)

# SQLAlchemy prepares a statement's rows on the event loop. A statement with more rows than this is
# split, so that it doesn't hold up other tasks.
ROWS_PER_STATEMENT = 512
MOST_CALLERS_PER_COMMIT = 200
# How long `commit_later` waits for another caller's commit before it makes a commit itself.
LATER_SECONDS = 5

# One caller's writes, which are stored together or not at all.
WriteSet = Sequence[Write]

# A task can set this to a check that runs just before each of its own commits. If the check
# raises, nothing is stored.
before_commit = ContextVar[Callable[[], Awaitable[None]] | None]("before_commit", default=None)

_PLACE_IN_A_COMMIT = {op: place for place, op in enumerate(Op)}


class Database:
    """The bot's connection to SQLite or PostgreSQL. Call `open` before anything else."""

    def __init__(
        self, url: str, sleep: Callable[[float], Awaitable[object]] = asyncio.sleep
    ) -> None:
        """`sleep` is the function that waits `LATER_SECONDS`. A test can pass a faster one."""
        self.url = parse_url(url)
        self._connections = Connections(self.url)
        self._commits = Batcher[WriteSet, None](self._commit_batch, MOST_CALLERS_PER_COMMIT)
        self._postponed: list[WriteSet] = []
        self._sleep = sleep
        self._flusher: asyncio.Task[None] | None = None
        self._file_lock: BaseFileLock | None = None
        # Why the latest commit failed, or None if it succeeded.
        self.failure: StorageError | None = None

    async def open(self) -> None:
        """Keep other processes out of a SQLite file, and bring the schema up to date."""
        if (file := sqlite_file(self.url)) and not self._file_lock:
            self._file_lock = _lock_sqlite_file(file)
        await upgrade(self.url)

    async def close(self) -> None:
        """Finish every commit that has been asked for, and close the connections."""
        with suppress(StorageError):
            await self.flush()
        await self._commits.drain()
        if self._flusher:
            self._flusher.cancel()
            self._flusher = None
        await self._connections.close()
        if self._file_lock:
            self._file_lock.release()
            self._file_lock = None

    def is_busy(self) -> bool:
        """Whether a read or a commit is under way. This is safe to call from any thread."""
        return self._connections.in_use > 0

    async def read(self, query: Executable, **parameters: object) -> Sequence[AnyRow]:
        """Run a select, with values for its `bindparam`s. Raises `StorageError`."""
        with storage_errors():
            return await self._connections.read(query, parameters)

    async def commit(self, writes: WriteSet) -> None:
        """Store all of these writes durably, or none of them.

        Raises `Conflict` or `StorageError`. Any other exception means that the writes have a bug.
        """
        if writes:
            if check := before_commit.get():
                await check()
            await self._commits.submit(writes)

    def commit_later(self, writes: WriteSet) -> None:
        """Store these writes at the start of the next commit, or else in a few seconds.

        Until then reads don't see the writes, and a crash loses them. They are tried again after a
        `StorageError`, and dropped after a `Conflict`.
        """
        if writes:
            self._postponed.append(writes)
            self._start_flusher()

    async def flush(self) -> None:
        """Store now all that `commit_later` has been given. Raises `StorageError`."""
        await self._commits.submit(())

    def _start_flusher(self) -> None:
        if self._flusher is None or self._flusher.done():
            self._flusher = asyncio.create_task(self._flush_until_empty())

    async def _flush_until_empty(self) -> None:
        while self._postponed:
            await self._sleep(LATER_SECONDS)
            with suppress(StorageError):
                await self.flush()

    async def _commit_batch(self, batch: list[WriteSet]) -> list[Exception | None]:
        """Store the postponed writes and then the batch. Returns each caller's error, or None."""
        postponed, self._postponed = self._postponed, []
        errors = await self._store([*postponed, *batch], ordered_count=len(postponed))
        self._postpone_again(postponed, errors[: len(postponed)])
        return errors[len(postponed) :]

    def _postpone_again(self, postponed: list[WriteSet], errors: list[Exception | None]) -> None:
        """Postpone again the writes that failed only because the database was unavailable."""
        unsaved = []
        for writes, error in zip(postponed, errors, strict=True):
            if isinstance(error, StorageError):
                unsaved.append(writes)
            elif error and not isinstance(error, Conflict):
                log.error("Dropped writes that can't be stored", exc_info=error)
        if unsaved:
            self._postponed[:0] = unsaved
            self._start_flusher()

    async def _store(self, sets: list[WriteSet], ordered_count: int) -> list[Exception | None]:
        """Store all the write sets, in one transaction if possible.

        Returns each set's error, or None. The first `ordered_count` sets may depend on each other,
        so they run one after another. The rest arrived at the same time, so their writes can be
        mixed to make fewer statements.
        """
        if not any(sets):
            return [None] * len(sets)
        groups = [*sets[:ordered_count], chain(*sets[ordered_count:])]
        try:
            with storage_errors():
                await self._connections.write(_group_into_statements(groups))
        except StorageError as error:
            self.failure = error
            return [error] * len(sets)
        except Exception as error:
            if len(sets) == 1:
                # Writes made from an out-of-date campaign may break another constraint, such as the
                # log's primary key, before the receipt is refused. That is a conflict too.
                is_stale = isinstance(error, BrokenConstraint) and await self._is_stale(sets[0])
                return [Conflict() if is_stale else error]
        else:
            self.failure = None
            return [None] * len(sets)
        return await self._store_in_halves(sets, ordered_count)

    async def _store_in_halves(
        self, sets: list[WriteSet], ordered_count: int
    ) -> list[Exception | None]:
        """Store each half of the sets separately, after they failed together.

        Repeated halving finds the set that is at fault, and stores all of the others.
        """
        half = len(sets) // 2
        first = await self._store(sets[:half], ordered_count)
        if isinstance(outage := first[-1], StorageError):
            return [*first, *[outage] * (len(sets) - half)]
        return first + await self._store(sets[half:], max(0, ordered_count - half))

    async def _is_stale(self, writes: WriteSet) -> bool:
        """Whether another commit has stored the revision or the interaction of these writes."""
        stored = receipts.c
        for row in (row for op, row in writes if op is Op.ADD_RECEIPT):
            same = (stored.campaign_id == row["campaign_id"]) & (stored.revision == row["revision"])
            if interaction_id := row.get("interaction_id"):
                same |= stored.interaction_id == interaction_id
            with suppress(StorageError):
                if await self.read(select(stored.revision).where(same)):
                    return True
        return False


def _lock_sqlite_file(file: Path) -> BaseFileLock:
    """Take the lock that keeps a second bot process from using this file."""
    lock = FileLock(f"{file}.lock", thread_local=False, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StorageError(f"another Longwatch is using {file}") from None
    except OSError as error:
        raise StorageError(f"{file.parent} can't be written to") from error
    return lock


def _group_into_statements(groups: Iterable[Iterable[Write]]) -> Iterator[Statement]:
    """Sort each group's writes into the order of `Op`, and turn them into statements.

    Consecutive writes of the same kind, with the same columns, share one statement.
    """
    writes = chain.from_iterable(
        sorted(group, key=lambda write: _PLACE_IN_A_COMMIT[write.op]) for group in groups
    )
    for (op, _), alike in groupby(writes, lambda write: (write.op, write.row.keys())):
        while rows := [write.row for write in islice(alike, ROWS_PER_STATEMENT)]:
            yield Statement(op.value, rows)
