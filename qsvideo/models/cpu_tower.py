"""Runs a tower in ONNX Runtime, which starts far sooner than torch. Its graph is written once, and kept."""

import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from filelock import FileLock

from qsvideo.models.source import ModelSource, cache_folder
from qsvideo.schemas.cores import usable_cores
from qsvideo.schemas.errors import ModelError

Tower = Literal["picture_tower", "text_tower", "smolvlm_vision_layers"]
# Part of a kept graph's name: raise it when towers.py or layers.py would write another.
_GRAPH_VERSION = 1
_GRAPH_FILE = "graph.onnx"
_MOST_THREADS = 8  # one input is too little work for more


class CpuTower:
    """Several threads may call it at once."""

    def __init__(self, source: ModelSource, tower: Tower, int8: bool, threads: int | None = None) -> None:
        bits = _weight_bits() if int8 else 32
        name = f"{tower}-{source.revision}-{bits}"
        self._session = _kept_session(name, threads or _usable_threads(), tower, source.folder, bits)
        (self._input,) = self._session.get_inputs()
        self.input_shape = self._input.shape

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {self._input.name: values})


@cache
def _weight_bits() -> int:
    """An x86 CPU without VNNI adds pairs of products in 16 bits, which only weights of 7 bits always fit."""
    session = _kept_session("probe", 1, "integer_product")
    (total,) = session.run(None, {session.get_inputs()[0].name: np.full((1, 64), 255, np.uint8)})
    return 8 if total == 64 * 255 * 127 else 7


def _kept_session(name: str, threads: int, maker: str, *arguments: Any) -> Any:
    """`maker` is the function of towers.py that builds the graph, if it is not kept yet, or not whole."""
    folder = cache_folder("graphs") / f"{name}-v{_GRAPH_VERSION}"
    with FileLock(f"{folder}.lock"):
        with suppress(Exception):
            return _open_session(folder / _GRAPH_FILE, threads)
        _write(folder, maker, arguments)
        return _open_session(folder / _GRAPH_FILE, threads)


def _write(folder: Path, maker: str, arguments: tuple[Any, ...]) -> None:
    from qsvideo.models import towers
    from qsvideo.models.graph import Graph

    graph, unfinished = Graph(), Path(f"{folder}.partial")
    outputs = getattr(towers, maker)(graph, *arguments)
    for old in (unfinished, folder):
        shutil.rmtree(old, ignore_errors=True)
    try:
        unfinished.mkdir()
        graph.save(unfinished / _GRAPH_FILE, *outputs)
        # Weights that a power cut left half written would load, and give wrong vectors.
        for file in unfinished.iterdir():
            with file.open("ab") as written:
                os.fsync(written.fileno())
        unfinished.rename(folder)
    except OSError as error:
        raise ModelError(
            f"Cannot keep the converted model in {folder.parent} ({error.strerror}). "
            "Free some space there, or set XDG_CACHE_HOME to another folder."
        ) from error


def _open_session(file: Path, threads: int) -> Any:
    # Its builds report to their maker unless this is set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that imported it before us
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def _usable_threads() -> int:
    """Ray tells a worker its share in OMP_NUM_THREADS."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(_MOST_THREADS, usable_cores(), int(share) if share.isdigit() else _MOST_THREADS)
