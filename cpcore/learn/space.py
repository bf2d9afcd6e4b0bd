"""The space in which the teacher compares documents, and their neighbour graph in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.preprocessing import normalize

from cpcore.cores import blocks, on_all_cores
from cpcore.learn.data import TrainingData
from cpcore.text.arrays import (
    Floats,
    Tables,
    centred,
    rows_from_arrow,
    rows_to_arrow,
    sparse_from_arrow,
    sparse_to_arrow,
    unit_rows,
    weigh,
)
from cpcore.text.lsa import lsa_projection

_LSA_DIMENSIONS, _LSA_WEIGHT = 200, 0.6  # beside 1 for the encoder
_NEIGHBOURS, _NEIGHBOUR_WEIGHT = 15, 0.5  # beside 1 for a document's own features
_SPREAD_STEPS, _FROM_NEIGHBOURS = 6, 0.65
_ROWS, _COLUMNS = 500, 32  # of a block of work
_MOST_AT_ONCE = 8  # blocks of the neighbour search, each of which takes over 100 MB


@dataclass(frozen=True)
class Space:
    data: TrainingData
    projection: Floats  # terms by LSA dimensions
    known: sparse.csr_array  # the neighbours of the first documents, where they are known already

    @classmethod
    def build(cls, data: TrainingData, seed: int) -> Self:
        """Function words are kept: they tell questions and requests apart."""
        counts = sparse.vstack([data.counts, data.more_counts], format="csr")
        tfidf = weigh(counts, data.idf)
        projection = lsa_projection(tfidf, min(_LSA_DIMENSIONS, tfidf.shape[0] // 5), seed)
        return cls(data, projection, sparse.csr_array((0, 0), dtype=np.float32))

    def to_tables(self) -> Tables:
        return {
            "projection": pa.table({"row": rows_to_arrow(self.projection)}),
            "neighbours": pa.table(sparse_to_arrow(self._neighbours)),
        }

    @classmethod
    def from_tables(cls, data: TrainingData, tables: Tables) -> Self:
        """`data` may have more documents than it had, after the others."""
        known = sparse_from_arrow(tables["neighbours"], data.size)
        return cls(data, rows_from_arrow(tables["projection"]["row"]), known)

    def lsa(self, counts: sparse.csr_array) -> Floats:
        return unit_rows(weigh(counts, self.data.idf) @ self.projection)

    @cached_property
    def documents_in_lsa(self) -> Floats:
        return self.lsa(self.data.counts)

    @cached_property
    def features(self) -> Floats:
        return unit_rows(self._own + _NEIGHBOUR_WEIGHT * (self._graph @ self._own))

    def centroid_cosines(self, memberships: Floats) -> Floats:
        features, weights = self.features, memberships.astype(np.float32, copy=False)
        parts = blocks(len(features), 8 * _ROWS)
        sums = on_all_cores(lambda rows: weights[rows].T @ features[rows], parts)
        centroids = unit_rows(np.sum(sums, axis=0))
        return np.vstack(on_all_cores(lambda rows: features[rows] @ centroids.T, parts))

    def spread_labels(self, values: Floats, reach: float = _FROM_NEIGHBOURS) -> Floats:
        """Label spreading: mix each document's row with those of its neighbourhood."""
        graph = self._graph

        def mix(columns: slice) -> Floats:
            mixed = np.ascontiguousarray(values[:, columns], np.float32)
            own = (1 - reach) * mixed
            for _ in range(_SPREAD_STEPS):
                mixed = own + reach * (graph @ mixed)
            return mixed

        return np.hstack(on_all_cores(mix, blocks(values.shape[1], _COLUMNS)))

    @cached_property
    def _own(self) -> Floats:
        by_words = centred(self.documents_in_lsa)
        if not (embeddings := self.data.embeddings):
            return by_words
        return unit_rows(np.hstack([centred(embeddings.documents), _LSA_WEIGHT * by_words]))

    @cached_property
    def _graph(self) -> sparse.csr_array:
        """Rows sum to 1. In a small corpus a neighbour is often unrelated, so it weighs less."""
        linked = normalize(self._neighbours + self._neighbours.T, norm="l1")
        trust, itself = self.data.abundance, sparse.eye_array(self.data.size, dtype=np.float32)
        return sparse.csr_array(trust * linked + (1 - trust) * itself)

    @cached_property
    def _neighbours(self) -> sparse.csr_array:
        features, size, done = self._own, self.data.size, self.known.shape[0]
        # A small category must be able to supply its own neighbours.
        count = int(np.clip(size // (4 * self.data.categories), 1, _NEIGHBOURS))

        def nearest(block: slice) -> sparse.csr_array:
            rows = slice(done + block.start, done + block.stop)
            cosines = features[rows] @ features.T
            np.fill_diagonal(cosines[:, rows], -1)
            columns = np.argpartition(cosines, -count, axis=1)[:, -count:].astype(np.int32)
            # The floor gives a link even to a document that is like no other.
            weights = np.maximum(np.take_along_axis(cosines, columns, axis=1), 1e-3) ** 2
            offsets = np.arange(len(columns) + 1, dtype=np.int32) * count
            return sparse.csr_array((weights.ravel(), columns.ravel(), offsets), cosines.shape)

        found = on_all_cores(nearest, blocks(size - done, _ROWS), _MOST_AT_ONCE)
        return sparse.vstack([self.known] * bool(done) + found, format="csr")
