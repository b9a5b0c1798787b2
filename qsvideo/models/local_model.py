"""A transformers model in this process, loaded once for everything that names it."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, lru_cache
from typing import Any

import torch
import transformers

from qsvideo.models.adapter import Adapter
from qsvideo.models.cpu_tower import CpuTower
from qsvideo.models.device import best_device, best_dtype
from qsvideo.models.failures import reported
from qsvideo.models.int8 import Int8Linear
from qsvideo.models.memory import require_room
from qsvideo.models.messages import Message, defused, join_texts
from qsvideo.models.source import ModelSource
from qsvideo.schemas.errors import InputError, ModelError

# Which adapter is on is state of the shared weights, so threads take turns.
_TURN = threading.RLock()

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class LocalModel:
    """Reads the small files at once, and the weights on first use."""

    def __init__(self, source: ModelSource, dtype: torch.dtype) -> None:
        self.source, self.dtype, self.device = source, dtype, best_device()
        self._tuned: Any = None
        self._int8_maps: list[Int8Linear] = []
        with self._loading():
            self.config = transformers.AutoConfig.from_pretrained(source.folder, trust_remote_code=False)
            self.sees = hasattr(self.config, "vision_config")
            reader = transformers.AutoProcessor if self.sees else transformers.AutoTokenizer
            self.processor = reader.from_pretrained(source.folder, trust_remote_code=False)
            self.tokenizer = self.processor.tokenizer if self.sees else self.processor
            if not self.processor.chat_template:
                raise ValueError("it has no chat template")
            if self.sees and hasattr(self.processor.image_processor, "do_image_splitting"):
                # Splitting makes up to 17 pictures of one, and a few frames would fill the context.
                self.processor.image_processor.do_image_splitting = False

    @cached_property
    def network(self) -> Any:
        folder = self.source.folder
        weight_bytes = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
        kind = transformers.AutoModelForImageTextToText if self.sees else transformers.AutoModelForCausalLM
        with self._loading():
            require_room(self.source.name, weight_bytes, folder / "config.json")
            network = load_whole(kind, self.source, self.dtype, self.device)
        network.name_or_path = self.source.name  # peft records it in adapters trained on this model
        return network

    @cached_property
    def int8_vision_layers(self) -> CpuTower:
        """SmolVLM's, beside the network's own, which answers and adapters go on using."""
        with self._loading():
            return CpuTower(self.source, "smolvlm_vision_layers", int8=True)

    @contextmanager
    def widening_in_int8(self) -> Iterator[None]:
        """For SmolVLM's gate and up maps: half of its language model's work, and the least sensitive."""
        layers = self.network.model.text_model.layers
        maps = [linear for layer in layers for linear in (layer.mlp.gate_proj, layer.mlp.up_proj)]
        self._int8_maps = self._int8_maps or [Int8Linear(linear.weight) for linear in maps]
        try:
            for linear, in_int8 in zip(maps, self._int8_maps, strict=True):
                linear.forward = in_int8
            yield
        finally:
            for linear in maps:
                del linear.forward

    @contextmanager
    def running(self, adapter: Adapter | None = None) -> Iterator[Any]:
        """The network, ready for inference with `adapter` and no other."""
        way_out = "If memory ran out, use fewer frames, a smaller model or a model server."
        with _TURN, reported(f"The model {self.source.name} failed", way_out):
            network = self.network
            if adapter:
                self._switch_on(adapter)
            elif self._tuned:
                self._tuned.base_model.disable_adapter_layers()
            with torch.inference_mode():
                yield network

    def tokenize(self, messages: Sequence[Message]) -> Any:
        """The inputs that ask for a reply to `messages`."""
        messages = defused(messages)
        return self.processor.apply_chat_template(
            messages if self.sees else join_texts(messages),
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **self._template_options,
        )

    def render(self, messages: Sequence[Message]) -> str:
        """The text of `tokenize`, with one placeholder for each picture."""
        return self.processor.apply_chat_template(
            defused(messages), add_generation_prompt=True, **self._template_options
        )

    def require_context(self, tokens: int) -> None:
        context = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        if context and tokens > context:
            raise InputError(
                f"The input and the reply take {tokens} tokens, but {self.source.name} holds {context}. "
                "Use fewer frames, a shorter question or a model with a longer context."
            )

    @property
    def _template_options(self) -> dict[str, bool]:
        return {"enable_thinking": False} if "enable_thinking" in str(self.processor.chat_template) else {}

    def _loading(self) -> AbstractContextManager[None]:
        way_out = "Give a complete instruction-tuned model that transformers can load."
        return reported(f"Cannot load the model {self.source.name}", way_out)

    def _switch_on(self, adapter: Adapter) -> None:
        name = f"adapter_{adapter.source.revision}"
        if not self._tuned or name not in self._tuned.peft_config:
            try:
                self._attach(adapter, name)
            except ModelError:
                # Half of the adapter may sit in the network, so the next use loads the weights again.
                self._tuned = None
                del self.network
                raise
        self._tuned.base_model.enable_adapter_layers()
        self._tuned.set_adapter(name, inference_mode=True)

    def _attach(self, adapter: Adapter, name: str) -> None:
        import peft

        way_out = f"Give an adapter that was trained on {self.source.name}."
        with reported(f"Cannot load the adapter {adapter.source.name}", way_out), warnings.catch_warnings():
            # We checked the name of the base model, and read the report that peft would only warn of.
            warnings.simplefilter("ignore")
            config = peft.PeftConfig.from_pretrained(str(adapter.source.folder))
            if self._tuned:
                self._tuned.add_adapter(name, config)
            else:
                self._tuned = peft.PeftModel(self.network, config, adapter_name=name)
            report = self._tuned.load_adapter(str(adapter.source.folder), name)
            if strays := [*report.missing_keys, *report.unexpected_keys]:
                raise ValueError(f"its weights do not match the model's layers, such as {strays[0]}")


def load_whole(kind: Any, source: ModelSource, dtype: torch.dtype, device: torch.device) -> Any:
    network, report = kind.from_pretrained(
        source.folder, dtype=dtype, device_map=device, trust_remote_code=False, output_loading_info=True
    )
    # transformers fills missing weights with random numbers and carries on.
    if missing := report["missing_keys"]:
        raise ValueError(f"its files lack {len(missing)} weights, such as {min(missing)}")
    return network


def load_model(source: ModelSource) -> LocalModel:
    with _TURN:
        return _shared_model(source, best_dtype())


# An analyzer, a scorer and an answerer, and one to spare.
_shared_model = lru_cache(maxsize=4)(LocalModel)
