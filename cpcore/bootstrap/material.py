"""What the second step learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from cpcore.encoder import Encoder
from cpcore.spec.categories import Category
from cpcore.text.arrays import Flags, Floats


@dataclass(frozen=True)
class Embeddings:
    documents: Floats  # of the teacher's documents
    names: Floats


@dataclass(frozen=True)
class Material:
    counts: sparse.csr_array  # documents by terms; the teacher's documents come first
    is_content: Flags  # of each term
    names: sparse.csr_array  # categories by terms: names and descriptions
    rules: sparse.csr_array  # categories by terms: each rule's weight
    validated: Floats  # the first step's scores for the teacher's documents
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
        frequency = np.bincount(self.counts.indices, minlength=self.counts.shape[1])
        return np.asarray(np.log((1 + self.counts.shape[0]) / (1 + frequency)) + 1, np.float32)


def encode_names(categories: Sequence[Category], encoder: Encoder) -> Floats:
    """For each category, the mean of its names, bare and in a sentence, and of its description."""
    vectors = []
    for category in categories:
        texts = [*category.names, *(f"This text is about {name}." for name in category.names)]
        vectors.append(encoder.encode([*texts, *filter(None, [category.description])]).mean(axis=0))
    return unit_rows(np.array(vectors))


def unit_rows(matrix: Floats) -> Floats:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9))


def standardise(scores: Floats) -> Floats:
    """Centre each row and scale the whole to unit deviation, so that signals can be added."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return np.asarray(centred / max(centred.std(), 1e-9), np.float32)
