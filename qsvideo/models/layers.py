"""The layers that SigLIP's two towers and SmolVLM's vision tower are made of, as parts of a graph."""

import numpy as np

from qsvideo.models.graph import Graph, Value
from qsvideo.models.rotation import quantize_weights, rotation
from qsvideo.models.weights import Weights

Linear = tuple[np.ndarray, np.ndarray]  # weight and bias
_GELU_FORMS = {"gelu_pytorch_tanh": "tanh", "gelu": "none"}
_ZERO_LEVEL = np.uint8(128)


class Layers:
    """Each method adds to the graph. Tokens have the shape (1, tokens, width)."""

    def __init__(self, graph: Graph, weights: Weights, bits: int) -> None:
        """`bits` is for the weights of the linear maps: 32 multiplies in fp32, and 8 or fewer in int8."""
        self._add, self._weights, self._config = graph, weights, weights.config
        self._bits, self._int8 = bits, bits <= 8
        if (activation := self._config["hidden_act"]) not in _GELU_FORMS:
            raise ValueError(f"its activation {activation} is not SigLIP's")
        # The exact form is the faster, and the two differ by far less than int8's rounding.
        self._gelu_form = "none" if self._int8 else _GELU_FORMS[activation]

    def all(self, tokens: Value) -> Value:
        for number in range(self._config["num_hidden_layers"]):
            name = f"encoder.layers.{number}"
            *projections, out = (
                self._weights.pair(f"{name}.self_attn.{part}_proj") for part in ("q", "k", "v", "out")
            )
            attended = self.attend(*self.linears(self.norm(tokens, f"{name}.layer_norm1"), *projections))
            tokens = self._add("Add", tokens, *self.linears(attended, out))
            tokens = self.mlp(tokens, f"{name}.layer_norm2", f"{name}.mlp")
        return tokens

    def norm(self, tokens: Value, name: str) -> Value:
        weight, bias = self._weights.pair(name)
        return self._add("LayerNormalization", tokens, weight, bias, epsilon=self._config["layer_norm_eps"])

    def attend(self, *queries_keys_values: Value | np.ndarray) -> Value:
        heads = self._config["num_attention_heads"]
        return self._add("MultiHeadAttention", *queries_keys_values, num_heads=heads)

    def mlp(self, tokens: Value, norm_name: str, name: str) -> Value:
        (wide,) = self.linears(self.norm(tokens, norm_name), self._weights.pair(f"{name}.fc1"))
        wide = self._add("Gelu", wide, approximate=self._gelu_form)
        narrow = self._int8_by_token if self._int8 else self.exact_linear
        return self._add("Add", tokens, narrow(wide, *self._weights.pair(f"{name}.fc2")))

    def exact_linear(self, tokens: Value, weight: np.ndarray, bias: np.ndarray) -> Value:
        return self._add("Add", self._add("MatMul", tokens, weight.T), bias)

    def linears(self, tokens: Value, *maps: Linear) -> list[Value]:
        """Several maps of the same tokens. In int8, those share one scale, so they must be of like size."""
        if not self._int8:
            return [self.exact_linear(tokens, *linear) for linear in maps]
        rotated, results = self._rotated(tokens, 1, -1, maps[0][0].shape[1]), []
        for weight, bias in maps:
            levels, steps = quantize_weights(weight, self._bits)
            results.append(self._add("DynamicQuantizeMatMul", rotated, levels.T, steps, "", bias))
        return results

    def _int8_by_token(self, tokens: Value, weight: np.ndarray, bias: np.ndarray) -> Value:
        """Inside an MLP a few tokens dwarf the others, so there each gets its own scale."""
        add, rows = self._add, self._rotated(tokens, -1, weight.shape[1])
        highest, lowest = (add(extreme, rows, [1], keepdims=0) for extreme in ("ReduceMax", "ReduceMin"))
        row_steps = add("Div", add("Max", highest, add("Neg", lowest), np.float32(1e-30)), np.float32(127))
        zeros = add("Expand", _ZERO_LEVEL, add("Shape", row_steps))
        row_levels = add("QuantizeLinear", rows, row_steps, zeros, axis=0)
        levels, steps = quantize_weights(weight, self._bits)
        sums = add("MatMulIntegerToFloat", row_levels, levels.T, np.float32(1), steps, _ZERO_LEVEL)
        return add("Add", add("Mul", sums, add("Reshape", row_steps, [1, -1, 1])), bias)

    def _rotated(self, tokens: Value, *shape: int) -> Value:
        block = rotation(shape[-1])
        blocks = self._add("Reshape", tokens, [-1, len(block)])
        return self._add("Reshape", self._add("MatMul", blocks, block), shape)
