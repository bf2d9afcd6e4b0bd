"""The words and phrases that a user says count for a category, or rule it out."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa

from cpcore.lexicon.records import Hypothesis
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Floats, Integers

_CUES = pa.schema({"category": pa.int32(), "terms": pa.list_(pa.string()), "include": pa.bool_()})


class Cues:
    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.categories: Integers = table["category"].to_numpy()
        self.include = table["include"].to_numpy()

    @classmethod
    def of(cls, hypotheses: Sequence[Hypothesis]) -> Self:
        rows = [
            {"category": number, "terms": terms, "include": include}
            for number, hypothesis in enumerate(hypotheses)
            for include, phrases in ((True, hypothesis.include), (False, hypothesis.exclude))
            for terms in phrases
        ]
        return cls(pa.Table.from_pylist(rows, _CUES))

    def find(self, corpus: Analysis) -> tuple[Integers, Integers]:
        """The document and the cue of each match."""
        phrases = list(map(corpus.vocabulary.numbers, self.table["terms"].to_pylist()))
        candidates = np.flatnonzero(np.isin(corpus.words, [phrase[0] for phrase in phrases]))
        first_words = corpus.words[candidates]
        found = []
        for phrase in phrases:
            starts = candidates[first_words == phrase[0]]
            starts = starts[starts + len(phrase) <= len(corpus.words)]
            for step, term in enumerate(phrase[1:], start=1):
                in_sentence = corpus.sentences[starts + step] == corpus.sentences[starts]
                starts = starts[in_sentence & (corpus.words[starts + step] == term)]
            found.append(np.unique(np.searchsorted(corpus.offsets, starts, side="right") - 1))
        cues = np.repeat(np.arange(len(found)), list(map(len, found)))
        return np.concatenate([cues[:0], *found]), cues

    def signs(self, corpus: Analysis, categories: int) -> Floats:
        """Documents by categories: 1 where a cue includes, and -1 where any excludes."""
        signs = np.zeros((len(corpus), categories), np.float32)
        documents, cues = self.find(corpus)
        for include, sign in ((True, 1), (False, -1)):
            own = self.include[cues] == include
            signs[documents[own], self.categories[cues[own]]] = sign
        return signs
