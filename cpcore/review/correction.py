"""Correct shares by an audit: prediction-powered inference (Angelopoulos et al., 2023).

A share is the model's mean probability over all the rows, plus its mean error on the audited ones.
The interval is Wilson's at the number of rows that this is worth, so it holds for rare categories.
"""

from dataclasses import dataclass

import numpy as np

from cpcore.model.accuracy import wilson
from cpcore.text.arrays import Floats

_STEADYING = 2.0  # squared errors that are added to both sides of a design effect
_BORROWED = 1.5  # in squared deviations
_OWN_ROWS = 15  # audited rows at which a group's own errors count as much as everyone's


def effective_rows(weights: Floats) -> float:
    """How many rows of equal weight these are worth (Kish, 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0


@dataclass(frozen=True)
class Correction:
    """Both are audited rows by categories."""

    predicted: Floats
    truth: Floats

    def shares(self, mean_predicted: Floats, weights: Floats, size: int) -> tuple[Floats, ...]:
        """Each category's share, low and high, in a group of `size`.

        `weights` say how many of the group's documents each audited row stands for, in any unit.
        The model may err otherwise in each group, so only the group's own rows bound its share.
        """
        slope, count = self._slope, effective_rows(weights)
        errors = self.truth - slope * self.predicted
        if count >= size - 1e-6:
            return (weights @ self.truth / weights.sum(),) * 3
        own_error = weights @ errors / (weights.sum() or 1)
        own = np.clip(slope * mean_predicted + own_error, 0, 1)
        pooled = np.clip(
            slope * mean_predicted + np.average(errors, 0, weights if weights.all() else None), 0, 1
        )
        share = (count * own + _OWN_ROWS * pooled) / (count + _OWN_ROWS)
        left, whole = (len(each) * each.var(axis=0) + _STEADYING for each in (errors, self.truth))
        worth = count * np.maximum(whole / left, 1) / (1 - count / size)
        low, high = np.transpose(list(map(wilson, own, worth)))
        return share, np.minimum(low, share), np.maximum(high, share)

    @property
    def _slope(self) -> Floats:
        """How far each category's probabilities are to be trusted. A rare one borrows from all."""
        centred = self.predicted - self.predicted.mean(axis=0)
        joint, variance = (centred * self.truth).sum(axis=0), (centred**2).sum(axis=0)
        pooled = joint.sum() / (variance.sum() + _BORROWED)
        return np.asarray(np.clip((joint + _BORROWED * pooled) / (variance + _BORROWED), 0, 1.5))
