"""Writes an ONNX graph, one operator at a time."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

Value = str  # the name of a tensor in the graph
_RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own fused operators


class Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, kind: type, *shape: int | None) -> Value:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(f"input{len(self._inputs)}", element, shape))
        return self._inputs[-1].name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """An input that is not a `Value` becomes a constant, and "" leaves an optional one out."""
        domain = None if onnx.defs.has(operator) else _RUNTIME_DOMAIN
        names = [given if isinstance(given, Value) else self._constant(given) for given in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def save(self, file: Path, *outputs: Value) -> None:
        """The weights go beside it, where the runtime maps them instead of parsing them."""
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        model = helper.make_model(
            helper.make_graph(self._nodes, file.stem, self._inputs, results, self._constants),
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
            ir_version=10,
        )
        onnx.save(model, file, save_as_external_data=True, location="weights")

    def _constant(self, value: Any) -> Value:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name
