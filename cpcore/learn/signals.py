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

_CORE = 0.2  # the share of a category's documents that are its clearest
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
        signals = {
            "names": views.names,
            "self_training": clustered,
            "self_training_if_agreed": clustered * views.agreement,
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

        def own(scores: Floats) -> Floats:
            return np.asarray(space.spread(scores)[np.arange(data.size), best])

        def shortfall(values: Floats) -> Floats:
            gaps = _edge_of_core(values, best) - values
            return np.asarray(data.abundance * space.spread(gaps[:, None], _WIDE)[:, 0])

        nearness, mentions = own(name_cosines(space)), own((data.validated > 0).astype(np.float32))
        clarity = sum(x / (x.std() + 1e-6) for x in (nearness, np.log(mentions + 0.03)))
        cores = np.eye(data.categories, dtype=np.float32)[best]
        cores *= (clarity >= _edge_of_core(clarity, best))[:, None]
        signals = {
            "bias": np.ones(data.size, np.float32),
            "far_from_core": shortfall(own(space.centroid_cosines(cores))),
            "list_has_gaps": np.full(data.size, shortfall(nearness).mean()),
        }
        fit = self.verdicts.best_fit(space.features) if self.verdicts else None
        if fit is not None:
            signals["judged_below_core"] = shortfall(fit)
        if data.categories == 1:
            # With no rival, most texts may be out of scope, and only plain levels can tell.
            signals |= {"nearness": nearness, "mentions": mentions}
            signals |= {} if fit is None else {"judged": fit}
        return signals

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
