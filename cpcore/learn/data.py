"""What the second step learns from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from cpcore.text.arrays import Flags, Floats, Integers

_FULL_LENGTH = 40  # distinct terms at which a text's words are trusted fully beside the encoder
_FEW_EACH = 5  # texts a category at which the corpus counts as much as the names


@dataclass(frozen=True)
class Embeddings:
    documents: Floats
    names: Floats


@dataclass(frozen=True)
class TrainingData:
    """The documents that the teacher labels, and the categories."""

    counts: sparse.csr_array  # documents by terms
    more_counts: sparse.csr_array  # the rest of the sample, which only adds words
    idf: Floats
    is_content: Flags  # of each term
    names: sparse.csr_array  # categories by terms: names and descriptions
    rules: sparse.csr_array  # categories by terms: each rule's weight
    validated: Floats  # documents by categories: the first step's scores
    cues: Floats  # the same: 1 where the user's terms include a category, and -1 exclude it
    embeddings: Embeddings | None

    @property
    def size(self) -> int:
        return len(self.validated)

    @property
    def categories(self) -> int:
        return int(self.names.shape[0])

    @property
    def is_large(self) -> bool:
        """Whether much of the sample lies beyond what the teacher labels."""
        return bool(self.more_counts.shape[0] > self.size / 5)

    @property
    def abundance(self) -> float:
        """From 0 to 1, with the texts for each category. Near 0, only the names can decide."""
        return self.size / (self.size + _FEW_EACH * self.categories)

    @cached_property
    def fullness(self) -> float:
        """From 0 to 1, with the length of the texts."""
        return min(float(self.is_content[self.counts.indices].sum()) / self.size / _FULL_LENGTH, 1)


@dataclass(frozen=True)
class Answers:
    """What a person or a language model said of some documents."""

    rows: Integers
    topics: Flags  # rows by categories; a text that fits none has an empty row
    trust: Floats  # 1 for a person's answer, and less for a model's
    draws: Integers  # how often an audit drew each

    @property
    def classes(self) -> Flags:
        """The categories, and then fitting none."""
        return np.column_stack([self.topics, ~self.topics.any(axis=1)])

    def only(self, kept: Flags | np.bool_) -> "Answers":
        return Answers(self.rows[kept], self.topics[kept], self.trust[kept], self.draws[kept])


def standardise(scores: Floats) -> Floats:
    """Centre each row and scale the whole to unit deviation, so that views can be added."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return np.asarray(centred / max(centred.std(), 1e-6), np.float32)


def smoothed_log(probabilities: Floats) -> Floats:
    """With a floor, so that no view can rule a category out alone."""
    return np.asarray(np.log(probabilities + 0.004 / probabilities.shape[1]), np.float32)
