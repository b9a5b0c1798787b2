"""The index encoder's picture tower on a GPU, through transformers."""

import numpy as np
import torch
import transformers

from qsvideo.models.device import best_device, best_dtype
from qsvideo.models.encoder import loading, unit
from qsvideo.models.local_model import load_whole
from qsvideo.models.source import ModelSource


class GpuPictureEncoder:
    batch_size = 64  # a whole segment, at 1 frame a second

    def __init__(self, source: ModelSource) -> None:
        with loading(source):
            self._tower = load_whole(transformers.SiglipVisionModel, source, best_dtype(), best_device())

    @torch.inference_mode()
    def embed(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `PictureEncoder.embed`. The pictures cross to the GPU as bytes."""
        planes = torch.tensor(pixels, device=self._tower.device).permute(0, 3, 1, 2) / 127.5 - 1
        output = self._tower(planes.to(self._tower.dtype))
        means = output.last_hidden_state.float().mean(dim=1)
        return unit(output.pooler_output.float().cpu().numpy()), means.cpu().numpy()
