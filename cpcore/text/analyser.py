"""The one analyser that documents, names and rules all pass through.

It is two tables, of word forms and of multiword terms, so a saved model carries it as data.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from cpcore.text.analysis import Analysis, stack_places
from cpcore.text.arrays import Integers, Tables
from cpcore.text.languages import ENGLISH, term_guesser
from cpcore.text.terms import is_content, make_term
from cpcore.text.tokens import Tokens, split_words, tokenise
from cpcore.text.vocabulary import Vocabulary


class Unit(NamedTuple):
    term: str
    written: str


class Analyser:
    def __init__(self, forms: pa.Table, phrases: pa.Table, language: str = ENGLISH) -> None:
        """`forms` has `form` and `term`. `phrases` has `term` and `parts`, a list of terms."""
        self._forms, self._phrases, self.language = forms, phrases, language
        self._guess_term = term_guesser(language)

    @cached_property
    def _term_of(self) -> dict[str, str]:
        return dict(
            zip(self._forms["form"].to_pylist(), self._forms["term"].to_pylist(), strict=True)
        )

    @cached_property
    def _trie(self) -> tuple[Vocabulary, list[tuple[sparse.csr_array, Integers]]]:
        """The terms that phrases are made of, and the trie over their numbers."""
        parts = self._phrases["parts"].combine_chunks()
        encoded = parts.flatten().dictionary_encode()
        levels = _build_trie(encoded.indices.to_numpy(), parts.value_lengths().to_numpy())
        return Vocabulary(encoded.dictionary.to_pylist()), levels

    def term_of(self, word: str) -> str:
        return self._term_of.get(word) or self._guess_term(word)

    def knows(self, word: str) -> bool:
        return word in self._term_of

    def forms_starting(self, letter: str) -> Iterator[str]:
        return (form for form in self._term_of if form[0] == letter)

    def single_term(self, text: str) -> str | None:
        """The one content term that the whole of `text` is analysed as, if there is one."""
        words = split_words(text)
        parts = tuple(map(self.term_of, words))
        if len(parts) != 1:
            return self._phrase_of.get(parts)
        # A lone letter or a number says nothing without its context.
        telling = is_content(parts[0]) and len(words[0]) > 1 and not words[0].isdigit()
        return parts[0] if telling else None

    def with_phrases(self, texts: Iterable[str]) -> Self:
        """Also reads each of these as one term."""
        added: dict[tuple[str, ...], str] = {}
        for words in map(split_words, texts):
            parts = tuple(map(self.term_of, words))
            if len(parts) > 1 and any(map(is_content, parts)) and parts not in self._phrase_of:
                added.setdefault(parts, make_term("_".join(words), "n"))
        if not added:
            return self
        more = pa.table({"term": list(added.values()), "parts": list(added)}, self._phrases.schema)
        return type(self)(self._forms, pa.concat_tables([self._phrases, more]), self.language)

    def restrict(self, vocabulary: Vocabulary) -> Self:
        """Reads the vocabulary's terms as before, with only the rows that bear on them."""
        kept = pc.is_in(self._phrases["term"], pa.array(vocabulary.terms, pa.string()))
        phrases = self._phrases.filter(kept)
        wanted = {*vocabulary.terms, *pc.list_flatten(phrases["parts"]).to_pylist()}
        # Without its row, a form would be guessed, perhaps as a term that it is not.
        needed = [
            term in wanted or self._guess_term(form) in wanted
            for form, term in self._term_of.items()
        ]
        return type(self)(self._forms.filter(pa.array(needed, pa.bool_())), phrases, self.language)

    @cached_property
    def _phrase_of(self) -> dict[tuple[str, ...], str]:
        parts = map(tuple, self._phrases["parts"].to_pylist())
        return dict(zip(parts, self._phrases["term"].to_pylist(), strict=True))

    def analyse(
        self, texts: pa.Array | Sequence[str], vocabulary: Vocabulary | None = None
    ) -> Analysis:
        """Blind to terms outside `vocabulary`. With none, the texts' own terms are it."""
        return self._analyse(tokenise(pa.array(texts, pa.large_string())), vocabulary)

    def _analyse(self, tokens: Tokens, vocabulary: Vocabulary | None = None) -> Analysis:
        listed = zip(map(self._term_of.get, tokens.forms), tokens.forms, strict=True)
        form_terms = [term or self._guess_term(form) for term, form in listed]
        form_parts = self._trie[0].numbers(form_terms)
        phrases = self._find_phrases(form_parts[tokens.words], tokens.sentences)
        found, which = np.unique(phrases[:, 0], return_inverse=True)
        terms = form_terms + pc.take(self._phrases["term"], found).to_pylist()
        vocabulary = Vocabulary(list(dict.fromkeys(terms))) if vocabulary is None else vocabulary
        numbers = vocabulary.numbers(terms)
        phrases[:, 0] = numbers[len(form_terms) + which]
        places = stack_places(numbers[tokens.words], phrases)
        return Analysis(vocabulary, places, tokens.sentences, tokens.offsets)

    def units(self, texts: Sequence[str]) -> list[list[Unit]]:
        """Each text as terms that do not overlap: the longest that starts at each next word."""
        tokens = tokenise(pa.array(texts, pa.large_string()))
        analysis = self._analyse(tokens)
        words = [tokens.forms[word] for word in tokens.words]
        # Places come in order of length, so a longer term replaces a shorter one.
        longest = {first: (term, last) for term, first, last in analysis.places.tolist()}
        units: list[list[Unit]] = []
        for start, end in pairwise(analysis.offsets.tolist()):
            units.append([])
            first = start
            while first < end:
                term, last = longest[first]
                written = " ".join(words[first : last + 1])
                units[-1].append(Unit(analysis.vocabulary.terms[term], written))
                first = last + 1
        return units

    def to_tables(self) -> Tables:
        language = pa.table({"code": [self.language]})
        return {"forms": self._forms, "phrases": self._phrases, "language": language}

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        return cls(tables["forms"], tables["phrases"], tables["language"]["code"][0].as_py())

    def _find_phrases(self, parts: Integers, sentences: Integers) -> Integers:
        """Walk the trie from every word at once. Rows are (phrase, first word, last word)."""
        continues = np.append((parts[1:] >= 0) & (sentences[1:] == sentences[:-1]), False)
        starts = np.flatnonzero(parts >= 0)
        nodes = parts[starts]
        found = [np.empty((0, 3), np.int32)]
        for extra, (edges, phrase_at) in enumerate(self._trie[1], start=1):
            alive = continues[starts + extra - 1]
            if not len(starts := starts[alive]):
                break
            nodes = edges[nodes[alive], parts[starts + extra]] - 1
            starts, nodes = starts[nodes >= 0], nodes[nodes >= 0]
            rows = np.column_stack([phrase_at[nodes], starts, starts + extra])
            found.append(rows[rows[:, 0] >= 0])
        return np.concatenate(found)


def _build_trie(parts: Integers, lengths: Integers) -> list[tuple[sparse.csr_array, Integers]]:
    """For each word after the first: its edges, and the phrase that ends at each node.

    The edges are nodes by parts, and hold the next node's number plus 1.
    """
    levels = []
    phrases = np.arange(len(lengths))
    starts = np.cumsum(lengths) - lengths
    nodes = parts[starts]
    width = height = int(parts.max(initial=0)) + 1
    for extra in range(1, lengths.max(initial=0)):
        alive = lengths[phrases] > extra
        phrases = phrases[alive]
        steps = nodes[alive].astype(np.int64) * width + parts[starts[phrases] + extra]
        steps, nodes = np.unique(steps, return_inverse=True)
        numbers = np.arange(1, len(steps) + 1, dtype=np.int32)
        edges = sparse.csr_array((numbers, np.divmod(steps, width)), (height, width))
        phrase_at = np.full(height := len(steps), -1)
        ends = lengths[phrases] == extra + 1
        phrase_at[nodes[ends]] = phrases[ends]
        levels.append((edges, phrase_at))
    return levels
