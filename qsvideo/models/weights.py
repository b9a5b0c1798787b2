"""One tower's settings and weights, read from a model's files without torch."""

import json
from pathlib import Path

import numpy as np
import safetensors

# A config leaves out what equals these.
_DEFAULTS = {
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
    "hidden_act": "gelu_pytorch_tanh",
}


class Weights:
    def __init__(self, folder: Path, prefix: str, section: str) -> None:
        self._prefix = prefix
        self.config = _DEFAULTS | json.loads((folder / "config.json").read_bytes()).get(section, {})
        files = [safetensors.safe_open(path, "numpy") for path in sorted(folder.glob("*.safetensors"))]
        self._files = {name: file for file in files for name in file.keys()}  # noqa: SIM118

    def __call__(self, name: str, rows: slice = slice(None)) -> np.ndarray:
        if (name := f"{self._prefix}.{name}") not in self._files:
            raise ValueError(f"its files lack the weights {name}")
        stored = self._files[name].get_slice(name)
        if stored.get_dtype() == "BF16":
            import ml_dtypes  # noqa: F401 (it teaches NumPy that type, and takes half a second)
        return stored[rows].astype(np.float32, copy=False)

    def pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self(f"{name}.weight"), self(f"{name}.bias")
