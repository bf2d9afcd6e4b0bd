"""The sentence encoder: int8 MiniLM on onnxruntime."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray

from cpcore.spec.errors import EncoderError

# No text this long has fewer than 128 tokens in practice, and tokenising the rest is wasted.
_MOST_CHARACTERS = 2_048
TYPICAL_CHARACTERS = 600  # in 128 tokens of English


@dataclass(frozen=True)
class EncoderSpec:
    """Names an encoder's files exactly, so a saved model always meets the same weights."""

    repository: str
    revision: str
    weights: str
    sha256: str
    max_tokens: int


MINILM = EncoderSpec(
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    weights="onnx/model_quantized.onnx",
    sha256="afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    max_tokens=128,
)


class Encoder:
    def __init__(self, spec: EncoderSpec) -> None:
        weights, tokenizer = download_encoder(spec)
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(spec.max_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._width = self._session.get_outputs()[0].shape[-1]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        # One text a call: quantisation is dynamic, so a batch would change its members' vectors.
        with ThreadPoolExecutor(cpu_count()) as pool:
            vectors = list(pool.map(self._encode_one, texts))
        return np.array(vectors, np.float32).reshape(len(texts), self._width)

    def _encode_one(self, text: str) -> NDArray[np.float32]:
        tokens = np.array([self._tokenizer.encode(text.lstrip()[:_MOST_CHARACTERS]).ids], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)


@cache
def load_encoder(spec: EncoderSpec) -> Encoder:
    return Encoder(spec)


def download_encoder(spec: EncoderSpec) -> tuple[Path, Path]:
    """The weights and the tokenizer. Once they are in the hub's cache, no request is made."""
    from huggingface_hub import hf_hub_download

    try:
        weights, tokenizer = (
            Path(hf_hub_download(spec.repository, file, revision=spec.revision))
            for file in (spec.weights, "tokenizer.json")
        )
    except Exception as error:  # The hub's client raises its own, httpx's and the system's errors.
        raise EncoderError(
            f"Cannot download the encoder {spec.repository} ({type(error).__name__}). Run "
            "`cpcore download` where huggingface.co can be reached and point HF_HOME at a copy of "
            "that cache, or fit with --preset lexical, which needs no download."
        ) from error
    if hashlib.sha256(weights.read_bytes()).hexdigest() != spec.sha256:
        raise EncoderError(
            f"The encoder's weights are damaged or changed. Delete {weights.resolve()} and run "
            "`cpcore download`."
        )
    return weights, tokenizer
