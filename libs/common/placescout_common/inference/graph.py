"""Builds an ONNX graph one operation at a time, storing its weights compactly."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray

from placescout_common.inference.tower import INPUT, OUTPUT

Weights = NDArray[np.float32]

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATIONS = {"DynamicQuantizeMatMul", "FastGelu", "Gelu", "MultiHeadAttention"}
# Full 8-bit weights overflow the 16-bit sums of x86 processors that lack VNNI.
_LARGEST_QUANTISED_WEIGHT = 63


class Graph:
    """Each method adds to the graph and returns the name of the value it makes."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def apply(self, operation: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operation}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if operation in _RUNTIME_OPERATIONS else None
        node = onnx.helper.make_node(operation, inputs, [name], domain=domain, **attributes)
        self._nodes.append(node)
        return name

    def constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.asarray(value, order="C"), name))
        return name

    def compact_constant(self, value: Weights) -> str:
        """Takes 16 bits on disk; the runtime widens it to 32 as it loads."""
        stored = self.constant(value.astype(np.float16))
        return self.apply("Cast", stored, to=onnx.TensorProto.FLOAT)

    def reshape(self, x: str, *shape: int) -> str:
        return self.apply("Reshape", x, self.constant(np.array(shape, np.int64)))

    def linear(self, x: str, weight: Weights, bias: Weights) -> str:
        """`x @ weight.T + bias` in floating point."""
        product = self.apply("MatMul", x, self.compact_constant(weight.T))
        return self.apply("Add", product, self.constant(bias))

    def quantised_linear(self, x: str, weight: Weights, bias: Weights) -> str:
        """`x @ weight.T + bias` in integers, with one scale for each output."""
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _LARGEST_QUANTISED_WEIGHT
        integers = np.rint(weight.T / scales).astype(np.int8)
        no_zero_point = ""
        return self.apply(
            "DynamicQuantizeMatMul",
            x,
            self.constant(integers),
            self.constant(scales),
            no_zero_point,
            self.constant(bias),
        )

    def norm(self, x: str, scale: Weights, bias: Weights, epsilon: float) -> str:
        parameters = map(self.constant, (scale, bias))
        return self.apply("LayerNormalization", x, *parameters, epsilon=epsilon, axis=-1)

    def unit_vector(self, x: str, width: int) -> str:
        return self.apply("LpNormalization", self.reshape(x, width), axis=-1)

    def serialise(self, input_type: int, input_shape: list[int | None], result: str) -> bytes:
        """The content of an ONNX file that maps `INPUT` to `result`. None is any length."""
        graph = onnx.helper.make_graph(
            [*self._nodes, onnx.helper.make_node("Identity", [result], [OUTPUT])],
            "tower",
            [onnx.helper.make_tensor_value_info(INPUT, input_type, input_shape)],
            [onnx.helper.make_tensor_value_info(OUTPUT, onnx.TensorProto.FLOAT, [None])],
            self._constants,
        )
        opsets = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = onnx.helper.make_model(graph, ir_version=9, opset_imports=opsets)
        content: bytes = model.SerializeToString()
        return content
