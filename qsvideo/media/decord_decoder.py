"""Decodes with decord, and refuses the files for which it would give wrong pictures."""

from collections.abc import Iterator
from types import ModuleType

import av
import numpy as np

from qsvideo.media import hdr
from qsvideo.media.render import Frame
from qsvideo.media.scan import Scan
from qsvideo.media.source import Tick, hash_content
from qsvideo.schemas.errors import InputError, UnplayableError
from qsvideo.schemas.s3 import is_s3

# decord reaches a picture by seeking, which is exact only in containers that have an index.
_CONTAINERS = {"mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm", "avi"}
# With others it can be wrong in silence: a palette, for one, comes out black.
_CODECS = {"h264", "hevc", "vp8", "vp9", "mpeg4", "mpeg2video", "h263", "mjpeg", "prores", "ffv1"}
_CLOCK_TOLERANCE_SECONDS = 0.002


def decode_shots(source: str, scan: Scan, shots: np.ndarray, tick: Tick) -> Iterator[Frame | None]:
    decord = _import_decord()
    if cause := _obstacle(source, scan):
        raise _refusal(cause)
    times = np.sort(scan.timeline.times)
    numbers = np.searchsorted(times, scan.timeline.times[scan.timeline.packets[shots]])
    try:
        # Within its fault tolerance, decord puts another picture in the place of one that it cannot read.
        reader = decord.VideoReader(source, num_threads=1, fault_tol=1e-12)
        if len(reader) != len(times) or not _same_clock(reader.get_frame_timestamp(range(len(times))), times):
            raise _refusal("it counts this file's pictures differently from a player")
        position = 0
        for number in numbers.tolist():
            # In open GOPs, a seek or a skip lands some pictures late. Reading each in turn is exact.
            for step in range(position if scan.open_gops else number, number + 1):
                tick()
                picture = reader.next() if scan.open_gops else reader[step]
            position = number + 1
            yield _as_coded(picture.asnumpy(), scan)
    except (
        decord.DECORDError,
        decord.DECORDLimitReachedError,
        RuntimeError,
        AssertionError,
        StopIteration,
    ) as error:
        hash_content(source, tick)  # decord's errors look the same where the drive is at fault.
        raise _refusal("it fails on this file") from error


def _import_decord() -> ModuleType:
    import torch  # noqa: F401  (decord can crash the process if it is loaded first)

    try:
        import decord
    except ImportError as error:
        raise InputError(
            'The decord decoder is not installed. Run pip install ".[decord]" in the checkout, '
            "or use --decoder pyav."
        ) from error
    return decord


def _obstacle(source: str, scan: Scan) -> str | None:
    look = scan.look
    obstacles = {
        "it reads only local files": is_s3(source),
        "it opens only UTF-8 names": source.encode(errors="ignore").decode() != source,
        "it cannot seek exactly in this container": scan.container not in _CONTAINERS,
        f"it is not reliable with {scan.info.codec}": scan.info.codec not in _CODECS,
        "the file is damaged or cut short": scan.info.lost,
        "the file's timestamps are missing or restart": not scan.own_times,
        "the file hides some of its pictures": np.isnan(scan.timeline.times).any(),
        "not all of the file's keyframes stand alone": not scan.whole_keyframes,
        "it does not deinterlace": look.interlaced,
        "it does not tone-map HDR": look.transfer in hdr.TRANSFERS,
        "it does not mirror": look.transposed ^ look.mirrored ^ look.upside_down,
    }
    return next((cause for cause, applies in obstacles.items() if applies), None)


def _same_clock(spans: np.ndarray, times: np.ndarray) -> bool:
    starts = spans[:, 0]  # float32, hence the relative tolerance
    return np.allclose(starts - starts[0], times - times[0], rtol=1e-6, atol=_CLOCK_TOLERANCE_SECONDS)


def _as_coded(pixels: np.ndarray, scan: Scan) -> Frame:
    """Turns back what decord has turned upright, so that both decoders' frames are rendered alike."""
    look = scan.look
    pixels = look.as_coded(pixels)
    if pixels.shape[1::-1] != look.coded_size:
        raise _refusal("it gives pictures of the wrong shape")
    return Frame(av.VideoFrame.from_ndarray(pixels, "rgb24"), look.first_pixel_aspect)


def _refusal(cause: str) -> UnplayableError:
    return UnplayableError(f"The decord decoder cannot be used, as {cause}. Use PyAV: --decoder pyav.")
