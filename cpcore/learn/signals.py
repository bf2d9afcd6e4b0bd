"""The signals that the weights in `weights` combine, for a corpus with no answers."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import softmax

from cpcore.learn.data import smoothed_log
from cpcore.learn.judging import Verdicts
from cpcore.learn.space import Space
from cpcore.learn.views import Views, name_cosines
from cpcore.text.arrays import Floats, Integers, ranks_within

Signals: TypeAlias = dict[str, Floats]

_CORE = 0.07  # the share of a category's documents that are its clearest
_NO_CLUSTERS = 0.25  # an agreement at which the categories are not the corpus's clusters
_FEW_TEXTS = 200  # too few to show regions
_WIDE = 0.9  # a reach of label spreading that takes in a whole topic


@dataclass(frozen=True)
class Witnesses:
    space: Space
    views: Views
    verdicts: Verdicts | None

    @property
    def kind(self) -> str:
        """Which weights suit them."""
        return "judge" if self.verdicts else "encoder" if self.space.data.embeddings else "words"

    def of_categories(self) -> Signals:
        """Documents by categories, for the logits of the categories."""
        views, features, trust = self.views, self.space.features, self.space.data.abundance
        clustered = smoothed_log(views.self_trained)
        sizes = np.bincount(clustered.argmax(axis=1), minlength=clustered.shape[1])
        if not self.space.data.embeddings:
            # Words alone are a weak witness, so self-training is right to overrule them.
            return {"names": views.names * views.agreement, "self_training": clustered}
        signals = {
            "names": views.names,
            "self_training": clustered * max(views.agreement - _NO_CLUSTERS, 0),
            "size": np.broadcast_to(trust * np.log1p(sizes, dtype=np.float32), clustered.shape),
        }
        if verdicts := self.verdicts:
            every = verdicts.regression(features, views.standardised, [0.5, 0.5, 0])
            alone = verdicts.regression(features, [views.names], [1])
            signals["judge"] = every.logits(features, views.standardised)
            signals["judge_against_names"] = alone.corrections(features)
        return signals

    def of_scope(self, logits: Floats) -> Signals:
        """For each document, for the logit of fitting no category.

        A topic that the list lacks ends up in some category. It shows there as a region that
        falls short of the category's clearest documents.
        """
        space, data, best = self.space, self.space.data, logits.argmax(axis=1)
        if data.categories == 1:
            return self._of_lone_category()

        trust = data.abundance * data.size / (data.size + _FEW_TEXTS)

        def own(scores: Floats) -> Floats:
            return np.asarray(space.spread_labels(scores)[np.arange(data.size), best])

        def shortfall(values: Floats) -> Floats:
            gaps = _edge_of_core(values, best) - values
            return np.asarray(trust * space.spread_labels(gaps[:, None], _WIDE)[:, 0])

        nearness, mentions = own(name_cosines(space)), own((data.validated > 0).astype(np.float32))
        clarity = np.sum([x / (x.std() + 1e-6) for x in (nearness, np.log(mentions + 0.03))], 0)
        cores = np.eye(data.categories, dtype=np.float32)[best]
        cores *= (clarity >= _edge_of_core(clarity, best))[:, None]
        signals = {
            "bias": np.ones(data.size, np.float32),
            "far_from_core": shortfall(own(space.centroid_cosines(cores))),
            "fewer_mentions": shortfall(mentions),
            "list_has_gaps": np.full(data.size, shortfall(nearness).mean()),
        }
        if self.verdicts:
            signals["judged_below_core"] = shortfall(self.verdicts.best_fit(space.features))
        return signals

    def _of_lone_category(self) -> Signals:
        """With no rival: does a document mention it, or resemble those that do?"""
        space, data = self.space, self.space.data
        mentioned = (data.validated > 0).astype(np.float32)
        nearby = space.spread_labels(mentioned)
        likeness = space.spread_labels(space.centroid_cosines(mentioned * nearby**2))
        signals = {
            "bias": np.ones_like(mentioned),
            "mentioned": mentioned,
            "mentioned_nearby": nearby,
            "like_the_mentions": data.abundance * likeness,
        }
        if data.embeddings:
            signals["nearness"] = name_cosines(space)
        if self.verdicts:
            signals["judged"] = self.verdicts.best_fit(space.features)[:, None]
        return {name: column[:, 0] for name, column in signals.items()}

    def of_accuracy(self, logits: Floats) -> Signals:
        """Single figures, for the share of documents whose best category is right."""
        figures = {
            "bias": 1.0,
            "confidence": softmax(logits, axis=1).max(axis=1).mean(),
            "agreement": np.mean(logits.argmax(axis=1) == self.views.names.argmax(axis=1)),
        }
        if verdicts := self.verdicts:
            chosen = logits[verdicts.rows].argmax(axis=1)
            figures["judge_agrees"] = np.mean(verdicts.log_likelihoods.argmax(axis=1) == chosen)
        return {name: np.array([value], np.float32) for name, value in figures.items()}


def _edge_of_core(values: Floats, groups: Integers) -> Floats:
    """For each document: the least value among the highest of its group."""
    at_edge = ranks_within(groups, -values) == (_CORE * np.bincount(groups)).astype(int)[groups]
    return np.asarray(np.bincount(groups[at_edge], values[at_edge])[groups], np.float32)
