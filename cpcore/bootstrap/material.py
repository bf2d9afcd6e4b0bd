"""What the second step learns from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from cpcore.text.arrays import Flags, Floats, idf_of

NEAR_EVERYTHING = 0.3  # the part of its mean cosine that is taken from each name
_FULL_LENGTH = 40  # distinct terms at which a text's words are trusted fully beside the encoder
_FEW_EACH = 12  # documents a category at which their centroid is worth no more than the name
_DISTINCT = (0.65, 0.9)


@dataclass(frozen=True)
class Embeddings:
    documents: Floats  # of the teacher's documents
    names: Floats


@dataclass(frozen=True)
class Material:
    """The teacher's documents come first, and the user's examples come first among those."""

    counts: sparse.csr_array  # documents by terms
    is_content: Flags  # of each term
    names: sparse.csr_array  # categories by terms: names and descriptions
    rules: sparse.csr_array  # categories by terms: each rule's weight
    validated: Floats  # the first step's scores for the teacher's documents
    cues: Floats  # for the same: 1 where the user's terms include a category, and -1 exclude it
    examples: Flags  # examples by categories; one that fits none has an empty row
    embeddings: Embeddings | None

    @property
    def categories(self) -> int:
        return int(self.names.shape[0])

    @property
    def taught(self) -> int:
        """How many documents the teacher labels."""
        return len(self.validated)

    @cached_property
    def idf(self) -> Floats:
        return idf_of(self.counts)

    @cached_property
    def mentions(self) -> Flags:
        """Where a document uses a category's words in its sense."""
        return np.asarray((self.validated > 0) | (self.cues > 0))

    @cached_property
    def mention_strengths(self) -> Floats:
        """The same from 0 to 1, on each category's own scale."""
        scores = self.validated
        strong = [np.quantile(each[each > 0], 0.8) if each.any() else 1 for each in scores.T]
        return np.maximum(np.minimum(scores / np.array(strong, np.float32), 1), self.cues)

    @cached_property
    def fullness(self) -> float:
        """From 0 to 1, with the length of the texts."""
        terms = self.is_content[self.counts.indices].sum() / self.counts.shape[0]
        return min(float(terms) / _FULL_LENGTH, 1)

    @cached_property
    def exclusiveness(self) -> float:
        """Of the texts that use a word of some name, the share that point to just one category."""
        pointed_to = np.diff((self.counts[: self.taught] @ self.names.T).indptr)
        return float((pointed_to == 1).sum() + 1) / float((pointed_to > 0).sum() + 1)

    @property
    def trust_in_words(self) -> float:
        """Words mislead where texts are short and names share them, as `card` is in a bank."""
        return max(self.fullness, self.exclusiveness)

    @property
    def distinctness(self) -> float:
        """From 0 to 1: the names are far apart, and an encoder sees that apart from the words."""
        return float(ramp(self.exclusiveness, *_DISTINCT)) * bool(self.embeddings)

    @property
    def scarcity(self) -> float:
        """Near 0 where each category has many documents to learn from."""
        return _FEW_EACH * self.categories / self.taught


def standardise(scores: Floats) -> Floats:
    """Centre each row and scale the whole to unit deviation, so that signals can be added."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return np.asarray(centred / max(centred.std(), 1e-9), np.float32)


def ramp(value: Floats | float, start: float, end: float) -> Floats:
    """0 at `start`, 1 at `end`, and level beyond them."""
    return np.asarray(np.clip((value - start) / (end - start), 0, 1), np.float32)
