"""Sum a run's predictions up, in one pass and in bounded memory."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcore.categories.taxonomy import Taxonomy, is_catch_all_name
from cpcore.io.columns import Row
from cpcore.model.fitted import About, named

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
    mean_score: float
    evidence: list[Evidence]


@dataclass(frozen=True)
class Summary:
    documents: int
    unlabelled: int
    categories: list[CategorySummary]  # the largest first
    scores: list[int]  # how many documents have a score in each tenth
    under: dict[str, int]  # the documents with each label, or with one below it
    shares: list[Row] = field(default_factory=list)  # rows of SHARES, where there is an audit

    @property
    def notes(self) -> list[str]:
        empty = (each for each in self.categories if not self.under.get(each.id))
        unused = [each.id for each in empty if not is_catch_all_name(each.name)]
        return [f"No document got these categories: {named(unused)}."] * bool(unused)

    def spelled(self, forms: Mapping[str, list[str]]) -> Self:
        """With the evidence as the texts most often write it."""
        categories = [
            replace(
                own,
                evidence=[replace(x, term=forms.get(x.term, [x.term])[0]) for x in own.evidence],
            )
            for own in self.categories
        ]
        return replace(self, categories=categories)

    def to_table(self) -> pa.Table:
        return pa.table({"json": [json.dumps(asdict(self))]})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        fields = json.loads(table["json"][0].as_py())
        for category in fields["categories"]:
            category["evidence"] = [Evidence(**evidence) for evidence in category["evidence"]]
        fields["categories"] = [CategorySummary(**category) for category in fields["categories"]]
        return cls(**fields)


class Tally:
    """Running totals over batches of predictions."""

    def __init__(self) -> None:
        self._sizes: Counter[str | None] = Counter()
        self._scores: defaultdict[str, float] = defaultdict(float)
        self._sets: Counter[tuple[str, ...]] = Counter()
        self._tenths = np.zeros(10, np.int64)
        self._terms: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, batch: pa.Table) -> None:
        labels = batch["label"].to_pylist()
        self._sizes.update(labels)
        self._sets.update(map(tuple, batch["labels"].to_pylist()))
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
        paths, sizes, under = Taxonomy(about.categories).paths, Counter[str](), Counter[str]()
        for labels, count in self._sets.items():
            sizes.update(dict.fromkeys(labels, count))
            under.update({step: count for id_ in labels for step in paths.get(id_, [id_])})
        # Rows that an earlier or a later model labelled may have categories that this one lacks.
        names = {id_: id_ for id_ in sorted(sizes)} | {x.id: x.name for x in about.categories}
        rows = [
            CategorySummary(
                id_,
                name,
                sizes[id_],
                self._scores[id_] / self._sizes[id_] if self._sizes[id_] else 0,
                _commonest(self._terms[id_]),
            )
            for id_, name in names.items()
        ]
        rows.sort(key=lambda row: (-row.documents, row.id))
        total, sums = self._sizes.total(), dict(sorted(under.items()))
        return Summary(total, self._sizes[None], rows, self._tenths.tolist(), sums)


def _commonest(counts: Counter[tuple[str, str]]) -> list[Evidence]:
    ranked = sorted(counts, key=lambda key: (-counts[key], key))
    return [Evidence(*key, counts[key]) for key in ranked[:_TOP_EVIDENCE]]
