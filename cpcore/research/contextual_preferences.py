"""The experiment of Mirkin et al.: fit on the training split, and score the test split."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict, get_args

import numpy as np
import pyarrow as pa

from cpcore.categories.taxonomy import Taxonomy
from cpcore.context.evidence import Score, category_scores
from cpcore.context.plans import judges_category
from cpcore.context.priors import FEWEST_USES
from cpcore.io.documents import MemorySource
from cpcore.lexicon.rule_files import read_rules
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Job
from cpcore.pipeline.runner import run_stages
from cpcore.pipeline.store import Store
from cpcore.pipeline.tuning import tuned
from cpcore.research.baselines import Lsa, no_context
from cpcore.research.corpora import LabelledCorpus
from cpcore.research.pairs import Pairs
from cpcore.research.published import CLASSIFIERS, FEW_DIMENSIONS, LSA, NO_CONTEXT, published_as
from cpcore.research.variants import PAPER, VARIANTS
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Preset, Settings
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats

SAMPLE = 1_000
# The first is that of Gliozzo et al., whom the paper's baseline follows.
_DIMENSIONS = {LSA: 400, FEW_DIMENSIONS: 25}


class Trial(TypedDict):
    """One fit's figures. Shares are from 0 to 1."""

    corpus: str
    published_as: str | None
    variant: str
    seed: int
    counts: dict[str, float]
    models: dict[str, dict[str, float]]


def check_corpora(folders: Sequence[Path]) -> None:
    """A fault in the last corpus should not wait for the fits of the first."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise InputError("One corpus is named twice. Name each once.")
    for folder in folders[1:]:
        LabelledCorpus.read(folder)


def run_trials(
    folder: Path, variants: Sequence[str], seeds: int, rules: Sequence[str], store: Store
) -> Iterator[Trial]:
    corpus = LabelledCorpus.read(folder)
    listed, gold = read_rules(rules, Taxonomy(corpus.categories)), corpus.gold
    train, analysed = MemorySource([each.text for each in corpus.train]), None
    for seed in range(seeds):
        for variant in variants:
            paper = VARIANTS[variant]
            examples = corpus.sample(SAMPLE, seed) if paper.supervised or paper.tune else ()
            settings = Settings(Preset.PAPER, seed, paper=paper)
            job = Job(train, corpus.categories, settings, None, examples, listed)
            artifacts = run_stages(tuned(job, store), store, "mine")
            analysed = analysed or artifacts.analyser.analyse([each.text for each in corpus.test])
            test = analysed.restrict(artifacts.vocabulary)
            evidence = _of_known_terms(artifacts.context.evidence(test), artifacts)
            pairs = Pairs.of(evidence, gold)
            scores = {CLASSIFIERS: category_scores(evidence, *gold.shape)}
            if variant == PAPER:
                scores.update(_rivals(evidence, artifacts, test))
            yield Trial(
                corpus=str(folder),
                published_as=published_as([category.id for category in corpus.categories]),
                variant=variant,
                seed=seed,
                counts=_counts(pairs, artifacts),
                models={
                    name: pairs.measures(own) | {"p": pairs.mcnemar(scores[CLASSIFIERS], own)}
                    for name, own in scores.items()
                },
            )


def _of_known_terms(evidence: pa.Table, artifacts: Artifacts) -> pa.Table:
    return evidence.filter(_known_rules(artifacts)[evidence["rule"].to_numpy()])


def _known_rules(artifacts: Artifacts) -> Flags:
    """A model keeps every rule. The paper's vocabulary is the terms seen twice in training."""
    return np.asarray(artifacts.corpus.counts.sum(axis=0)[artifacts.context.rule_terms] > 1)


def _rivals(
    evidence: pa.Table, artifacts: Artifacts, test: Analysis
) -> Iterator[tuple[str, Floats]]:
    context, size = artifacts.context, len(artifacts.hypotheses)
    yield NO_CONTEXT, (plain := no_context(evidence, context, test, size))
    lsa = Lsa(artifacts.corpus, max(_DIMENSIONS.values()), artifacts.settings.seed)
    for name, dimensions in _DIMENSIONS.items():
        yield name, plain * lsa.cosines(test, context, size, dimensions)
    for score in get_args(Score):
        yield (
            score,
            category_scores(evidence, len(test), size, context.weigh(evidence, test, score)),
        )


def _counts(pairs: Pairs, artifacts: Artifacts) -> dict[str, float]:
    context = artifacts.context
    keys = context.classifiers.table["rule"].to_pylist()
    of_rules = sum(not judges_category(key) for key in keys)
    uses = context.rules["documents"].to_numpy()[_known_rules(artifacts) & ~context.is_name]
    return {
        "pairs": int(pairs.candidates.sum()),
        "recall_ceiling": pairs.recall_ceiling,
        "rejecting_all": pairs.rejecting_all,
        "category_classifiers": len(keys) - of_rules,
        "rules": len(uses),
        "rule_classifiers": of_rules,
        "rules_with_classifiers": of_rules / max(len(uses), 1),
        "default_priors": int(np.sum(uses < FEWEST_USES)),
        "rules_with_default_priors": float(np.sum(uses < FEWEST_USES) / max(len(uses), 1)),
    }
