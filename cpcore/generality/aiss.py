"""The Simplified Asymmetric InfoSimba, equation 10. Each distinct known word has weight 1."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from cpcore.generality.counts import Counts
from cpcore.generality.measures import associate
from cpcore.spec.generality import Measure
from cpcore.text.arrays import Flags, Floats

_CELLS = 2_000_000  # word pairs held at once


def aiss(texts: sparse.csr_array, terms: Sequence[str], counts: Counts, measure: Measure) -> Floats:
    """AISs(row‖column) for all pairs of texts, which are rows of ones over `terms`.

    It is the mean of AS over the pairs of known words. A word paired with itself adds nothing,
    and both directions are divided by the same number, so that length alone decides nothing.
    """
    totals, known = np.zeros((texts.shape[0],) * 2), np.zeros(len(terms), bool)
    by_term, step = texts.T.tocsr(), max(_CELLS // max(len(terms), 1), 1)
    for start in range(0, len(terms), step):
        block = slice(start, start + step)
        table = counts.of(terms[block], terms)
        associations, known = associate(measure, table), table.y > 0
        np.fill_diagonal(associations[:, start:], 0)
        totals += by_term[block].T @ (texts @ associations.T).T
    sizes = np.maximum(texts @ known, 1)
    return np.asarray(totals / np.outer(sizes, sizes))


def aiss_of_pair(
    text: Sequence[str], hypothesis: Sequence[str], counts: Counts, measure: Measure
) -> tuple[float, float]:
    """AISs(T‖H) and AISs(H‖T). The text entails the hypothesis exactly when the first is less."""
    terms = list(dict.fromkeys([*text, *hypothesis]))
    held = np.array(
        [[term in own for term in terms] for own in (set(text), set(hypothesis))], float
    )
    scores = aiss(sparse.csr_array(held), terms, counts, measure)
    return float(scores[0, 1]), float(scores[1, 0])


def is_less(first: Floats | float, second: Floats | float) -> Flags:
    """A tie is no entailment, and sums in another order must not break one."""
    return np.asarray((first < second) & ~np.isclose(first, second, rtol=1e-9, atol=1e-15))
