"""The scores that self-training starts from: the names, the first step and the user's examples."""

import numpy as np

from cpcore.bootstrap.material import NEAR_EVERYTHING, Material, standardise
from cpcore.bootstrap.space import Space
from cpcore.text.arrays import Floats, unit_rows, weigh

_WORDS, _TOPIC, _CONTEXT = 0.12, 0.3, 0.25  # beside 1 for the encoder
_CONTEXT_WITHOUT_ENCODER = 0.4


def scores_from_names(material: Material, space: Space) -> Floats:
    idf = material.idf * material.is_content
    names = weigh(material.names, idf)
    by_topic = standardise(space.topic_cosines(names))
    total = material.validated.sum(axis=1, keepdims=True)
    by_context = standardise(material.validated / np.maximum(total, 1e-9))
    if not material.embeddings:
        by_rules = standardise(space.topic_cosines(weigh(material.rules, idf)))
        return standardise(by_topic + by_rules + _CONTEXT_WITHOUT_ENCODER * by_context)
    cosines = material.embeddings.documents @ material.embeddings.names.T
    # Some names are near every text.
    by_encoder = standardise(cosines - NEAR_EVERYTHING * cosines.mean(axis=0))
    by_words = standardise((space.tfidf @ names.T).toarray())
    return standardise(
        by_encoder
        + _WORDS * material.exclusiveness * by_words
        + material.fullness * (_TOPIC * by_topic + _CONTEXT * by_context)
    )


def scores_from_examples(material: Material, space: Space, beliefs: Floats) -> tuple[Floats, float]:
    """The nearness to each category's examples, and what that is worth beside the names.

    `beliefs` come from the names. A category with no examples keeps its centroid from them,
    blurred as much as examples would blur it, so that it is at no disadvantage.
    """
    features, examples = space.features, material.examples.T.astype(np.float32)
    centroids = unit_rows((beliefs**2).T @ features)
    # One example says much of a narrow category, and little of a broad one.
    tightness = np.clip((features * centroids[beliefs.argmax(axis=1)]).sum(axis=1).mean(), 0.1, 0.9)
    counts = examples.sum(axis=1, keepdims=True)
    signal = counts * tightness**2 / (1 - tightness**2)
    clarity = np.sqrt(signal / (1 + signal))
    shown = unit_rows(examples @ features[: examples.shape[1]])
    usual = np.median(clarity[counts > 0])
    # Where one category has many more examples than the others, it must not be the nearer for it.
    directions = np.where(counts > 0, shown * usual / np.maximum(clarity, usual), centroids * usual)
    return standardise(features @ directions.T), float(np.sqrt(signal).mean())
