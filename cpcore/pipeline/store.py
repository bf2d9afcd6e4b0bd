"""Artifacts on any fsspec file system.

An artifact is a folder `STAGE/KEY`. Each shard writes its Parquet parts and then a receipt.
The manifest comes last, so an artifact with no manifest is not done.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, TypeAlias
from uuid import uuid4

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.pipeline.job import Shard
from cpcore.spec.errors import InputError
from cpcore.text.arrays import Tables

Output: TypeAlias = Iterable[tuple[str, pa.Table]]  # a name that comes again appends to its table

_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Part:
    table: str
    file: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Artifact:
    """A finished stage's tables."""

    files: fsspec.AbstractFileSystem
    folder: str
    parts: tuple[Part, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.parts).encode()).hexdigest()

    def table(self, name: str) -> pa.Table:
        return pa.concat_tables(file.read() for file in self._open(name))

    def tables(self) -> Tables:
        return {name: self.table(name) for name in dict.fromkeys(part.table for part in self.parts)}

    def batches(self, name: str, shard: Shard | None = None) -> Iterator[pa.Table]:
        """The table as it was written, a piece at a time. A shard gets its span of each part."""
        shard = shard or Shard()
        for file in self._open(name):
            for group in shard.track(shard.span(file.num_row_groups)):
                yield file.read_row_group(group)

    def _open(self, name: str) -> Iterator[pq.ParquetFile]:
        for part in self.parts:
            if part.table == name:
                with self.files.open(f"{self.folder}/{part.file}") as file:
                    yield pq.ParquetFile(file)


class Store:
    def __init__(self, url: str) -> None:
        try:
            self._files, self._root = fsspec.url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise InputError(f"Cannot open the work folder: {error}. Check --work-dir.") from error

    def finished(self, key: str) -> Artifact | None:
        parts = self._read_list(key, _MANIFEST)
        return None if parts is None else Artifact(self._files, f"{self._root}/{key}", parts)

    def has_shard(self, key: str, shard: Shard) -> bool:
        return self._read_list(key, f"{_name(shard)}.json") is not None

    def write_shard(self, key: str, shard: Shard, output: Output) -> None:
        self._files.makedirs(f"{self._root}/{key}", exist_ok=True)
        writers: dict[str, pq.ParquetWriter] = {}
        with ExitStack() as stack:
            for name, table in output:
                if name not in writers:
                    file = stack.enter_context(
                        self._creating(key, f"{name}-{_name(shard)}.parquet")
                    )
                    writers[name] = stack.enter_context(pq.ParquetWriter(file, table.schema))
                writers[name].write_table(table)
        parts = [self._describe(key, name, f"{name}-{_name(shard)}.parquet") for name in writers]
        self._write_list(key, f"{_name(shard)}.json", parts)

    def finish(self, key: str, shards: int) -> Artifact:
        parts: list[Part] = []
        for number in range(shards):
            receipt = self._read_list(key, f"{_name(Shard(number, shards))}.json")
            if receipt is None:
                raise InputError(
                    f"Shard {number} of {key} is gone from the work folder. Run again."
                )
            parts.extend(receipt)
        self._write_list(key, _MANIFEST, parts)
        return Artifact(self._files, f"{self._root}/{key}", tuple(parts))

    @contextmanager
    def _creating(self, key: str, name: str) -> Iterator[IO[bytes]]:
        """A file that appears whole or not at all, even if two workers write it at once."""
        path = f"{self._root}/{key}/{name}"
        partial = f"{path}.{uuid4().hex}.partial"
        try:
            with self._files.open(partial, "wb") as file:
                yield file
            self._files.mv(partial, path)
        finally:
            if self._files.exists(partial):
                self._files.rm_file(partial)

    def _describe(self, key: str, table: str, name: str) -> Part:
        digest = hashlib.sha256()
        with self._files.open(f"{self._root}/{key}/{name}") as file:
            while block := file.read(1 << 20):
                digest.update(block)
            return Part(table, name, file.tell(), digest.hexdigest())

    def _write_list(self, key: str, name: str, parts: list[Part]) -> None:
        with self._creating(key, name) as file:
            file.write(json.dumps([vars(part) for part in parts], indent=1).encode())

    def _read_list(self, key: str, name: str) -> tuple[Part, ...] | None:
        """A receipt or a manifest, unless it or one of its parts is missing or cut short."""
        folder = f"{self._root}/{key}"
        try:
            parts = tuple(
                Part(**part) for part in json.loads(self._files.cat_file(f"{folder}/{name}"))
            )
            whole = all(self._files.size(f"{folder}/{part.file}") == part.size for part in parts)
        except (FileNotFoundError, ValueError):
            return None
        return parts if whole else None


def _name(shard: Shard) -> str:
    return f"{shard.number:04}-of-{shard.count:04}"
