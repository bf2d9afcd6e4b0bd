"""A model's rules as a reader wants them."""

from collections import defaultdict

import numpy as np

from cpcore.model.fitted import Model
from cpcore.report.overview import RuleRow
from cpcore.text.terms import spell


def rules_in_use(model: Model) -> dict[str, list[RuleRow]]:
    """By category: its names, and then the rules that are most often right in the corpus."""
    context, found = model.context, defaultdict(list)
    uses = np.where(context.is_name, np.inf, context.rules["documents"].to_numpy() * context.priors)
    order = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    for rule in context.rules.take(order).to_pylist():
        coverage = rule["documents"] / max(model.about.texts, 1)
        found[rule["category"]].append(
            RuleRow(
                term=spell(rule["term"]),
                kind=rule["kind"],
                source=rule["source"],
                prior=rule["prior"],
                coverage=coverage,
            )
        )
    return found
