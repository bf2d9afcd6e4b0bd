"""Train the student on the teacher's labels, and set its scales and its threshold."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from cpcore.bootstrap.calibration import calibrate, likely_truth
from cpcore.bootstrap.familiar import familiarity
from cpcore.bootstrap.lessons import Lessons
from cpcore.bootstrap.material import Material
from cpcore.bootstrap.student import Linear, SecondOpinion, Student, lead
from cpcore.bootstrap.teacher import Teaching
from cpcore.text.arrays import Floats, Integers, weigh

_HELD_OUT_EVERY = 5
_LEAST_UNSURE = 0.15
# Unsure texts for each one on which student and teacher differ. Short ones are cheap to encode.
_UNSURE_IF_LONG, _UNSURE_IF_SHORT = 1.5, 4.0
# From a large corpus the student learns more words, and each unsure text's cost is paid most often.
_MANY_TEXTS, _UNSURE_IF_MANY, _LEAST_IF_MANY = 30_000, 1.1, 0.1
_HEAD_WEIGHT = 0.25  # beside 1 for the sparse model
_CLEARLY_USUAL = 2.0  # a logit
_WORTH_A_SECOND_FIT = 0.2


def from_teacher(material: Material, teaching: Teaching, seed: int) -> Student:
    truth, embeddings = likely_truth(teaching), material.embeddings
    familiar = familiarity(embeddings, teaching.beliefs) if embeddings else None
    lessons = Lessons.of(material, teaching, truth, _usualness(material, familiar), seed)
    checked = np.arange(len(material.examples), material.taught, _HELD_OUT_EVERY)
    targets = truth[np.tile(checked, 2)], teaching.outside[np.tile(checked, 2)]
    terms, by_terms = _learn_from_terms(material, lessons, checked)
    if not (embeddings and familiar):
        return Student(material.idf, terms.scaled(*calibrate(by_terms, *targets)), None)
    unseen = by_terms[: len(checked)]
    share = _unsure_share(material, teaching, checked, unseen)
    unsure = lead(by_terms) <= np.quantile(lead(unseen), share)
    scale, shift = calibrate(by_terms, *targets, among=~unsure)
    vectors = np.vstack([embeddings.documents, embeddings.names])
    head, by_encoder = _learn(Lessons.by_encoder, lessons, vectors, checked)
    balance = _HEAD_WEIGHT * _spreads(by_terms) / _spreads(by_encoder)
    joint_scale, joint_shift = calibrate(by_terms + balance * by_encoder, *targets, among=unsure)
    sparse_share = (joint_scale / scale).astype(np.float32)
    second = SecondOpinion(
        head.scaled(joint_scale * balance, joint_shift - sparse_share * shift),
        familiar,
        float(np.quantile(lead(scale * unseen + shift), share)) if share < 1 else np.inf,
        sparse_share,
    )
    return Student(material.idf, terms.scaled(scale, shift), second)


def _usualness(material: Material, familiar: Linear | None) -> Floats:
    usual = np.ones(material.taught)
    if material.embeddings and familiar:
        vectors = material.embeddings.documents[len(material.examples) :]
        logits = (vectors @ familiar.weights + familiar.bias).max(axis=1)
        usual[len(material.examples) :] = expit(logits - _CLEARLY_USUAL)
    return usual


def _learn_from_terms(
    material: Material, lessons: Lessons, checked: Integers
) -> tuple[Linear, Floats]:
    taught, rest = material.counts[: material.taught], material.counts[material.taught :]
    features = weigh(sparse.vstack([taught, material.names, rest], format="csr"), material.idf)
    if rest.shape[0] > _WORTH_A_SECOND_FIT * material.taught:
        first = lessons.by_terms(features)
        lessons = lessons.extended(first.logits(features[-rest.shape[0] :]))
    return _learn(Lessons.by_terms, lessons, features, checked)


def _learn(
    how: Callable[[Lessons, Any], Linear], lessons: Lessons, inputs: Any, checked: Integers
) -> tuple[Linear, Floats]:
    """A model, and margins for the `checked` rows twice over.

    A model is surer of texts that it has trained on, and will meet both kinds. So the first
    margins come from a trial that has not seen those rows, and the second are its own.
    """
    models = how(lessons.without(checked), inputs), how(lessons, inputs)
    return models[1], np.vstack([model.logits(inputs[checked]) for model in models])


def _unsure_share(material: Material, teaching: Teaching, rows: Integers, margins: Floats) -> float:
    outside = teaching.outside[rows] >= 0.5
    differs = margins[:, :-1].argmax(axis=1) != teaching.beliefs[rows].argmax(axis=1)
    differs = np.where(outside, margins[:, -1] < 0, differs)
    if material.counts.shape[0] >= _MANY_TEXTS:
        return float(np.clip(_UNSURE_IF_MANY * differs.mean(), _LEAST_IF_MANY, 1))
    each = _UNSURE_IF_SHORT + (_UNSURE_IF_LONG - _UNSURE_IF_SHORT) * material.fullness
    return float(np.clip(each * differs.mean(), _LEAST_UNSURE, 1))


def _spreads(margins: Floats) -> Floats:
    """For each output, how far such margins usually differ."""
    count = margins.shape[1] - 1
    return np.maximum([np.median(lead(margins))] * count + [margins[:, -1].std()], 1e-2)
