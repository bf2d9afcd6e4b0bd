"""Choose the settings that the paper tunes (section 7.2), on a labelled sample."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from cpcore.context.evidence import category_scores
from cpcore.pipeline.graph import stages_for
from cpcore.pipeline.job import Job
from cpcore.pipeline.runner import advance
from cpcore.pipeline.store import Store
from cpcore.spec.errors import InputError
from cpcore.spec.paper import PaperSettings

_CHOICES: dict[str, tuple[Any, ...]] = {
    "max_positives": (50, 150),
    "negatives_per_positive": (1, 3, 6),
    "cohyponyms_for": ("none", "rules", "both"),
    "context": ("document", "sentence"),
    "window": (0, 3),
}


def tuned(job: Job, store: Store) -> Job:
    """One setting at a time, by the first step's micro-F1 on the examples."""
    if not job.settings.paper.tune:
        return job
    if not job.examples:
        raise InputError("Tuning needs labelled texts. Give them as `examples`.")

    def under(paper: PaperSettings) -> Job:
        return replace(job, settings=replace(job.settings, paper=paper))

    # No classifier may have learned from the texts that score it.
    score = cache(lambda paper: _micro_f1(under(replace(paper, supervised=False)), store))
    best = job.settings.paper
    for name, values in _CHOICES.items():
        best = max([best, *(replace(best, **{name: value}) for value in values)], key=score)
    return under(best)


def _micro_f1(job: Job, store: Store) -> float:
    artifacts = advance(job, store, stages_for(job.settings.preset, "mine"), shards=1)
    texts = [each.text for each in job.examples]
    sample = artifacts.analyser.analyse(texts, artifacts.vocabulary)
    topics = job.taxonomy.topics
    scores = category_scores(artifacts.context.evidence(sample), len(sample), len(topics))
    assigned = np.flatnonzero(scores.any(axis=1))
    right = sum(topics[scores[row].argmax()].id in job.examples[row].topics for row in assigned)
    labels = sum(len(example.topics) for example in job.examples)
    return 2 * right / max(len(assigned) + labels, 1)
