"""Artifacts on any fsspec file system.

An artifact is a folder `STAGE/KEY`. Each shard writes its Parquet parts and then a receipt.
The manifest comes last, so an artifact with no manifest is not done.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.io.storage import Folder
from cpcore.io.writers import rows_a_group
from cpcore.pipeline.job import Shard
from cpcore.spec.errors import InputError
from cpcore.text.arrays import Tables

Output: TypeAlias = Iterable[tuple[str, pa.Table]]  # a name that comes again appends to its table

_MANIFEST = "manifest.json"
_KEY = re.compile("[0-9a-f]{24}")


@dataclass(frozen=True)
class Part:
    table: str
    file: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Artifact:
    """A finished stage's tables."""

    folder: Folder
    parts: tuple[Part, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.parts).encode()).hexdigest()

    def table(self, name: str) -> pa.Table:
        """A row group at a time, since reading several at once holds them all twice over."""
        return pa.concat_tables(self.batches(name))

    def tables(self) -> Tables:
        return {name: self.table(name) for name in dict.fromkeys(part.table for part in self.parts)}

    def rows(self, name: str) -> int:
        return sum(file.metadata.num_rows for file in self._open(name))

    def batches(self, name: str, shard: Shard | None = None) -> Iterator[pa.Table]:
        """The table as it was written, a piece at a time. A shard gets its span of each part."""
        shard = shard or Shard()
        for file in self._open(name):
            for group in shard.track(shard.span(file.num_row_groups)):
                yield file.read_row_group(group)

    def _open(self, name: str) -> Iterator[pq.ParquetFile]:
        for part in self.parts:
            if part.table == name:
                with self.folder.open(part.file) as file:
                    yield pq.ParquetFile(file)


class Store:
    def __init__(self, url: str) -> None:
        self._root = Folder(url)

    def finished(self, key: str) -> Artifact | None:
        parts = _read_list(self._root / key, _MANIFEST)
        return None if parts is None else Artifact(self._root / key, parts)

    def keep_only(self, kept: Iterable[Artifact]) -> None:
        """Delete all other artifacts. They hold the text of documents that may be gone."""
        urls = {artifact.folder.url for artifact in kept}
        for stage in (self._root / name for name in self._root.names() if name.isidentifier()):
            for key in filter(_KEY.fullmatch, stage.names()):
                if (stage / key).url not in urls:
                    stage.remove(key)

    def has_shard(self, key: str, shard: Shard) -> bool:
        return _read_list(self._root / key, f"{_name(shard)}.json") is not None

    def write_shard(self, key: str, shard: Shard, output: Output) -> None:
        folder = self._root / key
        writers: dict[str, pq.ParquetWriter] = {}
        with ExitStack() as stack:
            for name, table in output:
                if name not in writers:
                    file = stack.enter_context(folder.creating(f"{name}-{_name(shard)}.parquet"))
                    writers[name] = stack.enter_context(
                        pq.ParquetWriter(file, table.schema, use_dictionary=False)
                    )
                writers[name].write_table(table, rows_a_group(table))
        parts = [_describe(folder, name, f"{name}-{_name(shard)}.parquet") for name in writers]
        folder.write_json(f"{_name(shard)}.json", list(map(vars, parts)))

    def shard(self, key: str, shard: Shard) -> Artifact:
        """One shard's own tables."""
        parts = _read_list(self._root / key, f"{_name(shard)}.json")
        if parts is None:
            raise InputError(
                f"Shard {shard.number} of {key} is gone from the work folder. Run again."
            )
        return Artifact(self._root / key, parts)

    def finish(self, key: str, shards: int) -> Artifact:
        each = (self.shard(key, Shard(number, shards)) for number in range(shards))
        parts = tuple(part for shard in each for part in shard.parts)
        (self._root / key).write_json(_MANIFEST, list(map(vars, parts)))
        return Artifact(self._root / key, parts)


def _describe(folder: Folder, table: str, name: str) -> Part:
    digest = hashlib.sha256()
    with folder.open(name) as file:
        while block := file.read(1 << 20):
            digest.update(block)
        return Part(table, name, file.tell(), digest.hexdigest())


def _read_list(folder: Folder, name: str) -> tuple[Part, ...] | None:
    """A receipt or a manifest, unless it or one of its parts is missing or cut short."""
    try:
        parts = tuple(Part(**part) for part in json.loads(folder.read(name)))
        whole = all(folder.size(part.file) == part.size for part in parts)
    except (FileNotFoundError, ValueError):
        return None
    return parts if whole else None


def _name(shard: Shard) -> str:
    return f"{shard.number:04}-of-{shard.count:04}"
