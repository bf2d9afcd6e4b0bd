"""A map of the corpus: like categories lie close, and each text lies among its nearest ones."""

import numpy as np
from scipy.special import softmax
from sklearn.manifold import TSNE

from cpcore.text.arrays import Floats, Integers, members_of, unit_rows

_SHARPNESS, _OWN = 12, 0.7


def lay_out(features: Floats, groups: Integers) -> Floats:
    """Points in the unit square. The groups are numbered from 0, with none left out."""
    centres = unit_rows(members_of(groups, groups.max() + 1) @ features)
    anchors = _anchors(centres)
    pulls = softmax(_SHARPNESS * features @ centres.T, axis=1)
    points = _OWN * anchors[groups] + (1 - _OWN) * pulls @ anchors
    # Within a group, two directions of the residuals keep its texts apart.
    directions = np.random.default_rng(0).normal(size=(features.shape[1], 2))
    rest = features @ directions
    rest -= (members_of(groups, len(centres)) @ rest / np.bincount(groups)[:, None])[groups]
    points += rest / (rest.std() + 1e-9) * 0.13 / np.sqrt(len(centres))
    return _in_unit_square(points)


def _anchors(centres: Floats) -> Floats:
    if (count := len(centres)) < 5:
        angles = 2 * np.pi * (np.arange(count) + 0.5) / count
        return np.asarray((np.column_stack([np.cos(angles), np.sin(angles)]) + 1) / 2)
    method = "exact" if count < 200 else "barnes_hut"
    layout = TSNE(
        max_iter=400, perplexity=min(count / 2.5, 30), init="random", method=method, random_state=0
    )
    return _in_unit_square(layout.fit_transform(centres))


def _in_unit_square(points: Floats) -> Floats:
    return np.asarray((points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9))
