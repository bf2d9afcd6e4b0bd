"""How many documents hold a term, or two terms. A term of several words needs them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.generality.measures import Contingency
from cpcore.text.arrays import count_pairs, sparse_from_arrow, sparse_to_arrow
from cpcore.text.senta import GAP
from cpcore.text.tokens import Tokens, tokenise
from cpcore.text.vocabulary import Vocabulary


class Counts(Protocol):
    def of(self, xs: Sequence[str], ys: Sequence[str]) -> Contingency:
        """A row for each of `xs`, and a column for each of `ys`."""
        ...


@dataclass(frozen=True)
class CorpusCounts:
    """Pairs are counted when asked for: a table of all of them would be far larger."""

    words: Vocabulary
    postings: sparse.csr_array  # words by documents, all ones

    @classmethod
    def count(cls, batches: Iterable[pa.Array | Sequence[str]]) -> Self:
        numbers: dict[str, int] = {}
        blocks = [sparse.csr_array((0, 0), dtype=np.float32)]
        for texts in batches:
            tokens = tokenise(pa.array(texts, pa.large_string()))
            known = np.array([numbers.setdefault(form, len(numbers)) for form in tokens.forms], int)
            own = presence(tokens)
            cells = (own.data, known[own.indices].astype(np.int32), own.indptr)
            blocks.append(sparse.csr_array(cells, (own.shape[0], len(numbers))))
        for block in blocks:
            block.resize((block.shape[0], len(numbers)))
        return cls(Vocabulary(list(numbers)), sparse.vstack(blocks, format="csr").T.tocsr())

    @classmethod
    def of_tokens(cls, tokens: Tokens) -> Self:
        return cls(Vocabulary(tokens.forms), presence(tokens).T.tocsr())

    def of(self, xs: Sequence[str], ys: Sequence[str]) -> Contingency:
        rows, columns = self._holding(xs), self._holding(ys)
        sizes = (np.diff(each.indptr).astype(float) for each in (rows, columns))
        both = (rows @ columns.T).toarray().astype(float)
        return Contingency(next(sizes)[:, None], next(sizes), both, max(rows.shape[1], 1))

    def to_table(self) -> pa.Table:
        table = self.words.to_table().append_column(
            "columns", sparse_to_arrow(self.postings)["columns"]
        )
        return table.replace_schema_metadata({"documents": str(self.postings.shape[1])})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        documents = int(table.schema.metadata[b"documents"])
        postings = sparse_from_arrow(table.append_column("values", table["columns"]), documents)
        postings.data = np.ones(postings.nnz, np.float32)
        postings.check_format()
        return cls(Vocabulary.from_table(table), postings)

    def _holding(self, terms: Sequence[str]) -> sparse.csr_array:
        parts = list(map(words_of, terms))
        lengths = np.array(list(map(len, parts)), int)
        numbers = self.words.numbers(word for own in parts for word in own)
        owners = np.repeat(np.arange(len(terms)), lengths)
        held = count_pairs(owners, numbers, (len(terms), len(self.words))) @ self.postings
        held.data = (held.data == np.repeat(lengths, np.diff(held.indptr))).astype(np.float32)
        held.eliminate_zeros()
        return held


class Remembered:
    """The counts among a few terms, asked for once."""

    def __init__(self, counts: Counts, terms: Iterable[str]) -> None:
        self._terms = Vocabulary(list(dict.fromkeys(terms)))
        self._table = counts.of(self._terms.terms, self._terms.terms)

    def of(self, xs: Sequence[str], ys: Sequence[str]) -> Contingency:
        table, rows, columns = self._table, self._terms.numbers(xs), self._terms.numbers(ys)
        return Contingency(
            table.x[rows], table.y[columns], table.both[rows][:, columns], table.documents
        )


def words_of(term: str) -> list[str]:
    return [word for word in term.split() if word != GAP]


def presence(tokens: Tokens) -> sparse.csr_array:
    """Texts by forms: 1 where a text has the form."""
    texts = len(tokens.offsets) - 1
    owners = np.repeat(np.arange(texts), np.diff(tokens.offsets))
    held = count_pairs(owners, tokens.words, (texts, len(tokens.forms)))
    held.data[:] = 1
    return held
