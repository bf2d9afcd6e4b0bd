"""Rank a cluster's texts by generality: edges run from each text to those that it entails."""

import re

import numpy as np

from cpcore.generality.aiss import aiss, is_less
from cpcore.generality.clusters import Likeness
from cpcore.generality.counts import Counts
from cpcore.generality.reading import Reading
from cpcore.spec.generality import Measure
from cpcore.text.arrays import Floats, Integers

MOST_RANKED = 300
_DAMPING = 0.85
_DEFINES = re.compile(r"\b(is|was|are) (a|an|the)\b")
_DEFINITION = 1.6  # the weight of an edge into a text that says what something is


def by_coverage(reading: Reading, rows: Integers, likeness: Likeness) -> Floats:
    """An edge is as strong as the two are related, and as the first has the second's words."""
    held = (reading.counts[rows] > 0).astype(np.float32)
    shared = (held @ (held * reading.idf).T).toarray()
    covered = shared / np.maximum(shared.diagonal(), 1e-9)
    defines = [_DEFINITION if _DEFINES.search(reading.texts[row]) else 1 for row in rows]
    edges = np.sqrt(covered) * np.maximum(likeness.between(rows, rows), 0) * defines
    np.fill_diagonal(edges, 0)
    return page_rank(edges.astype(float))


def by_aiss(reading: Reading, rows: Integers, counts: Counts) -> Floats:
    """As the paper proposes: an edge wherever AISs finds entailment, related or not."""
    forms = reading.forms[rows]
    used = np.unique(forms.indices)
    terms = [reading.tokens.forms[form] for form in used]
    scores = aiss(forms[:, used], terms, counts, Measure.ADDED_VALUE)
    return page_rank(is_less(scores, scores.T) * (scores.T - scores))


def page_rank(edges: Floats) -> Floats:
    """The rank of a text that entails no other is shared by all."""
    size, totals = len(edges), edges.sum(axis=1, keepdims=True)
    moves = np.where(totals > 0, edges / np.where(totals > 0, totals, 1), 1 / size)
    return np.linalg.solve(np.eye(size) - _DAMPING * moves.T, np.full(size, (1 - _DAMPING) / size))
