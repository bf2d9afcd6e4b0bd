"""Categories that a list may lack: clusters of the texts that no name accounts for."""

import numpy as np

from cpcore.generality.clusters import Likeness, find_clusters
from cpcore.generality.reading import Reading
from cpcore.generality.summaries import Cluster, describe, rows_by_cluster
from cpcore.text.arrays import Flags, Floats, Integers

_NEIGHBOURS = 15
_DOUBTED = 0.11  # the share of labelled texts that are looked at again
_SWOLLEN = 1.9
_MOST, _SMALLEST = 8, 5


def doubted(fit: Floats, hosts: Integers, unlabelled: Flags, features: Floats) -> Integers:
    """The unlabelled texts, and the neighbourhoods that `fit` their categories worst.

    A missing topic is mostly given to some name that is near, which it swells.
    """
    count = min(_NEIGHBOURS, len(fit))
    neighbours = np.argpartition(features @ features.T, -count, axis=1)[:, -count:]
    smoothed = fit[neighbours].mean(axis=1)[neighbours].mean(axis=1)
    sizes = np.bincount(hosts)
    swelling = np.log(sizes[hosts] / np.median(sizes[sizes > 0]))
    # In a long tail, the largest categories are far larger than any missing topic makes one.
    swelling /= max(swelling.max(), 1)
    doubt = (smoothed.mean() - smoothed) / (smoothed.std() + 1e-9) + _SWOLLEN * swelling
    return np.flatnonzero(unlabelled | (doubt > np.quantile(doubt, 1 - _DOUBTED)))


def suggest(reading: Reading, vectors: Floats | None, rows: Integers) -> list[Cluster]:
    """The largest clusters of `rows`. Their names set them apart from all the other texts."""
    if len(rows) < _SMALLEST:
        return []
    labels = find_clusters(
        Likeness(reading.tfidf[rows], None if vectors is None else vectors[rows])
    )
    clusters = [rows[own] for own in rows_by_cluster(labels) if len(own) >= _SMALLEST][:_MOST]
    return [each for each in describe(reading, vectors, clusters) if each.phrases]
