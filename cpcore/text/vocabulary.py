"""A numbered list of terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cpcore.text.arrays import Flags, Integers
from cpcore.text.terms import FUNCTION_TAG, spell, tag_of


@dataclass(frozen=True, eq=False)
class Vocabulary:
    terms: list[str]

    def __len__(self) -> int:
        return len(self.terms)

    def __contains__(self, term: str) -> bool:
        return term in self._index

    def numbers(self, terms: Iterable[str]) -> Integers:
        """Each term's number, or -1 for one that is not here."""
        return np.fromiter(map(self._index.get, terms, repeat(-1)), np.int32)

    def to_table(self) -> pa.Table:
        return pa.table({"term": pa.array(self.terms, pa.string())})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(table["term"].to_pylist())

    @cached_property
    def spelled(self) -> pa.Array:
        return pa.array(map(spell, self.terms), pa.string())

    @cached_property
    def tags(self) -> NDArray[np.str_]:
        return np.array([tag_of(term) for term in self.terms], "U1")

    @cached_property
    def is_content(self) -> Flags:
        return np.asarray(self.tags != FUNCTION_TAG)

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self)), strict=True))
