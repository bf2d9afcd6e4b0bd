"""A group of texts as words and stems, with no model and no WordNet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse
from stop_words import LANGUAGE_MAPPING, get_stop_words

from cpcore.generality.counts import presence
from cpcore.text.arrays import Flags, Floats, Integers, count_pairs, idf_of, offsets_of, weigh
from cpcore.text.languages import ENGLISH, Stems, language_code
from cpcore.text.recognition import main_language
from cpcore.text.terms import FUNCTION_WORDS
from cpcore.text.tokens import Tokens, split_words, tokenise

CHARACTERS = 2_000  # of each text


@dataclass(frozen=True)
class Reading:
    texts: Sequence[str]
    tokens: Tokens
    language: str
    stems: Integers  # of each form, and -1 for a function word
    given: Flags  # of each form: the query has it, so it tells no text from another

    @classmethod
    def of(cls, texts: Sequence[str], language: str | None = None, query: str = "") -> Self:
        tokens = tokenise(pa.array([text[:CHARACTERS] for text in texts], pa.large_string()))
        language = language_code(language) if language else main_language(texts)
        stem, empty = Stems(language), _function_words(language)
        stems = pa.array(
            [None if form in empty else stem(form) for form in tokens.forms], pa.string()
        )
        given = np.isin(stems.fill_null("").to_pylist(), list(map(stem, split_words(query))))
        numbers = stems.dictionary_encode().indices.fill_null(-1).to_numpy()
        return cls(texts, tokens, language, numbers, given)

    def only(self, texts: Flags) -> Self:
        """The other texts keep their numbers, and lose their words."""
        tokens, kept = self.tokens, texts[self.owners]
        offsets = offsets_of(np.diff(tokens.offsets) * texts)
        return replace(
            self, tokens=Tokens(tokens.forms, tokens.words[kept], tokens.sentences[kept], offsets)
        )

    @cached_property
    def owners(self) -> Integers:
        """The text of each word."""
        return np.repeat(np.arange(len(self.texts)), np.diff(self.tokens.offsets))

    @cached_property
    def forms(self) -> sparse.csr_array:
        """Texts by forms, in ones."""
        return presence(self.tokens)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Texts by features: stems, and then pairs of a query word and its neighbour."""
        words = self.tokens.words
        content = np.flatnonzero(self.stems[words] >= 0)
        stems, given, owners = (self.stems[words], self.given[words], self.owners)
        stems, given, owners = stems[content], given[content], owners[content]
        # Every text has the query, but pairs such as `zebra mussel` tell texts apart.
        beside = np.flatnonzero((given[1:] != given[:-1]) & (owners[1:] == owners[:-1]))
        size = int(self.stems.max(initial=0)) + 1
        keys = stems[beside].astype(np.int64) * size + stems[beside + 1]
        pairs = np.unique(keys, return_inverse=True)[1]
        rows, columns = np.append(owners, owners[beside]), np.where(given, -1, stems)
        shape = (len(self.texts), size + int(pairs.max(initial=0)) + 1)
        return count_pairs(rows, np.append(columns, size + pairs), shape)

    @cached_property
    def idf(self) -> Floats:
        return idf_of(self.counts)

    @cached_property
    def tfidf(self) -> sparse.csr_array:
        return weigh(self.counts, self.idf)


@cache
def _function_words(language: str) -> frozenset[str]:
    if language == ENGLISH:
        return FUNCTION_WORDS | {"re", "fw", "fwd"}
    listed = get_stop_words(language) if language in LANGUAGE_MAPPING else []
    return frozenset(word.casefold() for word in listed)
