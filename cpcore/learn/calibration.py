"""Turn the student's margins into probabilities."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from cpcore.text.arrays import Floats

_MOST_SURE = 0.98


def calibrate(margins: Floats, right: Floats, out_of_scope: Floats) -> tuple[Floats, Floats]:
    """The factor and the shift of each output.

    `right` is the probability that each row's best category is right. `out_of_scope` is a logit.
    """
    factors, shifts = np.ones(margins.shape[1]), np.zeros(margins.shape[1])
    if not len(margins):
        return factors, shifts
    factors[:-1] = inverse_temperature(margins[:, :-1], min(float(right.mean()), _MOST_SURE))
    # A regression draws its outputs towards their mean. This gives them their spread back.
    factors[-1] = np.clip(out_of_scope.std() / (margins[:, -1].std() + 1e-6), 0.3, 2)
    shifts[-1] = out_of_scope.mean() - factors[-1] * margins[:, -1].mean()
    return factors, shifts


def inverse_temperature(logits: Floats, confidence: float) -> float:
    """The factor at which the softmax has this mean confidence."""

    def gap(log_factor: float) -> float:
        surest = softmax(np.exp(log_factor) * logits, axis=1).max(axis=1)
        return abs(float(surest.mean()) - confidence)

    return float(np.exp(minimize_scalar(gap, bounds=(-3, 4), options={"xatol": 0.01}).x))
