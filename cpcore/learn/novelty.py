"""Prototypes of the corpus, by which a text unlike any in the fit is known."""

import numpy as np

from cpcore.learn.data import Embeddings
from cpcore.model.student import Linear
from cpcore.text.arrays import Floats, Integers, members_of, unit_rows

_PROTOTYPES, _FEWEST_MORE, _TEXTS_EACH = 100, 5, 50
_ROUNDS = 3
_NOVEL = 2.15  # deviations below the usual cosine to the nearest prototype
_STEEPNESS = 2.5  # logits for each deviation
_UNRELATED, _CLEARLY_NAMED = 0.03, 0.35  # cosines to a name
_FEW_TEXTS = 100


def prototypes(embeddings: Embeddings, labels: Integers, abundance: float) -> Linear:
    """The best of its outputs is the logit of being like the corpus, or like a name."""
    vectors, count = embeddings.documents, len(embeddings.names)
    more = min(max(_PROTOTYPES - count, _FEWEST_MORE), len(vectors) // _TEXTS_EACH)
    centres = np.vstack([unit_rows(members_of(labels, count) @ vectors), vectors[:more]])
    for _ in range(_ROUNDS):
        members = members_of((vectors @ centres.T).argmax(axis=1), len(centres))
        centres = unit_rows(members[np.diff(members.indptr) > 0] @ vectors)
    low, usual, high = np.quantile(_nearest_without_itself(vectors, centres), [0.25, 0.5, 0.75])
    deviation = max((high - low) / 1.35, 0.05)
    level = max(usual - _NOVEL * deviation, 0.4 * usual, 0.1)
    # A small corpus gives poor prototypes, so any text related to a name counts as known.
    trust = abundance * len(vectors) / (len(vectors) + _FEW_TEXTS)
    named = _UNRELATED + trust**2 * (max(level, _CLEARLY_NAMED) - _UNRELATED)
    levels = np.repeat([level, named], [len(centres), count])
    return Linear(np.vstack([centres, embeddings.names]).T, -levels).scaled(_STEEPNESS / deviation)


def _nearest_without_itself(vectors: Floats, centres: Floats) -> Floats:
    """Each text's cosine to its prototype, as a new text would have it."""
    cosines = vectors @ centres.T
    groups = cosines.argmax(axis=1)
    rest = unit_rows((members_of(groups, len(centres)) @ vectors)[groups] - vectors)
    cosines[np.arange(len(groups)), groups] = (rest * vectors).sum(axis=1)
    return np.asarray(cosines.max(axis=1))
