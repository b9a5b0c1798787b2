"""Making a video's segments: decoders feed encoders, and this process writes."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from qsvideo.indexer.walk import stat_file
from qsvideo.jobs.index_store import IndexStore
from qsvideo.jobs.loop import side_by_side
from qsvideo.jobs.pool import Pool, PoolError
from qsvideo.jobs.watched import TRIES, WorkerLostError
from qsvideo.schemas.errors import ReadError
from qsvideo.schemas.library import FileStat
from qsvideo.schemas.media import DecodedSegment, Sampling
from qsvideo.store.frames import MadeSegment

# Each decoder of a video reads past the packets before its own part, so a part must be worth that.
_FEWEST_SEGMENTS_A_PART = 2


@dataclass
class VideoWork:
    file: FileStat
    video_id: str
    sampling: Sampling
    scan: Any
    keys: Sequence[str]
    on_segment: Callable[[], None]
    embedded: int = 0


class SegmentMaker:
    def __init__(self, store: IndexStore, decoders: Pool, encoders: Pool) -> None:
        self._store, self._decoders, self._encoders = store, decoders, encoders
        # The bound on memory: segments that are decoded and not yet written, but for each video's last.
        self._room = asyncio.Semaphore(decoders.size + 2 * encoders.size + 2)
        self._videos_at_work = 0

    async def make(self, work: VideoWork, numbers: list[int]) -> None:
        self._videos_at_work += 1
        share = self._decoders.size // self._videos_at_work
        parts = max(1, min(share, len(numbers) // _FEWEST_SEGMENTS_A_PART))
        bounds = [len(numbers) * part // parts for part in range(parts + 1)]
        storing: list[asyncio.Task[Any]] = []
        try:
            try:
                await side_by_side(self._decode(work, numbers[a:b], storing) for a, b in pairwise(bounds))
            except (ReadError, WorkerLostError):
                await side_by_side(storing)  # what was decoded is kept for the next run
                raise
            await side_by_side(storing)
        finally:
            self._videos_at_work -= 1
            for task in storing:
                task.cancel()
            await asyncio.gather(*storing, return_exceptions=True)

    async def _decode(self, work: VideoWork, numbers: list[int], storing: list[asyncio.Task[Any]]) -> None:
        failures = 0
        while numbers:
            try:
                async with self._decoders.lease() as decoder:
                    await decoder.call("begin", work.file.path, work.scan, work.sampling, numbers)
                    while numbers:
                        await self._room.acquire()
                        try:
                            _raise_first_failure(storing)
                            segment = await decoder.call("next_segment")
                        except BaseException:
                            self._room.release()
                            raise
                        embedding = asyncio.create_task(self._embed(work, segment))
                        storing += [embedding, writing := asyncio.create_task(self._write(work, embedding))]
                        # A short video's rows wait to share a commit, which must not hold up the next video.
                        is_last = segment.number == len(work.keys) - 1
                        (embedding if is_last else writing).add_done_callback(lambda _: self._room.release())
                        numbers, failures = numbers[1:], 0
            except WorkerLostError:
                failures += 1
                if failures == TRIES:
                    raise

    async def _embed(self, work: VideoWork, segment: DecodedSegment) -> MadeSegment:
        await asyncio.to_thread(_require_not_rewritten, work.file)
        try:
            rows = await self._encoders.call("embed", segment.pictures) if segment.pictures else None
        except WorkerLostError as error:
            raise PoolError(
                f"The encoder {error}, {TRIES} times. Free some memory or lower --workers, "
                "then run the command again: finished work is kept."
            ) from error
        return MadeSegment(work.video_id, work.keys[segment.number], rows, segment.lost)

    async def _write(self, work: VideoWork, embedding: asyncio.Task[MadeSegment]) -> None:
        made = await embedding
        await self._store.write_segment(made)
        work.embedded += len(made.rows or ())
        work.on_segment()


def _raise_first_failure(storing: list[asyncio.Task[Any]]) -> None:
    for task in [task for task in storing if task.done()]:
        storing.remove(task)
        task.result()


def _require_not_rewritten(file: FileStat) -> None:
    """A file may grow while it is read. After any other change, its pictures may be another video's."""
    try:
        current = stat_file(file.path)
    except OSError:
        current = None
    if current is None or (current != file and current.size <= file.size):
        raise ReadError("It changed or vanished while it was being read. Index it again.")
