"""Time and recall of search over a million synthetic frame rows, near the real ones of a database.

python benchmarks/search_scale.py DB QUERIES_FILE NEW_FOLDER

Each synthetic vector mixes two real ones, with noise. NEW_FOLDER takes about 5 GB, and is reused.
"""

import argparse
import shutil
import statistics
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from qsvideo import Archive
from qsvideo.indexer.changes import record_of
from qsvideo.query.asker import Asker
from qsvideo.query.similarity import caption_vectors
from qsvideo.schemas.library import FileStat
from qsvideo.store.catalog import Catalog
from qsvideo.store.database import Database
from qsvideo.store.frames import MadeSegment, finished_segments, write_segments
from qsvideo.store.vectors import PictureFinder, index_vectors

VIDEOS, FRAMES = 60, 16_667


def add_videos(database: Database, asker: Asker) -> None:
    catalog, chance = Catalog(database), np.random.default_rng(0)
    real = np.concatenate([asker.timeline(video).embeddings for video in catalog.videos()])
    pattern, width = catalog.videos()[0], real.shape[1]
    for name in (f"synthetic{number:07}" for number in range(VIDEOS)):
        first, second = real[chance.integers(len(real), size=(2, FRAMES))]
        vectors = first + 0.6 * second + chance.standard_normal(first.shape, np.float32) * (0.4 / width**0.5)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        rows = {
            "picture_id": [f"{name}{frame:016}" for frame in range(FRAMES)],
            "times": [[float(frame)] for frame in range(FRAMES)],
            "contrast": [200.0] * FRAMES,
            "embedding": pa.FixedSizeListArray.from_arrays(vectors.ravel(), width),
            "tokens": [bytes(2 * width)] * FRAMES,
            "jpeg": [b"no picture"] * FRAMES,
        }
        write_segments(database, [MadeSegment(name, name, pa.table(rows))])
        attempts = (finished_segments(database, [name])[name].attempt,)
        video = replace(
            pattern, video_id=name, content_hash=name, attempts=attempts, frames=FRAMES, duration=FRAMES
        )
        catalog.save_videos([video])
        catalog.save_files([record_of(FileStat(f"/{name}.mp4", 1, 1), name, video, "pyav")])


def exact_top_10(database: Database, vectors: np.ndarray) -> list[set[str]]:
    names, cosines = [], []
    for batch in database["pictures"].open().to_batches(columns=["picture_id", "embedding"]):
        names += batch["picture_id"].to_pylist()
        cosines.append(batch["embedding"].flatten().to_numpy().reshape(len(batch), -1) @ vectors.T)
    return [{names[row] for row in np.argpartition(-own, 10)[:10]} for own in np.concatenate(cosines).T]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("db", "queries", "folder"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    database, is_new = Database(options.folder), not options.folder.exists()
    asker = Asker(database, database.encoder)
    if is_new:
        shutil.copytree(options.db, options.folder, ignore=shutil.ignore_patterns("vision-tokens"))
        add_videos(database, asker)
        started = time.process_time()
        index_vectors(database)
        print(f"Building the index took {time.process_time() - started:.0f} CPU-seconds.")

    archive, queries = Archive(options.folder), options.queries.read_text().splitlines()[:40]
    archive.search("warm up")
    seconds = []
    for query in queries:
        started = time.perf_counter()
        archive.search(f"{query} {time.time_ns() % 1000}")  # never a stored text
        seconds.append(time.perf_counter() - started)
    print(
        "A warm search for a new text: "
        f"{statistics.median(seconds):.3f} s ({min(seconds):.3f} to {max(seconds):.3f})"
    )

    vectors = caption_vectors(asker.texts, queries)
    found = (
        PictureFinder(database, None).nearest(vector, 300)["picture_id"].to_pylist() for vector in vectors
    )
    shares = [
        len(exact.intersection(own)) / 10
        for exact, own in zip(exact_top_10(database, vectors), found, strict=True)
    ]
    print(
        f"{database['pictures'].open().count_rows():,} rows: "
        f"{np.mean(shares):.1%} of the exact top 10 are found."
    )


if __name__ == "__main__":
    main()
