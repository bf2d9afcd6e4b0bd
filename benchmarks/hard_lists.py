"""Accuracy, calibration and none-of-these, on each corpus and on harder variants made from it."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.corpora import Corpus, Figures, mean_of, report
from cpcore.text.arrays import Flags, Floats

ABSENT = ("cooking", "gardening", "astrology")
_SKEW = 20
_FEW, _DRAWS = 200, 5
_BINS = 10


def measure(corpus: Corpus) -> Iterator[Figures]:
    warnings.simplefilter("ignore", UserWarning)  # Absent names and few texts are the point.
    yield _as_given(corpus)
    absent = replace(corpus, categories=[*corpus.categories, *({"name": each} for each in ABSENT)])
    predictions = absent.classify()
    yield _beside_the_peer("Three absent names", absent, predictions)
    yield {"Three absent names: share taken": predictions["best"].isin(ABSENT).mean()}
    half = replace(corpus, categories=corpus.categories[::2])
    predictions = half.classify()
    yield _beside_the_peer("Half the names", half, predictions)
    yield _out_of_scope("Half the names", half, predictions)
    skewed = _skewed(corpus)
    yield _beside_the_peer(f"Skewed {_SKEW} to 1", skewed, skewed.classify())
    labelled = corpus.documents[corpus.documents["labels"].map(len) > 0].assign(split="test")
    draws = [
        replace(corpus, documents=labelled[start : start + _FEW])
        for start in range(0, _FEW * _DRAWS, _FEW)
    ]
    yield mean_of([_beside_the_peer(f"{_FEW} documents", few, few.classify()) for few in draws])


def calibration_error(scores: Floats, right: Flags) -> float:
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def _as_given(corpus: Corpus) -> Figures:
    predictions = corpus.classify()
    scores, right = predictions["score"].to_numpy(), corpus.right(predictions["best"])
    figures = _beside_the_peer("As given", corpus, predictions) | {
        "Estimated accuracy": scores.mean(),
        "True accuracy, with out-of-scope rows wrong": right.mean(),
        "Calibration error": calibration_error(scores, right),
        "Score of 0.8 or more: coverage": np.mean(scores >= 0.8),
        "Score of 0.8 or more: accuracy": right[scores >= 0.8].mean(),
    }
    return figures | _out_of_scope("As given", corpus, predictions)


def _beside_the_peer(variant: str, corpus: Corpus, predictions: pd.DataFrame) -> Figures:
    return {
        f"{variant}: nearest name": corpus.accuracy(corpus.nearest_names()),
        f"{variant}: `best`": corpus.accuracy(predictions["best"]),
        f"{variant}: `label`": corpus.accuracy(predictions["label"]),
    }


def _out_of_scope(variant: str, corpus: Corpus, predictions: pd.DataFrame) -> Figures:
    if (in_scope := corpus.in_scope).all():
        return {}
    return {
        f"{variant}: out-of-scope AUROC": roc_auc_score(in_scope, predictions["score"]),
        f"{variant}: out-of-scope null": predictions["label"][~in_scope].isna().mean(),
    }


def _skewed(corpus: Corpus) -> Corpus:
    """Each category keeps a share of its documents, from all of them down to one in twenty."""
    random = np.random.default_rng(0)
    shares = np.geomspace(1, 1 / _SKEW, len(corpus.ids))
    kept = dict(zip(random.permutation(corpus.ids), shares, strict=True))
    chances = [kept[labels[0]] if len(labels) else 0 for labels in corpus.documents["labels"]]
    return replace(corpus, documents=corpus.documents[random.random(len(chances)) < chances])


if __name__ == "__main__":
    report(__doc__, measure)
