"""Which texts are most worth a person's answer."""

import numpy as np
from threadpoolctl import threadpool_limits

from cpcore.text.arrays import Floats, Integers

_DOUBT = 1.0
_POOL = 1_000


def choose(features: Floats, scores: Floats, count: int) -> Integers:
    """One typical text from each of `count` regions. Doubtful parts of the corpus get more."""
    from sklearn.cluster import KMeans  # An audit needs none of it.

    weights = 1 + _DOUBT * (1 - scores) / max(1 - scores.mean(), 1e-6)
    count = min(count, len(np.unique(features.round(5), axis=0)))
    with threadpool_limits(1):
        regions = KMeans(count, n_init=1, max_iter=20, random_state=0).fit(features, None, weights)
    labels = regions.labels_
    distances = ((features - regions.cluster_centers_[labels]) ** 2).sum(axis=1)
    order = np.lexsort((distances, labels))
    nearest = order[np.unique(labels[order], return_index=True)[1]]
    doubts = np.bincount(labels, 1 - scores)[labels[nearest]]
    return np.asarray(nearest[np.argsort(-doubts, kind="stable")])


def most_useful(
    features: Floats, probabilities: Floats, answered: Integers, count: int
) -> Integers:
    """Texts between two categories, that are typical of the corpus and unlike those answered."""
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    rows = np.argsort(first - second, kind="stable")[: max(len(features) // 3, count)][:_POOL]
    rows = rows[~np.isin(rows, answered)]
    cosines = features[rows] @ features[rows].T
    covered = (features[answered[-_POOL:]] @ features[rows].T).max(axis=0, initial=0)
    gains = np.maximum(cosines - covered, 0) ** 2 @ (1 - first + second)[rows]
    return np.asarray(rows[np.argsort(-gains, kind="stable")][:count])
