"""The searches that find one classifier's examples."""

from dataclasses import dataclass
from typing import Any, Self

from cpcore.context.query import Query

# A classifier's key is a rule's term for C_r. For C_h it is this, and then any part of the name.
CATEGORY_CLASSIFIER = "="


def judges_category(key: str) -> bool:
    return key.startswith(CATEGORY_CLASSIFIER)


@dataclass(frozen=True)
class Plan:
    """Queries in the order to try them, least ambiguous first."""

    category: str
    rule: str  # the classifier's key
    positives: tuple[Query, ...]
    negatives: tuple[Query, ...]
    ambiguous: tuple[str, ...]  # seeds with other senses, hidden from the classifier

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        positives = tuple(map(Query.from_row, row["positives"]))
        negatives = tuple(map(Query.from_row, row["negatives"]))
        return cls(row["category"], row["rule"], positives, negatives, tuple(row["ambiguous"]))
