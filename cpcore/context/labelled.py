"""Examples from documents whose categories are known, in place of those that search finds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from cpcore.context.plans import Plan, judges_category
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Integers

Uses: TypeAlias = dict[int, int]  # the term matched in each document


@dataclass(frozen=True)
class Labelled:
    documents: Integers
    members: dict[str, Integers]  # by category

    @classmethod
    def of(cls, labels: Sequence[Sequence[str]]) -> Self | None:
        """From the categories of a corpus's first documents."""
        members = defaultdict(list)
        for document, categories in enumerate(labels):
            for category in categories:
                members[category].append(document)
        arrays = {category: np.array(documents) for category, documents in members.items()}
        return cls(np.arange(len(labels)), arrays) if labels else None

    def uses(self, plan: Plan, corpus: Analysis) -> tuple[Uses, Uses]:
        """The labelled documents that hold the plan's terms: its category's, and the others."""
        terms = [plan.rule]
        if judges_category(plan.rule):
            terms = list(dict.fromkeys(seed for query in plan.positives for seed in query.seeds))
        matches = np.full(len(corpus), -1)
        for term in corpus.vocabulary.numbers(reversed(terms)):
            matches[corpus.holding(term)] = term
        holding = self.documents[matches[self.documents] >= 0]
        own = np.isin(holding, self.members.get(plan.category, []))
        right, wrong = (
            dict(zip(each.tolist(), matches[each].tolist(), strict=True))
            for each in (holding[own], holding[~own])
        )
        return right, wrong
