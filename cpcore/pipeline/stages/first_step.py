"""The stages of Contextual Preferences that search and judge."""

from cpcore.context.classifiers import Classifiers
from cpcore.context.harvest import harvest_examples
from cpcore.context.labelled import Labelled
from cpcore.context.plans import Plan
from cpcore.context.priors import rules_with_priors
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output


def harvest(artifacts: Artifacts, shard: Shard) -> Output:
    rows = artifacts["queries"].table("plans").to_pylist()
    plans = [Plan.from_row(row) for row in rows if shard.owns(row["category"], row["rule"])]
    paper, seed = artifacts.settings.paper, artifacts.settings.seed
    labelled = Labelled.of([each.topics for each in artifacts.job.supervision])
    yield (
        "examples",
        harvest_examples(plans, artifacts.engine, artifacts.corpus, paper, seed, labelled),
    )


def priors(artifacts: Artifacts, _shard: Shard) -> Output:
    rules = [rule for hypothesis in artifacts.hypotheses for rule in hypothesis.rules]
    judges = Classifiers(artifacts.classifiers("train_categories"), len(artifacts.vocabulary))
    paper, seed = artifacts.settings.paper, artifacts.settings.seed
    yield "rules", rules_with_priors(rules, judges, artifacts.corpus, paper, seed)


def evidence(artifacts: Artifacts, _shard: Shard) -> Output:
    taught = artifacts.taught(artifacts.settings.preset)
    yield (
        "evidence",
        artifacts.context.evidence(artifacts.corpus, lambda document, _: document < taught),
    )
