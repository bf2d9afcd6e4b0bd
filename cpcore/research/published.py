"""The figures that the papers print. They are shown, and never computed with."""

from collections.abc import Collection

NO_CONTEXT, LSA, CLASSIFIERS = "No context", "LSA", "Classifiers"
FEW_DIMENSIONS = "LSA, 25 dimensions"
REUTERS, NEWSGROUPS = "Reuters-10", "20 Newsgroups"

# Mirkin et al.: accuracy, precision, relative recall and F1. For an ablation, accuracy and F1.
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


GLICKMAN, KEEPING, PEREZ = "Glickman", "Glickman, stop words kept", "Pérez"
GENERALITY_TASKS = {"CD": 150, "RC": 140, "PP": 50}
# Dias et al.: each task and the mean, without SENTA and with it. A star marks a mean that is
# misprinted there, and is corrected here.
_GENERALITY = {
    GLICKMAN: (".83 .53 .52 .63", ".83 .53 .52 .63"),
    KEEPING: (".53 .48 .44 .48", ".54 .52 .44 .50"),
    PEREZ: (".70 .46 .46 .54", ".70 .46 .46 .54"),
    "added-value": (".49 .51 .60 .53*", ".53 .49 .62 .55"),
    "j-measure": (".49 .52 .62 .54", ".41 .51 .56 .50"),
    "braun-blanket": (".47 .54 .62 .54", ".48 .45 .58 .50*"),
    "laplace": (".46 .50 .54 .50", ".51 .46 .54 .50"),
    "certainty-factor": (".47 .51 .52 .50", ".48 .51 .60 .53"),
    "conditional": (".46 .50 .54 .50", ".51 .46 .54 .51"),
    "gini": (".47 .46 .40 .44", ".48 .54 .48 .50"),
    "conviction": (".49 .50 .48 .49", ".50 .52 .38 .47"),
}
GENERALITY = {
    senta: {method: both[senta] for method, both in _GENERALITY.items()} for senta in (False, True)
}
