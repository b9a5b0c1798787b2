"""What the command benchmarks share."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any


def python(*words: object) -> None:
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


def command(*words: object) -> None:
    python("-m", "qsvideo", *words)


def times(work: Callable[[Any], object], inputs: Iterable[Any] = (None,)) -> list[float]:
    seconds = []
    for one in inputs:
        started = time.perf_counter()
        work(one)
        seconds.append(time.perf_counter() - started)
    return seconds


def median(work: Callable[[Any], object], inputs: Iterable[Any] = (None,)) -> str:
    return figure(statistics.median(times(work, inputs)))


def first_and_later(work: Callable[[Any], object], inputs: Iterable[Any]) -> str:
    first, *later = times(work, inputs)
    return f"{figure(statistics.median(later))} ({figure(first)})"


def figure(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 20 else 0}f}"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
