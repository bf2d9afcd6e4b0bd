"""The predictions table."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import pyarrow as pa

from cpcore.io.columns import Columns, Row
from cpcore.io.documents import as_text
from cpcore.io.formats import read_rows
from cpcore.io.gold import labels_in
from cpcore.io.writers import unescape_formula
from cpcore.spec.decoding import suffix_of
from cpcore.spec.errors import InputError

DECIMALS = 6
EVIDENCE = pa.struct({"term": pa.string(), "kind": pa.string(), "weight": pa.float64()})
# What the model would have said without the text's answer, and how often an audit drew the text.
OUT_OF_FOLD = pa.struct(
    {"best": pa.string(), "label": pa.string(), "score": pa.float64(), "audited": pa.int32()}
)
LABELLING = pa.schema(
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
PREDICTIONS = pa.schema([*LABELLING, ("out_of_fold", OUT_OF_FOLD), ("digest", pa.string())])
_DIGESTED = 1_000  # characters, which a sheet keeps whole
_DIGESTED_WORDS = 100
_SCORED = ("id", "best", "label", "labels", "score", "path", "out_of_fold", "digest")


class Verdict(NamedTuple):
    """The part of a prediction that is scored. A null is an empty string."""

    id: str
    best: str
    label: str
    labels: list[str]
    score: float = 1
    path: tuple[str, ...] = ()
    out_of_fold: Row | None = None
    digest: str = ""

    @property
    def has_unseen(self) -> bool:
        return not self.out_of_fold or self.out_of_fold["score"] is not None

    @property
    def unseen(self) -> "Verdict":
        """What the model says of the text where it has not learned the text's answer."""
        if not (held_out := self.out_of_fold):
            return self
        if held_out["score"] is None:
            raise InputError(
                f"The model learned the answer of {self.id!r}, and does not say what it would have "
                "said without. Fit it again, without that answer under the `paper` preset."
            )
        best, label = held_out["best"] or "", held_out["label"] or ""
        return Verdict(self.id, best, label, [label] * bool(label), held_out["score"])


def opening_digest(text: str) -> str:
    """Tells whether a row is still of the same text. A spreadsheet may change its spaces."""
    words = text[: 4 * _DIGESTED].split(maxsplit=_DIGESTED_WORDS)[:_DIGESTED_WORDS]
    return f"{crc32(' '.join(words)[:_DIGESTED].encode(errors='replace')):08x}h"


def predictions_in(path: Path) -> Path:
    """A file, or a run's folder."""
    return path / "predictions.parquet" if path.is_dir() else path


def read_predictions(path: Path) -> Iterator[Verdict]:
    path, fix = predictions_in(path), "Give the predictions first, then the documents."
    rows = read_rows(path, Columns(dict.fromkeys(_SCORED[:3], fix), _SCORED[3:]))
    if suffix_of(path) == ".csv":
        rows = ({name: unescape_formula(cell or "") for name, cell in x.items()} for x in rows)
    return map(verdict_of, rows)


def verdicts(batches: Iterable[pa.Table]) -> Iterator[Verdict]:
    """What `read_predictions` would give for these."""
    kept = (batch.select([x for x in _SCORED if x in batch.column_names]) for batch in batches)
    return (verdict_of(row) for batch in kept for row in batch.to_pylist())


def verdict_of(row: Row) -> Verdict:
    id_, best, label = (as_text(row[name]) for name in _SCORED[:3])
    labels, path = (_listed(row.get(name, [label]), label) for name in ("labels", "path"))
    score, held_out = as_text(row.get("score")), row.get("out_of_fold") or None
    try:
        held_out = json.loads(held_out) if isinstance(held_out, str) else held_out
        found = float(score.replace(",", ".") or 1)
    except ValueError as error:
        raise InputError(f"The prediction for {id_!r} is damaged. Write the file again.") from error
    return Verdict(
        id_, best, label, labels, found, tuple(path), held_out, as_text(row.get("digest"))
    )


def _listed(cell: Any, label: str) -> list[str]:
    return cell if cell == [label] and label else labels_in(cell, label.__eq__)
