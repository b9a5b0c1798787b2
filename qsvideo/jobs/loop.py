"""The thread in which every job runs.

One lasting thread serves notebooks, whose own thread already has an event loop, and Ray, whose
processes die with the thread that started them.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_job(job: Coroutine[Any, Any, Result]) -> Result:
    """Wait for a job. Ctrl-C cancels it, and waits while it stops its processes."""
    ended = threading.Event()

    async def tracked() -> Result:
        try:
            return await job
        finally:
            ended.set()

    future = asyncio.run_coroutine_threadsafe(tracked(), _loop())
    try:
        return future.result()
    finally:
        future.cancel()
        ended.wait(timeout=30)


async def side_by_side(jobs: Iterable[Awaitable[Any]], width: Callable[[], int] | None = None) -> None:
    """Run all, at most `width()` at once. The first error stops the others and is raised as itself."""
    running: set[asyncio.Future[Any]] = set()

    async def until_fewer_than(count: Callable[[], int]) -> None:
        while len(running) >= count():
            # The time-out is for a width that grows, as it does once Ray has started.
            for task in (await asyncio.wait(running, timeout=0.2, return_when=asyncio.FIRST_COMPLETED))[0]:
                running.remove(task)
                task.result()

    try:
        for job in jobs:
            running.add(asyncio.ensure_future(job))
            if width:
                await asyncio.sleep(0)  # The job starts first, since the width may depend on it.
                await until_fewer_than(width)
        await until_fewer_than(lambda: 1)
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="qsvideo-jobs", daemon=True).start()
    return loop
