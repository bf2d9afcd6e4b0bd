"""The predictions table, and its three file formats."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.corpus.documents import as_text
from cpcore.corpus.formats import Columns, read_rows
from cpcore.corpus.gold import labels_in
from cpcore.corpus.outputs import replacing
from cpcore.spec.errors import InputError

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

# A spreadsheet runs a cell that starts like this, unless an apostrophe goes first.
_FORMULA = re.compile(r"(?!-?\d+(\.\d+)?$)'*[=+\-@\t\r]")


class Verdict(NamedTuple):
    """The part of a prediction that is scored. A null is empty."""

    id: str
    best: str
    label: str
    labels: list[str]


def check_predictions_path(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        raise InputError(f"Cannot write predictions to {path}. Name a {', '.join(_WRITERS)} file.")


def write_predictions(batches: Iterable[pa.Table], path: Path) -> None:
    check_predictions_path(path)
    with replacing(path) as new:
        _WRITERS[path.suffix.lower()](batches, new)


def read_predictions(path: Path) -> Iterator[Verdict]:
    names = ("id", "best", "label")
    mend = "Give the predictions first, then the documents."
    unescape = _unescape if path.suffix.lower() == ".csv" else str
    for row in read_rows(path, Columns(dict.fromkeys(names, mend), ("labels",))):
        id_, best, label = (unescape(as_text(row[name])) for name in names)
        yield Verdict(id_, best, label, labels_in(row.get("labels", [label]), label.__eq__))


def verdicts(batches: Iterable[pa.Table]) -> list[Verdict]:
    """What `read_predictions` would give for these."""
    rows = (row for batch in batches for row in batch.select(Verdict._fields).to_pylist())
    return [
        Verdict(row["id"], row["best"] or "", row["label"] or "", row["labels"]) for row in rows
    ]


def _write_parquet(batches: Iterable[pa.Table], path: Path) -> None:
    with pq.ParquetWriter(path, PREDICTIONS) as writer:
        for batch in batches:
            writer.write_table(batch.cast(PREDICTIONS))


def _write_csv(batches: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(PREDICTIONS.names)
        for batch in batches:
            writer.writerows(map(_cell, row.values()) for row in batch.to_pylist())


def _write_json_lines(batches: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for batch in batches:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in batch.to_pylist())


def _cell(value: object) -> object:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unescape(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


_WRITERS = {".parquet": _write_parquet, ".csv": _write_csv, ".jsonl": _write_json_lines}
