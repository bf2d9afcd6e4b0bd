"""Train the student on the teacher's pseudo-labels, and set its cascade."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from cpcore.learn.calibration import calibrate, inverse_temperature
from cpcore.learn.data import Answers, Embeddings, TrainingData
from cpcore.learn.linear_models import Targets, on_terms, on_vectors
from cpcore.learn.novelty import prototypes
from cpcore.learn.teacher import PseudoLabels
from cpcore.model.student import Cascade, Linear, Student, margin
from cpcore.text.arrays import Floats, Integers, weigh

_ANSWER_WEIGHT = 4  # also a name's, beside at most 1 for a pseudo-label
_RULE_WEIGHT = 3  # on each rule's term, in a corpus too small to show what they are worth
_SURE = 4.0  # a logit of being out of scope
_HELD_OUT_EVERY = 5
_HEAD_WEIGHT = 0.25  # beside 1 for the sparse model
# Unsure texts for each one on which student and teacher differ. Short ones are cheap to encode.
_UNSURE_IF_LONG, _UNSURE_IF_SHORT, _LEAST_UNSURE = 0.75, 4.0, 0.15
# From a large corpus the student learns more words, and the fit has encoded few of the texts.
_UNSURE_IF_LARGE, _LEAST_IF_LARGE = 0.45, 0.05


def distil(data: TrainingData, labels: PseudoLabels, answers: Answers, seed: int) -> Student:
    logits = np.log(labels.probabilities + 1e-6)
    best = logits[:, :-1].argmax(axis=1)
    out_of_scope = np.clip(logits[:, -1] - logits[:, :-1].max(axis=1), -_SURE, _SURE)
    novelty = prototypes(data.embeddings, best, data.abundance) if data.embeddings else None
    targets = _targets(data, labels, answers, out_of_scope, novelty)
    checked = np.arange(0, data.size, _HELD_OUT_EVERY)
    twice, sample = np.tile(checked, 2), logits[checked, :-1]
    truth = softmax(inverse_temperature(sample, labels.accuracy) * logits[twice, :-1], axis=1)

    def calibration(margins: Floats, rows: slice | Integers) -> tuple[Floats, Floats]:
        right = truth[np.arange(len(twice)), margins[:, :-1].argmax(axis=1)]
        return calibrate(margins[rows], right[rows], out_of_scope[twice][rows])

    terms, by_terms = _learn_from_terms(data, targets, checked, seed)
    if not (data.embeddings and novelty):
        return Student(data.idf, terms.scaled(*calibration(by_terms, slice(None))), None)
    unseen = by_terms[: len(checked)]
    share = _unsure_share(data, unseen, best[checked], out_of_scope[checked] > 0)
    unsure = margin(by_terms) <= (np.quantile(margin(unseen), share) if share < 1 else np.inf)
    scale, shift = calibration(by_terms, np.flatnonzero(~unsure))
    vectors = _documents_and_names(data.embeddings)
    head, by_encoder = _learn(lambda own: on_vectors(own, vectors), targets, vectors, checked)
    balance = np.ones(by_terms.shape[1])
    weight = _HEAD_WEIGHT + 2 * (1 - data.abundance)
    balance[:-1] = weight * _usual_margin(by_terms) / _usual_margin(by_encoder)
    joint_scale, joint_shift = calibration(by_terms + balance * by_encoder, np.flatnonzero(unsure))
    sparse_share = (joint_scale / scale).astype(np.float32)
    cascade = Cascade(
        head.scaled(joint_scale * balance, joint_shift - sparse_share * shift),
        novelty,
        float(np.quantile(margin(scale * unseen + shift), share)) if share < 1 else np.inf,
        sparse_share,
        rare_above=np.inf,
    )
    return Student(data.idf, terms.scaled(scale, shift), cascade)


def _targets(
    data: TrainingData,
    labels: PseudoLabels,
    answers: Answers,
    out_of_scope: Floats,
    novelty: Linear | None,
) -> Targets:
    """The documents and then the names, so that a category with no documents is learned too."""
    probabilities, names = labels.probabilities[:, :-1], np.arange(data.categories)
    best = probabilities.argmax(axis=1)
    weights = probabilities.max(axis=1) - np.median(probabilities, axis=1) * (len(names) > 1)
    if data.embeddings and novelty:
        # The student should stay unsure of a novel text, so that the encoder gets to see it.
        likeness = (data.embeddings.documents @ novelty.weights + novelty.bias).max(axis=1)
        weights = weights * expit(likeness - 2)
    surest = np.full(len(names), 0.1)
    np.maximum.at(surest, best, weights)
    weights, scope_weights = weights / surest[best], np.ones(data.size)
    weights[answers.rows] = _ANSWER_WEIGHT * answers.trust * answers.topics.any(axis=1)
    scope_weights[answers.rows] = _ANSWER_WEIGHT
    ones = np.ones(len(names))
    of_names = Targets(names, _ANSWER_WEIGHT * ones, -_SURE * ones, ones)
    return Targets(best, weights, out_of_scope, scope_weights).followed_by(of_names)


def _documents_and_names(embeddings: Embeddings) -> Floats:
    """The names take on what the documents have in common, or any document would outdo them."""
    documents, names = embeddings.documents, embeddings.names
    common = (documents.mean(axis=0) - names.mean(axis=0)) * len(documents) / (len(documents) + 30)
    return np.vstack([documents, names + common * (len(names) > 1)])


def _learn_from_terms(
    data: TrainingData, targets: Targets, checked: Integers, seed: int
) -> tuple[Linear, Floats]:
    features = weigh(sparse.vstack([data.counts, data.names, data.more_counts], "csr"), data.idf)
    rules = (_RULE_WEIGHT * (1 - data.abundance) * data.rules).tocoo()
    # A lone category's rules speak against being out of scope.
    cells = (rules.col, rules.row + (data.categories == 1))
    nudges = rules.data if data.categories > 1 else -_SURE * rules.data

    def fit(own: Targets) -> Linear:
        model = on_terms(own, features[: len(own.categories)], seed)
        model.weights[cells] += nudges
        return model

    def with_the_rest(trial: Linear) -> Targets:
        """The rest of the sample has words that the teacher's documents lack."""
        logits = trial.logits(features[len(targets.categories) :])
        margins, out = margin(logits), logits[:, -1]
        weights = np.minimum(margins / (np.median(margins) + 1e-9), 1) ** 2 * (out < 0)
        more = Targets(logits[:, :-1].argmax(axis=1), weights, out, np.zeros(len(out)))
        return targets.followed_by(more)

    return _learn(fit, targets, features, checked, with_the_rest if data.is_large else None)


