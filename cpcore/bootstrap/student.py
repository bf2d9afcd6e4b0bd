"""The student: a sparse linear model, with a second opinion from the encoder where it is unsure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.text.arrays import Floats, Integers, Tables, rows_from_arrow, rows_to_arrow


@dataclass(frozen=True)
class Linear:
    weights: Floats  # features by classes
    bias: Floats

    def logits(self, features: sparse.csr_array | Floats) -> Floats:
        # scipy sums each row in order. BLAS would round differently with the size of the batch.
        return np.asarray(sparse.csr_array(features) @ self.weights + self.bias)

    def scaled(self, factor: float) -> Self:
        return type(self)(
            (self.weights * factor).astype(np.float32), (self.bias * factor).astype(np.float32)
        )

    def to_table(self) -> pa.Table:
        """A row for each class."""
        return pa.table({"weights": rows_to_arrow(self.weights.T), "bias": self.bias})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        weights = np.ascontiguousarray(rows_from_arrow(table["weights"]).T)
        return cls(weights, table["bias"].to_numpy())


@dataclass(frozen=True)
class SecondOpinion:
    """Below `unsure_below`, the logits become the head's plus `sparse_share` of the sparse ones."""

    head: Linear
    unsure_below: float
    sparse_share: float


@dataclass(frozen=True)
class Student:
    """Its classes are the categories. A lone category is followed by a class for all the rest."""

    idf: Floats
    terms: Linear
    second: SecondOpinion | None

    def logits(self, features: sparse.csr_array, encode: Callable[[Integers], Floats]) -> Floats:
        """`features` come from `weigh`. `encode` is asked for the unsure rows' vectors."""
        logits = self.terms.logits(features)
        if self.second:
            by_bias_alone = (logits <= self.terms.bias).all(axis=1)
            unsure = np.flatnonzero((lead(logits) < self.second.unsure_below) | by_bias_alone)
            if len(unsure):
                opinion = self.second.head.logits(encode(unsure))
                logits[unsure] = self.second.sparse_share * logits[unsure] + opinion
        return logits

    def to_tables(self) -> Tables:
        tables = {"idf": pa.table({"idf": self.idf}), "terms": self.terms.to_table()}
        if self.second:
            gate = {
                "unsure_below": self.second.unsure_below,
                "sparse_share": self.second.sparse_share,
            }
            tables |= {"head": self.second.head.to_table(), "gate": pa.Table.from_pylist([gate])}
        return tables

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        second = None
        if "head" in tables:
            second = SecondOpinion(
                Linear.from_table(tables["head"]), **tables["gate"].to_pylist()[0]
            )
        return cls(tables["idf"]["idf"].to_numpy(), Linear.from_table(tables["terms"]), second)


def weigh(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    """Sublinear tf-idf, in rows of unit length."""
    features = counts.copy()
    # The terms of a name or a rule can count for less than 1.
    tf = np.minimum(counts.data, 1) + np.log(np.maximum(counts.data, 1))
    features.data = tf * idf[counts.indices]
    features.eliminate_zeros()
    lengths = np.sqrt(features.power(2) @ np.ones(len(idf), np.float32))
    features.data /= np.repeat(lengths, np.diff(features.indptr))
    return features


def lead(scores: Floats) -> Floats:
    """How far each row's best score is ahead of its second."""
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    return np.asarray(first - second)
