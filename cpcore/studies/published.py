"""The figures that Mirkin et al. print, in per cent. They are shown, and never computed with."""

from collections.abc import Collection

NO_CONTEXT, LSA, CLASSIFIERS = "No context", "LSA", "Classifiers"
FEW_DIMENSIONS = "LSA, 25 dimensions"
REUTERS, NEWSGROUPS = "Reuters-10", "20 Newsgroups"

# Accuracy, precision, relative recall and F1. For an ablation, accuracy and F1.
MODELS: dict[str, dict[str, tuple[float, ...]]] = {
    REUTERS: {
        NO_CONTEXT: (73.2, 63.6, 77.0, 69.7),
        LSA: (76.3, 68.0, 79.2, 73.2),
        CLASSIFIERS: (79.3, 71.8, 83.6, 77.2),
        "c_h_t": (76.2, 72.3),
        "c_r_t": (80.5, 77.6),
        "c_h_r": (78.4, 75.7),
    },
    NEWSGROUPS: {
        NO_CONTEXT: (63.7, 44.5, 74.6, 55.8),
        LSA: (69.4, 50.1, 82.8, 62.4),
        CLASSIFIERS: (73.4, 54.7, 76.4, 63.7),
        "c_h_t": (71.9, 61.0),
        "c_r_t": (74.3, 64.5),
        "c_h_r": (73.1, 63.4),
    },
}
_COUNTED = (
    "pairs",
    "recall_ceiling",
    "category_classifiers",
    "rules_with_classifiers",
    "rules_with_default_priors",
)
COUNTS = {
    REUTERS: dict(zip(_COUNTED, ("4,862", "59.1%", "10", "95%", "2%"), strict=True)),
    NEWSGROUPS: dict(zip(_COUNTED, ("9,955", "40.6%", "20", "70%", "11%"), strict=True)),
}


def published_as(categories: Collection[str]) -> str | None:
    """Which of the paper's corpora has these categories, if either."""
    if len(categories) == 10 and {"acq", "earn"} <= set(categories):
        return REUTERS
    return NEWSGROUPS if len(categories) == 20 and "sci.space" in categories else None
