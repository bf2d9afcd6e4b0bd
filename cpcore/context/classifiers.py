"""Apply trained context classifiers."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.features import Features, feature_count
from cpcore.context.plans import CATEGORY_CLASSIFIER
from cpcore.text.arrays import Floats, Integers, spans, sparse_from_arrow

CLASSIFIERS = pa.schema(
    {
        "category": pa.string(),
        "rule": pa.string(),
        "intercept": pa.float32(),
        "columns": pa.list_(pa.int32()),
        "values": pa.list_(pa.float32()),
    }
)


class Classifiers:
    def __init__(self, table: pa.Table, terms: int) -> None:
        self.table = table = table.combine_chunks()
        self._terms = terms
        self._weights = sparse_from_arrow(table, feature_count(terms), copy=False)
        self._intercepts = table["intercept"].to_numpy()
        keys = zip(table["category"].to_pylist(), table["rule"].to_pylist(), strict=True)
        self._number_of = {key: number for number, key in enumerate(keys)}

    def numbers(self, keys: Iterable[tuple[str, str]]) -> Integers:
        """The number of each (category, rule), or -1 where there were too few examples."""
        return np.array([self._number_of.get(key, -1) for key in keys], np.int32)

    def of_categories(self, categories: Sequence[str], parts: Sequence[str]) -> Integers:
        """Each rule's C_h: that of its part of the name where there is one, else the name's."""
        keys = (CATEGORY_CLASSIFIER + part for part in parts)
        own = self.numbers(zip(categories, keys, strict=True))
        whole = self.numbers((category, CATEGORY_CLASSIFIER) for category in categories)
        return np.where(own >= 0, own, whole)

    def margins(self, features: Features, judges: Integers) -> Floats:
        """Each match's margin under the classifier numbered beside it, or NaN under none."""
        margins = np.full(len(judges), np.nan, np.float32)
        order = np.argsort(judges, kind="stable")
        numbers, starts = np.unique(judges[order], return_index=True)
        weights = np.zeros(self._weights.shape[1], np.float32)
        for number, matches in zip(numbers, np.split(order, starts)[1:], strict=True):
            if number < 0:
                continue
            cells = slice(*self._weights.indptr[number : number + 2])
            weights[self._weights.indices[cells]] = self._weights.data[cells]
            documents, which = np.unique(features.documents[matches], return_inverse=True)
            margins[matches] = (
                _sums(features.of_document, documents, weights[: self._terms])[which]
                + _sums(features.of_place, features.places[matches], weights[self._terms :])
                + self._intercepts[number]
            )
            weights[self._weights.indices[cells]] = 0
        return margins


def _sums(ones: sparse.csr_array, rows: Integers, weights: Floats) -> Floats:
    """`ones[rows] @ weights`. Most classifiers judge few rows, which scipy is slow to select."""
    starts = ones.indptr[rows]
    lengths = ones.indptr[rows + 1] - starts
    terms = weights[ones.indices[spans(starts, lengths)]]
    return np.asarray(
        np.bincount(np.repeat(np.arange(len(rows)), lengths), terms, len(rows)), float
    )
