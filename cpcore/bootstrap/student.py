"""The student: a sparse linear model, with a second opinion from the encoder where it is unsure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.text.arrays import Flags, Floats, Integers, Tables, rows_from_arrow, rows_to_arrow

CERTAIN = 8.0  # a logit that leaves no doubt
_CLOSE_CALL = 1.0


@dataclass(frozen=True)
class Linear:
    weights: Floats  # features by outputs
    bias: Floats

    def logits(self, features: sparse.csr_array | Floats) -> Floats:
        # scipy sums each row in order. BLAS would round differently with the size of the batch.
        return np.asarray(sparse.csr_array(features) @ self.weights + self.bias)

    def scaled(self, factor: Floats | float, shift: Floats | float = 0) -> Self:
        weights, bias = self.weights * factor, self.bias * factor + shift
        return type(self)(np.ascontiguousarray(weights, np.float32), bias.astype(np.float32))

    def beside(self, other: Self) -> Self:
        return type(self)(
            np.hstack([self.weights, other.weights]), np.append(self.bias, other.bias)
        )

    @classmethod
    def constant(cls, features: int, value: float) -> Self:
        return cls(np.zeros((features, 1), np.float32), np.full(1, value, np.float32))

    def to_table(self) -> pa.Table:
        """A row for each output."""
        return pa.table({"weights": rows_to_arrow(self.weights.T), "bias": self.bias})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        weights = np.ascontiguousarray(rows_from_arrow(table["weights"]).T)
        return cls(weights, table["bias"].to_numpy())


@dataclass(frozen=True)
class SecondOpinion:
    """Below `unsure_below`, the logits become the head's plus `sparse_share` of the sparse ones."""

    head: Linear
    familiar: Linear  # the best of its outputs is the logit of being like some text of the fit
    unsure_below: float
    sparse_share: Floats


@dataclass(frozen=True)
class Student:
    """Its outputs are a logit for each category, and then the logit of fitting none."""

    idf: Floats
    terms: Linear
    second: SecondOpinion | None
    rarest: float = np.inf  # a text of rarer words is one that it cannot read

    def logits(self, features: sparse.csr_array, encode: Callable[[Integers], Floats]) -> Floats:
        """`features` come from `weigh`. `encode` is asked for the unsure rows' vectors."""
        logits = self.terms.logits(features)
        if self.second and len(rows := np.flatnonzero(self.is_unsure(logits))):
            vectors = encode(rows)
            logits[rows] = self.second.sparse_share * logits[rows] + self.second.head.logits(
                vectors
            )
            strange = -self.second.familiar.logits(vectors).max(axis=1)
            logits[rows, -1] = np.logaddexp(logits[rows, -1], strange)
        return logits

    def is_unsure(self, by_terms: Floats) -> Flags:
        assert self.second
        by_bias_alone = (by_terms == self.terms.bias).all(axis=1)
        close = lead(by_terms) < self.second.unsure_below
        return np.asarray(close | by_bias_alone | (np.abs(by_terms[:, -1]) < _CLOSE_CALL))

    def to_tables(self) -> Tables:
        tables = {"idf": pa.table({"idf": self.idf}), "terms": self.terms.to_table()}
        tables["reach"] = pa.table({"rarest": [self.rarest]})
        if second := self.second:
            gate = {"unsure_below": [second.unsure_below], "sparse_share": [second.sparse_share]}
            tables |= {
                "head": second.head.to_table(),
                "familiar": second.familiar.to_table(),
                "gate": pa.table(gate),
            }
        return tables

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        second = None
        if "head" in tables:
            second = SecondOpinion(
                Linear.from_table(tables["head"]),
                Linear.from_table(tables["familiar"]),
                tables["gate"]["unsure_below"][0].as_py(),
                rows_from_arrow(tables["gate"]["sparse_share"])[0],
            )
        idf, rarest = tables["idf"]["idf"].to_numpy(), tables["reach"]["rarest"][0].as_py()
        return cls(idf, Linear.from_table(tables["terms"]), second, rarest)


def lead(logits: Floats) -> Floats:
    """How far each row's best category is ahead of the next. A lone one's rival is fitting none."""
    if logits.shape[1] == 2:
        return np.abs(logits[:, 1])
    second, first = np.partition(logits[:, :-1], -2, axis=1)[:, -2:].T
    return np.asarray(first - second)
