"""The student: a sparse linear model, in a cascade with the encoder where it is unsure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.text.arrays import Flags, Floats, Integers, Tables, rows_from_arrow, rows_to_arrow

_CLOSE_CALL = 1.0  # a logit of being out of scope


@dataclass(frozen=True)
class Linear:
    weights: Floats  # features by outputs
    bias: Floats

    def logits(self, features: sparse.csr_array | Floats) -> Floats:
        # scipy sums each row in order. BLAS would round differently with the size of the batch.
        return np.asarray(sparse.csr_array(features) @ self.weights + self.bias)

    def scaled(self, factor: Floats | float, shift: Floats | float = 0) -> Self:
        """It takes over this one's weights, which may be hundreds of megabytes."""
        weights = np.ascontiguousarray(self.weights, np.float32)
        weights *= np.asarray(factor, np.float32)
        return type(self)(weights, (self.bias * factor + shift).astype(np.float32))

    def to_table(self) -> pa.Table:
        """The bias, and then a row for each feature. That is how they lie in memory."""
        return pa.table(
            {"row": pa.chunked_array(map(rows_to_arrow, (self.bias[None], self.weights)))}
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        rows = rows_from_arrow(table["row"])
        return cls(rows[1:], rows[0])


@dataclass(frozen=True)
class Cascade:
    """Below a margin of `unsure_below`, the head's logits join `sparse_share` of the terms'."""

    head: Linear
    prototypes: Linear  # the best of its outputs is the logit of being like some text of the fit
    unsure_below: float
    sparse_share: Floats
    rare_above: float  # a text of rarer words is always checked for novelty


@dataclass(frozen=True)
class Student:
    """Its outputs are a logit for each category, and then the logit of being out of scope."""

    idf: Floats
    terms: Linear
    cascade: Cascade | None
    rarest: float = np.inf  # a text of rarer words is one that it cannot read

    def logits(
        self, features: sparse.csr_array, encode: Callable[[Integers], Floats]
    ) -> tuple[Floats, Flags]:
        """Also which rows the encoder read. `features` come from `weigh`."""
        logits = self.terms.logits(features)
        if not (cascade := self.cascade):
            return logits, np.zeros(len(logits), bool)
        by_bias_alone = (logits == self.terms.bias).all(axis=1)
        close = (margin(logits) < cascade.unsure_below) | (np.abs(logits[:, -1]) < _CLOSE_CALL)
        if len(rows := np.flatnonzero(unsure := close | by_bias_alone)):
            logits[rows] = cascade.sparse_share * logits[rows] + cascade.head.logits(encode(rows))
        return logits, unsure

    def to_tables(self) -> Tables:
        tables = {"idf": pa.table({"idf": self.idf}), "terms": self.terms.to_table()}
        tables["reach"] = pa.table({"rarest": [self.rarest]})
        if cascade := self.cascade:
            gate = ("unsure_below", "sparse_share", "rare_above")
            tables |= {
                "head": cascade.head.to_table(),
                "familiar": cascade.prototypes.to_table(),
                "gate": pa.table({name: [getattr(cascade, name)] for name in gate}),
            }
        return tables

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        cascade = None
        if "head" in tables:
            cascade = Cascade(
                Linear.from_table(tables["head"]),
                Linear.from_table(tables["familiar"]),
                tables["gate"]["unsure_below"][0].as_py(),
                rows_from_arrow(tables["gate"]["sparse_share"])[0],
                tables["gate"]["rare_above"][0].as_py(),
            )
        idf, rarest = tables["idf"]["idf"].to_numpy(), tables["reach"]["rarest"][0].as_py()
        return cls(idf, Linear.from_table(tables["terms"]), cascade, rarest)


def margin(logits: Floats) -> Floats:
    """How far each row's best category is ahead of the next. A lone one's rival is fitting none."""
    if logits.shape[1] == 2:
        return np.abs(logits[:, 1])
    second, first = np.partition(logits[:, :-1], -2, axis=1)[:, -2:].T
    return np.asarray(first - second)
