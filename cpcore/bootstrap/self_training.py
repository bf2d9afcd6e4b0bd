"""Rounds of moving each category's centroid, and spreading beliefs over the neighbour graph."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import entr, softmax

from cpcore.bootstrap.material import Material, ramp, standardise
from cpcore.bootstrap.space import Space
from cpcore.text.arrays import Flags, Floats

_ROUNDS, _TRIAL_ROUNDS = 5, 3
_SHARPNESS = 3.0
_EVEN, _SKEWED = 0.7, 0.4
_EVEN_ANCHOR = 0.2  # LSA alone drifts, and gets twice it
_CROWDED_ANCHOR, _CROWDED = 0.15, (0.4, 0.15)
_SHARE_PRIOR, _MATCH_PRIOR, _AGREEMENT_PRIOR = 0.35, 0.4, 0.2
_CUE = 3.0
_HOLD = 3.0


@dataclass(frozen=True)
class SelfTraining:
    material: Material
    space: Space
    start: Floats
    anchor: float = 1  # the start scores' weight in each round
    share_prior: float = 0.3
    bias: Floats | float = 0
    drifted: Flags | bool = False
    kept: Floats | None = None  # a rare category's clear cases, which neighbours would outvote

    def with_priors(self) -> Self:
        """Priors save a long tail but cost an even corpus, so a trial measures the skew first."""
        material = self.material
        evenness = np.exp(entr(self.run(_TRIAL_ROUNDS).mean(axis=0)).sum()) / material.categories
        skew = float(ramp(evenness, _EVEN, _SKEWED))
        # Among close categories, an unnamed neighbour easily pulls a centroid away.
        crowded = _CROWDED_ANCHOR * float(ramp(material.trust_in_words, *_CROWDED))
        anchor = min(_EVEN_ANCHOR + crowded + material.scarcity, 1)
        anchor = (anchor + skew * (1 - anchor)) * (1 if material.embeddings else 2)
        winners = material.validated.argmax(axis=1)[material.validated.any(axis=1)]
        matches = np.bincount(winners, minlength=material.categories).astype(np.float32)
        bias = skew * _MATCH_PRIOR * np.log1p(matches)
        return replace(self, anchor=anchor, share_prior=skew * _SHARE_PRIOR, bias=bias)

    def run(self, rounds: int = _ROUNDS) -> Floats:
        """Each document's chance of each category."""
        beliefs = self._believe(self.start)
        for _ in range(rounds):
            nearness = standardise(self.space.centroid_cosines(self._memberships(beliefs)))
            beliefs = self._believe(nearness + self.anchor * self.start + self._priors(beliefs))
        return beliefs

    def _priors(self, beliefs: Floats) -> Floats:
        sizes, votes = beliefs.sum(axis=0) + 1e-2, self.start.argmax(axis=1)
        # A rare category swells with texts that its name would never have drawn.
        backed = beliefs[np.arange(len(votes)), votes]
        agreement = (np.bincount(votes, backed, len(sizes)) + 0.5) / (sizes + 1)
        swollen = np.minimum(np.log(agreement / backed.mean()), 0).astype(np.float32)
        by_agreement = _AGREEMENT_PRIOR * self.material.exclusiveness**2 * swollen
        return np.asarray(self.share_prior * np.log(sizes) + by_agreement)

    def _memberships(self, beliefs: Floats) -> Floats:
        """Validated mentions hold a centroid, or a large unnamed topic would carry it off."""
        material = self.material
        trust = np.maximum(material.distinctness, self.drifted, dtype=np.float32)
        hold = 1 + _HOLD * trust * material.mention_strengths
        return np.asarray(beliefs ** (1 + material.trust_in_words / 2) * hold)

    def _believe(self, scores: Floats) -> Floats:
        scores = scores + self.bias + _CUE * self.material.cues
        own = self._with_known(softmax(_SHARPNESS * scores, axis=1))
        return self._with_known(self.space.spread(own))

    def _with_known(self, beliefs: Floats) -> Floats:
        if self.kept is not None:
            beliefs = beliefs * (1 - self.kept.sum(axis=1, keepdims=True)) + self.kept
        examples = self.material.examples
        rows = np.flatnonzero(examples.any(axis=1))
        beliefs[rows] = examples[rows] / examples[rows].sum(axis=1, keepdims=True)
        return beliefs
