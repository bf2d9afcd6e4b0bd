"""Cluster a group's texts with no count given: tight knots first, then merges by modularity."""

import math

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from cpcore.text.arrays import Floats, Integers, members_of, unit_rows

MOST_CLUSTERED = 2_000  # the other texts join the cluster that they are nearest to
_COMMON = 0.7  # the part of the group's mean vector that is taken from each
_WORDS = 0.5  # beside 1 for the encoder
_NEIGHBOURS = 10  # their weight beside the text's own
# With the encoder and without: the cosine of a tight cluster, and that of an outlier.
_KNOT = {True: 0.45, False: 0.28}
_STRAY = {True: 0.12, False: 0.03}
_RESOLUTION = 1.4


class Likeness:
    """The cosines between a group's texts."""

    def __init__(self, tfidf: sparse.csr_array, vectors: Floats | None) -> None:
        self.size, self._tfidf, self._vectors = tfidf.shape[0], tfidf, vectors
        self.encoded = vectors is not None
        if vectors is not None:
            # Few texts are centred less, since their mean is mostly their topic.
            self._vectors = unit_rows(vectors - _COMMON * vectors.sum(axis=0) / (self.size + 10))

    def between(self, rows: Integers, columns: Integers) -> Floats:
        by_words: Floats = (self._tfidf[rows] @ self._tfidf[columns].T).toarray()
        if self._vectors is None:
            return by_words
        return (self._vectors[rows] @ self._vectors[columns].T + _WORDS * by_words) / (1 + _WORDS)


def find_clusters(likeness: Likeness) -> Integers:
    """Each text's cluster. A stray has one to itself."""
    sample = np.arange(min(likeness.size, MOST_CLUSTERED))
    if len(sample) < 2:
        return sample
    cosines = likeness.between(sample, sample)
    graph = _nearest(cosines - 2 * np.eye(len(sample), dtype=np.float32), likeness.encoded)
    graph = (graph + graph.T) / 2
    clusters = _merge(_knots(cosines, graph, _KNOT[likeness.encoded]), graph)
    members = members_of(clusters, len(sample)).T
    joined = [clusters]
    for start in range(len(sample), likeness.size, MOST_CLUSTERED):
        rows = np.arange(start, min(start + MOST_CLUSTERED, likeness.size))
        votes = _nearest(likeness.between(rows, sample), likeness.encoded) @ members
        joined.append(np.where(votes.sum(axis=1) > 0, votes.argmax(axis=1), rows))
    return np.concatenate(joined)


def _nearest(cosines: Floats, encoded: bool) -> sparse.csr_array:
    count = math.isqrt(cosines.shape[1])
    least = np.partition(cosines, -count, axis=1)[:, -count, None]
    return sparse.csr_array(np.where(cosines >= np.maximum(least, _STRAY[encoded]), cosines, 0))


def _knots(cosines: Floats, graph: sparse.csr_array, least: float) -> Integers:
    """Short texts on one subject may share no word, but their neighbourhoods do."""
    mixing = sparse.eye_array(len(cosines)) + _NEIGHBOURS * graph * len(cosines) / (
        graph.sum() or 1
    )
    mixed = mixing @ (mixing @ cosines).T
    lengths = np.sqrt(np.maximum(mixed.diagonal(), 1e-9))
    distances = squareform(np.maximum(1 - mixed / np.outer(lengths, lengths), 0), checks=False)
    return np.asarray(fcluster(linkage(distances, "average"), 1 - least, "distance") - 1)


def _merge(clusters: Integers, graph: sparse.csr_array) -> Integers:
    """Join two clusters while more links them than their sizes would lead one to expect."""
    members = members_of(clusters, clusters.max() + 1)
    links = (members @ graph @ members.T).toarray()
    degrees, total = links.sum(axis=1), links.sum()
    np.fill_diagonal(links, 0)
    while total:
        alive = np.flatnonzero(degrees)
        lifts = total * links[np.ix_(alive, alive)] / np.outer(degrees[alive], degrees[alive])
        best = lifts.argmax(axis=1)
        # Pairs that are each other's best can all be joined at once.
        rows = np.flatnonzero((best[best] == np.arange(len(best))) & (best > np.arange(len(best))))
        rows = rows[lifts[rows, best[rows]] > _RESOLUTION]
        if not len(rows):
            break
        kept, gone = alive[rows], alive[best[rows]]
        links[kept] += links[gone]
        links[:, kept] += links[:, gone]
        degrees[kept] += degrees[gone]
        links[kept, kept] = degrees[gone] = 0
        renamed = np.arange(len(degrees))
        renamed[gone] = kept
        clusters = renamed[clusters]
    return clusters
