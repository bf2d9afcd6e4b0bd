"""The space in which the teacher compares documents, and their neighbour graph in it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from cpcore.bootstrap.material import Material
from cpcore.cores import blocks, on_all_cores
from cpcore.text.arrays import Floats, Integers, centred, members_of, unit_rows, weigh

_LSA_DIMENSIONS = 200
_LEAST_LSA, _MOST_LSA = 0.2, 0.85  # its weight beside the encoder
_NEIGHBOURS_IN_FEATURES = 0.5
_NEIGHBOURS = 15
_ROWS, _COLUMNS = 500, 32  # of a block of work
_MOST_AT_ONCE = 8  # blocks of the neighbour search, each of which takes over 100 MB
_SPREAD_STEPS = 6
_FROM_NEIGHBOURS = 0.65


@dataclass(frozen=True)
class Space:
    tfidf: sparse.csr_array  # of content terms
    topics: Floats  # terms by LSA dimensions
    features: Floats
    graph: sparse.csr_array

    @classmethod
    def build(cls, material: Material, seed: int) -> Self:
        tfidf = weigh(material.counts, material.idf * material.is_content)
        dimensions = max(min(_LSA_DIMENSIONS, tfidf.shape[0] // 5, tfidf.shape[1]), 1)
        topics = randomized_svd(tfidf, dimensions, n_iter=3, transpose=True, random_state=seed)[2].T
        tfidf = tfidf[: material.taught]
        features = centred(unit_rows(tfidf @ topics))
        if material.embeddings:
            weight = _LEAST_LSA + (_MOST_LSA - _LEAST_LSA) * material.trust_in_words
            sides = [centred(material.embeddings.documents), weight * features]
            features = unit_rows(np.hstack(sides))
        # A small category must be able to supply its own neighbours.
        neighbours = int(np.clip(material.taught // (4 * material.categories), 1, _NEIGHBOURS))
        graph = _neighbour_graph(features, neighbours)
        features = unit_rows(features + _NEIGHBOURS_IN_FEATURES * (graph @ features))
        return cls(tfidf, topics, features, graph)

    def topic_cosines(self, queries: sparse.csr_array) -> Floats:
        return unit_rows(self.tfidf @ self.topics) @ unit_rows(queries @ self.topics).T

    def centroid_cosines(self, memberships: Floats) -> Floats:
        features, weights = self.features, memberships.astype(np.float32, copy=False)
        parts = blocks(len(features), 8 * _ROWS)
        sums = on_all_cores(lambda rows: weights[rows].T @ features[rows], parts)
        centroids = unit_rows(np.sum(sums, axis=0))
        return np.vstack(on_all_cores(lambda rows: features[rows] @ centroids.T, parts))

    def spread(self, beliefs: Floats) -> Floats:
        """Mix each document's beliefs with those of its neighbourhood."""

        def mix(columns: slice) -> Floats:
            mixed = np.ascontiguousarray(beliefs[:, columns], np.float32)
            own = (1 - _FROM_NEIGHBOURS) * mixed
            for _ in range(_SPREAD_STEPS):
                mixed = own + _FROM_NEIGHBOURS * (self.graph @ mixed)
            return mixed

        return np.hstack(on_all_cores(mix, blocks(beliefs.shape[1], _COLUMNS)))


def k_means(vectors: Floats, centres: Floats, rounds: int) -> Floats:
    """On the sphere, from the given centres. One that loses its members is dropped."""
    for _ in range(rounds):
        members = members_of((vectors @ centres.T).argmax(axis=1), len(centres))
        centres = unit_rows(members[np.diff(members.indptr) > 0] @ vectors)
    return centres


def _neighbour_graph(features: Floats, neighbours: int) -> sparse.csr_array:
    size = len(features)

    def nearest(rows: slice) -> tuple[Integers, Floats]:
        cosines = features[rows] @ features.T
        np.fill_diagonal(cosines[:, rows], -1)
        columns = np.argpartition(cosines, -neighbours, axis=1)[:, -neighbours:].copy()
        return columns, np.take_along_axis(cosines, columns, axis=1)

    found = on_all_cores(nearest, blocks(size, _ROWS), _MOST_AT_ONCE)
    columns, cosines = map(np.concatenate, zip(*found, strict=True))
    # The floor keeps every row summing to 1, even for a document that is like no other.
    weights = np.maximum(cosines, 1e-3).ravel() ** 2
    graph = sparse.csr_array(
        (weights, columns.ravel(), np.arange(size + 1) * neighbours), (size, size)
    )
    return normalize(graph + graph.T, norm="l1")
