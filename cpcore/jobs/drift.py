"""How far a run's category shares are from those that its model was trained on."""

import math
from collections.abc import Mapping

from cpcore.report.summary import Summary


def shares_of(summary: Summary) -> dict[str, float]:
    """By label, with "" for none."""
    sizes = {each.id: each.documents for each in summary.categories} | {"": summary.unlabelled}
    return {label: size / summary.documents for label, size in sizes.items() if size}


def drift(
    shares: Mapping[str, float], size: int, reference: Mapping[str, float], reference_size: int
) -> float:
    """The share of documents that would have to change label, beyond what chance gives.

    That is the total variation distance, less its mean between two samples of these sizes from
    one population. Without the second term, every quiet day would raise an alert.
    """
    if not size:
        return 0
    distance = chance = 0.0
    for label in sorted({*shares, *reference}):
        found, expected = shares.get(label, 0), reference.get(label, 0)
        distance += abs(found - expected) / 2
        variance = expected * (1 - expected) * (1 / size + 1 / reference_size)
        chance += math.sqrt(2 * variance / math.pi) / 2
    return max(distance - chance, 0)
