"""Latent semantic analysis."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from cpcore.text.arrays import Floats, unit_rows

_DIMENSIONS = 100


def lsa_projection(tfidf: sparse.csr_array, dimensions: int, seed: int = 0) -> Floats:
    """Terms by dimensions."""
    dimensions = max(min(dimensions, *tfidf.shape), 1)
    *_, topics = randomized_svd(tfidf, dimensions, n_iter=3, transpose=True, random_state=seed)
    return np.ascontiguousarray(topics.T)


def topic_vectors(tfidf: sparse.csr_array) -> Floats:
    """A unit vector for each text, where there is no encoder."""
    return unit_rows(tfidf @ lsa_projection(tfidf, _DIMENSIONS))
