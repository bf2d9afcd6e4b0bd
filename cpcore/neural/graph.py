"""Build a transformer's ONNX graph from its weights, with 8-bit matrices.

Published graphs quantise each layer's input by the whole batch's range, so a batch changes its
members' results. These use each token's own range, or a fixed one. They take no padding.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Weights: TypeAlias = Mapping[str, NDArray[Any]]
Ranges: TypeAlias = Mapping[str, Sequence[float]]  # the low and high input of each dense layer

FUSED = "com.microsoft"
TOKENS = "input_ids"
_WEIGHT_STEPS = 63  # Larger weights can saturate AVX2's 16-bit sums.


class Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, weights: Weights, epsilon: float, ranges: Ranges | None = None) -> None:
        self._weights, self._epsilon, self._ranges = weights, epsilon, ranges
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def length(self) -> str:
        """The number of tokens in each text of the batch."""
        return self.node("Squeeze", self.node("Shape", TOKENS, start=1))

    def look_up(self, name: str, rows: Any) -> str:
        name = f"{name}.weight"
        if f"{name}_quantized" in self._weights:
            found = self.node("Gather", self._weights[f"{name}_quantized"], rows)
            scale, zero = (self._weights[f"{name}_{part}"] for part in ("scale", "zero_point"))
            return self.node("DequantizeLinear", found, scale, zero)
        steps, scales = _quantised(self._weights[name], 127)
        found = self.node("Cast", self.node("Gather", steps, rows), to=TensorProto.FLOAT)
        return self.node("Mul", found, self.node("Gather", scales[:, None], rows))

    def dense(self, values: str, *names: str) -> list[str]:
        """The layers of these names, which share their input."""
        if self._ranges:
            low, high = self._ranges[names[0]]
            step = np.float32((high - low) / 255)
            zero = np.uint8(round(-low / step))
            steps = self.node("QuantizeLinear", values, step, zero)
            return [self._product(steps, step, zero, x, self.floats(f"{x}.bias")) for x in names]
        # A tenth slower than fixed ranges, with half their error, and it needs no calibration.
        largest = self.node("ReduceMax", self.node("Abs", values), axes=[-1])
        step, zero = np.float32(1 / 127), np.uint8(128)
        steps = self.node("QuantizeLinear", self.node("Div", values, largest), step, zero)
        products = (self.node("Mul", self._product(steps, step, zero, x), largest) for x in names)
        biases = (self.floats(f"{name}.bias") for name in names)
        return [self.node("Add", *pair) for pair in zip(products, biases, strict=True)]

    def normalised(self, values: str, name: str) -> str:
        scale, bias = (self.floats(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", values, scale, bias, epsilon=self._epsilon)

    def after_attention(self, attended: str, hidden: str, layer: str) -> str:
        """The rest of a layer, which BERT and DeBERTa have in common."""
        [attended] = self.dense(attended, f"{layer}.attention.output.dense")
        hidden = self.normalised(self.node("Add", attended, hidden), f"{layer}.attention.output")
        [wide] = self.dense(hidden, f"{layer}.intermediate.dense")
        [narrow] = self.dense(self.node("Gelu", wide, domain=FUSED), f"{layer}.output.dense")
        return self.normalised(self.node("Add", narrow, hidden), f"{layer}.output")

    def floats(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32)

    def serialised(self, output: str) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "transformer",
            [helper.make_tensor_value_info(TOKENS, TensorProto.INT64, ["texts", "tokens"])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=8)
        return bytes(model.SerializeToString())

    def _product(self, steps: str, step: Any, zero: Any, name: str, bias: Any = "") -> str:
        if f"{name}.weight_quantized" in self._weights:
            matrix, scales = (self._weights[f"{name}.weight_{x}"] for x in ("quantized", "scale"))
        else:
            rows, scales = _quantised(self._weights[f"{name}.weight"], _WEIGHT_STEPS)
            matrix = rows.T
        inputs = (steps, matrix, step, scales, zero, "", bias)
        return self.node("MatMulIntegerToFloat", *inputs, domain=FUSED)

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _quantised(matrix: NDArray[Any], steps: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row in whole steps, and the size of its step."""
    floats = matrix.astype(np.float32)
    scales = np.maximum(np.maximum(floats.max(axis=1), -floats.min(axis=1)), 1e-12) / steps
    floats /= scales[:, None]
    return np.rint(floats, out=floats).astype(np.int8), scales
