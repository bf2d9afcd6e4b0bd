"""What a stored label carries: its model, since when that was live, and its text's digest."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

import pyarrow as pa

from cpcore.io.columns import Row
from cpcore.io.predictions import LABELLING
from cpcore.spec.hashing import stable_hash
from cpcore.spec.times import timestamp

STAMP_COLUMNS = ("model", "model_since", "text_digest")
STAMPED = pa.schema([*LABELLING, *((name, pa.string()) for name in STAMP_COLUMNS)])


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
