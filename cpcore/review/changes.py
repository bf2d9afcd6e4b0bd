"""`cpcore diff`: what moved between two runs."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from cpcore.corpus.documents import refuse_duplicate_ids
from cpcore.corpus.predictions import read_predictions
from cpcore.spec.errors import InputError

MOVED = pa.schema({"id": pa.string(), "before": pa.string(), "after": pa.string()})


class Move(NamedTuple):
    before: str  # "" for no label
    after: str
    documents: int
    example: str  # an id


@dataclass(frozen=True)
class Changes:
    shared: int
    only_before: int
    only_after: int
    moved: pa.Table  # of MOVED

    @property
    def moves(self) -> list[Move]:
        """The commonest first."""
        ids, *sides = (column.to_pylist() for column in self.moved.columns)
        pairs = list(zip(*sides, strict=True))
        first = dict(zip(reversed(pairs), reversed(ids), strict=True))
        ranked = Counter(pairs).most_common()
        return [Move(old, new, count, first[old, new]) for (old, new), count in ranked]


def predictions_in(path: Path) -> Path:
    """A file, or a run's folder."""
    return path / "predictions.parquet" if path.is_dir() else path


def compare(before: Path, after: Path) -> Changes:
    old, new = map(_labels, (before, after))
    if not (shared := [id_ for id_ in new if id_ in old]):
        raise InputError(f"{before} and {after} have no id in common. Give runs on one corpus.")
    moved = [
        {"id": id_, "before": ", ".join(old[id_]), "after": ", ".join(new[id_])}
        for id_ in shared
        if old[id_] != new[id_]
    ]
    count = len(shared)
    return Changes(count, len(old) - count, len(new) - count, pa.Table.from_pylist(moved, MOVED))


def _labels(path: Path) -> dict[str, tuple[str, ...]]:
    rows = [(row.id, tuple(sorted(row.labels))) for row in read_predictions(predictions_in(path))]
    refuse_duplicate_ids(pa.chunked_array([[id_ for id_, _ in rows]], pa.string()))
    return dict(rows)
