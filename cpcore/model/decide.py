"""From probabilities to labels: catch-alls, stopping at a parent, the minimum score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from cpcore.categories.taxonomy import Taxonomy
from cpcore.text.arrays import Flags, Floats, Integers, count_pairs
from cpcore.text.vocabulary import Vocabulary

_UNSURE_LEAF, _SURE_PARENT = 0.4, 0.7


@dataclass(frozen=True)
class Decisions:
    """Categories are numbered as in `Decider.ids`, with -1 for none."""

    best: Integers
    label: Integers
    score: Floats
    caught: Flags  # a catch-all received it
    probabilities: Floats  # documents by the taxonomy's classes


class Decider:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self.ids = list(taxonomy.categories)
        # Parents that are not categories are numbered after them.
        steps = (step for path in taxonomy.paths.values() for step in path)
        self._nodes = Vocabulary(list(dict.fromkeys([*self.ids, *steps])))
        paths = [taxonomy.paths[topic.id] for topic in taxonomy.topics]
        # Topics by steps: the topic, its parent and so on, and then -1.
        self._upwards = np.full((len(paths), max(map(len, paths))), -1)
        for topic, path in enumerate(paths):
            self._upwards[topic, : len(path)] = self._nodes.numbers(reversed(path))
        self.topics = self._upwards[:, 0]

    def decide(
        self, probabilities: Floats, unfit: Floats, fits: Flags, min_score: float
    ) -> Decisions:
        """`probabilities` are the topics', given that one fits. `unfit` is that none does."""
        top = probabilities.argmax(axis=1)
        upwards = self._upwards[top]
        along = np.take_along_axis(probabilities @ self._ancestors, upwards, axis=1) * (
            upwards >= 0
        )
        receiver = self._receivers(upwards, along)
        caught = ~fits & (receiver >= 0)
        unfit = np.where(caught, np.maximum(unfit, 0.5), unfit)
        along *= 1 - unfit[:, None]
        score = np.where(caught, unfit, along[:, 0])
        best = np.where(caught, receiver, upwards[:, 0])
        label = np.where((fits | caught) & (score >= min_score), best, -1)
        sure = (along >= max(_SURE_PARENT, min_score)) & (upwards < len(self.ids))
        stops = fits & (score < max(_UNSURE_LEAF, min_score)) & sure.any(axis=1)
        label[stops] = upwards[stops, sure[stops].argmax(axis=1)]
        return Decisions(
            best, label, score, caught, self._of_classes(probabilities, unfit, receiver)
        )

    def _of_classes(self, probabilities: Floats, unfit: Floats, receiver: Integers) -> Floats:
        """With no catch-all to take it, the probability of fitting none is left out."""
        of_all = np.zeros((len(probabilities), len(self.ids)))
        received = np.flatnonzero(receiver >= 0)
        inside = np.where((receiver >= 0) | (len(self.topics) == 1), 1 - unfit, 1)
        of_all[:, self.topics] = probabilities * inside[:, None]
        of_all[received, receiver[received]] = unfit[received]
        return of_all[:, self._nodes.numbers(self._taxonomy.classes)]

    @cached_property
    def _ancestors(self) -> sparse.csr_array:
        """Topics by nodes: 1 along each topic's path."""
        topics, steps = self._upwards.shape
        owners = np.repeat(np.arange(topics), steps)
        return count_pairs(owners, self._upwards.ravel(), (topics, len(self._nodes)))

    def _receivers(self, upwards: Integers, along: Floats) -> Integers:
        """The catch-all of the lowest parent that the text surely belongs to, or else the top's."""
        catch_alls = self._taxonomy.catch_alls
        under = self._nodes.numbers(catch_alls.get(node, "") for node in [*self._nodes.terms, ""])
        offered = np.where(along >= _SURE_PARENT, under[upwards], -1)
        offered = np.column_stack([offered, np.full(len(offered), under[-1])])
        return np.asarray(offered[np.arange(len(offered)), (offered >= 0).argmax(axis=1)])
