"""Prototypes of the corpus, by which a text unlike any in the fit is known."""

import numpy as np

from cpcore.bootstrap.material import Embeddings
from cpcore.bootstrap.space import k_means
from cpcore.bootstrap.student import Linear
from cpcore.text.arrays import Floats, members_of, unit_rows

_PROTOTYPES, _FEWEST_MORE, _TEXTS_EACH = 100, 5, 50
_ROUNDS = 3
_STRANGE = 2.05  # deviations below the usual cosine to the nearest prototype
_STEEPNESS = 2.5  # logits for each deviation
_CLEARLY_NAMED = 0.35  # a cosine to a name at which a text is welcome, however new


def familiarity(embeddings: Embeddings, beliefs: Floats) -> Linear:
    vectors, count = embeddings.documents, beliefs.shape[1]
    centroids = unit_rows(members_of(beliefs.argmax(axis=1), count) @ vectors)
    more = min(max(_PROTOTYPES - count, _FEWEST_MORE), len(vectors) // _TEXTS_EACH)
    others = vectors[len(vectors) - more :]
    prototypes = k_means(vectors, np.vstack([centroids, others]), _ROUNDS)
    cosines = vectors @ prototypes.T
    # Each text is measured against its prototype without itself, as a new text would be.
    groups = cosines.argmax(axis=1)
    rest = unit_rows((members_of(groups, len(prototypes)) @ vectors)[groups] - vectors)
    cosines[np.arange(len(groups)), groups] = (rest * vectors).sum(axis=1)
    low, usual, high = np.quantile(cosines.max(axis=1), [0.25, 0.5, 0.75])
    deviation = max((high - low) / 1.35, 0.05)
    level = max(usual - _STRANGE * deviation, 0.4 * usual)
    levels = np.repeat([level, max(level, _CLEARLY_NAMED)], [len(prototypes), count])
    directions = np.vstack([prototypes, embeddings.names]).T
    return Linear(directions, -levels).scaled(_STEEPNESS / deviation)
