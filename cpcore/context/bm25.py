"""The embedded engine: BM25 on a sparse matrix, with Lucene's arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.query import Query
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Floats, Integers, Tables, spans, sparse_from_arrow, sparse_to_arrow
from cpcore.text.vocabulary import Vocabulary

_K1 = np.float32(1.2)
_B = np.float32(0.75)
_EXACT_LENGTHS = 24


@dataclass(frozen=True)
class EmbeddedEngine:
    vocabulary: Vocabulary
    scores: sparse.csr_array  # terms by documents

    @classmethod
    def index(cls, corpus: Analysis) -> Self:
        postings = corpus.postings.copy()
        lengths = corpus.counts.sum(axis=1).astype(np.int64)
        # Lucene's statistics leave out documents with no terms.
        size = max(int(np.count_nonzero(lengths)), 1)
        average = np.float32(max(lengths.sum(), 1) / size)
        frequency = np.diff(postings.indptr)
        idf = np.log(1 + (size - frequency + 0.5) / (frequency + 0.5)).astype(np.float32)
        stored = stored_length(lengths).astype(np.float32)
        inverse_norm = 1 / (_K1 * (1 - _B + _B * stored / average))
        weight = np.repeat(idf, frequency)
        postings.data = weight - weight / (1 + postings.data * inverse_norm[postings.indices])
        return cls(corpus.vocabulary, postings)

    def search(self, queries: Sequence[Query], limit: int) -> list[Integers]:
        return [self._rank(query)[:limit] for query in queries]

    def to_tables(self) -> Tables:
        terms = pa.array(self.vocabulary.terms, pa.string())
        return {
            "postings": pa.table({"term": terms, **sparse_to_arrow(self.scores)}),
            "size": pa.table({"documents": [self.scores.shape[1]]}),
        }

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        postings, documents = tables["postings"], tables["size"]["documents"][0].as_py()
        return cls(Vocabulary.from_table(postings), sparse_from_arrow(postings, documents))

    def _rank(self, query: Query) -> Integers:
        clauses = [self._score_any(terms) for terms in (query.seeds, *query.context)]
        hits = np.flatnonzero(np.all(clauses, axis=0) & (self._score_any(query.excluded) == 0))
        total = np.sum([clause[hits] for clause in clauses], axis=0, dtype=np.float64)
        return hits[np.argsort(-total.astype(np.float32), kind="stable")]

    def _score_any(self, terms: Sequence[str]) -> Floats:
        rows = self.vocabulary.numbers(terms)
        rows = rows[rows >= 0]
        starts = self.scores.indptr[rows]
        cells = spans(starts, self.scores.indptr[rows + 1] - starts)
        documents, scores = self.scores.indices[cells], self.scores.data[cells]
        return np.bincount(documents, scores, self.scores.shape[1]).astype(np.float32)


def stored_length(lengths: Integers) -> Integers:
    """A length as Lucene keeps it in one byte: past 24, only the excess's four leading bits."""
    excess = np.maximum(lengths - _EXACT_LENGTHS, 0)
    dropped = np.maximum(np.frexp(excess)[1] - 4, 0)
    return np.asarray(lengths - excess + (excess >> dropped << dropped))
