"""A query is data, so any engine can run it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from cpcore.text.arrays import Integers


@dataclass(frozen=True)
class Query:
    """Matches a document with a seed, a term of each `context` group, and no `excluded` term."""

    seeds: tuple[str, ...]
    context: tuple[tuple[str, ...], ...] = ()
    excluded: tuple[str, ...] = ()

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return cls(tuple(row["seeds"]), tuple(map(tuple, row["context"])), tuple(row["excluded"]))


class Engine(Protocol):
    def search(self, queries: Sequence[Query], limit: int) -> list[Integers]:
        """Each query's top documents by BM25, summed over seeds and context. Ties go by number."""
        ...
