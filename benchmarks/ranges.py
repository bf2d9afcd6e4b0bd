"""Print the range of each dense layer's input in the English encoder, for `neural/bert.py`.

Nine in ten texts stay within each bound. The texts are WordNet's definitions.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper

from cpcore.neural.bert import DENSE_INPUTS, ENGLISH_RANGES, dense_layers
from cpcore.neural.files import MINILM, download
from cpcore.neural.runtimes import Network, load_tokenizer
from cpcore.text.arrays import Floats
from examples.glosses import glosses

_TEXTS, _WITHIN = 400, 0.9


def measure_ranges() -> Floats:
    """Layers by dense inputs by the two bounds."""
    folder = download(MINILM)
    published = onnx.load(folder / MINILM.weights)
    products = dense_layers(published.graph)
    unquantised = {node.output[0]: node.input[0] for node in published.graph.node if node.input}
    del published.graph.output[:]
    for number in range(len(ENGLISH_RANGES)):
        for name in DENSE_INPUTS:
            values = unquantised[products[f"encoder.layer.{number}.{name}"].input[0]]
            output = helper.make_tensor_value_info(values, TensorProto.FLOAT, None)
            published.graph.output.append(output)
    network = Network(published.SerializeToString())
    tokenizer = load_tokenizer(folder, MINILM.max_tokens)
    texts = (np.array([tokenizer.encode(row["text"]).ids]) for row in glosses(_TEXTS))
    sizes = [[(-each.min(), each.max()) for each in network.outputs(tokens)] for tokens in texts]
    bounds = np.quantile(sizes, _WITHIN, axis=0) * [-1, 1]
    return np.asarray(bounds.round(1).reshape(len(ENGLISH_RANGES), -1, 2))


if __name__ == "__main__":
    for layer in measure_ranges().tolist():
        print(f"    {tuple(map(tuple, layer))},")
