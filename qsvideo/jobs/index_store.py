"""The indexing job's reads and writes, grouped across the files that are under way."""

from collections.abc import Callable
from functools import partial

from qsvideo.indexer.changes import vanished
from qsvideo.jobs.grouped import Grouped
from qsvideo.schemas.library import FileRecord
from qsvideo.store.catalog import Catalog
from qsvideo.store.database import Database
from qsvideo.store.frames import finished_segments, write_segments


class IndexStore:
    def __init__(self, database: Database, gather_seconds: Callable[[], float]) -> None:
        self._database, self._catalog = database, Catalog(database)
        self.videos_with_content = Grouped(self._catalog.videos_with_content, gather_seconds)
        self.finished_segments = Grouped(partial(finished_segments, database), gather_seconds)
        self.write_segment = Grouped(partial(write_segments, database), gather_seconds)
        self.save_video = Grouped(self._catalog.save_videos, gather_seconds)
        self.save_file = Grouped(self._save_files, gather_seconds)

    def _save_files(self, records: list[FileRecord]) -> None:
        self._database.create()
        paths = {record.path for record in records}
        same_videos = self._catalog.files_of(*filter(None, (record.video_id for record in records)))
        moved_from = vanished(other for other in same_videos if other.path not in paths)
        self._catalog.save_files([*records, *moved_from])
