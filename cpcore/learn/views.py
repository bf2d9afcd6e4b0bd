"""The views that need no answers. Each scores every document for every category."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from cpcore.learn.data import smoothed_log, standardise
from cpcore.learn.self_training import self_train
from cpcore.learn.space import Space
from cpcore.text.arrays import Floats, rows_from_arrow, rows_to_arrow, weigh

_WORDS, _TOPIC, _MATCHES = 0.12, 0.3, 0.4  # beside 1 for the encoder
_HUBNESS = 0.3  # the part of its mean cosine that is taken from each name
_CUE = 3.0


@dataclass(frozen=True)
class Views:
    names: Floats  # nearness to the names, in the encoder's space and in words
    matches: Floats  # the first step's validated matches
    self_trained: Floats  # probabilities

    @classmethod
    def of(cls, space: Space) -> Self:
        data = space.data
        total = data.validated.sum(axis=1, keepdims=True)
        matches = standardise(data.validated / np.maximum(total, 1e-9))
        names = standardise(_by_names(space, matches)) + _CUE * data.cues
        return cls(names, matches, self_train(space, names))

    @cached_property
    def agreement(self) -> float:
        """Of the names with self-training, beyond chance. It is high where categories cluster."""
        same = np.mean(self.names.argmax(axis=1) == self.self_trained.argmax(axis=1))
        chance = 1 / max(self.names.shape[1], 2)
        return float((same - chance) / (1 - chance))

    @cached_property
    def standardised(self) -> list[Floats]:
        return [self.names, standardise(smoothed_log(self.self_trained)), self.matches]

    def to_table(self) -> pa.Table:
        names = ("names", "matches", "self_trained")
        return pa.table({name: rows_to_arrow(getattr(self, name)) for name in names})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(*map(rows_from_arrow, table.columns))


def name_cosines(space: Space) -> Floats:
    """By the encoder, or without one by the LSA vectors of each category's rules."""
    if embeddings := space.data.embeddings:
        return embeddings.documents @ embeddings.names.T
    return space.documents_in_lsa @ space.lsa(space.data.rules).T


def _by_names(space: Space, matches: Floats) -> Floats:
    data, cosines = space.data, name_cosines(space)
    by_topic = data.abundance * standardise(space.documents_in_lsa @ space.lsa(data.names).T)
    if not data.embeddings:
        by_rules = data.abundance * standardise(cosines)
        return np.asarray(by_topic + by_rules + (1 + _MATCHES - data.abundance) * matches)
    idf = data.idf * data.is_content
    overlap = weigh(data.counts, idf) @ weigh(data.names, idf).T
    # Words mislead where names share them, as `card` does in a bank.
    pointed_to = np.diff(overlap.indptr)
    exclusiveness = float((pointed_to == 1).sum() + 1) / float((pointed_to > 0).sum() + 1)
    usual = cosines.sum(axis=0) / (data.size + 10)
    return np.asarray(
        standardise(cosines - _HUBNESS * usual)
        + _WORDS * exclusiveness * standardise(overlap.toarray())
        + data.fullness * (_TOPIC * by_topic + _MATCHES * matches)
    )
