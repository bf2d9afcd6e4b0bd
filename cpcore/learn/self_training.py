"""Self-training: rounds of moving each category's centroid, and of label spreading."""

import numpy as np
from scipy.special import softmax

from cpcore.learn.data import Answers, standardise
from cpcore.learn.space import Space
from cpcore.text.arrays import Floats

_ROUNDS = 5
_TEMPERATURE = 1 / 3
_ANCHOR = 0.3  # the start's weight in each round, beside 1 for the centroids
_ANSWERS_SHARE = 1 / 3  # what all the answers weigh in the centroids, beside 1 for the corpus


def self_train(space: Space, start: Floats, answers: Answers | None = None) -> Floats:
    """Each document's probability of each category. Answered documents keep their answers."""
    data, weights = space.data, np.ones((len(start), 1), np.float32)
    rows, known = np.zeros(0, int), np.zeros((0, data.categories))
    if answers and len((answers := answers.only(answers.topics.any(axis=1))).rows):
        rows, known = answers.rows, answers.topics / answers.topics.sum(axis=1, keepdims=True)
        weights[rows] = max(_ANSWERS_SHARE * data.size / len(rows), 1)

    def label(scores: Floats) -> Floats:
        own = softmax(scores / _TEMPERATURE, axis=1)
        own[rows] = known
        mixed = space.spread(own)
        mixed[rows] = known
        return mixed

    probabilities = label(start)
    for _ in range(_ROUNDS):
        nearness = standardise(space.centroid_cosines(weights * probabilities**1.5))
        probabilities = label(data.abundance * nearness + (_ANCHOR + 1 - data.abundance) * start)
    return probabilities
