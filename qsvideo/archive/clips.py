"""Archive's methods that cut clips."""

from __future__ import annotations

import math
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from qsvideo.archive.viewing import Viewing
from qsvideo.query.evidence import Evidence
from qsvideo.schemas.ask_options import AskOptions
from qsvideo.schemas.errors import InputError, writing_to
from qsvideo.schemas.library import Video, printable
from qsvideo.schemas.paths import PathLike, user_path
from qsvideo.schemas.progress import Progress
from qsvideo.schemas.times import Span, format_time, parse_time

Time = str | float | None

_LONGEST_STEM_BYTES = 200
_SHORTEST_SECONDS = 0.01
_TELLING_SCORE = 3.0  # halfway from the video's worst frame to its best


class Clip(NamedTuple):
    path: Path
    start: float
    end: float
    matched: bool | None = None  # the question's verdict; None for a time range


class Clips(Viewing):
    def clip(
        self,
        video: PathLike,
        question: str | None = None,
        *,
        start: Time = None,
        end: Time = None,
        margin: str | float = 3.0,
        out: PathLike = ".",
        overwrite: bool = False,
        **options: Any,
    ) -> tuple[Clip, ...]:
        """Cut a time range, or the moments of a question, into MP4 files.

        A moment is a strong frame with `margin` seconds on each side, and `options` are those of `ask`.
        `out` is a folder, or for a time range also a file name that ends in .mp4.
        """
        from qsvideo.media.clip import write_clip
        from qsvideo.media.clip_packets import Footage

        bounds, reach = AskOptions.of(start=start, end=end, **options), parse_time(margin)
        target = user_path(out)
        is_file = target.suffix.lower() == ".mp4" and not target.is_dir()
        if question is None and start is None and end is None:
            raise InputError("Nothing says what to cut. Give --from and --to, or a question.")
        if question is None and bounds != AskOptions.of(start=start, end=end):
            raise InputError("The options of `ask` need a question. Give one, or only --from and --to.")
        if question is not None and (is_file or reach < _SHORTEST_SECONDS):
            raise InputError("A question gives several clips. Give --out a folder, and --margin more than 0.")
        found = self.video(video)
        footage = Footage(self._require_source(found, "A clip"), found.duration)
        spans, matched = [_within(found, bounds)], None
        if question is not None:
            evidence = self.ask(found.video_id, question, start=start, end=end, **options)
            spans = _moments(_telling_times(evidence), reach, spans[0])
            matched = evidence.matched

        clips = [Clip(target if is_file else target / _name(footage.source, s), *s, matched) for s in spans]
        with writing_to(clips[0].path.parent, "--out"):
            for clip in clips:
                self._refuse_existing(clip.path, found, overwrite)
            for number, clip in enumerate(clips, 1):
                advance = self._advance(f"Cutting clip {number}/{len(clips)}", clip)
                with whole_file(clip.path, overwrite) as part:
                    write_clip(footage, clip.start, clip.end, part, advance=advance)
        self.progress(Progress("Cut", 1.0))
        return tuple(clips)

    def _advance(self, label: str, clip: Clip) -> Callable[[float], None]:
        return lambda seconds: self.progress(Progress(label, min(0.99, seconds / (clip.end - clip.start))))

    def _refuse_existing(self, path: Path, video: Video, overwrite: bool) -> None:
        sources = (Path(file.path) for file in self._catalog.files_of(video.video_id))
        if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
            raise InputError(f"{printable(str(path))} is the video itself. Give --out another name.")
        if os.path.lexists(path) and not overwrite:
            raise InputError(f"{printable(str(path))} exists. Add --overwrite, or give another --out.")


@contextmanager
def whole_file(path: Path, overwrite: bool) -> Iterator[Path]:
    """Gives a hidden file to write, which gets the name only when it is complete."""
    part = path.with_name(f".qsvideo-{secrets.token_hex(6)}.part")
    try:
        yield part
        if not overwrite:
            path.touch(exist_ok=False)  # Someone else may have taken the name meanwhile.
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _within(video: Video, bounds: AskOptions) -> Span:
    start = bounds.start or 0.0
    end = min(time for time in (video.duration, bounds.end, bounds.at) if time is not None)
    if start > video.duration - _SHORTEST_SECONDS:
        length = format_time(math.floor(video.duration * 100) / 100)
        raise InputError(f"--from {format_time(start)} is at or past the end. Give a time before {length}.")
    if end - start < _SHORTEST_SECONDS:
        raise InputError(f"The clip would start and end at {format_time(start)}. Give a later --to.")
    return start, end


def _telling_times(evidence: Evidence) -> list[float]:
    """Where K is more than the evidence needs, weak frames fill it up. They are not worth a clip."""
    plan, frames = evidence.analysis, evidence.frames
    if plan.kind == "overview" or plan.periods:
        return [frame.time for frame in frames]

    def bar(query: str) -> float:
        rivals = (frame for frame in frames if plan.kind != "events" or frame.query == query)
        return min(_TELLING_SCORE, max(frame.score for frame in rivals))

    return [frame.time for frame in frames if frame.score >= bar(frame.query)]


def _moments(times: Iterable[float], reach: float, bounds: Span) -> list[Span]:
    """Ascending times, each with its margins. Those that touch become one."""
    spans: list[Span] = []
    for time in times:
        time = min(max(time, bounds[0]), bounds[1])
        start, end = max(bounds[0], time - reach), min(bounds[1], time + reach)
        spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, end))
    return spans


def _name(source: str, span: Span) -> str:
    from qsvideo.query.saving import time_name

    stem = os.fsencode(PurePosixPath(source).stem)[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return f"{stem}-{time_name(span[0])}-{time_name(span[1])}.mp4"
