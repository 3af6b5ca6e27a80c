"""The open database: shared commits for writes, and plain reads."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from itertools import chain, groupby, islice
from typing import cast

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Executable, select

from bot.store.batcher import Batcher
from bot.store.drivers import AnyRow as AnyRow
from bot.store.drivers import Batch, Driver, Query
from bot.store.drivers.postgres import PostgresDriver
from bot.store.drivers.sqlite import SqliteDriver
from bot.store.engines import parse_url, sqlite_file
from bot.store.errors import BrokenConstraint, Conflict, StorageError, storage_errors
from bot.store.schema import upgrade
from bot.store.tables import receipts
from bot.store.writes import Op, Write

log = logging.getLogger(__name__)

ROWS_AT_ONCE = 512
LARGEST_COMMIT = 200
LATER_SECONDS = 5

# Writes that are stored together or not at all.
Unit = Sequence[Write]

# A last check that the present task sets for its own commits. If it raises, nothing is stored.
before_commit = ContextVar[Callable[[], Awaitable[None]] | None]("before_commit", default=None)

_ORDER = {op: place for place, op in enumerate(Op)}


class Database:
    def __init__(
        self, url: str, sleep: Callable[[float], Awaitable[object]] = asyncio.sleep
    ) -> None:
        self.url = parse_url(url)
        self._driver: Driver = (SqliteDriver if sqlite_file(self.url) else PostgresDriver)(self.url)
        self._commits = Batcher[Unit, None](self._commit_together, LARGEST_COMMIT)
        self._later: list[Unit] = []
        self._sleep = sleep
        self._timer: asyncio.Task[None] | None = None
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
        with suppress(StorageError):
            await self.flush()
        await self._commits.drain()
        if self._timer:
            self._timer.cancel()
            self._timer = None
        await self._driver.close()
        if self._file_lock:
            self._file_lock.release()
            self._file_lock = None

    async def read(self, query: Executable, **parameters: object) -> Sequence[AnyRow]:
        """Run a select. One that is built once, and takes `parameters`, is compiled only once."""
        with storage_errors():
            return await self._driver.read(cast(Query, query), parameters)

    async def commit(self, writes: Unit) -> None:
        """Store all of these durably, or none.

        Raises `Conflict` or `StorageError`. Anything else that it raises is a bug in the writes.
        """
        if writes:
            if check := before_commit.get():
                await check()
            await self._commits.submit(writes)

    def commit_later(self, writes: Unit) -> None:
        """Store these ahead of anyone's next commit, or in a few seconds. A crash may lose them.

        Reads don't see them until then. They outwait a `StorageError`, and a `Conflict` drops them.
        """
        if writes:
            self._later.append(writes)
            self._start_timer()

    async def flush(self) -> None:
        """Store now all that `commit_later` has been given. Raises `StorageError`."""
        await self._commits.submit(())

    def _start_timer(self) -> None:
        if self._timer is None or self._timer.done():
            self._timer = asyncio.create_task(self._flush_until_empty())

    async def _flush_until_empty(self) -> None:
        while self._later:
            await self._sleep(LATER_SECONDS)
            with suppress(StorageError):
                await self.flush()

    async def _commit_together(self, units: list[Unit]) -> list[Exception | None]:
        later, self._later = self._later, []
        outcomes = await self._store([*later, *units], len(later))
        unsaved = []
        for unit, outcome in zip(later, outcomes, strict=False):
            if isinstance(outcome, StorageError):
                unsaved.append(unit)
            elif outcome and not isinstance(outcome, Conflict):
                log.error("Dropped writes that can't be stored", exc_info=outcome)
        if unsaved:
            self._later[:0] = unsaved
            self._start_timer()
        return outcomes[len(later) :]

    async def _store(self, units: list[Unit], in_turn: int) -> list[Exception | None]:
        """One transaction and one sync for them all, halved until a unit that fails is alone.

        The first `in_turn` units run one after the other. The rest came at the same time, so they
        can share their statements.
        """
        if not any(units):
            return [None] * len(units)
        try:
            with storage_errors():
                await self._driver.write(_batches([*units[:in_turn], chain(*units[in_turn:])]))
        except StorageError as error:
            self.failure = error
            return [error] * len(units)
        except Exception as error:
            if len(units) == 1:
                lost = isinstance(error, BrokenConstraint) and await self._is_stale(units[0])
                return [Conflict() if lost else error]
        else:
            self.failure = None
            return [None] * len(units)
        half = len(units) // 2
        first = await self._store(units[:half], in_turn)
        if isinstance(first[-1], StorageError):
            return first + first[-1:] * (len(units) - half)
        return first + await self._store(units[half:], max(0, in_turn - half))

    async def _is_stale(self, unit: Unit) -> bool:
        """Whether its receipt is taken, which explains any other key that it tripped first."""
        taken = receipts.c
        for row in (row for op, row in unit if op is Op.ADD_RECEIPT):
            same = (taken.campaign_id == row["campaign_id"]) & (taken.revision == row["revision"])
            if interaction_id := row.get("interaction_id"):
                same |= taken.interaction_id == interaction_id
            with suppress(StorageError):
                if await self.read(select(taken.revision).where(same)):
                    return True
        return False


def _batches(groups: Iterable[Iterable[Write]]) -> Iterator[Batch]:
    """Each group's writes in the order of `Op`, with like neighbours sharing a statement."""
    writes = chain.from_iterable(sorted(group, key=lambda w: _ORDER[w.op]) for group in groups)
    for (op, _), alike in groupby(writes, lambda write: (write.op, write.row.keys())):
        while rows := [write.row for write in islice(alike, ROWS_AT_ONCE)]:
            yield Batch(op.value, rows)
