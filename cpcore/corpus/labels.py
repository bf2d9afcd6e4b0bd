"""The fields that a sink writes, and the rules for writing over earlier ones."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self

import pyarrow as pa

from cpcore.corpus.columns import Row
from cpcore.corpus.predictions import LABELLING
from cpcore.spec.hashing import stable_hash
from cpcore.spec.times import timestamp

FIELD_TYPES = {
    **dict.fromkeys(("label", "labels", "best", "path", "evidence", "predicted"), "keyword"),
    "score": "float",
    "corrected": "boolean",
    "model": "keyword",
    "model_since": "date",
    "text_digest": "keyword",
}
_LONGEST_TERM = 256  # Lucene refuses a document with a keyword of 32 KB.
STAMP_COLUMNS = ("model", "model_since", "text_digest")
STAMPED = pa.schema([*LABELLING, *((name, pa.string()) for name in STAMP_COLUMNS)])


class Outcome(StrEnum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"
    CORRECTED = "corrected"  # a person's label was kept
    NEWER = "newer"  # a newer model's label was kept
    DELETED = "deleted"


@dataclass(frozen=True)
class Stamp:
    """Which model labels, and since when it has been the one to. A rollback is newer too."""

    model: str
    since: str

    @classmethod
    def from_now(cls, model: str) -> Self:
        """For a model that a person chose just now, outside any job."""
        return cls(model, timestamp(datetime.now(UTC)))

    def on(self, predictions: pa.Table, documents: pa.Table) -> pa.Table:
        digests = list(map(text_digest, documents["text"].to_pylist()))
        constants = (pa.repeat(value, len(digests)) for value in (self.model, self.since))
        return pa.table(
            [*predictions.select(LABELLING.names).columns, *constants, digests], schema=STAMPED
        )

    def outdates(self, current: Row, text: str) -> bool:
        """Whether a label is missing, from an older model, or of a text since edited."""
        if self.yields_to(current):
            return False
        mine = (self.model, text_digest(text))
        return "label" not in current or (current.get("model"), current.get("text_digest")) != mine

    def yields_to(self, current: Row) -> bool:
        since = str(current.get("model_since") or "")
        return "label" in current and current.get("model") != self.model and since > self.since


def text_digest(text: str) -> str:
    return f"{stable_hash(text):016x}"


def merge(current: Row, prediction: Row) -> tuple[Outcome, Row]:
    """What to write over a document's fields, if anything, for a row of `STAMPED`."""
    if Stamp(prediction["model"], prediction["model_since"]).yields_to(current):
        return Outcome.NEWER, {}
    corrected = _is_corrected(current)
    fields = {name: prediction[name] for name in ("best", "path", "score", *STAMP_COLUMNS)} | {
        "evidence": [
            each["term"][:_LONGEST_TERM] for each in prediction["evidence"] if each["term"]
        ],
        "predicted": prediction["labels"],
        "corrected": corrected,
    }
    if not corrected:
        fields |= {"label": prediction["label"], "labels": prediction["labels"]}
    if current.get("model") == prediction["model"] and current.get("model_since"):
        fields["model_since"] = current["model_since"]
    changed = any(name not in current or _differ(current[name], fields[name]) for name in fields)
    outcome = Outcome.WRITTEN if changed else Outcome.UNCHANGED
    return Outcome.CORRECTED if corrected else outcome, fields if changed else {}


def _is_corrected(current: Row) -> bool:
    """`predicted` remembers what was written, so a label that differs from it is a person's."""
    predicted, label = _as_list(current.get("predicted")), current.get("label")
    is_first = _as_list(label) == predicted[:1] or (
        label in predicted and label == current.get("best")
    )
    return (
        current.get("corrected") in (True, "true")
        or ("label" in current and not is_first)
        or ("labels" in current and _differ(current["labels"], predicted))
    )


def _differ(stored: Any, other: Any) -> bool:
    """An index that rebuilds `_source` sorts each array, and gives one value without its array."""
    return {*map(str, _as_list(stored))} != {*map(str, _as_list(other))}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
