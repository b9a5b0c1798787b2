"""Writing segments, and reading a video's samples, vectors and pictures."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qsvideo.schemas.errors import DatabaseError
from qsvideo.schemas.library import Segment, Video
from qsvideo.schemas.tables import MOMENT, pictures
from qsvideo.schemas.timeline import Timeline
from qsvideo.schemas.times import Span
from qsvideo.store.database import Database
from qsvideo.store.table import equals, now, one_of


class MadeSegment(NamedTuple):
    video_id: str
    key: str
    rows: pa.Table | None
    lost: tuple[Span, ...] = ()


def write_segments(database: Database, segments: Iterable[MadeSegment]) -> None:
    """Rows first and markers last, so that a crash between them leaves only rows that nothing names."""
    tables, markers = [], []
    for video_id, key, rows, lost in {segment.key: segment for segment in segments}.values():
        attempt, frames = secrets.token_hex(8), 0
        if rows is not None:
            frames = len(pc.list_flatten(rows["times"]))
            stamps = {"video_id": video_id, "attempt": attempt, "written_at": pa.scalar(now(), MOMENT)}
            for name, value in stamps.items():
                rows = rows.append_column(name, pa.repeat(value, len(rows)))
            schema = pictures(rows["embedding"].type.list_size)
            tables.append(rows.select(schema.names).cast(schema))
        markers.append(asdict(Segment(key, video_id, attempt, frames, lost)))
    if tables:
        database["pictures"].append(pa.concat_tables(tables))
    database["segments"].insert_new(markers)


def finished_segments(database: Database, video_ids: Iterable[str]) -> dict[str, Segment]:
    rows = database["segments"].rows(one_of("video_id", video_ids))
    return {row["key"]: Segment(**dict[str, Any](row, lost=as_spans(row["lost"]))) for row in rows}


def forget_segments(database: Database, keys: Iterable[str]) -> None:
    """Have these segments made again. Their rows serve until the video names new ones."""
    database["segments"].delete(one_of("key", keys))


def retire(database: Database, video_id: str, attempts: Collection[str]) -> None:
    """Hand segments that a video no longer names over to upkeep."""
    if attempts:
        database["segments"].delete(one_of("attempt", attempts))
        database["retired"].append(
            [{"video_id": video_id, "attempt": attempt, "retired_at": now()} for attempt in attempts]
        )


def read_timeline(database: Database, video: Video) -> Timeline:
    columns = ["attempt", "picture_id", "times", "contrast", "embedding", "tokens"]
    rows = database["pictures"].read(equals("video_id", video.video_id), columns)
    rows = rows.filter(pc.is_in(rows["attempt"], pa.array(video.attempts, pa.string())))
    if len(pc.list_flatten(rows["times"])) != video.frames:
        raise _changed_meanwhile()
    rows = rows.take(pc.sort_indices(pc.list_element(rows["times"], 0))).combine_chunks()
    tokens = np.frombuffer(b"".join(rows["tokens"].to_pylist()), dtype=np.float16)
    return Timeline(
        times=pc.list_flatten(rows["times"]).to_numpy(),
        shows=pc.list_parent_indices(rows["times"]).to_numpy(),
        picture_ids=np.array(rows["picture_id"].to_pylist(), dtype=object),
        embeddings=pc.list_flatten(rows["embedding"]).to_numpy().reshape(len(rows), -1),
        tokens=tokens.reshape(len(rows), -1),
        contrast=rows["contrast"].to_numpy(),
    )


def read_jpegs(database: Database, video_id: str, picture_ids: Sequence[str]) -> list[bytes]:
    where = f"{equals('video_id', video_id)} AND {one_of('picture_id', set(picture_ids))}"
    found = {
        row["picture_id"]: row["jpeg"] for row in database["pictures"].rows(where, ["picture_id", "jpeg"])
    }
    if not found.keys() >= set(picture_ids):
        raise _changed_meanwhile()
    return [found[picture_id] for picture_id in picture_ids]


def as_spans(stored: Iterable[Any]) -> tuple[Span, ...]:
    return tuple((start, end) for start, end in stored)


def _changed_meanwhile() -> DatabaseError:
    return DatabaseError(
        "The video was removed or indexed anew while it was being read. Run the command again."
    )
