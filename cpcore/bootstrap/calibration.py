"""Turn margins into chances, with no labels.

The teacher's own beliefs stand in for the truth, but only as far as a second witness, the names
before self-training, bears them out.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from cpcore.bootstrap.teacher import Teaching
from cpcore.text.arrays import Flags, Floats

_SECOND_WITNESS = 0.5
_MOST_SURE = 0.98


def likely_truth(teaching: Teaching) -> Floats:
    """Documents by categories: the chance of being right, for a document that fits some."""
    sharp = teaching.beliefs**1.5
    votes = np.eye(sharp.shape[1], dtype=np.float32)[teaching.by_names.argmax(axis=1)]
    sharp /= sharp.sum(axis=1, keepdims=True)
    both = (1 - _SECOND_WITNESS) * sharp + _SECOND_WITNESS * votes
    return np.asarray((1 - teaching.blind_spot) * both)


def estimated_accuracy(teaching: Teaching) -> float:
    """The share of texts whose top category is right. One that fits none counts as wrong."""
    best = teaching.beliefs.argmax(axis=1)
    right = likely_truth(teaching)[np.arange(len(best)), best]
    return round(float(np.mean(right * (1 - teaching.outside))), 3)


def calibrate(
    margins: Floats, truth: Floats, outside: Floats, among: Flags | bool = True
) -> tuple[Floats, Floats]:
    """The scale and the shift of each output. The categories' are fitted `among` some rows."""
    rows = (outside < 0.5) & among
    scale = np.full(margins.shape[1], _fit_scale(margins[rows, :-1], truth[rows]))
    shift = np.zeros(margins.shape[1])
    scale[-1], shift[-1] = _fit_logit(margins[:, -1], outside)
    return np.maximum(scale, 1e-3), shift


def _fit_scale(logits: Floats, truth: Floats) -> float:
    """The factor at which the softmax is as sure, on average, as it is right."""
    if not len(logits) or logits.shape[1] == 1:
        return 1
    right = min(truth[np.arange(len(logits)), logits.argmax(axis=1)].mean(), _MOST_SURE)

    def gap(log_scale: float) -> float:
        return abs(float(softmax(np.exp(log_scale) * logits, axis=1).max(axis=1).mean()) - right)

    return float(np.exp(minimize_scalar(gap, bounds=(-3, 4), options={"xatol": 0.01}).x))


def _fit_logit(margins: Floats, chances: Floats) -> tuple[float, float]:
    """The factor and the shift that turn margins into the logits of these chances."""
    yes_then_no = np.repeat([1, 0], len(margins))
    weights = np.append(chances, 1 - chances) + 1e-4
    fitted = LogisticRegression(C=10).fit(np.tile(margins, 2)[:, None], yes_then_no, weights)
    return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
