"""Draw an interval's audit rows: those whose ids hash lowest, however the rows arrive."""

import heapq
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from cpcore.io.columns import Row
from cpcore.io.predictions import verdict_of
from cpcore.io.stamps import text_digest
from cpcore.spec.hashing import stable_hash

_KEPT = ("id", "best", "label", "labels", "score", "path")


def candidates(interval: str, documents: pa.Table, predictions: pa.Table, rows: int) -> list[Row]:
    """A batch's own draw: each text, and what the model says of it without any answer to it."""
    ranks = np.array([_rank(interval, id_) for id_ in documents["id"].to_pylist()], np.uint64)
    lowest = np.argsort(ranks)[:rows]
    texts, found = documents["text"].take(lowest).to_pylist(), []
    for text, row in zip(texts, predictions.take(lowest).to_pylist(), strict=True):
        if (verdict := verdict_of(row)).has_unseen:
            unseen = verdict.unseen._asdict()
            found.append(
                {x: unseen[x] for x in _KEPT} | {"digest": text_digest(text), "text": text}
            )
    return found


def drawn(interval: str, found: Iterable[Row], rows: int) -> list[Row]:
    """Of two rows with one id, the later stands."""
    by_id = {row["id"]: row for row in found}
    return heapq.nsmallest(rows, by_id.values(), key=lambda row: _rank(interval, row["id"]))


def _rank(interval: str, id_: str) -> int:
    return stable_hash("audit", interval, id_)
