"""Find a network's files, on the model hub or in a folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cpcore.spec.errors import EncoderError
from cpcore.text.languages import ENGLISH

MAX_TOKENS = 128
_SETTINGS_FILES = ["*.json", "*.txt", "*.model", "[0-9]_*/*"]
# In order of choice. Pickled weights are never opened.
_WEIGHTS = ("model.safetensors", "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


@dataclass(frozen=True)
class NetworkSpec:
    """Names a network's files exactly, so a saved model always meets the same weights."""

    repository: str  # or a folder, which has no revision
    revision: str
    weights: str
    sha256: str
    max_tokens: int = MAX_TOKENS

    @property
    def is_onnx(self) -> bool:
        return self.weights.endswith(".onnx")


MINILM = NetworkSpec(
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    weights="onnx/model_quantized.onnx",
    sha256="afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
MULTILINGUAL = NetworkSpec(
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    weights="model.safetensors",
    sha256="eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
)
JUDGE = NetworkSpec(
    repository="MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
    revision="262ae02f29173eec1c250f90804dc7edc677dcff",
    weights="model.safetensors",
    sha256="56b89067a4e60362f498f39b7067020911618fad37d64fa23a5f959a04fd4080",
    max_tokens=512,
)


def find_encoder(name: str | None, language: str = ENGLISH) -> NetworkSpec:
    """`name` is a folder or a name on the hub. None is the default for the language."""
    if not name:
        return MINILM if language == ENGLISH else MULTILINGUAL
    if own := {spec.repository: spec for spec in (MINILM, MULTILINGUAL)}.get(name):
        return own
    if (folder := Path(name).expanduser()).is_dir():
        return _describe(str(folder.resolve()), "", folder)
    if folder.is_absolute() or name.startswith((".", "~")):
        raise EncoderError(f"The encoder's folder {name} does not exist. Check the path.")
    return _find_on_hub(name)


def download(spec: NetworkSpec) -> Path:
    """Its folder. Once the files are in the hub's cache, no request is made."""
    folder = _fetch(spec) if spec.revision else Path(spec.repository)
    if not (weights := folder / spec.weights).is_file():
        raise EncoderError(f"The model needs the encoder that was in {folder}. Put it back there.")
    if _digest(weights) != spec.sha256:
        fix = (
            f"Delete {weights.resolve()} and run `cpcore download`."
            if spec.revision
            else f"Restore {weights}, or fit again."
        )
        raise EncoderError(f"The weights of {spec.repository} are damaged or changed. {fix}")
    return folder


def check_available(name: str, spec: NetworkSpec | None = None) -> str:
    """Where the network would come from. Nothing is downloaded."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if spec and not spec.revision:
        return f"The encoder is in {download(spec)}."
    if not spec and (Path(name).is_absolute() or Path(name).is_dir()):
        return f"The encoder is in {find_encoder(name).repository}."
    file, revision = (spec.weights, spec.revision) if spec else ("config.json", None)
    if isinstance(try_to_load_from_cache(name, file, revision=revision), str):
        return f"{name} is downloaded."
    with _explained(name):
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=5)
    return f"{name} can be downloaded."


@cache
def _find_on_hub(name: str) -> NetworkSpec:
    from huggingface_hub import snapshot_download

    with _explained(name):
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=[*_SETTINGS_FILES, weights]))
            if (folder / weights).is_file():
                break
    # The hub's cache names a snapshot's folder after its commit.
    return _describe(name, folder.name, folder)


def _describe(repository: str, revision: str, folder: Path) -> NetworkSpec:
    for weights in _WEIGHTS:
        if (folder / weights).is_file():
            return NetworkSpec(repository, revision, weights, _digest(folder / weights))
    raise EncoderError(f"{repository} has none of {', '.join(_WEIGHTS)}. Name another encoder.")


def _fetch(spec: NetworkSpec) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    # The hub's client takes longer to import than a small batch takes to predict.
    folder = Path(
        HF_HUB_CACHE, f"models--{spec.repository.replace('/', '--')}/snapshots/{spec.revision}"
    )
    if all((folder / name).is_file() for name in (spec.weights, "tokenizer.json")):
        return folder
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

    name, revision = spec.repository, spec.revision
    with _explained(name):
        if spec.is_onnx or spec in {MULTILINGUAL, JUDGE}:
            hf_hub_download(name, spec.weights, revision=revision)
            return Path(hf_hub_download(name, "tokenizer.json", revision=revision)).parent
        if not isinstance(try_to_load_from_cache(name, spec.weights, revision=revision), str):
            # The weights come last, so that their presence means a whole download.
            snapshot_download(name, revision=revision, allow_patterns=_SETTINGS_FILES)
        return Path(hf_hub_download(name, spec.weights, revision=revision)).parent


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client raises its own, httpx's and the system's errors.
        raise EncoderError(
            f"Cannot download the model {name} ({type(error).__name__}). Check its name, or run "
            "`cpcore download` where huggingface.co can be reached and point HF_HOME at a copy of "
            "that cache, or fit with --preset lexical, which needs no download."
        ) from error


def _digest(path: Path) -> str:
    found = path.stat()
    return _digest_once(path, found.st_size, found.st_ctime_ns)


@cache
def _digest_once(path: Path, _size: int, _changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
