"""The signals' weights, fitted across corpora. `python -m benchmarks.weights` writes this file."""

WEIGHTS: dict[str, dict[str, dict[str, float]]] = {
    "judge": {
        "categories": {
            "names": 0.09,
            "self_training": 1.21,
            "size": 0.34,
            "judge": 0.42,
            "judge_against_names": 0.57,
        },
        "scope": {
            "bias": -5.86,
            "far_from_core": 3.49,
            "fewer_mentions": 1.61,
            "list_has_gaps": 3.41,
            "judged_below_core": 0.9,
        },
        "accuracy": {"bias": -0.4, "confidence": 0.94, "agreement": 0.3, "judge_agrees": 0.23},
        "lone": {
            "bias": 0.25,
            "mentioned": 0.12,
            "mentioned_nearby": -1.17,
            "like_the_mentions": -2.75,
            "nearness": 1.02,
            "judged": -0.35,
        },
    },
    "encoder": {
        "categories": {"names": 0.59, "self_training": 1.84, "size": 0.61},
        "scope": {
            "bias": -4.24,
            "far_from_core": 4.65,
            "fewer_mentions": 1.79,
            "list_has_gaps": 3.3,
        },
        "accuracy": {"bias": -0.07, "confidence": 0.89, "agreement": 0.13},
        "lone": {
            "bias": 1.33,
            "mentioned": -0.05,
            "mentioned_nearby": -0.79,
            "like_the_mentions": -4.72,
            "nearness": -1.27,
        },
    },
    "words": {
        "categories": {"names": 0.95, "self_training": 0.56},
        "lone": {
            "bias": 1.11,
            "mentioned": -0.26,
            "mentioned_nearby": -0.85,
            "like_the_mentions": -5.08,
        },
    },
}