def _learn(
    fit: Callable[[Targets], Linear],
    targets: Targets,
    inputs: sparse.csr_array | Floats,
    checked: Integers,
    extend: Callable[[Linear], Targets] | None = None,
) -> tuple[Linear, Floats]:
    """A model, and margins for the `checked` rows twice over.

    A model is surer of texts that it has trained on, and will meet both kinds. So the first
    margins come from a trial that has not seen those rows, and the second are its own. `extend`
    lets the trial label more texts.
    """
    trial = fit(targets.without(checked))
    unseen, targets = trial.logits(inputs[checked]), extend(trial) if extend else targets
    del trial  # With many categories, its weights are large.
    model = fit(targets)
    return model, np.vstack([unseen, model.logits(inputs[checked])])


def _unsure_share(data: TrainingData, margins: Floats, best: Integers, is_out: Floats) -> float:
    differs = np.where(is_out, margins[:, -1] < 0, margins[:, :-1].argmax(axis=1) != best).mean()
    few = 2 * (1 - data.abundance)
    if data.is_large:
        return float(np.clip(_UNSURE_IF_LARGE * differs + few, _LEAST_IF_LARGE, 1))
    each = _UNSURE_IF_SHORT + (_UNSURE_IF_LONG - _UNSURE_IF_SHORT) * data.fullness
    return float(np.clip(each * differs + few, _LEAST_UNSURE, 1))


def _usual_margin(margins: Floats) -> float:
    return max(float(np.median(margin(margins))), 1e-2)
