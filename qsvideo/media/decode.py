"""Turns a scanned file into segments of kept pictures."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Literal

import numpy as np
from PIL import Image

from qsvideo.media import decord_decoder, pyav_decoder
from qsvideo.media.losses import join_spans
from qsvideo.media.render import Frame, Renderer
from qsvideo.media.repeats import is_repeat
from qsvideo.media.scan import Scan
from qsvideo.media.scan import scan as scan_file
from qsvideo.media.source import Tick
from qsvideo.schemas.errors import InputError, UnplayableError
from qsvideo.schemas.media import DecodedSegment, Picture, Sampling
from qsvideo.schemas.times import format_time

Decoder = Literal["pyav", "decord"]
_DECODERS = {"pyav": pyav_decoder.decode_shots, "decord": decord_decoder.decode_shots}


def decode_segments(
    source: str,
    scan: Scan,
    sampling: Sampling,
    numbers: Sequence[int],
    *,
    encoder_size: int,
    decoder: Decoder = "pyav",
    tick: Tick,
) -> Iterator[DecodedSegment]:
    """One segment for each of the ascending numbers, the same whichever others are asked for.

    A segment's `lost` holds the damage that decoding finds, beyond that in `scan.info.lost`.
    """
    timeline, renderer = scan.timeline, Renderer(scan.look)
    shots = (shot for number in numbers for shot in np.unique(timeline.segment(number)[1]))
    with closing(_frames(source, scan, np.fromiter(shots, np.int64), decoder, tick)) as frames:
        for number in numbers:
            samples, sample_shots = timeline.segment(number)
            pictures: list[Picture] = []
            lost = []
            kept = None
            for shot in np.unique(sample_shots):
                tick()
                frame = next(frames)
                times = tuple((samples[sample_shots == shot] / sampling.fps).tolist())
                if frame is None:
                    lost.append((times[0], min(times[-1] + 1 / sampling.fps, scan.info.duration)))
                    continue
                if sampling.skip_repeats:
                    thumbnail = renderer.thumbnail(frame)
                    if kept is not None and is_repeat(thumbnail, kept):
                        pictures[-1] = replace(pictures[-1], times=pictures[-1].times + times)
                        continue
                    kept = thumbnail
                jpeg = renderer.jpeg(frame, sampling.picture_size)
                pixels = renderer.square(frame, encoder_size)
                groups = [times] if sampling.skip_repeats else [(time,) for time in times]
                pictures += [Picture(group, jpeg, pixels) for group in groups]
            yield DecodedSegment(number, tuple(pictures), tuple(join_spans(lost)))


def pictures_at(source: str, sampling: Sampling, times: Iterable[float]) -> Iterator[Image.Image]:
    """The full-size pictures that these ascending sample times show."""
    samples = np.round(np.fromiter(times, float) * sampling.fps).astype(np.int64)
    if not len(samples):
        return
    scan = scan_file(source, sampling, None, lambda: None, until=samples[-1] / sampling.fps + 1)
    renderer = Renderer(scan.look)
    with closing(_frames(source, scan, scan.timeline.shots_of(samples), "pyav", lambda: None)) as frames:
        for sample, frame in zip(samples, frames, strict=True):
            if frame is None or sample >= scan.timeline.samples:
                raise UnplayableError(
                    f"It has no picture at {format_time(sample / sampling.fps)}. Index it again."
                )
            yield renderer.image(frame)


def _frames(
    source: str, scan: Scan, shots: np.ndarray, decoder: Decoder, tick: Tick
) -> Generator[Frame | None, None, None]:
    """A frame for each shot. One that is asked for several times is decoded once."""
    if decoder not in _DECODERS:
        raise InputError(f"--decoder is {decoder!r}. Give {' or '.join(_DECODERS)}.")
    decode_shots = _DECODERS[decoder]
    distinct, counts = np.unique(shots, return_counts=True)
    for count, frame in zip(counts, decode_shots(source, scan, distinct, tick), strict=True):
        yield from [frame] * count
