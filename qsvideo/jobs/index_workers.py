"""The indexing job's two kinds of actor, and how many of each a machine or cluster gets."""

from __future__ import annotations

import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from qsvideo.jobs.runtime import Capacity
from qsvideo.jobs.watched import Watched
from qsvideo.schemas.errors import ReadError
from qsvideo.schemas.library import EncoderRecord
from qsvideo.schemas.media import DecodedSegment, PacketPrefix, Picture, Sampling

if TYPE_CHECKING:
    import pyarrow as pa

    from qsvideo.jobs.pool import Pool
    from qsvideo.media.scan import Scan
    from qsvideo.models.gpu_encoder import GpuPictureEncoder
    from qsvideo.models.source import ModelSource

# More streams than this in one process would wait for its interpreter lock.
_MOST_STREAMS = 8


class Decoder(Watched):
    def prepare(self, decoder: Any, picture_side: int) -> None:
        self._decoder, self._picture_side = decoder, picture_side

    def hash(self, path: str) -> str:
        from qsvideo.media.source import hash_content

        _require_visible(path)
        return hash_content(path, self.tick)

    def scan(self, path: str, sampling: Sampling, known: PacketPrefix | None) -> Scan:
        from qsvideo.media.scan import scan

        _require_visible(path)
        return scan(path, sampling, known, self.tick)

    def begin(self, path: str, scan: Scan, sampling: Sampling, numbers: Sequence[int]) -> None:
        from qsvideo.media.decode import decode_segments

        _require_visible(path)
        self._segments = decode_segments(
            path,
            scan,
            sampling,
            numbers,
            encoder_size=self._picture_side,
            decoder=self._decoder,
            tick=self.tick,
        )

    def next_segment(self) -> DecodedSegment:
        return next(self._segments)


class Encoder(Watched):
    """On a CPU, one single-threaded stream a core shares the weights.

    Threads that split one batch would stall each other whenever a decoder takes a core.
    """

    def prepare(self, encoder: EncoderRecord, streams: int, on_gpu: bool) -> None:
        from qsvideo.models.encoder import PictureEncoder
        from qsvideo.models.encoder_source import locate_encoder

        source = locate_encoder(encoder)
        self._model = (on_gpu and _gpu_encoder(source)) or PictureEncoder(source, threads=1)
        self._streams = ThreadPoolExecutor(streams)

    def embed(self, pictures: Sequence[Picture]) -> pa.Table:
        import pyarrow as pa

        # Batches never span segments, so a segment's vectors do not depend on its neighbours.
        size = self._model.batch_size
        batches = [pictures[start : start + size] for start in range(0, len(pictures), size)]
        return pa.concat_tables(self._streams.map(self._embed_batch, batches))

    def _embed_batch(self, pictures: Sequence[Picture]) -> pa.Table:
        import numpy as np

        from qsvideo.indexer.rows import picture_rows

        vectors = self._model.embed(np.stack([picture.pixels for picture in pictures]))
        self.tick()
        return picture_rows(pictures, *vectors)


def start_pools(capacity: Capacity, encoder: EncoderRecord, decoder: str) -> tuple[Pool, Pool]:
    """The decoders and the encoders."""
    from qsvideo.jobs.pool import Pool

    if capacity.gpus:
        encoders = Pool(
            Encoder, encoder, 2, True, size=capacity.gpus, slots=3, patience=4, num_cpus=0, num_gpus=1
        )
    else:
        streams = capacity.smallest_node // -(-capacity.smallest_node // _MOST_STREAMS)
        size = capacity.cores // streams
        encoders = Pool(
            Encoder, encoder, streams, False, size=size, slots=streams + 1, patience=4, num_cpus=streams
        )
    # Without a GPU, decoders share the cores that the encoders reserved: either may be the slower.
    decoders = Pool(
        Decoder, decoder, encoder.picture_side, size=capacity.cores, num_cpus=min(1, capacity.gpus)
    )
    return decoders, encoders


def _gpu_encoder(source: ModelSource) -> GpuPictureEncoder | None:
    """None where Ray sees a GPU that this build of torch cannot use."""
    from qsvideo.models.device import best_device
    from qsvideo.models.gpu_encoder import GpuPictureEncoder

    return GpuPictureEncoder(source) if best_device().type == "cuda" else None


def _require_visible(path: str) -> None:
    from qsvideo.indexer.walk import stat_file

    try:
        cause = None if stat_file(path) else "no such file"
    except OSError as error:
        cause = error.strerror or str(error)
    if cause:
        raise ReadError(
            f"The worker on {socket.gethostname()} cannot see this file ({cause}). "
            "Mount it at the same path on every node, or put it on S3, then index again."
        )
