"""What a VLM's vision tower makes of one picture. It does not depend on the question, so it is stored."""

import io
from dataclasses import dataclass
from typing import Any

import safetensors.torch
import torch
from PIL import Image

from qsvideo.models.local_model import LocalModel

# Part of the vision identity: raise it when the stored form or the preprocessing changes.
FORMAT_VERSION = 1
_HEADER_BYTES = 220


@dataclass(frozen=True)
class VisionTokens:
    ids: torch.Tensor  # what stands for the picture in the text
    features: torch.Tensor  # (1 + deepstack levels, tokens, width); Qwen3-VL adds those to early layers
    grid: torch.Tensor  # Qwen3-VL's patches in time, height and width; empty for other models

    @classmethod
    def from_bytes(cls, blob: bytes) -> "VisionTokens":
        return cls(**safetensors.torch.load(blob))

    def to_bytes(self) -> bytes:
        return safetensors.torch.save(vars(self))

    @property
    def layout(self) -> tuple[int, ...]:
        """Pictures of one layout take the same positions, so they share a batch without padding."""
        return (len(self.ids), *self.grid.tolist())


def encode_picture(model: LocalModel, jpeg: bytes, int8: bool = False) -> VisionTokens:
    """One picture at a time: rounding differs with the size of a batch, and one already fills a CPU."""
    inputs = _preprocess(model, Image.open(io.BytesIO(jpeg)).convert("RGB"))
    grid = inputs.get("image_grid_thw", torch.empty(0, dtype=torch.long))
    names = ("pixel_values", "pixel_attention_mask", "image_grid_thw")
    pixels = {name: inputs[name].to(model.device) for name in names if name in inputs}
    if int8:
        levels = [_smolvlm_int8_features(model, pixels["pixel_values"][0])]
    else:
        output = model.network.model.get_image_features(**pixels, return_dict=True)
        levels = [output.pooler_output, *output.get("deepstack_features", [])]
    features = torch.stack([level[0] for level in levels])
    return VisionTokens(inputs["input_ids"][0].int(), features.cpu(), grid.flatten())


def stored_size(model: LocalModel, width: int, height: int) -> int:
    """The length of `to_bytes`, give or take its header, without loading the weights."""
    ids = _preprocess(model, Image.new("RGB", (width, height)))["input_ids"][0].int()
    levels = 1 + len(getattr(model.config.vision_config, "deepstack_visual_indexes", ()))
    numbers = levels * int((ids == model.config.image_token_id).sum()) * model.config.text_config.hidden_size
    return numbers * model.dtype.itemsize + ids.nbytes + _HEADER_BYTES


def _smolvlm_int8_features(model: LocalModel, planes: torch.Tensor) -> torch.Tensor:
    body = model.network.model
    tower = body.vision_model
    # A picture alone is not padded, so all of its patches count.
    patches = torch.ones(1, *(side // tower.patch_size for side in planes.shape[2:]), dtype=torch.bool)
    (tokens,) = model.int8_vision_layers(tower.embeddings(planes, patches).numpy())
    return body.connector(tower.post_layernorm(torch.from_numpy(tokens)))


def _preprocess(model: LocalModel, picture: Image.Image) -> Any:
    processor = model.processor
    return processor(
        text=[processor.image_token], images=[picture], add_special_tokens=False, return_tensors="pt"
    )
