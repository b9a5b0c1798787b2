"""How time and memory grow with the number of files, the length of a video and the size of the database.

python benchmarks/scaling.py [files] [hours] [ask]

Uses tiny generated videos in which no picture repeats, a tiny random encoder and synthetic vectors, so it
measures everything but the model and the decoding of large pictures. Needs Linux.
"""

import argparse
import contextlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import psutil

from qsvideo import Archive
from qsvideo.indexer.changes import record_of
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.library import FileStat
from qsvideo.store.catalog import Catalog
from qsvideo.store.database import Database
from qsvideo.store.frames import MadeSegment, write_segments
from qsvideo.store.table import equals

TESTS = Path(__file__).parents[1] / "tests"
sys.path += [str(TESTS), str(TESTS / "indexing")]
from runs import Run  # noqa: E402
from tiny_encoder import tiny_encoder  # noqa: E402

HOUR = 3600


def write_blocks(path: Path, seconds: int, seed: int) -> Path:
    chance = np.random.default_rng(seed)
    path.parent.mkdir(exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=1, options={"preset": "ultrafast", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = 64, 48
        for _ in range(seconds):
            planes = chance.integers(16, 236, (9, 8), dtype=np.uint8).repeat(8, 0).repeat(8, 1)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
    return path


def measure(*words: object) -> str:
    """Sampled each second, over all of a command's processes."""
    started, cpu, peaks = time.perf_counter(), {}, np.zeros(2)
    with Run(*words) as run:
        while run.running:
            total = np.zeros(2)
            for process in run.processes():
                with contextlib.suppress(psutil.Error):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    memory = process.memory_full_info()
                    # Other programs that load the same libraries lower PSS, but not the second figure.
                    total += memory.pss, memory.rss - memory.shared
            peaks = np.maximum(peaks, total / 1e6)
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.process.wait(1)
        assert run.wait().status == 0, run.stderr
    clocks = f"{time.perf_counter() - started:6.1f} s wall {sum(cpu.values()):6.1f} s CPU"
    return f"{clocks} {peaks[0]:5.0f} MB PSS {peaks[1]:5.0f} MB anonymous"


def index(label: str, source: Path, encoder: Path) -> Path:
    db = source.with_name(f"{source.name}-db")
    figures = measure("index", source, "--db", db, "--encoder", encoder)
    frames = Archive(db).sql("select count(*) from frames where time = picture_time")[0][0].as_py()
    print(f"{label:<12}{frames:>7,} pictures {figures}", flush=True)
    return db


def files(root: Path, encoder: Path) -> None:
    for count in (100, 1000):
        for seed in range(count):
            write_blocks(root / f"files{count}" / f"{seed}.mp4", 3, seed)
        index(f"{count:,} files", root / f"files{count}", encoder)


def hours(root: Path, encoder: Path) -> None:
    for count in (1, 10):
        index(f"{count} h", write_blocks(root / f"hours{count}.mp4", count * HOUR, 0), encoder)


def add_synthetic_videos(db: Path, rows_wanted: int) -> None:
    """Through the store's own writes, so that it is compacted only as indexing would have."""
    database, chance = Database(db), np.random.default_rng(0)
    catalog, pictures = Catalog(database), database["pictures"]
    (real,) = catalog.videos()
    rows = pictures.read(columns=["picture_id", "times", "contrast", "embedding", "tokens", "jpeg"])

    def add(number: int, length: int) -> None:
        name = key_of(number)[:16]
        vectors = chance.standard_normal(length * rows["embedding"].type.list_size, np.float32)
        some = rows[:length].set_column(0, "picture_id", [[f"{name}{row:016}" for row in range(length)]])
        some = some.set_column(3, "embedding", [list(vectors.reshape(length, -1))])
        some = some.set_column(3, "embedding", some["embedding"].cast(rows["embedding"].type))
        write_segments(database, [MadeSegment(name, name, some)])
        attempts = tuple(database["segments"].column("attempt", equals("key", name)))
        video = replace(real, video_id=name, content_hash=name, attempts=attempts, frames=length)
        catalog.save_videos([video])
        catalog.save_files([record_of(FileStat(f"/synthetic/{name}.mp4", 1, 1), name, video, "pyav")])

    for number in range(-(-rows_wanted // len(rows))):
        add(number, len(rows))
    # Stop just short of the next compactions: the slowest that a database gets without `optimize`.
    while pictures.open().version % 64 < 58 or database["videos"].open().version % 8 != 7:
        add(number := number + 1, 64)


def ask(root: Path, encoder: Path) -> None:
    video = write_blocks(root / "asked.mp4", HOUR, 1)
    small = index("asked video", video, encoder)
    add_synthetic_videos(large := shutil.copytree(small, root / "large"), 1_000_000)
    archives = [Archive(small), Archive(large)]
    print(
        "Frame rows:",
        *(f"{archive.sql('select count(*) from frames')[0][0].as_py():,}" for archive in archives),
    )

    def command(archive: Archive, question: str) -> None:
        with Run("ask", video, question, "--db", archive.location) as run:
            assert run.wait().status == 0, run.stderr

    def python(archive: Archive, question: str) -> None:
        archive.ask(video, question)

    for archive in archives:
        python(archive, "a blue door")  # loads the text encoder
    side_by_side("Python, new", python, archives, [f"a red car number {number}" for number in range(15)])
    side_by_side("Python, repeated", python, archives, ["a blue door"] * 15)
    side_by_side("command, new", command, archives, ["a green tree", "a white boat", "a black dog"])
    side_by_side("command, repeated", command, archives, ["a blue door"] * 5)


def side_by_side(label: str, work: Callable, archives: list[Archive], questions: list[str]) -> None:
    def clocks() -> np.ndarray:
        return np.array([time.perf_counter(), time.process_time() + sum(psutil.Process().cpu_times()[2:4])])

    taken: list[list[np.ndarray]] = [[], []]
    for question in questions:
        for archive, times in zip(archives, taken, strict=True):
            before = clocks()
            work(archive, question)
            times.append(clocks() - before)
    for column, clock in enumerate(("wall", "CPU")):
        small, large = (statistics.median(row[column] for row in times) for times in taken)
        print(
            f"ask, {label:<18}{clock:<5}small {small:6.3f} s, large {large:6.3f} s: {large / small:.2f}x",
            flush=True,
        )


def main() -> None:
    parts = {part.__name__: part for part in (files, hours, ask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help="files, hours or ask [default: all]")
    chosen = [parts[name] for name in parser.parse_args().parts]
    with tempfile.TemporaryDirectory() as folder:
        encoder = tiny_encoder(Path(folder) / "encoder")
        for part in chosen:
            part(Path(folder), encoder)


if __name__ == "__main__":
    main()
