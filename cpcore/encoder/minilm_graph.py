"""The default encoder's weights, in a graph that is safe to batch, which short texts need.

Its own graph quantises each layer's input by that input's range, so a batch changes its members'
vectors. This one has fixed ranges and onnxruntime's fused operators. It takes no padding.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_HEADS = 12
_FUSED = "com.microsoft"
# Each layer's inputs: of the attention, of its output, and of the two feed-forward steps.
# Nine in ten of 400 texts from WordNet's definitions stayed within each bound.
_RANGES = (
    ((-2.5, 6.3), (-2.8, 1.8), (-6.1, 28.4), (-0.2, 24.8)),
    ((-4.1, 8.1), (-2.2, 2.2), (-7.7, 30.3), (-0.2, 20.4)),
    ((-4.8, 8.0), (-1.8, 1.9), (-12.5, 27.7), (-0.2, 17.5)),
    ((-4.8, 9.7), (-1.9, 1.8), (-14.0, 28.8), (-0.2, 13.7)),
    ((-5.4, 10.5), (-2.3, 2.2), (-11.9, 21.6), (-0.2, 6.0)),
    ((-5.1, 9.8), (-2.6, 2.5), (-11.8, 12.5), (-0.2, 4.9)),
)


def build_graph(weights: Path) -> bytes:
    """From `input_ids`, texts by tokens, to each token's vector."""
    bert = _Bert(onnx.load(weights).graph)
    hidden = bert.embed("input_ids")
    for number, ranges in enumerate(_RANGES):
        hidden = bert.layer(hidden, f"encoder.layer.{number}", ranges)
    graph = helper.make_graph(
        bert.nodes,
        "minilm",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info(hidden, TensorProto.FLOAT, None)],
        bert.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return bytes(
        helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()
    )


class _Bert:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, source: onnx.GraphProto) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._arrays = {each.name: numpy_helper.to_array(each) for each in source.initializer}
        # The export numbered its matrices, so only the nodes tell which is which.
        self._matrices = {
            ".".join(node.name.split("/")[1:-1]): node.input[1].removesuffix("_quantized")
            for node in source.node
            if node.op_type == "MatMulInteger"
        }

    def embed(self, ids: str) -> str:
        def look_up(kind: str, rows: Any) -> str:
            name = f"embeddings.{kind}_embeddings.weight"
            found = self._node("Gather", self._arrays[f"{name}_quantized"], rows)
            scale, zero = (self._arrays[f"{name}_{part}"] for part in ("scale", "zero_point"))
            return self._node("DequantizeLinear", found, scale, zero)

        length = self._node("Squeeze", self._node("Shape", ids, start=1))
        positions = self._node("Range", np.int64(0), length, np.int64(1))
        places = self._node("Add", look_up("position", positions), look_up("token_type", [0]))
        return self._normalised_sum(look_up("word", ids), places, "embeddings")

    def layer(self, hidden: str, name: str, ranges: tuple[tuple[float, float], ...]) -> str:
        roles = (f"{name}.attention.self.{role}" for role in ("query", "key", "value"))
        projected = self._dense(hidden, ranges[0], *roles)
        attended = self._node("MultiHeadAttention", *projected, domain=_FUSED, num_heads=_HEADS)
        [attended] = self._dense(attended, ranges[1], f"{name}.attention.output.dense")
        hidden = self._normalised_sum(attended, hidden, f"{name}.attention.output")
        [wide] = self._dense(hidden, ranges[2], f"{name}.intermediate.dense")
        wide = self._node("Gelu", wide, domain=_FUSED)
        [narrow] = self._dense(wide, ranges[3], f"{name}.output.dense")
        return self._normalised_sum(narrow, hidden, f"{name}.output")

    def _dense(self, values: str, bounds: tuple[float, float], *names: str) -> list[str]:
        step = np.float32((bounds[1] - bounds[0]) / 255)
        zero = np.uint8(round(-bounds[0] / step))
        steps = self._node("QuantizeLinear", values, step, zero)
        products = []
        for name in names:
            matrix, bias = self._matrices[name], self._arrays[f"{name}.bias"]
            weights, scales = (self._arrays[f"{matrix}_{part}"] for part in ("quantized", "scale"))
            inputs = (steps, weights, step, scales, zero, "", bias)
            products.append(self._node("MatMulIntegerToFloat", *inputs, domain=_FUSED))
        return products

    def _normalised_sum(self, first: str, second: str, name: str) -> str:
        scale, bias = (self._arrays[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, scale, bias, epsilon=1e-12)

    def _node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
