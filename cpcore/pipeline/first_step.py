"""The stages of Contextual Preferences."""

from dataclasses import asdict
from itertools import compress

import pyarrow as pa

from cpcore.context.classifiers import Classifiers
from cpcore.context.harvest import harvest_examples
from cpcore.context.plans import CATEGORY_CLASSIFIER, Plan
from cpcore.context.priors import estimate_priors
from cpcore.context.queries import Planner
from cpcore.context.training import train_classifiers
from cpcore.lexicon.relations import Thesaurus
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.text.vocabulary import Vocabulary
from cpcore.wordnet import load_wordnet


def queries(given: Artifacts, shard: Shard) -> Output:
    thesaurus = Thesaurus(load_wordnet(given.settings.wordnet), given.analyser)
    seen = Vocabulary(list(compress(given.vocabulary.terms, given.corpus.document_frequency)))
    planner = Planner(thesaurus, seen, given.settings.paper)
    plans = [asdict(plan) for each in shard.track(given.hypotheses) for plan in planner.plans(each)]
    yield "plans", pa.Table.from_pylist(plans)


def harvest(given: Artifacts, shard: Shard) -> Output:
    rows = given["queries"].table("plans").to_pylist()
    plans = [Plan.from_row(row) for row in rows if shard.owns(row["category"], row["rule"])]
    settings = given.settings
    yield (
        "examples",
        harvest_examples(plans, given.engine, given.corpus, settings.paper, settings.seed),
    )


def train_categories(given: Artifacts, shard: Shard) -> Output:
    return _train(given, shard, for_rules=False)


def train_rules(given: Artifacts, shard: Shard) -> Output:
    return _train(given, shard, for_rules=True)


def _train(given: Artifacts, shard: Shard, for_rules: bool) -> Output:
    examples = given["harvest"].table("examples")
    own = [
        (row["rule"] != CATEGORY_CLASSIFIER) == for_rules
        and shard.owns(row["category"], row["rule"])
        for row in examples.select(["category", "rule"]).to_pylist()
    ]
    examples = examples.filter(pa.array(own, pa.bool_()))
    yield "classifiers", train_classifiers(examples, given.corpus, given.settings.paper)


def priors(given: Artifacts, _shard: Shard) -> Output:
    rules = [rule for hypothesis in given.hypotheses for rule in hypothesis.rules]
    judges = Classifiers(given.classifiers("train_categories"), len(given.vocabulary))
    values = estimate_priors(rules, judges, given.corpus, given.settings.paper, given.settings.seed)
    yield (
        "rules",
        pa.Table.from_pylist(list(map(asdict, rules))).append_column("prior", pa.array(values)),
    )


def evidence(given: Artifacts, shard: Shard) -> Output:
    own = shard.span(given.taught(given.settings.preset))
    yield (
        "evidence",
        given.context.evidence(
            given.corpus,
            lambda document, _category: (own.start <= document) & (document < own.stop),
        ),
    )
