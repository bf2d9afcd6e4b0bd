"""Sum a run's predictions up, in one pass and in bounded memory."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcore.model.fitted import About

_TOP_EVIDENCE = 10


@dataclass(frozen=True)
class Evidence:
    term: str
    kind: str
    documents: int


@dataclass(frozen=True)
class CategorySummary:
    id: str
    name: str
    documents: int
    mean_score: float | None
    evidence: list[Evidence]


@dataclass(frozen=True)
class Summary:
    documents: int
    unlabelled: int
    accuracy: float | None  # the mean score, where scores are chances
    categories: list[CategorySummary]  # the largest first
    scores: list[int]  # how many documents have a score in each tenth

    def to_table(self) -> pa.Table:
        return pa.Table.from_pylist([asdict(self)])

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        fields = table.to_pylist()[0]
        for category in fields["categories"]:
            category["evidence"] = [Evidence(**evidence) for evidence in category["evidence"]]
        fields["categories"] = [CategorySummary(**category) for category in fields["categories"]]
        return cls(**fields)


class Tally:
    """Running totals over batches of predictions."""

    def __init__(self) -> None:
        self._sizes: Counter[str | None] = Counter()
        self._scores: defaultdict[str, float] = defaultdict(float)
        self._tenths = np.zeros(10, np.int64)
        self._terms: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, batch: pa.Table) -> None:
        labels = batch["label"].to_pylist()
        self._sizes.update(labels)
        judged = batch["score"].filter(batch["best"].is_valid()).to_numpy()
        self._tenths += np.histogram(judged, 10, (0, 1))[0]
        for label, score in zip(labels, batch["score"].to_pylist(), strict=True):
            self._scores[label] += score
        evidence = batch["evidence"].combine_chunks()
        reasons = evidence.flatten()
        owners = batch["label"].take(pc.list_parent_indices(evidence))
        found = pa.table([owners, *reasons.flatten()[:2]], ["label", "term", "kind"]).drop_null()
        counted = found.group_by(found.column_names).aggregate([([], "count_all")])
        for label, term, kind, count in zip(*counted.to_pydict().values(), strict=True):
            if len(term) > 1 and not term.isdigit():
                self._terms[label][term, kind] += count

    def summary(self, about: About) -> Summary:
        rows = [
            CategorySummary(
                category.id,
                category.name,
                size := self._sizes[category.id],
                self._scores[category.id] / size if size else None,
                _commonest(self._terms[category.id]),
            )
            for category in about.categories
        ]
        rows.sort(key=lambda row: -row.documents)
        accuracy = None
        if self._tenths.any() and about.accuracy is not None:
            accuracy = sum(self._scores.values()) / int(self._tenths.sum())
        return Summary(
            self._sizes.total(), self._sizes[None], accuracy, rows, self._tenths.tolist()
        )


def _commonest(counts: Counter[tuple[str, str]]) -> list[Evidence]:
    ranked = sorted(counts, key=lambda key: (-counts[key], key))
    return [Evidence(*key, counts[key]) for key in ranked[:_TOP_EVIDENCE]]
