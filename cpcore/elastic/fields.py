"""The fields that a sink writes, and the rules for writing over earlier ones."""

from enum import StrEnum
from typing import Any

from cpcore.io.columns import Row
from cpcore.io.stamps import STAMP_COLUMNS, Stamp

FORMAT = 2  # 1 has no `edited`, and no number
FIELD_TYPES = {
    **dict.fromkeys(("label", "labels", "best", "path", "evidence", "predicted"), "keyword"),
    "score": "float",
    "corrected": "boolean",
    "edited": "keyword",
    "model": "keyword",
    "model_since": "date",
    "text_digest": "keyword",
}
_LONGEST_TERM = 256  # Lucene refuses a document with a keyword of 32 KB.


class Outcome(StrEnum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"
    CORRECTED = "corrected"  # a person's label was kept
    NEWER = "newer"  # a newer model's label was kept
    DELETED = "deleted"
    READ_ONLY = "read-only"  # its index takes no writes


def merge(current: Row, prediction: Row) -> tuple[Outcome, Row]:
    """What to write over a document's fields, if anything, for a row of `STAMPED`."""
    if Stamp(prediction["model"], prediction["model_since"]).yields_to(current):
        return Outcome.NEWER, {}
    corrected = is_corrected(current)
    fields = {name: prediction[name] for name in ("best", "path", "score", *STAMP_COLUMNS)} | {
        "evidence": [
            each["term"][:_LONGEST_TERM] for each in prediction["evidence"] if each["term"]
        ],
        "predicted": prediction["labels"],
        "corrected": corrected,
    }
    if not corrected:
        fields |= {"label": prediction["label"], "labels": prediction["labels"]}
    elif edited := _edited(current):
        fields["edited"] = edited  # Once `predicted` has changed, nothing else would tell.
    if current.get("model") == prediction["model"] and current.get("model_since"):
        fields["model_since"] = current["model_since"]
    changed = any(name not in current or _differ(current[name], fields[name]) for name in fields)
    outcome = Outcome.WRITTEN if changed else Outcome.UNCHANGED
    return Outcome.CORRECTED if corrected else outcome, fields if changed else {}


def is_corrected(current: Row) -> bool:
    return current.get("corrected") in (True, "true") or bool(_edited(current))


def corrected_labels(current: Row) -> list[str]:
    """What the person meant. Where they edited one of `label` and `labels`, the other is stale."""
    label, labels = _as_list(current.get("label")), _as_list(current.get("labels"))
    is_whole = _edited(current) == "labels" or (label and label[0] in labels)
    return list(map(str, labels if is_whole else label))


def _edited(current: Row) -> str | None:
    """`predicted` remembers what was written, so a field that differs from it is a person's."""
    if current.get("edited"):
        return str(current["edited"])
    predicted, label = _as_list(current.get("predicted")), current.get("label")
    is_first = _as_list(label) == predicted[:1] or (
        label in predicted and label == current.get("best")
    )
    if "label" in current and not is_first:
        return "label"
    return "labels" if "labels" in current and _differ(current["labels"], predicted) else None


def _differ(stored: Any, other: Any) -> bool:
    """An index that rebuilds `_source` sorts each array, and gives one value without its array."""
    return {*map(str, _as_list(stored))} != {*map(str, _as_list(other))}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
