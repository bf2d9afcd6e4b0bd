"""Run the plans, and gather each classifier's positive and negative examples."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cpcore.context.plans import Plan
from cpcore.search.query import Engine, Query
from cpcore.spec.hashing import stable_hash
from cpcore.spec.settings import PaperSettings
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Integers

# One row for each classifier. An example is a document and the term matched in it.
EXAMPLES = pa.schema(
    {
        "category": pa.string(),
        "rule": pa.string(),
        "documents": pa.list_(pa.int32()),
        "terms": pa.list_(pa.int32()),
        "positive": pa.list_(pa.bool_()),
        "ambiguous": pa.list_(pa.int32()),
    }
)


def harvest_examples(
    plans: Sequence[Plan], engine: Engine, corpus: Analysis, settings: PaperSettings, seed: int
) -> pa.Table:
    """Examples for each plan that finds enough positives to train on."""
    search = _GradualSearch(engine, corpus)
    found = search.run([(plan.positives, settings.max_positives, {}) for plan in plans])
    viable = [
        (plan, positives)
        for plan, positives in zip(plans, found, strict=True)
        if len(positives) >= settings.min_positives
    ]
    similar = search.run(
        [
            (plan.negatives, len(positives) * (1 + settings.cohyponyms_per_positive), positives)
            for plan, positives in viable
        ]
    )
    rows = []
    for (plan, positives), examples in zip(viable, similar, strict=True):
        random = np.random.default_rng(stable_hash(seed, "negatives", plan.category, plan.rule))
        wanted = len(positives) * (1 + settings.negatives_per_positive) - len(examples)
        examples.update(_random_examples(corpus, list(examples), wanted, random))
        if len(examples) > len(positives):
            positive = np.arange(len(examples)) < len(positives)
            values = (
                plan.category,
                plan.rule,
                list(examples),
                list(examples.values()),
                positive,
                corpus.vocabulary.numbers(plan.ambiguous),
            )
            rows.append(dict(zip(EXAMPLES.names, values, strict=True)))
    return pa.Table.from_pylist(rows, EXAMPLES)


class _GradualSearch:
    def __init__(self, engine: Engine, corpus: Analysis) -> None:
        self._engine = engine
        self._vocabulary = corpus.vocabulary
        self._postings = corpus.postings

    def run(
        self, jobs: Sequence[tuple[Sequence[Query], int, dict[int, int]]]
    ) -> list[dict[int, int]]:
        """For each (queries, quota, examples so far): add hits until the quota is met.

        Every job's next query goes to the engine in one batch, which suits a server.
        """
        found = [dict(examples) for _, _, examples in jobs]
        for step in range(max((len(queries) for queries, _, _ in jobs), default=0)):
            due = [
                (queries[step], quota, examples)
                for (queries, quota, _), examples in zip(jobs, found, strict=True)
                if step < len(queries) and len(examples) < quota
            ]
            limit = max((quota for _, quota, _ in due), default=0)
            results = self._engine.search([query for query, _, _ in due], limit)
            for (query, quota, examples), hits in zip(due, results, strict=True):
                new = hits[~np.isin(hits, list(examples))][: quota - len(examples)]
                examples.update(zip(new.tolist(), self._matches(query, new).tolist(), strict=True))
        return found

    def _matches(self, query: Query, documents: Integers) -> Integers:
        """The first of the query's seeds that each document holds."""
        seeds = self._vocabulary.numbers(query.seeds)
        holds = self._postings[seeds][:, documents].toarray() > 0
        return np.asarray(seeds[holds.argmax(axis=0)])


def _random_examples(
    corpus: Analysis, taken: list[int], count: int, random: np.random.Generator
) -> dict[int, int]:
    """Other documents, each with a random term standing as its match."""
    starts, sizes = corpus.content.indptr, np.diff(corpus.content.indptr)
    free = sizes > 0
    free[taken] = False
    documents = random.choice(np.flatnonzero(free), min(count, free.sum()), replace=False)
    terms = corpus.content.indices[starts[documents] + random.integers(sizes[documents])]
    return dict(zip(documents.tolist(), terms.tolist(), strict=True))
