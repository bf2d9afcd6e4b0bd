"""The asymmetric association measures AS(x‖y), equations 2 to 9, on document counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from cpcore.spec.generality import Measure
from cpcore.text.arrays import Floats

# Conviction is infinite where x never occurs without y. Half a document keeps sums finite.
_LEAST_COUNT = 0.5


@dataclass(frozen=True)
class Contingency:
    """The documents with x, with y, with both and in all. The arrays broadcast."""

    x: Floats
    y: Floats
    both: Floats
    documents: int

    @property
    def of_x(self) -> Floats:
        return self.x / self.documents

    @property
    def given_y(self) -> Floats:
        return _ratio(self.both, self.y)

    @property
    def reversed(self) -> "Contingency":
        return Contingency(self.y, self.x, self.both, self.documents)


def associate(measure: Measure, counts: Contingency) -> Floats:
    """It is 0 where either word is unknown."""
    return np.where((counts.x > 0) & (counts.y > 0), _MEASURES[measure](counts), 0)


def _ratio(part: Floats, whole: Floats) -> Floats:
    """Each part is 0 wherever its whole is."""
    return part / np.where(whole > 0, whole, 1)


def _conviction(c: Contingency) -> Floats:
    return c.of_x * (c.documents - c.y) / np.maximum(c.x - c.both, _LEAST_COUNT)


def _gini(c: Contingency) -> Floats:
    def purity(share: Floats) -> Floats:
        return share**2 + (1 - share) ** 2

    of_y, given_no_y = c.y / c.documents, _ratio(c.x - c.both, c.documents - c.y)
    return of_y * purity(c.given_y) + (1 - of_y) * purity(given_no_y) - purity(c.of_x)


def _j_measure(c: Contingency) -> Floats:
    divergence = rel_entr(c.given_y, c.of_x) + rel_entr(1 - c.given_y, 1 - c.of_x)
    return np.asarray(c.y / c.documents * np.where(c.y > 0, divergence, 0))


_MEASURES: dict[Measure, Callable[[Contingency], Floats]] = {
    Measure.CONDITIONAL: lambda c: c.given_y,
    Measure.ADDED_VALUE: lambda c: c.given_y - c.of_x,
    # As printed, which is the conditional again. The usual form is symmetric, and would always tie.
    Measure.BRAUN_BLANKET: lambda c: _ratio(c.both, c.both + (c.y - c.both)),
    Measure.CERTAINTY_FACTOR: lambda c: _ratio(c.given_y - c.of_x, 1 - c.of_x),
    Measure.CONVICTION: _conviction,
    Measure.REORIENTED_CONVICTION: lambda c: _conviction(c.reversed),
    Measure.GINI: _gini,
    Measure.J_MEASURE: _j_measure,
    Measure.LAPLACE: lambda c: (c.both + 1) / (c.y + 2),
}
