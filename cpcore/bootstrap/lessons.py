"""The teacher's labels as training data, and the two linear models that are learned from them."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from cpcore.bootstrap.material import Material
from cpcore.bootstrap.student import Linear, lead
from cpcore.bootstrap.teacher import Teaching
from cpcore.text.arrays import Floats, Integers, members_of

_SVM_COST = 0.5
_EXAMPLE_WEIGHT = 4
_LEAST_WEIGHT = 0.02
_SHRINKAGE = 0.3  # of the covariance towards a sphere


@dataclass(frozen=True)
class Lessons:
    """The teacher's documents and then the names, so a category with no documents has a lesson."""

    categories: Integers
    category_weights: Floats
    outside: Integers  # 1 for a text that fits none
    outside_weights: Floats
    seed: int

    @classmethod
    def of(
        cls, material: Material, teaching: Teaching, truth: Floats, usual: Floats, seed: int
    ) -> Self:
        """A doubtful lesson weighs little, so that the student stays in doubt about it.

        `usual` is 0 for a text that is unlike the rest of the corpus.
        """
        best, names = teaching.beliefs.argmax(axis=1), np.arange(material.categories)
        sureness = (truth[np.arange(len(best)), best] + teaching.beliefs.max(axis=1)) / 2
        sureness *= usual * (1 - teaching.outside)
        surest = np.full(len(names), 0.1)
        np.maximum.at(surest, best, sureness)
        weights = [sureness / surest[best], np.abs(2 * teaching.outside - 1)]
        for each in weights:
            each[: len(material.examples)] *= _EXAMPLE_WEIGHT
        return cls(
            np.append(best, names),
            np.append(weights[0], np.full(len(names), _EXAMPLE_WEIGHT)),
            np.append(teaching.outside >= 0.5, 0 * names),
            np.append(weights[1], np.ones(len(names))),
            seed,
        )

    def without(self, rows: Integers) -> Self:
        kept = ~np.isin(np.arange(len(self.categories)), rows)
        return replace(
            self,
            category_weights=self.category_weights * kept,
            outside_weights=self.outside_weights * kept,
        )

    def extended(self, margins: Floats) -> Self:
        """With more texts, labelled by a first student. They bring words that the others lack."""
        leads = lead(margins)
        weights = np.minimum(leads / (np.median(leads) + 1e-9), 1) ** 2
        outside = margins[:, -1] > 0
        return replace(
            self,
            categories=np.append(self.categories, margins[:, :-1].argmax(axis=1)),
            category_weights=np.append(self.category_weights, weights * ~outside),
            outside=np.append(self.outside, outside),
            outside_weights=np.append(self.outside_weights, np.minimum(margins[:, -1] ** 2, 1)),
        )

    def by_terms(self, features: sparse.csr_array) -> Linear:
        categories = self._svm(features, self.categories, self.category_weights)
        if self.categories.max() == 1:
            categories = categories.scaled(-1).beside(categories)
        return categories.beside(self._svm(features, self.outside, self.outside_weights))

    def by_encoder(self, vectors: Floats) -> Linear:
        categories = _discriminant(vectors, self.categories, self.category_weights)
        if not self.outside_weights @ self.outside:
            return categories.beside(Linear.constant(vectors.shape[1], 0))
        sides = _discriminant(vectors, self.outside, self.outside_weights)
        return categories.beside(Linear(np.diff(sides.weights), np.diff(sides.bias)))

    def _svm(self, features: sparse.csr_array, labels: Integers, weights: Floats) -> Linear:
        rows = np.flatnonzero(weights > _LEAST_WEIGHT)
        if not labels[rows].any():
            return Linear.constant(features.shape[1], -1)
        svm = LinearSVC(C=_SVM_COST, tol=1e-2, dual=True, random_state=self.seed)
        with warnings.catch_warnings():
            # It warns of an inexact optimum and of small classes. Both are expected here.
            warnings.simplefilter("ignore", UserWarning)
            svm.fit(features[rows], labels[rows], weights[rows])
        return Linear(svm.coef_.T, svm.intercept_).scaled(1)


def _discriminant(vectors: Floats, labels: Integers, weights: Floats) -> Linear:
    """Linear discriminant analysis. scikit-learn's takes no weights."""
    members = members_of(labels, labels.max() + 1) * weights.astype(np.float32)
    sizes = members.sum(axis=1)
    means = members @ vectors / sizes[:, None]
    residuals = (vectors - means[labels]) * np.sqrt(weights / weights.sum())[:, None].astype("f4")
    covariance = residuals.T @ residuals
    sphere = (_SHRINKAGE * covariance.diagonal().mean() + 1e-5) * np.eye(len(covariance))
    directions = np.linalg.solve(covariance + sphere, means.T)
    return Linear(directions, np.log(sizes) - (means * directions.T).sum(axis=1) / 2).scaled(1)
