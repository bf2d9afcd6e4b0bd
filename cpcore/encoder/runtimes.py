"""The two ways to run an encoder. Each gives a function from one text to its vector."""

import os
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TypeAlias

import numpy as np

from cpcore.encoder.files import EncoderSpec
from cpcore.spec.errors import EncoderError
from cpcore.text.arrays import Floats

Runtime: TypeAlias = Callable[[str], Floats]


def on_onnxruntime(spec: EncoderSpec, folder: Path) -> Runtime:
    """The mean of the tokens' vectors."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(spec.max_tokens)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / spec.weights, options, ["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def run(text: str) -> Floats:
        tokens = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        output = session.run(None, {name: inputs[name] for name in wanted})[0][0]
        return np.asarray(np.atleast_2d(output).mean(axis=0))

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

    return run
