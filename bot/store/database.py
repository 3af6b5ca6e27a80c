"""The open database. Writes that arrive together share a commit, but succeed or fail one by one."""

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

# SQLAlchemy prepares a statement's rows on the event loop, so a long run of them is split up.
ROWS_PER_STATEMENT = 512
MOST_CALLERS_PER_COMMIT = 200
# How long `commit_later` waits for someone else's commit to join.
LATER_SECONDS = 5

# One caller's writes, which are stored together or not at all.
WriteSet = Sequence[Write]

# A task can set this to a check that runs just before each of its own commits. If the check
# raises, nothing is stored.
before_commit = ContextVar[Callable[[], Awaitable[None]] | None]("before_commit", default=None)

_PLACE_IN_A_COMMIT = {op: place for place, op in enumerate(Op)}


class Database:
    def __init__(
        self, url: str, sleep: Callable[[float], Awaitable[object]] = asyncio.sleep
    ) -> None:
        """`sleep` is how it waits before it stores what `commit_later` was given."""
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
            self._file_lock = _lock(file)
        await upgrade(self.url)

    async def close(self) -> None:
        """Finish every commit that has been asked for, and let go of the database."""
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
        """Whether a read or a commit is under way. Any thread may ask."""
        return self._connections.in_use > 0

    async def read(self, query: Executable, **parameters: object) -> Sequence[AnyRow]:
        """Run a select, with values for its `bindparam`s. Raises `StorageError`."""
        with storage_errors():
            return await self._connections.read(query, parameters)

    async def commit(self, writes: WriteSet) -> None:
        """Store all of these durably, or none of them.

        Raises `Conflict` or `StorageError`. Anything else that it raises is a bug in the writes.
        """
        if writes:
            if check := before_commit.get():
                await check()
            await self._commits.submit(writes)

    def commit_later(self, writes: WriteSet) -> None:
        """Store these at the start of anyone's next commit, or else in a few seconds.

        Until then reads don't see them, and a crash loses them. They are tried again after a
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
        """Store what was postponed and then the batch. Gives each caller's error, or None."""
        postponed, self._postponed = self._postponed, []
        errors = await self._store([*postponed, *batch], in_order=len(postponed))
        self._postpone_again(postponed, errors[: len(postponed)])
        return errors[len(postponed) :]

    def _postpone_again(self, postponed: list[WriteSet], errors: list[Exception | None]) -> None:
        """Keep those that failed only because the database could not be used."""
        unsaved = []
        for writes, error in zip(postponed, errors, strict=True):
            if isinstance(error, StorageError):
                unsaved.append(writes)
            elif error and not isinstance(error, Conflict):
                log.error("Dropped writes that can't be stored", exc_info=error)
        if unsaved:
            self._postponed[:0] = unsaved
            self._start_flusher()

    async def _store(self, sets: list[WriteSet], in_order: int) -> list[Exception | None]:
        """Store them all in one transaction if possible. Gives each set's error, or None.

        The first `in_order` sets may depend on each other, so they run one after another. The
        rest arrived at the same time, so their writes can be mixed to make fewer statements.
        """
        if not any(sets):
            return [None] * len(sets)
        groups = [*sets[:in_order], chain(*sets[in_order:])]
        try:
            with storage_errors():
                await self._connections.write(_statements(groups))
        except StorageError as error:
            self.failure = error
            return [error] * len(sets)
        except Exception as error:
            if len(sets) == 1:
                # A write from a stale read may break some other key before it reaches its receipt.
                is_stale = isinstance(error, BrokenConstraint) and await self._is_stale(sets[0])
                return [Conflict() if is_stale else error]
        else:
            self.failure = None
            return [None] * len(sets)
        return await self._store_in_halves(sets, in_order)

    async def _store_in_halves(self, sets: list[WriteSet], in_order: int) -> list[Exception | None]:
        """One of the sets is at fault. Halving finds it, and stores all of the others."""
        half = len(sets) // 2
        first = await self._store(sets[:half], in_order)
        if isinstance(outage := first[-1], StorageError):
            return [*first, *[outage] * (len(sets) - half)]
        return first + await self._store(sets[half:], max(0, in_order - half))

    async def _is_stale(self, writes: WriteSet) -> bool:
        """Whether another commit has already stored this one's revision or its interaction."""
        stored = receipts.c
        for row in (row for op, row in writes if op is Op.ADD_RECEIPT):
            same = (stored.campaign_id == row["campaign_id"]) & (stored.revision == row["revision"])
            if interaction_id := row.get("interaction_id"):
                same |= stored.interaction_id == interaction_id
            with suppress(StorageError):
                if await self.read(select(stored.revision).where(same)):
                    return True
        return False


def _lock(file: Path) -> BaseFileLock:
    lock = FileLock(f"{file}.lock", thread_local=False, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StorageError(f"another Longwatch is using {file}") from None
    except OSError as error:
        raise StorageError(f"{file.parent} can't be written to") from error
    return lock


def _statements(groups: Iterable[Iterable[Write]]) -> Iterator[Statement]:
    """Sort each group's writes into the order of `Op`. Neighbours of one kind share a statement."""
    writes = chain.from_iterable(
        sorted(group, key=lambda write: _PLACE_IN_A_COMMIT[write.op]) for group in groups
    )
    for (op, _), alike in groupby(writes, lambda write: (write.op, write.row.keys())):
        while rows := [write.row for write in islice(alike, ROWS_PER_STATEMENT)]:
            yield Statement(op.value, rows)
