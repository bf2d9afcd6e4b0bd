"""The signals' weights, fitted across corpora. `python -m benchmarks.weights` writes this file."""

WEIGHTS: dict[str, dict[str, dict[str, float]]] = {
    "judge": {
        "categories": {
            "names": 0.16,
            "self_training": -0.33,
            "self_training_if_agreed": 1.17,
            "size": 0.71,
            "judge": 0.46,
            "judge_against_names": 0.6,
        },
        "scope": {
            "bias": -4.42,
            "far_from_core": 3.55,
            "list_has_gaps": 2.64,
            "judged_below_core": 0.92,
        },
        "accuracy": {"bias": -0.29, "confidence": 0.89, "agreement": 0.34, "judge_agrees": 0.11},
        "lone": {
            "bias": 0.54,
            "far_from_core": 2.08,
            "list_has_gaps": 0.44,
            "judged_below_core": 0.06,
            "nearness": 1.54,
            "mentions": -2.03,
            "judged": -0.32,
        },
    },
    "encoder": {
        "categories": {
            "names": 0.84,
            "self_training": -0.27,
            "self_training_if_agreed": 1.35,
            "size": 0.88,
        },
        "scope": {"bias": -2.78, "far_from_core": 4.64, "list_has_gaps": 2.44},
        "accuracy": {"bias": -0.08, "confidence": 1.13, "agreement": -0.09},
        "lone": {
            "bias": 1.24,
            "far_from_core": 4.19,
            "list_has_gaps": 2.18,
            "nearness": -0.25,
            "mentions": -2.4,
        },
    },
    "words": {
        "categories": {
            "names": 0.63,
            "self_training": 0.08,
            "self_training_if_agreed": 0.68,
            "size": 1.14,
        },
        "scope": {"bias": -2.44, "far_from_core": 2.37, "list_has_gaps": 2.08},
        "accuracy": {"bias": 0.31, "confidence": 1.24, "agreement": -0.82},
        "lone": {
            "bias": 1.47,
            "far_from_core": 6.06,
            "list_has_gaps": -2.81,
            "nearness": -1.44,
            "mentions": -2.07,
        },
    },
}
