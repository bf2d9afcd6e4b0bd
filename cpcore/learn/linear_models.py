"""The student's two linear models, learned from weighted pseudo-labels."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from cpcore.cores import blocks, on_all_cores
from cpcore.model.student import Linear
from cpcore.text.arrays import Floats, Integers, members_of

_SVM_COST = 0.5
_RIDGE = 0.5
_SHRINKAGE = 0.3  # of the covariance towards a sphere
_LEAST_WEIGHT = 0.02
_MOST_TOGETHER, _GROUP = 200, 20  # categories
_RIVALS = 10  # the categories nearest to a text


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
    """A linear SVM for each category against the rest."""
    rows, scope = np.flatnonzero(targets.weights > _LEAST_WEIGHT), _scope(targets, features)
    count = targets.categories.max() + 1
    model = Linear(
        np.zeros((features.shape[1], count + 1), np.float32), np.zeros(count + 1, np.float32)
    )
    model.weights[:, -1:], model.bias[-1:] = scope.weights, scope.bias
    features, labels, weights = features[rows], targets.categories[rows], targets.weights[rows]
    for own, seen in _groups(features, labels, count) if count > 1 else ():
        # The other groups' texts are one more class, which comes last.
        classes = np.where((own.start <= labels) & (labels < own.stop), labels, count)
        svm = LinearSVC(C=_SVM_COST, tol=1e-2, dual=True, random_state=seed)
        with warnings.catch_warnings():
            # It warns of an inexact optimum and of small classes. Both are expected here.
            warnings.simplefilter("ignore", UserWarning)
            svm.fit(features[seen], classes[seen], weights[seen])
        signs = np.array([-1, 1]) if len(svm.classes_) == 2 else np.ones(len(svm.classes_))
        model.weights[:, own] = (svm.coef_.T * signs)[:, : own.stop - own.start]
        model.bias[own] = (svm.intercept_ * signs)[: own.stop - own.start]
    return model


def _groups(
    features: sparse.csr_array, labels: Integers, count: int
) -> Iterator[tuple[slice, Integers]]:
    """Categories to train together, and their rows. Of very many, a group sees only near texts."""
    if count <= _MOST_TOGETHER:
        yield slice(0, count), np.arange(len(labels))
        return
    centroids = normalize(members_of(labels, count) @ features).T.tocsr()

    def nearest(rows: slice) -> Integers:
        return np.argpartition((features[rows] @ centroids).toarray(), -_RIVALS)[
            :, -_RIVALS:
        ].copy()

    near = np.column_stack([labels, np.vstack(on_all_cores(nearest, blocks(len(labels), 1_000)))])
    for own in blocks(count, _GROUP):
        yield own, np.flatnonzero(((own.start <= near) & (near < own.stop)).any(axis=1))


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
    bias, scope = priors - (means * directions.T).sum(axis=1) / 2, _scope(targets, vectors)
    return Linear(np.hstack([directions, scope.weights]), np.append(bias, scope.bias)).scaled(1)


def _scope(targets: Targets, features: sparse.csr_array | Floats) -> Linear:
    ridge = Ridge(_RIDGE, solver="lsqr", tol=1e-3)
    ridge.fit(features, targets.out_of_scope, targets.scope_weights)
    return Linear(ridge.coef_[:, None], np.atleast_1d(ridge.intercept_)).scaled(1)
