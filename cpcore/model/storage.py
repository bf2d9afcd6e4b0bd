"""The saved model: a folder with `model.json` and Parquet tables. Nothing in it is code."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.io.outputs import replacing
from cpcore.io.writers import rows_a_group
from cpcore.model.fitted import About, Model
from cpcore.model.migrations import MIGRATIONS
from cpcore.spec.errors import InputError, ModelError
from cpcore.text.arrays import Tables

FORMAT = 2
MANIFEST = "model.json"
_TABLES = frozenset(
    {"vocabulary", "rules", "classifiers", "cues", "answers", "boilerplate", "thresholds"}
    | {f"analyser_{name}" for name in ("forms", "phrases", "language")}
    | {f"student_{name}" for name in ("idf", "terms", "reach", "head", "familiar", "gate")}
)


def check_model_path(folder: Path) -> None:
    """Saving replaces the folder, so it may hold nothing but an earlier model."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a model is a folder. Choose another path.")
    ours = {MANIFEST, ".DS_Store", *(f"{name}.parquet" for name in _TABLES)}
    present = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if foreign := sorted(present - ours if "analyser_forms.parquet" in present else present):
        raise InputError(
            f"{folder} holds {foreign[0]}, which is no part of a cpcore model. Move it, or choose "
            "another path."
        )


def save_model(model: Model, folder: Path) -> None:
    check_model_path(folder)
    tables = model.to_tables()
    about = tables.pop("about")["json"][0].as_py()
    with replacing(folder) as new:
        new.mkdir()
        digests = {"about": _about_digest(about, tables)}
        for name, table in tables.items():
            path = new / f"{name}.parquet"
            # Weights seldom repeat, and a dictionary of them only slows the reading.
            pq.write_table(
                table,
                path,
                compression="zstd",
                use_dictionary=False,
                row_group_size=rows_a_group(table),
            )
            digests[name] = _digest(path.read_bytes())
        manifest = {"cpcore_model_format": FORMAT, "about": json.loads(about), "sha256": digests}
        (new / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def load_model(folder: Path) -> Model:
    with _opened(folder, _TABLES) as tables:
        return Model.from_tables(tables)


def load_about(folder: Path) -> About:
    with _opened(folder, frozenset()) as tables:
        return About.from_table(tables["about"])


@contextmanager
def _opened(folder: Path, names: frozenset[str]) -> Iterator[Tables]:
    if not (folder / MANIFEST).is_file():
        inner = folder / "model"
        fix = (
            f"Did you mean {inner}?"
            if inner.is_dir()
            else "Name the folder that `cpcore fit` wrote."
        )
        raise ModelError(f"{folder} is not a cpcore model: it has no {MANIFEST}. {fix}")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if (found := manifest["cpcore_model_format"]) > FORMAT:
            raise ModelError(
                f"{folder} has model format {found}, which is newer than this cpcore's {FORMAT}. "
                "Upgrade cpcore, or fit again."
            )
        tables = _read_tables(folder, manifest, names)
        for earlier in range(found, FORMAT):
            tables = MIGRATIONS[earlier](tables)
        yield tables
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(
            f"The model in {folder} is damaged ({error}). Restore it from a copy, or fit again."
        ) from error


def model_version(folder: Path) -> str:
    """Names a saved model by its content: the manifest holds every table's digest."""
    return _digest((folder / MANIFEST).read_bytes())[:12]


def _read_tables(folder: Path, manifest: dict[str, Any], names: frozenset[str]) -> Tables:
    digests, about = manifest["sha256"], json.dumps(manifest["about"])
    if _about_digest(about, _TABLES.intersection(digests)) != digests["about"]:
        raise ValueError(f"{MANIFEST} has changed since it was saved")
    tables = {"about": pa.table({"json": [about]})}
    for name in names.intersection(digests):
        content = (folder / f"{name}.parquet").read_bytes()
        if _digest(content) != digests[name]:
            raise ValueError(f"{name}.parquet has changed since it was saved")
        tables[name] = pq.ParquetFile(pa.BufferReader(content)).read()
    return tables


def _about_digest(about: str, tables: Iterable[str]) -> str:
    """Covers the list of tables too, since a model with one missing may still open."""
    return _digest("\n".join([about, *sorted(tables)]).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
