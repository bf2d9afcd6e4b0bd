"""The judge's graph: DeBERTa v3 (He et al., 2021), with a classifier on its first token."""

import numpy as np

from cpcore.neural.graph import FUSED, TOKENS, Graph, Weights
from cpcore.text.arrays import Floats, Integers

_LAYERS, _HEADS, _HEAD_WIDTH = 12, 6, 64
_EPSILON = 1e-7
_BUCKETS, _MOST_TOKENS = 256, 512
_SCALE = np.float32((3 * _HEAD_WIDTH) ** -0.5)  # Three scores are summed.


def deberta_graph(weights: Weights) -> bytes:
    """From texts by tokens, to terms whose sum is each text's log odds of entailment."""
    graph = Graph(weights, _EPSILON)
    words = graph.look_up("deberta.embeddings.word_embeddings", TOKENS)
    hidden = graph.normalised(words, "deberta.embeddings")
    attention = _Attention(graph)
    for number in range(_LAYERS):
        layer = f"deberta.encoder.layer.{number}"
        attended = attention.of(hidden, f"{layer}.attention.self")
        if number == _LAYERS - 1:
            attended, hidden = (graph.node("Slice", x, [0], [1], [1]) for x in (attended, hidden))
        hidden = graph.after_attention(attended, hidden, layer)
    pooled = graph.node("Gelu", graph.dense(hidden, "pooler.dense")[0], domain=FUSED)
    # A floating-point product would round differently with the size of the batch.
    (entailed, not_entailed), bias = (graph.floats(f"classifier.{x}") for x in ("weight", "bias"))
    terms = graph.node("Mul", pooled, entailed - not_entailed)
    return graph.serialised(
        graph.node("Add", terms, (bias[0] - bias[1]) / np.float32(len(entailed)))
    )


class _Attention:
    """Disentangled attention: content to content, content to position, position to content."""

    def __init__(self, graph: Graph) -> None:
        self._graph, node = graph, graph.node
        table = graph.floats("deberta.encoder.rel_embeddings.weight")
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + _EPSILON)
        scale, bias = (graph.floats(f"deberta.encoder.LayerNorm.{x}") for x in ("weight", "bias"))
        self._positions = table * scale + bias
        self._length = length = node("Shape", TOKENS, start=1)
        # The distances from -length up to length, within those from -512 up to 512.
        self._span = node("Sub", [_MOST_TOKENS], length), node("Add", [_MOST_TOKENS], length)
        narrower = node("Sub", node("Mul", length, [2]), [1])
        self._skewed_shape = node("Concat", [0, 0, -1], narrower, axis=0)
        distances = np.arange(-_MOST_TOKENS, _MOST_TOKENS)
        self._forwards, self._backwards = (
            node("Slice", _buckets(sign * distances), *self._span) for sign in (1, -1)
        )

    def of(self, hidden: str, name: str) -> str:
        node = self._graph.node
        roles = [f"{name}.{role}_proj" for role in ("query", "key", "value")]
        query, key, value = self._graph.dense(hidden, *roles)
        to_position = self._by_distance(query, roles[1], self._backwards)
        from_position = self._by_distance(key, roles[0], self._forwards)
        bias = node("Add", to_position, node("Transpose", from_position, perm=[0, 1, 3, 2]))
        options = {"domain": FUSED, "num_heads": _HEADS, "scale": float(_SCALE)}
        return node("MultiHeadAttention", query, key, value, "", "", bias, **options)

    def _by_distance(self, content: str, projection: str, buckets: str) -> str:
        """Texts by heads by tokens by tokens: each token against its distance to each other."""
        node = self._graph.node
        heads = node("Reshape", content, [0, 0, _HEADS, _HEAD_WIDTH])
        # The projected positions are constants, so they are worked out here and not in each call.
        table = node("Gather", self._projected(projection), buckets, axis=1)
        scores = node(
            "FusedMatMul",
            node("Transpose", heads, perm=[0, 2, 1, 3]),
            table,
            transB=1,
            domain=FUSED,
        )
        # Reading the rows one shorter shifts each by one, which lines up equal distances.
        flat = node("Slice", node("Reshape", scores, [0, 0, -1]), self._length, [2**62], [2])
        return node("Slice", node("Reshape", flat, self._skewed_shape), [0], self._length, [3])

    def _projected(self, name: str) -> Floats:
        weight, bias = (self._graph.floats(f"{name}.{part}") for part in ("weight", "bias"))
        # In double precision, so that the count of BLAS threads cannot show in the result.
        table = _SCALE * (self._positions.astype(np.float64) @ weight.T + bias)
        return table.reshape(-1, _HEADS, _HEAD_WIDTH).transpose(1, 0, 2).astype(np.float32)


def _buckets(distances: Integers) -> Integers:
    """Rows of the position table: one for each near distance, and logarithmic beyond."""
    near, size = _BUCKETS // 2, np.abs(distances)
    growth = np.log(np.maximum(size, near) / near) / np.log((_MOST_TOKENS - 1) / near)
    far = np.sign(distances) * (np.ceil(growth * (near - 1)) + near)
    buckets = np.where(size <= near, distances, far) + _BUCKETS
    return np.asarray(np.clip(buckets, 0, 2 * _BUCKETS - 1), np.int64)
