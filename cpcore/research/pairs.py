"""The measures of Mirkin et al. (section 8), over candidate document-category pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.stats import binomtest

from cpcore.context.evidence import category_scores
from cpcore.text.arrays import Flags, Floats


@dataclass(frozen=True)
class Pairs:
    """Both are documents by categories. A candidate has a match, whatever its context."""

    candidates: Flags
    gold: Flags

    @classmethod
    def of(cls, evidence: pa.Table, gold: Flags) -> Self:
        matches = category_scores(evidence, len(gold), gold.shape[1], np.ones(len(evidence)))
        return cls(matches > 0, gold)

    @property
    def reachable(self) -> int:
        """One label at most is given, so the rules can reach one for each such document."""
        return int((self.candidates & self.gold).any(axis=1).sum())

    @property
    def recall_ceiling(self) -> float:
        return _share(self.reachable, self.gold.sum())

    @property
    def rejecting_all(self) -> float:
        """The accuracy of giving no label at all."""
        return _share((self.candidates & ~self.gold).sum(), self.candidates.sum())

    def assigned(self, scores: Floats) -> Flags:
        """Each document's best candidate, if its score is positive. A tie goes to the first."""
        scores = scores * self.candidates
        best = np.eye(scores.shape[1], dtype=bool)[scores.argmax(axis=1)]
        return np.asarray(best & (scores > 0))

    def correct(self, scores: Floats) -> Flags:
        """Of each candidate pair. A right rejection counts."""
        return np.asarray((self.assigned(scores) == self.gold)[self.candidates])

    def measures(self, scores: Floats) -> dict[str, float]:
        assigned = self.assigned(scores)
        right, given, labels = (assigned & self.gold).sum(), assigned.sum(), self.gold.sum()
        return {
            "accuracy": _share(self.correct(scores).sum(), self.candidates.sum()),
            "precision": _share(right, given),
            "relative_recall": _share(right, self.reachable),
            "relative_f1": _share(2 * right, given + self.reachable),
            "recall": _share(right, labels),
            "f1": _share(2 * right, given + labels),
        }

    def mcnemar(self, scores: Floats, others: Floats) -> float:
        """The exact two-sided p-value that the two are right equally often."""
        first, second = self.correct(scores), self.correct(others)
        differing = int((first != second).sum())
        return float(binomtest(int((first & ~second).sum()), differing).pvalue) if differing else 1


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
