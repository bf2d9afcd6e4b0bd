"""Analysed documents: which term stands at which place."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.text.arrays import Integers, Tables, count_pairs, offsets_of
from cpcore.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Analysis:
    """The terms of several documents, end to end.

    Rows of `places` are (term, first word, last word). The first `offsets[-1]` are the single
    words in reading order. Multiword terms follow, and overlap the words that they are made of.
    """

    vocabulary: Vocabulary
    places: Integers  # the term is an index into `vocabulary`, or -1 for one outside it
    sentences: Integers  # each word's sentence
    offsets: Integers  # where each document's words start, then the end

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def words(self) -> Integers:
        """The term of each word."""
        return self.places[: self.offsets[-1], 0]

    @cached_property
    def documents(self) -> Integers:
        """The document of each place."""
        of_word = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))
        return of_word[self.places[:, 1]]

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Documents by terms."""
        return count_pairs(self.documents, self.places[:, 0], (len(self), len(self.vocabulary)))

    @cached_property
    def postings(self) -> sparse.csr_array:
        """Terms by documents."""
        return self.counts.T.tocsr()

    def holding(self, term: int) -> Integers:
        """The documents in which a term occurs."""
        return np.asarray(self.postings.indices[slice(*self.postings.indptr[term : term + 2])])

    @cached_property
    def content(self) -> sparse.csr_array:
        """Documents by terms: 1 where a noun, verb, adjective or adverb occurs."""
        present = self.counts.copy()
        present.data = self.vocabulary.is_content[present.indices].astype(np.float32)
        present.eliminate_zeros()
        return present

    @cached_property
    def document_frequency(self) -> Integers:
        return np.bincount(self.counts.indices, minlength=len(self.vocabulary))

    def common_terms(self, limit: int) -> list[str]:
        """The terms of more than one document: at most `limit`, the commonest first."""
        ranked = sorted(
            (-count, term)
            for count, term in zip(
                self.document_frequency.tolist(), self.vocabulary.terms, strict=True
            )
            if count > 1
        )
        return [term for _, term in ranked[:limit]]

    def restrict(self, vocabulary: Vocabulary) -> Self:
        """The same documents, numbered by a fixed vocabulary and blind to terms outside it."""
        places = self.places.copy()
        places[:, 0] = vocabulary.numbers(self.vocabulary.terms)[places[:, 0]]
        return replace(self, vocabulary=vocabulary, places=places)

    def to_tables(self) -> Tables:
        words = self.offsets[-1]
        return {
            "terms": self.vocabulary.to_table(),
            "lengths": pa.table({"words": np.diff(self.offsets)}),
            "words": pa.table({"term": self.words, "sentence": self.sentences}),
            "phrases": pa.table(list(self.places[words:].T), names=["term", "first", "last"]),
        }

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        phrases = np.column_stack([column.to_numpy() for column in tables["phrases"].columns])
        return cls(
            vocabulary=Vocabulary.from_table(tables["terms"]),
            places=stack_places(tables["words"]["term"].to_numpy(), phrases),
            sentences=tables["words"]["sentence"].to_numpy(),
            offsets=offsets_of(tables["lengths"]["words"].to_numpy()),
        )


def stack_places(words: Integers, phrases: Integers) -> Integers:
    """`Analysis.places` from each word's term and the multiword terms' rows."""
    places = np.empty((len(words) + len(phrases), 3), np.int32, order="F")
    places[: len(words), 0] = words
    places[: len(words), 1] = places[: len(words), 2] = np.arange(len(words), dtype=np.int32)
    places[len(words) :] = phrases
    return places
