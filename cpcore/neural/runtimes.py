"""Run a network. An encoder's runtime is a function from texts to their vectors."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from cpcore.cache import cached
from cpcore.cores import blocks
from cpcore.neural.files import JUDGE, MINILM, MULTILINGUAL, NetworkSpec
from cpcore.spec.errors import EncoderError
from cpcore.text.arrays import Floats, Integers

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Runtime: TypeAlias = Callable[[Sequence[str]], Sequence[Floats]]

BATCH_TOKENS = 512  # A larger batch falls out of the processor's cache.


class Network:
    """A graph on onnxruntime, on the calling thread."""

    def __init__(self, graph: Path | bytes) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # That fused kernel takes five times as long as the two that it replaces.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._wanted = [each.name for each in self._session.get_inputs()]

    def outputs(self, tokens: Integers) -> list[Floats]:
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return list(self._session.run(None, {name: inputs[name] for name in self._wanted}))

    def run(self, tokens: Sequence[Sequence[int]], batch_tokens: int) -> list[Floats]:
        """Each text's first output, averaged over its tokens. A batch has texts of one length."""
        vectors: dict[int, Floats] = {}
        for rows in _batches(list(map(len, tokens)), batch_tokens):
            outputs = self.outputs(np.array([tokens[row] for row in rows], np.int64))[0]
            means = (np.atleast_2d(output).mean(axis=0) for output in outputs)
            vectors.update(zip(rows, means, strict=True))
        return [vectors[row] for row in range(len(tokens))]


def load_tokenizer(folder: Path, max_tokens: int) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


def own_graph(spec: NetworkSpec, folder: Path) -> bytes:
    """cpcore's graph of one of its three default networks."""

    def build() -> bytes:
        from safetensors.numpy import load_file

        from cpcore.neural import bert, deberta  # onnx is slow to import.

        if spec.is_onnx:
            return bert.english_graph(folder / spec.weights)
        graph_of = deberta.deberta_graph if spec == JUDGE else bert.bert_graph
        return graph_of(load_file(folder / spec.weights))

    return cached(f"{spec.sha256[:16]}.onnx", spec.sha256, build)


def runtime_for(spec: NetworkSpec, folder: Path) -> Runtime:
    """Under each, a text's vector is the same whatever texts come with it."""
    if spec.sha256 in {MINILM.sha256, MULTILINGUAL.sha256}:
        return on_onnxruntime(spec, folder, own_graph(spec, folder), BATCH_TOKENS)
    if spec.is_onnx:
        # Another graph may quantise by the batch's range, or round with its size.
        return on_onnxruntime(spec, folder, folder / spec.weights, batch_tokens=1)
    return on_sentence_transformers(spec, folder)


def on_onnxruntime(
    spec: NetworkSpec, folder: Path, graph: Path | bytes, batch_tokens: int
) -> Runtime:
    tokenizer, network = load_tokenizer(folder, spec.max_tokens), Network(graph)
    return lambda texts: network.run([tokenizer.encode(text).ids for text in texts], batch_tokens)


def on_sentence_transformers(spec: NetworkSpec, folder: Path) -> Runtime:
    try:
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise EncoderError(
            f"The encoder {spec.repository} needs sentence-transformers. Install it with "
            "pip install 'cpcore[sentence-transformers]'."
        ) from error
    logging.disable_progress_bar()
    # By default, transformers may fetch kernels from the hub and run them.
    options = {"use_kernels": False, "dtype": torch.float32}
    model = SentenceTransformer(
        str(folder), device="cpu", local_files_only=True, model_kwargs=options
    ).eval()
    model.max_seq_length = min(model.max_seq_length or spec.max_tokens, spec.max_tokens)
    prompt = model.prompts.get(model.default_prompt_name)
    tokenising = Lock()

    def run(text: str) -> Floats:
        # OpenMP counts for each thread, and its rounding changes with the count.
        torch.set_num_threads(1)
        with tokenising:
            features = model.preprocess([text], prompt=prompt)
        with torch.inference_mode():
            return np.asarray(model(features)["sentence_embedding"][0].numpy())

    return lambda texts: list(map(run, texts))


def _batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    for length, rows in by_length.items():
        yield from (rows[own] for own in blocks(len(rows), max(tokens // max(length, 1), 1)))
