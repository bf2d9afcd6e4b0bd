"""Train the student on the teacher's labels, or on the names alone where texts are too few."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from cpcore.bootstrap.material import Material
from cpcore.bootstrap.student import Linear, SecondOpinion, Student, lead, weigh
from cpcore.text.arrays import Floats, Integers

_SVM_COST = 0.5
_SUREST = 0.9
_HELD_OUT_EVERY = 5
_LEAST_UNSURE = 0.15
_UNSURE_PER_DISAGREEMENT = 1.5

# For a student of the names alone: logits per unit of rule weight and of cosine, and the levels
# of each that a lone category must pass.
_RULE_SCALE, _COSINE_SCALE = 6.0, 20.0
_RULE_LEVEL, _COSINE_LEVEL = 0.02, 0.2


def from_names(material: Material) -> Student:
    """A student that has seen no corpus: rule matches, and the cosine to each name."""

    def rank_by(weights: Floats, level: float) -> Linear:
        if material.categories > 1:
            return Linear(weights, np.zeros(material.categories))
        return Linear(np.hstack([weights, np.zeros_like(weights)]), np.array([0, level]))

    terms = rank_by(material.rules.maximum(material.names).T.toarray(), _RULE_LEVEL)
    second = None
    if material.embeddings:
        head = rank_by(material.embeddings.names.T, _COSINE_LEVEL).scaled(_COSINE_SCALE)
        second = SecondOpinion(head, unsure_below=np.inf, sparse_share=0.5)
    return Student(np.ones_like(material.idf), terms.scaled(_RULE_SCALE), second)


def from_teacher(material: Material, beliefs: Floats, seed: int) -> Student:
    lessons = _Lessons(
        material, weigh(material.counts[: material.taught], material.idf), beliefs, seed
    )
    surest = _surest(beliefs)
    # The student is surer of texts that it has trained on, so its scale and its threshold are
    # measured on texts that a trial student has not seen.
    held_out = np.arange(0, material.taught, _HELD_OUT_EVERY)
    trial = np.setdiff1d(surest, held_out)
    targets = beliefs[held_out]
    by_terms = lessons.term_model(trial).logits(lessons.features[held_out])
    scale = _fit_scale(by_terms, targets)
    terms = lessons.term_model(surest).scaled(scale)
    if not material.embeddings:
        return Student(material.idf, terms, None)
    documents = material.embeddings.documents
    disagreement = np.mean(by_terms.argmax(axis=1) != targets.argmax(axis=1))
    share = np.clip(_UNSURE_PER_DISAGREEMENT * disagreement, _LEAST_UNSURE, 1)
    threshold = float(np.quantile(lead(by_terms), share))
    unsure = lead(by_terms) <= threshold
    by_encoder = lessons.encoder_model(trial).logits(documents[held_out])
    balance = _deviation(by_terms) / _deviation(by_encoder)
    joint_scale = _fit_scale((by_terms + balance * by_encoder)[unsure], targets[unsure])
    head = lessons.encoder_model(surest).scaled(joint_scale * balance)
    return Student(material.idf, terms, SecondOpinion(head, threshold * scale, joint_scale / scale))


@dataclass(frozen=True)
class _Lessons:
    """Each category's name is one more example, so one with no documents can still be predicted."""

    material: Material
    features: sparse.csr_array
    beliefs: Floats
    seed: int

    def term_model(self, rows: Integers) -> Linear:
        names = weigh(self.material.names, self.material.idf)
        names.resize(self.beliefs.shape[1], names.shape[1])
        features = sparse.vstack([self.features[rows], names], format="csr")
        svm = LinearSVC(C=_SVM_COST, tol=1e-2, dual=True, random_state=self.seed)
        with warnings.catch_warnings():
            # It warns of an inexact optimum and of small classes. Both are expected here.
            warnings.simplefilter("ignore", UserWarning)
            svm.fit(features, self._labels(rows))
        weights, bias = svm.coef_.T.astype(np.float32), svm.intercept_
        if self.beliefs.shape[1] == 2:
            weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
        return Linear(np.ascontiguousarray(weights), bias)

    def encoder_model(self, rows: Integers) -> Linear:
        embeddings = self.material.embeddings
        assert embeddings
        names = np.zeros((self.beliefs.shape[1], embeddings.names.shape[1]), np.float32)
        names[: len(embeddings.names)] = embeddings.names
        vectors = np.vstack([embeddings.documents[rows], names])
        members = np.eye(len(names), dtype=np.float32)[self._labels(rows)]
        ridge = Ridge().fit(vectors, members)
        return Linear(ridge.coef_.T, ridge.intercept_)

    def _labels(self, rows: Integers) -> Integers:
        return np.concatenate([self.beliefs[rows].argmax(axis=1), np.arange(self.beliefs.shape[1])])


def _surest(beliefs: Floats) -> Integers:
    """The rows that each class is surest of."""
    order = np.argsort(-lead(beliefs), kind="stable")
    labels = beliefs.argmax(axis=1)[order]
    members = (order[labels == label] for label in range(beliefs.shape[1]))
    return np.sort(np.concatenate([rows[: int(np.ceil(_SUREST * len(rows)))] for rows in members]))


def _deviation(scores: Floats) -> float:
    return max(float((scores - scores.mean(axis=1, keepdims=True)).std()), 1e-9)


def _fit_scale(logits: Floats, targets: Floats) -> float:
    """The factor that brings the logits' softmax closest to the teacher's beliefs."""

    def loss(scale: float) -> float:
        return -float((targets * log_softmax(scale * logits, axis=1)).sum())

    return float(minimize_scalar(loss, bounds=(0.1, 20), options={"xatol": 0.01}).x)
