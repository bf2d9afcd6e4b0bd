"""Each category's own probability, for texts that may have several labels.

A second label needs either of two signs: the text's words score much as those of the category's
own documents do, or it names the category and the two often go together, as wheat and grain do.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from cpcore.text.arrays import Flags, Floats, members_of, rows_from_arrow, rows_to_arrow

_WAY_TO_OWN = 0.55  # from the typical other document's logit to the typical member's
_OFTEN = 0.2
_FEW = 5
_STEEPNESS = 3


@dataclass(frozen=True)
class Thresholds:
    other_logit: Floats
    own_logit: Floats
    overlap: Floats  # categories by categories: the share of the first's texts that name the second

    @classmethod
    def measure(cls, logits: Floats, named: Flags) -> Self:
        """Both are documents by categories. The logits are the sparse model's."""
        best, count = logits.argmax(axis=1), logits.shape[1]
        usual_margin = max(np.median(logits.max(axis=1) - np.median(logits, axis=1)), 1)
        other, own = np.zeros((2, count))
        for category, (column, members) in enumerate(
            zip(logits.T, best == np.c_[:count], strict=True)
        ):
            other[category] = np.median(column[~members]) if not members.all() else 0
            # One typical member is added, so that a rare category has sound levels too.
            own[category] = np.median(np.append(column[members], other[category] + usual_margin))
        members = members_of(best, count)
        overlap = members @ named.astype(np.float32) / (members.sum(axis=1)[:, None] + _FEW)
        return cls(other, np.maximum(own, other + usual_margin / 2), overlap)

    def probabilities(self, logits: Floats, named: Flags) -> Floats:
        by_terms = (logits - self.other_logit) / (self.own_logit - self.other_logit) / _WAY_TO_OWN
        by_name = np.where(named, np.sqrt(self.overlap[logits.argmax(axis=1)] / _OFTEN), -np.inf)
        return np.asarray(0.5 + 0.5 * np.tanh(_STEEPNESS * (np.maximum(by_terms, by_name) - 1)))

    def to_table(self) -> pa.Table:
        return pa.table(vars(self) | {"overlap": rows_to_arrow(self.overlap)})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        other, own = (table[name].to_numpy() for name in ("other_logit", "own_logit"))
        return cls(other, own, rows_from_arrow(table["overlap"]))
