"""The stages that train the context classifiers."""

import pyarrow as pa

from cpcore.context.plans import judges_category
from cpcore.context.training import train_classifiers
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output


def train_categories(artifacts: Artifacts, shard: Shard) -> Output:
    return _train(artifacts, shard, for_rules=False)


def train_rules(artifacts: Artifacts, shard: Shard) -> Output:
    return _train(artifacts, shard, for_rules=True)


def _train(artifacts: Artifacts, shard: Shard, for_rules: bool) -> Output:
    examples = artifacts["harvest"].table("examples")
    own = [
        judges_category(row["rule"]) != for_rules and shard.owns(row["category"], row["rule"])
        for row in examples.select(["category", "rule"]).to_pylist()
    ]
    examples = examples.filter(pa.array(own, pa.bool_()))
    yield "classifiers", train_classifiers(examples, artifacts.corpus, artifacts.settings.paper)
