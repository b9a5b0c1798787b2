"""The files and videos that a database knows."""

import os
from collections.abc import Collection, Container, Iterable
from dataclasses import asdict
from typing import Any

from qsvideo.schemas.library import FileRecord, Video, printable
from qsvideo.schemas.media import PacketPrefix, Sampling
from qsvideo.store.database import Database
from qsvideo.store.frames import as_spans, retire
from qsvideo.store.table import equals, one_of


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._files, self._videos = database["files"], database["videos"]

    def files(self) -> list[FileRecord]:
        return self._read_files(None)

    def file(self, path: str) -> FileRecord | None:
        return next(iter(self._read_files(equals("path", printable(path)))), None)

    def files_of(self, *video_ids: str) -> list[FileRecord]:
        return self._read_files(one_of("video_id", video_ids))

    def save_files(self, records: Iterable[FileRecord]) -> None:
        self._files.upsert(
            [
                asdict(record) | {"path": printable(record.path), "raw_path": os.fsencode(record.path)}
                for record in records
            ]
        )

    def videos(self, video_ids: Iterable[str] | None = None) -> list[Video]:
        where = None if video_ids is None else one_of("video_id", video_ids)
        return [_video(row) for row in self._videos.rows(where)]

    def video(self, video_id: str | None) -> Video | None:
        return next(iter(self.videos([video_id])), None) if video_id else None

    def sources(self, paths: Container[str]) -> dict[str, Video]:
        """Those of the paths that hold all of their video, unlike a copy made before it grew."""
        videos = {(video.video_id, video.content_hash): video for video in self.videos()}
        found = {
            file.path: videos.get((file.video_id or "", file.content_hash or "")) for file in self.files()
        }
        return {path: video for path, video in found.items() if video and path in paths}

    def videos_with_content(self, hashes: Collection[str]) -> dict[str, Video | None]:
        """For each hash, the video that has this content, or that had it before it grew."""
        same_content = one_of("content_hash", hashes)
        files = self._files.rows(f"{same_content} AND video_id IS NOT NULL", ["content_hash", "video_id"])
        by_file = {row["content_hash"]: row["video_id"] for row in files}
        ids = one_of("video_id", {*by_file.values(), *map(video_id_of, hashes)})
        videos = [_video(row) for row in self._videos.rows(f"{same_content} OR {ids}")]
        found = {name: video for video in videos for name in (video.video_id, video.content_hash)}
        return {
            content: found.get(content)
            or found.get(video_id_of(content))
            or found.get(by_file.get(content, ""))
            for content in hashes
        }

    def save_videos(self, videos: Iterable[Video]) -> None:
        """The commit that shows a video's new segments to readers, all at once."""
        new = {video.video_id: video for video in videos}
        earlier = self.videos(new)
        self._videos.upsert([*map(asdict, new.values())])
        for before in earlier:
            retire(self._database, before.video_id, set(before.attempts) - set(new[before.video_id].attempts))

    def _read_files(self, where: str | None) -> list[FileRecord]:
        rows = self._files.rows(where)
        for row in rows:
            row["path"] = os.fsdecode(row.pop("raw_path"))
        return [FileRecord(**row) for row in rows]


def video_id_of(content_hash: str) -> str:
    return content_hash[:16]


def _video(row: dict[str, Any]) -> Video:
    row["sampling"], row["packets"] = Sampling(**row["sampling"]), PacketPrefix(**row["packets"])
    row["attempts"], row["lost"] = tuple(row["attempts"]), as_spans(row["lost"])
    return Video(**row)
