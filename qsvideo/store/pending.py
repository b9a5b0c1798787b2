"""Rows that wait to share a commit, which costs about as much for many as for one."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Row = dict[str, Any]
# A killed run loses no more work than this, beside the piece that it was at.
_LONGEST_WAIT_SECONDS = 2.0


class Pending(threading.local):
    """Each thread has its own. Outside `deferring`, rows are written at once."""

    def __init__(self, writers: dict[str, Callable[[list[Row]], None]]) -> None:
        """Tables are written in the order of `writers`, so that no row is there before those it needs."""
        self._writers = writers
        self.rows: dict[str, list[Row]] = {name: [] for name in writers}
        self._due: float | None = None

    @contextmanager
    def deferring(self) -> Iterator[None]:
        if self._due is not None:
            yield
            return
        self._due = time.monotonic() + _LONGEST_WAIT_SECONDS
        try:
            yield
        finally:
            self._due = None
            self._write()

    def add(self, table: str, rows: list[Row]) -> None:
        self.rows[table] += rows
        if self._due is None:
            self._write()
        elif time.monotonic() >= self._due:
            self._write()
            self._due = time.monotonic() + _LONGEST_WAIT_SECONDS

    def _write(self) -> None:
        rows, self.rows = self.rows, {name: [] for name in self._writers}
        for name, write in self._writers.items():
            write(rows[name])
