"""Lets callers who arrive together share one trip to the database."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Every caller who is woken runs in the event loop's next turn, which has to stay short.
WAKE_AT_ONCE = 3


class Batcher(Generic[Item, Result]):
    """Runs one batch at a time. A lone caller goes at once; the rest queue for the next batch."""

    def __init__(
        self, handle: Callable[[list[Item]], Awaitable[Sequence[Result | Exception]]], largest: int
    ) -> None:
        self._handle, self._largest = handle, largest
        self._queue: list[tuple[Item, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append((item, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await future

    async def drain(self) -> None:
        if self._worker:
            await asyncio.wait([self._worker])

    async def _work(self) -> None:
        while self._queue:
            batch, self._queue = self._queue[: self._largest], self._queue[self._largest :]
            try:
                results = await self._handle([item for item, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for woken, ((_, future), result) in enumerate(zip(batch, results, strict=True)):
                if woken and woken % WAKE_AT_ONCE == 0:
                    await asyncio.sleep(0)
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)
