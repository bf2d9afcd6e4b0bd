"""Run the plans, and gather each classifier's positive and negative examples."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pyarrow as pa

from cpcore.context.labelled import Labelled, Uses
from cpcore.context.plans import Plan
from cpcore.context.query import Engine, Query
from cpcore.spec.hashing import stable_hash
from cpcore.spec.paper import PaperSettings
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
    plans: Sequence[Plan],
    engine: Engine | None,
    corpus: Analysis,
    settings: PaperSettings,
    seed: int,
    labelled: Labelled | None = None,
) -> pa.Table:
    """Examples for each plan that has enough positives to train on. Labelled uses come first."""
    search, most = _GradualSearch(engine, corpus), settings.max_positives
    known = [labelled.uses(plan, corpus) if labelled else ({}, {}) for plan in plans]
    # Known wrong uses are listed as already found, so that no query adds them.
    found = search.run(
        [
            (plan.positives, most + len(wrong), _first(right, most) | wrong)
            for plan, (right, wrong) in zip(plans, known, strict=True)
        ]
    )
    viable, jobs = [], []
    for plan, uses, (_, wrong) in zip(plans, found, known, strict=True):
        positives = {document: term for document, term in uses.items() if document not in wrong}
        if (count := len(positives)) >= settings.min_positives:
            viable.append((plan, positives))
            examples = positives | _first(wrong, count * settings.negatives_per_positive)
            near = min(settings.cohyponyms_per_positive, settings.negatives_per_positive)
            jobs.append((plan.negatives, count * (1 + near), examples))
    rows = []
    for (plan, positives), examples in zip(viable, search.run(jobs), strict=True):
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


def _first(uses: Uses, count: int) -> Uses:
    return dict(islice(uses.items(), count))


class _GradualSearch:
    def __init__(self, engine: Engine | None, corpus: Analysis) -> None:
        self._engine = engine
        self._vocabulary = corpus.vocabulary
        self._postings = corpus.postings

    def run(self, jobs: Sequence[tuple[Sequence[Query], int, Uses]]) -> list[Uses]:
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
            assert self._engine, "only plans with no queries can do without one"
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
) -> Uses:
    """Other documents, each with a random term standing as its match."""
    starts, sizes = corpus.content.indptr, np.diff(corpus.content.indptr)
    free = sizes > 0
    free[taken] = False
    documents = random.choice(np.flatnonzero(free), min(count, free.sum()), replace=False)
    terms = corpus.content.indices[starts[documents] + random.integers(sizes[documents])]
    return dict(zip(documents.tolist(), terms.tolist(), strict=True))
