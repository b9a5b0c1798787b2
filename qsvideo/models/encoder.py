"""The index encoder's two towers on a CPU. Each loads alone: indexing needs no text, asking no pictures."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np

from qsvideo.models.cpu_tower import CpuTower
from qsvideo.models.failures import reported
from qsvideo.models.precision import named_precision
from qsvideo.models.source import ModelSource
from qsvideo.models.text_pieces import TextPieces
from qsvideo.models.weights import Weights


class PictureEncoder:
    batch_size = 4  # only how work is shared out: each picture passes through the tower alone

    def __init__(self, source: ModelSource, threads: int | None = None) -> None:
        with loading(source):
            self._tower = CpuTower(source, "picture_tower", named_precision() != "fp32", threads)

    def embed(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Unit text-aligned embeddings, and mean-pooled tokens, of uint8 pictures (n, size, size, 3)."""
        embeddings, means = zip(*map(self._tower, pixels), strict=True)
        return unit(np.concatenate(embeddings)[:, 0]), np.concatenate(means)[:, 0]


class TextEncoder:
    def __init__(self, source: ModelSource) -> None:
        with loading(source):
            self._tower = CpuTower(source, "text_tower", named_precision() != "fp32")
            self._pieces = TextPieces(source.folder, self._tower.input_shape[1])
            self._weights = Weights(source.folder, "text_model", "text_config")

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit embeddings. A text too long for the model is the mean of its pieces, so none is cut off."""
        return unit(np.stack([np.mean([*map(self._embed, self._pieces(text))], axis=0) for text in texts]))

    def _embed(self, ids: list[int]) -> np.ndarray:
        # The vocabulary's table is most of the model, so only the used rows are read.
        rows = {
            row: self._weights("embeddings.token_embedding.weight", slice(row, row + 1)) for row in {*ids}
        }
        return self._tower(np.stack([rows[row] for row in ids], axis=1))[0].ravel()


def loading(source: ModelSource) -> AbstractContextManager[None]:
    return reported(f"Cannot load the encoder {source.name}", f"Replace the files in {source.folder}.")


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
