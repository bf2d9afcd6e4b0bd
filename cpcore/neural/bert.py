"""The graphs of the two default encoders. Both are MiniLM (Wang et al., 2020), which is a BERT."""

from itertools import count, takewhile
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from cpcore.neural.graph import FUSED, TOKENS, Graph, Ranges, Weights

_HEADS = 12
_EPSILON = 1e-12
DENSE_INPUTS = (
    "attention.self.query",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
# The English encoder's, for each layer. `python -m benchmarks.ranges` prints them.
ENGLISH_RANGES = (
    ((-2.5, 6.3), (-2.8, 1.8), (-6.1, 28.4), (-0.2, 24.8)),
    ((-4.1, 8.1), (-2.2, 2.2), (-7.7, 30.3), (-0.2, 20.4)),
    ((-4.8, 8.0), (-1.8, 1.9), (-12.5, 27.7), (-0.2, 17.5)),
    ((-4.8, 9.7), (-1.9, 1.8), (-14.0, 28.8), (-0.2, 13.7)),
    ((-5.4, 10.5), (-2.3, 2.2), (-11.9, 21.6), (-0.2, 6.0)),
    ((-5.1, 9.8), (-2.6, 2.5), (-11.8, 12.5), (-0.2, 4.9)),
)


def bert_graph(weights: Weights, ranges: Ranges | None = None) -> bytes:
    """From texts by tokens, to each token's vector."""
    graph = Graph(weights, _EPSILON, ranges)
    positions = graph.node("Range", np.int64(0), graph.length(), np.int64(1))
    words, places, kind = (
        graph.look_up(f"embeddings.{table}_embeddings", rows)
        for table, rows in (("word", TOKENS), ("position", positions), ("token_type", [0]))
    )
    hidden = graph.normalised(
        graph.node("Add", words, graph.node("Add", places, kind)), "embeddings"
    )
    layers = (f"encoder.layer.{number}" for number in count())
    for layer in takewhile(lambda each: f"{each}.output.dense.bias" in weights, layers):
        roles = (f"{layer}.attention.self.{role}" for role in ("query", "key", "value"))
        projected = graph.dense(hidden, *roles)
        attended = graph.node("MultiHeadAttention", *projected, domain=FUSED, num_heads=_HEADS)
        hidden = graph.after_attention(attended, hidden, layer)
    return graph.serialised(hidden)


def english_graph(published: Path) -> bytes:
    """From the published ONNX file, whose weights are in 8 bits already."""
    source = onnx.load(published).graph
    weights = {each.name: numpy_helper.to_array(each) for each in source.initializer}
    for name, product in dense_layers(source).items():
        matrix = product.input[1].removesuffix("_quantized")
        for part in ("quantized", "scale"):
            weights[f"{name}.weight_{part}"] = weights[f"{matrix}_{part}"]
    ranges = {
        f"encoder.layer.{number}.{name}": bounds
        for number, layer in enumerate(ENGLISH_RANGES)
        for name, bounds in zip(DENSE_INPUTS, layer, strict=True)
    }
    return bert_graph(weights, ranges)


def dense_layers(published: onnx.GraphProto) -> dict[str, onnx.NodeProto]:
    """By name. The export numbered its matrices, so only the nodes tell which is which."""
    products = (node for node in published.node if node.op_type == "MatMulInteger")
    return {".".join(node.name.split("/")[1:-1]): node for node in products}
