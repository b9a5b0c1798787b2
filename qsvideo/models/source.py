"""Where a model's files are, and which version of it they hold. Loads no torch."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import xxhash

from qsvideo.models.failures import reported
from qsvideo.models.memory import require_room
from qsvideo.schemas.errors import ModelError
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.paths import user_path

_MODEL_FILES = ("*.json", "*.safetensors", "*.txt", "*.model", "*.jinja")


@dataclass(frozen=True)
class ModelSource:
    name: str  # a hub name, or an absolute folder
    revision: str  # the hub's commit, or a hash of the folder's content
    folder: Path

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.revision[:12]}"


def locate(name: str, revision: str | None = None) -> ModelSource:
    """Find a model, and download it if it is a hub model that is not cached."""
    return find_cached(name, revision) or _download(name, revision)


def find_cached(name: str, revision: str | None = None) -> ModelSource | None:
    """Find a model without using the network."""
    folder = user_path(name)
    if folder.is_dir():
        with reported(f"Cannot read the model folder {name}", "Check its files and their permissions."):
            return ModelSource(str(folder.resolve()), _hash_folder(folder), folder.resolve())
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
        raise ModelError(f"The model folder {name} does not exist. Give a folder or a hub name.")

    from huggingface_hub import try_to_load_from_cache

    for config in ("config.json", "adapter_config.json"):
        found = try_to_load_from_cache(name, config, revision=revision)
        if isinstance(found, str) and _receipt(Path(found).parent).exists():
            return ModelSource(name, Path(found).parent.name, Path(found).parent)
    return None


def _download(name: str, revision: str | None) -> ModelSource:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    _refuse_if_too_large(name, revision)
    with reported(f"Cannot download the model {name}", "Check its name and the network, or give a folder."):
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=list(_MODEL_FILES)))
        if not any(folder.glob("*.safetensors")):
            raise FileNotFoundError("no safetensors weights were found")
    _receipt(folder).touch()
    return ModelSource(name, folder.name, folder)


def _refuse_if_too_large(name: str, revision: str | None) -> None:
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars():
            files = snapshot_download(name, revision=revision, allow_patterns="*.safetensors", dry_run=True)
            config = Path(hf_hub_download(name, "config.json", revision=revision))
    except Exception:
        # An adapter has no config. If the hub is the problem, the download says so or uses the cache.
        return
    require_room(name, sum(file.file_size or 0 for file in files if "/" not in file.filename), config)


def _receipt(snapshot: Path) -> Path:
    """Marks a finished download: the hub's cache also holds snapshots that were cut short."""
    return cache_folder("models") / key_of(str(snapshot))


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qsvideo" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _hash_folder(folder: Path) -> str:
    files = sorted({file for pattern in _MODEL_FILES for file in folder.glob(pattern)})
    if not any(file.suffix == ".safetensors" for file in files):
        raise ModelError(f"{folder} holds no safetensors weights. Give a folder that save_pretrained wrote.")
    # Weights run to gigabytes, so the hash is remembered until a file is touched.
    stats = [(str(file.resolve()), (stat := file.stat()).st_size, stat.st_ctime_ns) for file in files]
    note = cache_folder("models") / key_of(stats)
    if note.exists() and (known := note.read_text()):
        return known
    hasher = xxhash.xxh3_128()
    for file in files:
        with file.open("rb") as stream:
            while block := stream.read(1 << 22):
                hasher.update(block)
    note.write_text(hasher.hexdigest())
    return hasher.hexdigest()
