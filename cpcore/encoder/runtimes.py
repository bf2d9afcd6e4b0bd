"""The two ways to run an encoder. Each gives a function from texts to their vectors."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import TypeAlias

import numpy as np

from cpcore.cache import cached
from cpcore.cores import blocks
from cpcore.encoder.files import MINILM, EncoderSpec
from cpcore.spec.errors import EncoderError
from cpcore.text.arrays import Floats, Integers

Runtime: TypeAlias = Callable[[Sequence[str]], Sequence[Floats]]

BATCH_TOKENS = 512  # A larger batch falls out of the processor's cache.


def runtime_for(spec: EncoderSpec, folder: Path) -> Runtime:
    """Under each, a text's vector is the same whatever texts come with it."""
    if spec.sha256 == MINILM.sha256:
        return on_onnxruntime(spec, folder, _minilm_graph(folder), BATCH_TOKENS)
    if spec.is_onnx:
        # Another graph may quantise by the batch's range, or round with its size.
        return on_onnxruntime(spec, folder, folder / spec.weights, batch_tokens=1)
    return on_sentence_transformers(spec, folder)


def on_onnxruntime(
    spec: EncoderSpec, folder: Path, graph: Path | bytes, batch_tokens: int
) -> Runtime:
    """The mean of the tokens' vectors. Only texts of one length share a batch."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(spec.max_tokens)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def run_batch(tokens: Integers) -> list[Floats]:
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        outputs = session.run(None, {name: inputs[name] for name in wanted})[0]
        return [np.atleast_2d(output).mean(axis=0) for output in outputs]

    def run(texts: Sequence[str]) -> list[Floats]:
        tokens = [tokenizer.encode(text).ids for text in texts]
        vectors: dict[int, Floats] = {}
        for rows in _batches(list(map(len, tokens)), batch_tokens):
            batch = np.array([tokens[row] for row in rows], np.int64)
            vectors.update(zip(rows, run_batch(batch), strict=True))
        return [vectors[row] for row in range(len(texts))]

    return run


def on_sentence_transformers(spec: EncoderSpec, folder: Path) -> Runtime:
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


def _minilm_graph(folder: Path) -> bytes:
    def build() -> bytes:
        from cpcore.encoder.minilm_graph import build_graph  # onnx is slow to import.

        return build_graph(folder / MINILM.weights)

    return cached("minilm.onnx", MINILM.sha256, build)


def _batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    for length, rows in by_length.items():
        yield from (rows[own] for own in blocks(len(rows), max(tokens // max(length, 1), 1)))
