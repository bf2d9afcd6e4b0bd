"""What a job's audit says: accuracy and corrected shares over time, and whether accuracy fell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from cpcore.io.predictions import Verdict, verdict_of
from cpcore.jobs.answers import Answer
from cpcore.jobs.partitions import Record
from cpcore.model.accuracy import Accuracy, wilson
from cpcore.review.correction import Correction, effective_rows
from cpcore.review.naming import Naming
from cpcore.text.arrays import Floats

LATEST_INTERVALS = 2_000  # No measure looks further back.
ROWS_A_POINT, RECENT_ROWS = 20, 100
_FALL_ROWS, _BEFORE_FALL_ROWS = 30, 300
_LEAST_FALL, _SIGNIFICANCE = 0.05, 0.01


@dataclass(frozen=True)
class Audited:
    """An interval with its answered rows."""

    record: Record
    rows: list[tuple[Verdict, frozenset[str]]]

    @cached_property
    def right(self) -> list[bool]:
        naming = Naming()
        for verdict, _ in self.rows:
            naming.learn(verdict)
        return [naming.is_right(*row) for row in self.rows]


@dataclass(frozen=True)
class Period:
    """Consecutive intervals. Each counts by its documents, however many rows were answered."""

    intervals: Sequence[Audited]

    @property
    def start(self) -> str:
        return min(str(each.record.start) for each in self.intervals)

    @property
    def end(self) -> str:
        return max(str(each.record.end) for each in self.intervals)

    @cached_property
    def accuracy(self) -> Accuracy:
        right = [own for each in self.intervals for own in each.right]
        value = float(np.average(right, weights=self._weights))
        return Accuracy(
            value, *wilson(value, effective_rows(self._weights)), len(right), "measured"
        )

    def shares(self, labels: Sequence[str]) -> dict[str, tuple[float, ...]]:
        """Each label's share, low and high. "" stands for none."""

        def marks(ids: Iterable[str]) -> list[bool]:
            return [label in (set(ids) or {""}) for label in labels]

        rows = [row for each in self.intervals for row in each.rows]
        records = [each.record for each in self.intervals]
        sizes = [record.documents for record in records]
        counted = [[record.shares.get(label, 0) for label in labels] for record in records]
        correction = Correction(
            np.array([marks(verdict.labels) for verdict, _ in rows], float),
            np.array([marks(gold) for _, gold in rows], float),
        )
        found = correction.shares(np.average(counted, 0, sizes), self._weights, sum(sizes))
        return dict(zip(labels, map(tuple, np.transpose(found).tolist()), strict=True))

    @cached_property
    def _weights(self) -> Floats:
        rows = [len(each.rows) for each in self.intervals]
        return np.repeat(np.divide([each.record.documents for each in self.intervals], rows), rows)


@dataclass(frozen=True)
class Fall:
    before: Period
    after: Period

    def __str__(self) -> str:
        before, after = self.before.accuracy, self.after.accuracy
        return (
            f"measured accuracy fell from {before.value:.0%} ({before.rows} audit rows) to "
            f"{after.value:.0%} ({after.rows} rows)"
        )


def audited(records: Iterable[Record], answers: Iterable[Answer]) -> list[Audited]:
    """In the order of `records`. An answer to a text that has since been edited is left out."""
    given = {(x.interval, x.id, x.digest): x.labels for x in answers if x.labels is not None}
    found = []
    for record in records:
        labels = (given.get((record.name, row["id"], row["digest"])) for row in record.drawn)
        pairs = zip(record.drawn, labels, strict=True)
        if rows := [(verdict_of(row), frozenset(own)) for row, own in pairs if own is not None]:
            found.append(Audited(record, rows))
    return found


def periods(intervals: Iterable[Audited], rows: int) -> Iterator[Period]:
    """Each has at least that many answered rows, except perhaps the last."""
    held: list[Audited] = []
    for each in intervals:
        held.append(each)
        if sum(len(own.rows) for own in held) >= rows:
            yield Period(held)
            held = []
    if held:
        yield Period(held)


def latest_fall(newest_first: Sequence[Audited]) -> Fall | None:
    """Whether the latest rows are worse than those before them, beyond chance."""
    after = next(periods(newest_first, _FALL_ROWS), None)
    before = after and next(periods(newest_first[len(after.intervals) :], _BEFORE_FALL_ROWS), None)
    if not after or not before or before.accuracy.value - after.accuracy.value < _LEAST_FALL:
        return None
    old, new = ([x for each in own.intervals for x in each.right] for own in (before, after))
    return Fall(before, after) if _fisher(old, new) < _SIGNIFICANCE else None


def _fisher(old: list[bool], new: list[bool]) -> float:
    """The probability that so few of the right rows are new ones, had nothing changed."""
    right, total = sum(old) + sum(new), len(old) + len(new)
    ways = (comb(right, n) * comb(total - right, len(new) - n) for n in range(sum(new) + 1))
    return sum(ways) / comb(total, len(new))
