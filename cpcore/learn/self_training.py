"""Self-training: rounds of moving each category's centroid, and of label spreading."""

import numpy as np
from scipy.special import entr, softmax

from cpcore.learn.data import Answers, standardise
from cpcore.learn.space import Space
from cpcore.text.arrays import Floats

_ROUNDS = 5
_TEMPERATURE = 1 / 3
_ANCHOR = 0.3  # the start's weight in each round, beside 1 for the centroids
_EVENNESS = (0.55, 0.85)  # from the full priors to none
_SKEWED_ANCHOR, _PRIOR = 1.5, 0.35  # more of the anchor, and the log priors' weight
_ANSWERS_SHARE = 1 / 3  # what all the answers weigh in the centroids, beside 1 for the corpus


def self_train(space: Space, start: Floats) -> Floats:
    """Each document's probability of each category.

    Centroids draw clusters of about even size. Where the result is uneven all the same, the list
    has a long tail, and a second pass has priors.
    """
    probabilities = propagate(space, start)
    evenness = np.exp(entr(probabilities.mean(axis=0)).sum()) / space.data.categories
    skew = float(np.interp(evenness, _EVENNESS, (1, 0))) * space.data.abundance
    return propagate(space, start, skew=skew) if skew else probabilities


def propagate(
    space: Space, start: Floats, answers: Answers | None = None, skew: float = 0
) -> Floats:
    """One pass. Answered documents keep their answers."""
    data, weights = space.data, np.ones((len(start), 1), np.float32)
    rows, known = np.zeros(0, int), np.zeros((0, data.categories))
    if answers and len((answers := answers.only(answers.topics.any(axis=1))).rows):
        rows, known = answers.rows, answers.topics / answers.topics.sum(axis=1, keepdims=True)
        weights[rows] = max(_ANSWERS_SHARE * data.size / len(rows), 1)

    matched = data.validated.argmax(axis=1)[data.validated.any(axis=1)]
    by_matches = np.log1p(np.bincount(matched, minlength=data.categories), dtype=np.float32)
    anchor = _ANCHOR + 1 - data.abundance + skew * _SKEWED_ANCHOR

    def label(scores: Floats, by_shares: Floats | float = 0) -> Floats:
        scores = scores + skew * _PRIOR * (by_matches + by_shares)
        own = softmax(scores / _TEMPERATURE, axis=1)
        own[rows] = known
        mixed = space.spread_labels(own)
        mixed[rows] = known
        return mixed

    probabilities = label(start)
    for _ in range(_ROUNDS):
        nearness = standardise(space.centroid_cosines(weights * probabilities**1.5))
        by_shares = np.log(probabilities.sum(axis=0) + 0.01)
        probabilities = label(data.abundance * nearness + anchor * start, by_shares)
    return probabilities
