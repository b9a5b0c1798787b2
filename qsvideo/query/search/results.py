"""What a search gets back."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Literal

from qsvideo.query.evidence import open_jpeg
from qsvideo.schemas.errors import writing_to
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.paths import user_path
from qsvideo.schemas.times import format_time

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Moment:
    video_id: str
    path: str  # the video's
    start: float
    end: float
    time: float  # of its picture
    score: float  # 1 to 5; from 3 up it is a good match
    matched: bool
    found_by: Literal["picture", "speech", "both"]
    words: str | None = None  # the said words that matched
    jpeg: bytes = field(default=b"", repr=False)
    picture_path: Path | None = None  # where `SearchResult.save` wrote the picture

    @cached_property
    def image(self) -> Image:
        return open_jpeg(self.jpeg)


@dataclass(frozen=True)
class SearchResult:
    query: str  # the text, or the picture's file name
    moments: tuple[Moment, ...]  # best first; only the closest ones where nothing matches well
    contact_sheet: Path | None = None

    @property
    def matched(self) -> bool:
        return any(moment.matched for moment in self.moments)

    def to_dict(self) -> dict[str, Any]:
        """What `search --json` prints."""
        names = ("video_id", "path", "start", "end", "time", "score", "matched", "found_by", "words")
        moments = [
            {name: getattr(moment, name) for name in names}
            | ({"picture": str(moment.picture_path)} if moment.picture_path else {})
            for moment in self.moments
        ]
        sheet = {"contact_sheet": str(self.contact_sheet)} if self.contact_sheet else {}
        return {"query": self.query, "matched": self.matched, "moments": moments} | sheet

    def save(self, folder: str | Path) -> SearchResult:
        """Write the pictures and a contact sheet. Returns the result with their paths filled in."""
        from qsvideo.media.contact_sheet import Tile, contact_sheet

        if not self.moments:
            return self
        stem = (
            user_path(folder)
            / f"search-{key_of(self.query, [(m.video_id, m.time) for m in self.moments])[:8]}"
        )
        paths = [Path(f"{stem}-{number:03}.jpg") for number in range(1, len(self.moments) + 1)]
        tiles = [
            Tile(
                moment.image,
                f"{format_time(round(moment.start))} to {format_time(round(moment.end))}   score "
                f"{moment.score:.1f}",
                PurePosixPath(moment.path).name + (f': "{moment.words}"' if moment.words else ""),
            )
            for moment in self.moments
        ]
        sheet = Path(f"{stem}-contact-sheet.jpg")
        with writing_to(stem.parent, "--out"):
            for moment, path in zip(self.moments, paths, strict=True):
                path.write_bytes(moment.jpeg)
            contact_sheet(self.query + ("" if self.matched else "\nNothing matches well."), tiles).save(
                sheet, quality=88
            )
        moments = tuple(
            replace(moment, picture_path=path) for moment, path in zip(self.moments, paths, strict=True)
        )
        return SearchResult(self.query, moments, sheet)
