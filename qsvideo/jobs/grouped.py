"""One database call for many callers: it costs about as much for fifty rows as for one."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Grouped(Generic[Item, Result]):
    """Runs `work` in a thread on the items that have gathered. All of their callers get its result."""

    def __init__(self, work: Callable[[list[Item]], Result], gather_seconds: Callable[[], float]) -> None:
        self._work, self._gather_seconds = work, gather_seconds
        self._turn = asyncio.Lock()
        self._items: list[Item] = []
        self._next: asyncio.Task[Result] | None = None

    async def __call__(self, item: Item) -> Result:
        self._items.append(item)
        if self._next is None:
            self._next = asyncio.create_task(self._run())
            # Its callers may all be cancelled, and then nobody looks at its failure.
            self._next.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._next)

    async def _run(self) -> Result:
        await asyncio.sleep(self._gather_seconds())
        async with self._turn:
            items, self._items, self._next = self._items, [], None
            return await asyncio.to_thread(self._work, items)
