"""One softmax regression for answers from any source.

The logits are a weighted sum of views, a bias for each class, and a linear term on the features.
An answer is a likelihood over the classes, so it may be sure, graded, or name several.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from cpcore.text.arrays import Floats, Integers

_OPTIMISER = {"maxiter": 60, "ftol": 1e-5, "maxcor": 5}


@dataclass(frozen=True)
class Penalties:
    """The precision of each part's Gaussian prior."""

    views: float
    bias: float
    linear: float


@dataclass(frozen=True)
class Regression:
    view_weights: Floats
    bias: Floats
    linear: Floats  # features by classes

    @classmethod
    def fit(
        cls,
        features: Floats,
        views: Sequence[Floats],
        rows: Integers,
        log_likelihoods: Floats,
        prior: Sequence[float],
        penalties: Penalties,
        selection: Floats | float = 0,
    ) -> "Regression":
        """Only `rows` have answers. Without any, the views' weights would be `prior`.

        `selection` is the log of each class's rate of being picked for an answer.
        """
        seen, inputs = np.stack([view[rows] for view in views]), features[rows]
        count, classes = len(views), seen.shape[2]
        # The solution lies in the span of the answered rows.
        basis = np.linalg.qr(inputs.T)[0] if len(rows) < inputs.shape[1] else None
        inputs = inputs if basis is None else inputs @ basis
        sizes = (count, classes, inputs.shape[1] * classes)
        deviations = np.repeat(np.array(astuple(penalties), np.float32) ** -0.5, sizes)

        def unpack(point: Floats) -> Regression:
            parts = np.split(point.astype(np.float32) * deviations, np.cumsum(sizes)[:2])
            return cls(
                np.array(prior, np.float32) + parts[0], parts[1], parts[2].reshape(-1, classes)
            )

        def loss(point: Floats) -> tuple[float, Floats]:
            predicted = log_softmax(unpack(point).logits(inputs, seen) + selection, axis=1)
            joint = predicted + log_likelihoods
            marginal = logsumexp(joint, axis=1, keepdims=True)
            errors = np.exp(predicted) - np.exp(joint - marginal)
            slopes = [np.tensordot(seen, errors, 2), errors.sum(axis=0), inputs.T @ errors]
            gradient = point + deviations * np.concatenate(slopes, axis=None)
            return float(point @ point / 2 - marginal.sum(dtype=float)), gradient

        start = np.zeros(sum(sizes))
        found = unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options=_OPTIMISER).x)
        linear = found.linear if basis is None else basis @ found.linear
        return cls(found.view_weights, found.bias, linear)

    def corrections(self, features: Floats) -> Floats:
        """What the answers add to the views."""
        return features @ self.linear + self.bias

    def logits(self, features: Floats, views: Sequence[Floats] | Floats) -> Floats:
        logits = self.corrections(features)
        for weight, view in zip(self.view_weights, views, strict=True):
            logits += weight * view
        return logits
