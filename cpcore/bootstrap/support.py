"""Self-training hands every name a cluster. Is that cluster really the name's?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpcore.bootstrap.material import Material, ramp
from cpcore.text.arrays import Flags, Floats, Integers, members_of

DOUBT = 3.0  # taken from the scores of a category that is wholly in doubt
# Each pair runs from no doubt to full doubt.
_UNMENTIONED = (0.03, 0.01)  # the share of a category's documents that mention it
_UNWANTED = (0.65, 0.45)  # the share that would choose it by its name alone
_OUTVOTED = (0.69, 0.63)  # that share over the whole corpus's, where they do mention it
# How much nearer they are, on average, to its name than to any other.
_NARROW_IF_UNMENTIONED, _NARROW = (0.1, 0.07), (0.036, 0.028)
_FEW_EXPECTED, _BENEFIT = (5, 2), 0.25
_CLEAR_LEAD, _MENTION = (0.06, 0.14), 0.05  # in cosines
_ENOUGH_TO_DRIFT = 12


@dataclass(frozen=True)
class Support:
    material: Material
    best: Integers  # each document's category after self-training

    def doubts(self, start: Floats) -> Floats:
        """From 0 to 1: a category's documents are nearer other names, so it is absent or rare."""
        material, sizes = self.material, np.maximum(self._sizes, 1)
        # Where no mention was to be expected, as in another language, their absence says nothing.
        benefit = _BENEFIT * ramp(sizes * self._mentions.sum() / material.taught, *_FEW_EXPECTED)

        def wanted(scores: Floats) -> Floats:
            return np.asarray(self._count(scores.argmax(axis=1) == self.best) / sizes + benefit)

        absent = ramp(self._mentions / sizes, *_UNMENTIONED) * ramp(wanted(start), *_UNWANTED)
        absent *= ramp(self._margins(np.zeros(len(sizes), bool)), *_NARROW_IF_UNMENTIONED)
        votes = wanted(start - DOUBT * absent)
        outvoted = ramp(votes / np.average(votes - benefit + 1e-9, weights=sizes), *_OUTVOTED)
        # Among names that are close to each other, being outvoted is usual.
        rare = material.distinctness * outvoted * ramp(self._margins(absent > 0.5), *_NARROW)
        return np.asarray(np.maximum(absent, rare) * ~material.examples.any(axis=0), np.float32)

    def clear_cases(self, start: Floats) -> Floats:
        """From 0 to 1, for the category that each document's start scores choose."""
        material = self.material
        chosen = np.eye(material.categories, dtype=np.float32)[start.argmax(axis=1)]
        if not material.embeddings:
            return np.asarray(chosen * material.mention_strengths)
        cosines = material.embeddings.documents @ material.embeddings.names.T
        lead = cosines - np.where(chosen, -1, cosines).max(axis=1, keepdims=True)
        return np.asarray(chosen * ramp(lead + _MENTION * material.mentions, *_CLEAR_LEAD))

    def drifted(self) -> Flags:
        """Many documents mention the category, and its own do so less than the corpus at large."""
        expected = self._sizes / self.material.taught * self.material.mentions.sum(axis=0)
        return np.asarray((expected > _ENOUGH_TO_DRIFT) & (self._mentions < expected))

    def unsupported(self, doubts: Floats) -> Flags:
        material = self.material
        unmentioned = self._mentions <= _UNMENTIONED[0] * self._sizes + 1
        tiny = self._sizes < (0.1 + 0.15 * doubts) * material.taught / material.categories
        return np.asarray(unmentioned & tiny & ~material.examples.any(axis=0))

    def _margins(self, ignored: Flags) -> Floats:
        """For each category's documents: their mean cosine to its name, less that to the next."""
        embeddings, count = self.material.embeddings, self.material.categories
        if not embeddings:
            return np.zeros(count)
        means = members_of(self.best, count) @ embeddings.documents @ embeddings.names.T
        means /= np.maximum(self._sizes, 1)[:, None]
        rivals = np.where(np.eye(count, dtype=bool) | ignored, -1, means)
        return np.asarray(means.diagonal() - rivals.max(axis=1))

    @cached_property
    def _sizes(self) -> Floats:
        return self._count(np.ones(len(self.best), bool))

    @cached_property
    def _mentions(self) -> Floats:
        return self._count(self.material.mentions[np.arange(len(self.best)), self.best])

    def _count(self, documents: Flags) -> Floats:
        """How many of each category's documents these are."""
        return np.asarray(np.bincount(self.best, documents, self.material.categories), float)
