"""The pipeline's stages as separate tasks. Each finishes what it needs, so any can be retried."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from cpcore.corpus.category_files import read_categories
from cpcore.corpus.documents import FileSource, Source
from cpcore.corpus.examples import Example, read_examples
from cpcore.files import Folder
from cpcore.lexicon.records import ListedRule
from cpcore.lexicon.rule_files import read_rules
from cpcore.operations.work import Connect, Reference, hand_out, read_plan
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Job, Shard
from cpcore.pipeline.runner import advance, check_job, run_shard, stage_key
from cpcore.pipeline.store import Store
from cpcore.spec.categories import load_categories
from cpcore.spec.decoding import DETECT
from cpcore.spec.errors import InputError
from cpcore.spec.settings import CHOICES, Settings
from cpcore.spec.stages import stages_for
from cpcore.spec.taxonomy import Taxonomy


@dataclass(frozen=True)
class Fit:
    categories: str | list[Any]  # a file's location, or the list itself
    settings: Settings
    engine: str | None  # a connection's name
    shards: int
    examples: str | None = None  # a file's location
    text_columns: tuple[str, ...] = ("text",)  # the examples'
    rules: tuple[str, ...] = ()  # files' locations

    def start(self, documents: Source, store: str, folder: Folder, **more: Any) -> list[Reference]:
        """Read all of the user's files. No later task opens them."""
        dialect = documents.dialect.of_other_tables if isinstance(documents, FileSource) else DETECT
        categories = read_categories(self.categories, dialect)
        taxonomy = Taxonomy(categories)
        examples = (
            read_examples(self.examples, taxonomy, self.text_columns, dialect)
            if self.examples
            else ()
        )
        rules = read_rules(self.rules, taxonomy, dialect)
        job = Job(documents, categories, self.settings, None, examples, rules)
        check_job(job)
        advance(job, Store(store), stages_for(self.settings.preset, "ingest"), self.shards)
        plan = {
            "store": store,
            "documents": documents.digest(),
            "categories": list(map(asdict, job.categories)),
            "examples": job.examples,
            "rules": job.rules,
            "settings": {name: getattr(self.settings, name) for name in CHOICES},
            "engine": self.engine,
        }
        return hand_out(folder, plan | more, self.shards)


def run_through(last: str, reference: Reference, connect: Connect) -> Artifacts:
    job, store = _open(reference, connect)
    return advance(job, store, stages_for(job.settings.preset, last), reference["shards"])


def run_one_shard(name: str, reference: Reference, connect: Connect) -> None:
    job, store = _open(reference, connect)
    *inputs, stage = stages_for(job.settings.preset, name)
    given = advance(job, store, inputs, reference["shards"])
    if not store.finished(key := stage_key(stage, given)):
        run_shard(stage, key, Shard(reference["shard"], reference["shards"]), given, store)


def _open(reference: Reference, connect: Connect) -> tuple[Job, Store]:
    plan = read_plan(reference)
    job = Job(
        _AlreadyRead(plan["documents"]),
        load_categories(plan["categories"]),
        Settings(**plan["settings"]),
        connect(plan["engine"]) if plan["engine"] else None,
        tuple(Example(text, tuple(topics), *rest) for text, topics, *rest in plan["examples"]),
        tuple(ListedRule(*rule) for rule in plan["rules"]),
    )
    return job, Store(plan["store"])


@dataclass(frozen=True)
class _AlreadyRead:
    recorded: str

    def digest(self) -> str:
        return self.recorded

    def batches(self) -> Iterator[pa.Table]:
        raise InputError(
            "The documents that this run read are not in the store under this worker's key. Give "
            "every worker the same cpcore and libraries, then clear the whole run."
        )
