"""`cpcore diff`: what moved between two runs, and whether that helped."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from cpcore.io.predictions import read_predictions
from cpcore.model.accuracy import sign_test
from cpcore.review.audit import Sheet, audit_within, paired
from cpcore.review.evaluation import by_id
from cpcore.review.naming import Naming
from cpcore.spec.errors import InputError

MOVED = pa.schema(dict.fromkeys(("id", "before", "after", "text"), pa.string()))


class Move(NamedTuple):
    before: str  # "" for no label
    after: str
    documents: int
    example: str  # an id


@dataclass(frozen=True)
class Effect:
    """On the same audited rows, each as the models say it without its answer."""

    rows: int
    before: float  # the accuracy
    after: float
    fixed: int
    broken: int

    @property
    def verdict(self) -> str:
        """By a two-sided sign test at 5%."""
        changed, fewer = self.fixed + self.broken, min(self.fixed, self.broken)
        if 2 * sign_test(fewer, changed) >= 0.05:
            return "unclear"
        return "helped" if self.fixed > self.broken else "hurt"


@dataclass(frozen=True)
class Changes:
    shared: int
    only_before: int
    only_after: int
    moved: pa.Table  # of MOVED
    effect: Effect | None

    @property
    def moves(self) -> list[Move]:
        """The commonest first."""
        ids, *sides = (column.to_pylist() for column in self.moved.columns[:3])
        pairs = list(zip(*sides, strict=True))
        first = dict(zip(reversed(pairs), reversed(ids), strict=True))
        ranked = Counter(pairs).most_common()
        return [Move(old, new, count, first[old, new]) for (old, new), count in ranked]

    def with_texts(self, texts: Mapping[str, str]) -> pa.Table:
        column = pa.array(map(texts.get, self.moved["id"].to_pylist()), pa.string())
        return self.moved.set_column(3, "text", column)


def compare(before: Path, after: Path, audit: str | None = None) -> Changes:
    """With no `audit`, that which either model learned from is used."""
    naming = Naming.beside(after)
    old, new = (by_id(read_predictions(path), naming) for path in (before, after))
    if not (shared := [id_ for id_ in new if id_ in old]):
        raise InputError(f"{before} and {after} have no id in common. Give runs on one corpus.")
    labels = ((id_, *(", ".join(sorted(x[id_].labels)) for x in (old, new))) for id_ in shared)
    moved = [dict(zip(MOVED.names, row, strict=False)) for row in labels if row[1] != row[2]]
    if audit:
        answers = Sheet.read(audit, naming).audit()
    else:
        same = [id_ for id_ in shared if old[id_].digest == new[id_].digest]
        answers = audit_within(map(new.__getitem__, same)) or audit_within(
            map(old.__getitem__, same)
        )
    effect = None
    if answers:
        was, now = ([naming.is_right(*pair) for pair in paired(answers, x)] for x in (old, new))
        cells, rows = Counter(zip(was, now, strict=True)), len(answers)
        effect = Effect(
            rows, sum(was) / rows, sum(now) / rows, cells[False, True], cells[True, False]
        )
    count = len(shared)
    table = pa.Table.from_pylist(moved, MOVED)
    return Changes(count, len(old) - count, len(new) - count, table, effect)
