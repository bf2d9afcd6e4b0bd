"""The predictions table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from cpcore.corpus.columns import Columns
from cpcore.corpus.documents import as_text
from cpcore.corpus.formats import read_rows
from cpcore.corpus.gold import labels_in
from cpcore.corpus.writers import unescape_formula
from cpcore.spec.decoding import suffix_of

DECIMALS = 6
EVIDENCE = pa.struct({"term": pa.string(), "kind": pa.string(), "weight": pa.float64()})
PREDICTIONS = pa.schema(
    {
        "id": pa.string(),
        "best": pa.string(),
        "label": pa.string(),
        "labels": pa.list_(pa.string()),
        "score": pa.float64(),
        "evidence": pa.list_(EVIDENCE),
        "path": pa.list_(pa.string()),
    }
)


class Verdict(NamedTuple):
    """The part of a prediction that is scored. A null is empty."""

    id: str
    best: str
    label: str
    labels: list[str]


def read_predictions(path: Path) -> Iterator[Verdict]:
    names = ("id", "best", "label")
    mend = "Give the predictions first, then the documents."
    unescape = unescape_formula if suffix_of(path) == ".csv" else str
    for row in read_rows(path, Columns(dict.fromkeys(names, mend), ("labels",))):
        id_, best, label = (unescape(as_text(row[name])) for name in names)
        yield Verdict(id_, best, label, labels_in(row.get("labels", [label]), label.__eq__))


def verdicts(batches: Iterable[pa.Table]) -> list[Verdict]:
    """What `read_predictions` would give for these."""
    rows = (row for batch in batches for row in batch.select(Verdict._fields).to_pylist())
    return [
        Verdict(row["id"], row["best"] or "", row["label"] or "", row["labels"]) for row in rows
    ]
