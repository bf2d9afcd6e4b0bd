"""The stages of Contextual Preferences that search and judge."""

from cpcore.context.classifiers import Classifiers
from cpcore.context.harvest import harvest_examples
from cpcore.context.labelled import Labelled
from cpcore.context.plans import Plan
from cpcore.context.priors import rules_with_priors
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output


def harvest(given: Artifacts, shard: Shard) -> Output:
    rows = given["queries"].table("plans").to_pylist()
    plans = [Plan.from_row(row) for row in rows if shard.owns(row["category"], row["rule"])]
    paper, seed = given.settings.paper, given.settings.seed
    labelled = Labelled.of([each.topics for each in given.job.supervision])
    yield "examples", harvest_examples(plans, given.engine, given.corpus, paper, seed, labelled)


def priors(given: Artifacts, _shard: Shard) -> Output:
    rules = [rule for hypothesis in given.hypotheses for rule in hypothesis.rules]
    judges = Classifiers(given.classifiers("train_categories"), len(given.vocabulary))
    paper, seed = given.settings.paper, given.settings.seed
    yield "rules", rules_with_priors(rules, judges, given.corpus, paper, seed)


def evidence(given: Artifacts, _shard: Shard) -> Output:
    taught = given.taught(given.settings.preset)
    yield "evidence", given.context.evidence(given.corpus, lambda document, _: document < taught)
