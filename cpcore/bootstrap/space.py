"""The space in which the teacher compares documents, and their neighbour graph in it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np
from joblib import cpu_count
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from cpcore.bootstrap.material import Material
from cpcore.text.arrays import Floats, Integers, centred, members_of, unit_rows, weigh

_LSA_DIMENSIONS = 200
_LEAST_LSA, _MOST_LSA = 0.2, 0.85  # its weight beside the encoder
_NEIGHBOURS_IN_FEATURES = 0.5
_NEIGHBOURS = 15
_BLOCK = 500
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
            blocks = [centred(material.embeddings.documents), weight * features]
            features = unit_rows(np.hstack(blocks))
        # A small category must be able to supply its own neighbours.
        neighbours = int(np.clip(material.taught // (4 * material.categories), 1, _NEIGHBOURS))
        graph = _neighbour_graph(features, neighbours)
        features = unit_rows(features + _NEIGHBOURS_IN_FEATURES * (graph @ features))
        return cls(tfidf, topics, features, graph)

    def topic_cosines(self, queries: sparse.csr_array) -> Floats:
        return unit_rows(self.tfidf @ self.topics) @ unit_rows(queries @ self.topics).T

    def centroid_cosines(self, memberships: Floats) -> Floats:
        return self.features @ unit_rows(memberships.T @ self.features).T

    def spread(self, beliefs: Floats) -> Floats:
        """Mix each document's beliefs with those of its neighbourhood."""
        mixed, own = beliefs, (1 - _FROM_NEIGHBOURS) * beliefs
        for _ in range(_SPREAD_STEPS):
            mixed = own + _FROM_NEIGHBOURS * (self.graph @ mixed)
        return mixed


def k_means(vectors: Floats, centres: Floats, rounds: int) -> Floats:
    """On the sphere, from the given centres. One that loses its members is dropped."""
    for _ in range(rounds):
        members = members_of((vectors @ centres.T).argmax(axis=1), len(centres))
        centres = unit_rows(members[np.diff(members.indptr) > 0] @ vectors)
    return centres


def _neighbour_graph(features: Floats, neighbours: int) -> sparse.csr_array:
    size = len(features)

    def nearest(start: int) -> tuple[Integers, Floats]:
        cosines = features[start : start + _BLOCK] @ features.T
        np.fill_diagonal(cosines[:, start:], -1)
        columns = np.argpartition(cosines, -neighbours, axis=1)[:, -neighbours:].copy()
        return columns, np.take_along_axis(cosines, columns, axis=1)

    with ThreadPoolExecutor(min(cpu_count(), 8)) as pool:
        columns, cosines = map(
            np.concatenate, zip(*pool.map(nearest, range(0, size, _BLOCK)), strict=True)
        )
    # The floor keeps every row summing to 1, even for a document that is like no other.
    weights = np.maximum(cosines, 1e-3).ravel() ** 2
    graph = sparse.csr_array(
        (weights, columns.ravel(), np.arange(size + 1) * neighbours), (size, size)
    )
    return normalize(graph + graph.T, norm="l1")
