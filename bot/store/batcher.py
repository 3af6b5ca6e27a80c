"""Lets callers who arrive together share one trip to the database."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each caller who gets a result resumes in the event loop's next iteration. If a whole batch resumed
# at once, that iteration would take so long that other tasks would be held up. So the batcher
# yields to the event loop after this many results.
ANSWERS_PER_TURN = 3


class Batcher(Generic[Item, Result]):
    """Runs one batch at a time. Callers who arrive meanwhile make up the next batch."""

    def __init__(
        self, handle: Callable[[list[Item]], Awaitable[Sequence[Result | Exception]]], max_size: int
    ) -> None:
        """`handle` is given at most `max_size` items, and returns a result or error for each."""
        self._handle, self._largest = handle, max_size
        self._queue: list[tuple[Item, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, item: Item) -> Result:
        """Wait for this item's result. The item is still handled if the caller is cancelled."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append((item, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._handle_batches())
        return await future

    async def drain(self) -> None:
        """Wait until every submitted item has been handled."""
        if self._worker:
            await asyncio.wait([self._worker])

    async def _handle_batches(self) -> None:
        while self._queue:
            batch, self._queue = self._queue[: self._largest], self._queue[self._largest :]
            try:
                results = await self._handle([item for item, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for answered, ((_, future), result) in enumerate(zip(batch, results, strict=True)):
                if answered and answered % ANSWERS_PER_TURN == 0:
                    await asyncio.sleep(0)
                _set_result_or_error(future, result)


def _set_result_or_error(future: asyncio.Future[Result], result: Result | Exception) -> None:
    if future.cancelled():
        return
    if isinstance(result, Exception):
        future.set_exception(result)
    else:
        future.set_result(result)
