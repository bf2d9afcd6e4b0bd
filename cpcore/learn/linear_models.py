"""The student's two linear models, learned from weighted pseudo-labels."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from cpcore.model.student import Linear
from cpcore.text.arrays import Floats, Integers, members_of

_SVM_COST = 0.5
_RIDGE = 0.5
_SHRINKAGE = 0.3  # of the covariance towards a sphere
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class Targets:
    """A row for each training text."""

    categories: Integers
    weights: Floats
    out_of_scope: Floats  # a logit
    scope_weights: Floats

    def without(self, rows: Integers) -> Self:
        kept = ~np.isin(np.arange(len(self.categories)), rows)
        return replace(self, weights=self.weights * kept, scope_weights=self.scope_weights * kept)

    def followed_by(self, other: Self) -> Self:
        return type(self)(*map(np.append, vars(self).values(), vars(other).values()))


def on_terms(targets: Targets, features: sparse.csr_array, seed: int) -> Linear:
    """A linear SVM."""
    rows, scope = np.flatnonzero(targets.weights > _LEAST_WEIGHT), _scope(targets, features)
    if not targets.categories.any():
        return scope.scaled(0).beside(scope)
    svm = LinearSVC(C=_SVM_COST, tol=1e-2, dual=True, random_state=seed)
    with warnings.catch_warnings():
        # It warns of an inexact optimum and of small classes. Both are expected here.
        warnings.simplefilter("ignore", UserWarning)
        svm.fit(features[rows], targets.categories[rows], targets.weights[rows])
    model = Linear(svm.coef_.T, svm.intercept_).scaled(1)
    return (model.scaled(-1).beside(model) if len(svm.classes_) == 2 else model).beside(scope)


def on_vectors(targets: Targets, vectors: Floats) -> Linear:
    """Linear discriminant analysis. scikit-learn's takes no weights."""
    labels, weights = targets.categories, targets.weights.astype(np.float32)
    members = members_of(labels, labels.max() + 1) * weights
    sizes, (count, width) = members.sum(axis=1), vectors.shape
    means = members @ vectors / sizes[:, None]
    residuals = (vectors - means[labels]) * np.sqrt(weights / weights.sum())[:, None]
    covariance = residuals.T @ residuals
    # Few texts say little of the covariance, or of how far unit vectors usually scatter.
    sphere = _SHRINKAGE * covariance.diagonal().mean() + 0.5 / count
    directions = np.linalg.solve(covariance + sphere * np.eye(width), means.T)
    priors = np.log(sizes) * count / (count + width)
    model = Linear(directions, priors - (means * directions.T).sum(axis=1) / 2).scaled(1)
    return model.beside(_scope(targets, vectors))


def _scope(targets: Targets, features: sparse.csr_array | Floats) -> Linear:
    ridge = Ridge(_RIDGE, solver="lsqr", tol=1e-3)
    ridge.fit(features, targets.out_of_scope, targets.scope_weights)
    return Linear(ridge.coef_[:, None], np.atleast_1d(ridge.intercept_)).scaled(1)
