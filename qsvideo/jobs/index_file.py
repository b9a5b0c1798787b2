"""Taking files from a path on disk to a video in the database."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from qsvideo.indexer.changes import needs_work, record_of, report_of
from qsvideo.indexer.video import join_segments, segment_keys
from qsvideo.jobs.index_store import IndexStore
from qsvideo.jobs.index_workers import start_pools
from qsvideo.jobs.runtime import ray_session
from qsvideo.jobs.watched import TRIES, WorkerLostError
from qsvideo.media.source import EMPTY_FILE, hash_content
from qsvideo.schemas.errors import ReadError, UnplayableError
from qsvideo.schemas.index_options import IndexOptions
from qsvideo.schemas.library import EncoderRecord, FileRecord, FileReport, FileStat, Video
from qsvideo.schemas.media import Sampling
from qsvideo.store.catalog import Catalog, video_id_of
from qsvideo.store.database import Database
from qsvideo.store.frames import forget_segments

if TYPE_CHECKING:
    from qsvideo.jobs.pool import Pool
    from qsvideo.jobs.segments import SegmentMaker
    from qsvideo.media.scan import Scan

OnShare = Callable[[float], None]
# A small file takes less time than its commits, so many go at once and wait a moment to share those.
_SMALL_FILE_BYTES, _SMALL_FILES_FACTOR, _GATHER_SECONDS = 4 << 20, 8, 0.5


class FileIndexer(ExitStack):
    """Starts Ray when a file first needs it, and stops it on exit."""

    def __init__(
        self, database: Database, options: IndexOptions, encoder: Callable[[], EncoderRecord]
    ) -> None:
        super().__init__()
        self._database, self._catalog = database, Catalog(database)
        self._options, self._encoder = options, encoder
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._store = IndexStore(database, lambda: _GATHER_SECONDS if self._is_crowded else 0)
        self._under_way: set[FileStat] = set()
        self._stopped = False
        self.callback(setattr, self, "_stopped", True)
        self._running = self.enter_context(ExitStack())

    def rest(self) -> None:
        """Stop the workers until a file needs them again, so that another job can have their cores."""
        vars(self).pop("_workers", None)
        self._running.close()

    @property
    def width(self) -> int:
        """How many files at once keep the workers busy."""
        if "_workers" not in vars(self):
            return 1
        are_small = all(file.size < _SMALL_FILE_BYTES for file in self._under_way)
        return (2 * self._workers[0].size + 2) * (_SMALL_FILES_FACTOR if are_small else 1)

    @property
    def _is_crowded(self) -> bool:
        return "_workers" in vars(self) and len(self._under_way) > 4 * self._workers[0].size + 4

    async def index(
        self, file: FileStat, before: FileRecord | None, may_be_copy: bool, on_share: OnShare
    ) -> FileReport:
        self._under_way.add(file)
        try:
            content_hash = await self._hash(file, before, may_be_copy)
            # A copy waits for the first file with its content, and then finds the video.
            async with self._turns.setdefault(content_hash, asyncio.Lock()):
                video, embedded = await self._video_of(file, content_hash, before, on_share)
        except (UnplayableError, ReadError, WorkerLostError) as error:
            record = self._failure(file, before, error)
            await self._store.save_file(record)
            return FileReport(file.path, record.video_id, "failed", error=record.error)
        finally:
            self._under_way.remove(file)
        await self._store.save_file(record_of(file, content_hash, video, self._options.decoder))
        return report_of(file.path, video, embedded)

    @cached_property
    def _workers(self) -> tuple[Pool, SegmentMaker]:
        encoder = self._encoder()
        capacity = self._running.enter_context(ray_session(self._options.ray_address, self._options.workers))
        from qsvideo.jobs.segments import SegmentMaker

        decoders, encoders = start_pools(capacity, encoder, self._options.decoder)
        self._running.callback(decoders.close)
        self._running.callback(encoders.close)
        encoders.grow()  # the model loads while the first file is read
        return decoders, SegmentMaker(self._store, decoders, encoders)

    async def _hash(self, file: FileStat, before: FileRecord | None, may_be_copy: bool) -> str:
        if not file.size:
            raise UnplayableError(EMPTY_FILE)
        if before and before.content_hash and before.matches(file):
            return before.content_hash
        if may_be_copy and "_workers" not in vars(self):
            return await asyncio.to_thread(hash_content, file.path, self._raise_if_stopped)
        return await self._workers[0].call("hash", file.path)

    async def _video_of(
        self, file: FileStat, content_hash: str, before: FileRecord | None, on_share: OnShare
    ) -> tuple[Video, int | None]:
        known = (await self._store.videos_with_content(content_hash))[content_hash]
        if known and not needs_work(known, content_hash, self._options):
            return known, None
        earlier = known or await asyncio.to_thread(self._catalog.video, before.video_id if before else None)
        decoders = self._workers[0]
        sampling = self._options.sampling(earlier.sampling if earlier else None)
        scan = await decoders.call("scan", file.path, sampling, earlier and earlier.packets)
        if earlier and (known or scan.info.continues):
            return await self._build(file, content_hash, earlier.video_id, sampling, scan, on_share)
        if sampling != (fresh := self._options.sampling(None)):
            scan = await decoders.call("scan", file.path, fresh, None)
        return await self._build(file, content_hash, video_id_of(content_hash), fresh, scan, on_share)

    async def _build(
        self,
        file: FileStat,
        content_hash: str,
        video_id: str,
        sampling: Sampling,
        scan: Scan,
        on_share: OnShare,
    ) -> tuple[Video, int]:
        from qsvideo.jobs.segments import VideoWork

        keys = segment_keys(video_id, sampling, scan.info)
        done = await self._store.finished_segments(video_id)
        if self._options.retry and (damaged := {key for key in keys if key in done and done[key].lost}):
            await asyncio.to_thread(forget_segments, self._database, damaged)
            done = {key: done[key] for key in done.keys() - damaged}
        numbers = [number for number, key in enumerate(keys) if key not in done]
        counts = iter(range(len(keys) - len(numbers) + 1, len(keys) + 1))
        work = VideoWork(file, video_id, sampling, scan, keys, lambda: on_share(next(counts) / len(keys)))
        await self._workers[1].make(work, numbers)

        # The markers, not this run's own writes: another run may have won some of them.
        done = await self._store.finished_segments(video_id)
        if not done.keys() >= set(keys):
            raise ReadError("Another command removed or changed its video meanwhile. Index it again.")
        video = join_segments(file, content_hash, sampling, scan.info, [done[key] for key in keys])
        await self._store.save_video(video)
        return video, work.embedded

    def _failure(self, file: FileStat, before: FileRecord | None, error: Exception) -> FileRecord:
        message = str(error)
        if isinstance(error, WorkerLostError):
            message = f"The decoder {error}, {TRIES} times. Check that the file plays, then index it again."
        if before and before.video_id and (before.matches(file) or not isinstance(error, UnplayableError)):
            # Its video still serves, and the next run tries again.
            return replace(before, status="failed", error=message)
        record = FileRecord(file.path, "failed", error=message, decoder=self._options.decoder)
        if isinstance(error, UnplayableError):
            return replace(record, size=file.size, modified_ns=file.modified_ns)
        return record

    def _raise_if_stopped(self) -> None:
        if self._stopped:
            raise ReadError("The run was stopped.")
