"""Fit the teacher's weights across corpora, and write them to cpcore/learn/weights.py.

It also fits them with each corpus left out, for `benchmarks.accuracy --leave-one-out`.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge
from threadpoolctl import threadpool_limits

from benchmarks.corpora import BENCHMARKS, REAL
from benchmarks.remembered import FOLDER
from benchmarks.weight_cases import GIVEN, HALF, ONE, Case, cases_of
from cpcore.learn import weights as written
from cpcore.learn.signals import Signals, Witnesses
from cpcore.learn.teacher import category_logits, weighted_sum
from cpcore.text.arrays import Floats

Weights: TypeAlias = dict[str, dict[str, dict[str, float]]]  # by kind, by task, by signal

LEFT_OUT = FOLDER / "weights-left-out.json"
_ROWS, _CANDIDATES = 1_000, 10
_NOISE = 0.05  # No signal finds some gold labels. This keeps them from ruling the fit.
_PENALTY = 2e-3
_LABELS_LOST = 0.0035  # the share of a complete list's texts that may lose a right label


@dataclass(frozen=True)
class Sample:
    """Some of a case's rows, for one task."""

    corpus: str
    variant: str
    weight: float
    kind: str
    task: str
    signals: Signals
    truth: Any  # the gold cells, whether each row is out of scope, or the accuracy
    right: Any = None  # whether each row's best category is right
    confidence: Any = None

    def matrix(self) -> Floats:
        return np.stack(list(self.signals.values()), axis=-1)


def fit_categories(samples: Sequence[Sample]) -> Floats:
    matrices, total = [each.matrix() for each in samples], sum(each.weight for each in samples)

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, gradient = _PENALTY * weights @ weights / 2, _PENALTY * weights
        for sample, matrix in zip(samples, matrices, strict=True):
            predicted = softmax(matrix @ weights.astype(np.float32), axis=1)
            on_gold = (predicted * sample.truth).sum(axis=1, keepdims=True)
            share = sample.weight / total / len(matrix)
            value -= share * np.log(on_gold + _NOISE).sum(dtype=float)
            errors = predicted * (on_gold - sample.truth) / (on_gold + _NOISE)
            gradient = gradient + share * np.tensordot(errors, matrix, 2)
        return float(value), gradient

    start = np.full(matrices[0].shape[-1], 0.3)
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x)


def fit_lone(samples: Sequence[Sample]) -> Floats:
    """A text in scope counts double: it is the rarer kind, and what the user is after."""
    return _logistic(samples, [np.where(each.truth, 1.0, 2.0) for each in samples])


def fit_scope(samples: Sequence[Sample]) -> Floats:
    """The bias is then set by what it costs complete lists, which most lists are."""
    # To withhold a wrong label costs little.
    costs = [
        np.where(each.truth | each.right, 1, 0.3) * (1.5 if each.variant == HALF else each.weight)
        for each in samples
    ]
    weights = _logistic(samples, costs)
    complete = [each for each in samples if each.variant == GIVEN]
    logits = [each.matrix() @ weights - np.log(each.confidence) for each in complete]

    def excess(shift: float) -> float:
        lost = (expit(8 * (z + shift)) * s.right for z, s in zip(logits, complete, strict=True))
        return float(np.mean([each.mean() for each in lost])) - _LABELS_LOST

    weights[list(samples[0].signals).index("bias")] += brentq(excess, -20, 20)
    return weights


def fit_accuracy(samples: Sequence[Sample]) -> Floats:
    inputs, truth = np.vstack([each.matrix() for each in samples]), [s.truth[0] for s in samples]
    fitted = Ridge(0.01, fit_intercept=False).fit(inputs, truth, [s.weight for s in samples])
    return np.asarray(fitted.coef_)


def fit(samples: Sequence[Sample], without: str = "") -> Weights:
    fitters = {"categories": fit_categories, "scope": fit_scope}
    fitters |= {"lone": fit_lone, "accuracy": fit_accuracy}
    weights: Weights = {}
    for kind, task in dict.fromkeys((each.kind, each.task) for each in samples):
        own = [s for s in samples if (s.kind, s.task) == (kind, task) and s.corpus != without]
        fitted = fitters[task](own).astype(float).round(2).tolist()
        weights.setdefault(kind, {})[task] = dict(zip(own[0].signals, fitted, strict=True))
    return weights


def _logistic(samples: Sequence[Sample], costs: Sequence[Floats]) -> Floats:
    inputs, truth = np.vstack([s.matrix() for s in samples]), np.hstack([s.truth for s in samples])
    each = np.hstack([cost / len(cost) for cost in costs])
    regression = LogisticRegression(C=3_000 / len(samples), fit_intercept=False, max_iter=300)
    return np.asarray(regression.fit(inputs, truth, each).coef_[0])


def _of_categories(case: Case, witnesses: Witnesses) -> list[Sample]:
    if case.variant == ONE:
        return []
    signals = witnesses.of_categories()
    rows = np.flatnonzero(case.is_train & case.gold.any(axis=1))[-_ROWS:, None]
    likeliest = np.argsort(-weighted_sum(signals, dict.fromkeys(signals, 1))[rows[:, 0]], axis=1)
    cells = rows, likeliest[:, :_CANDIDATES]
    about = (case.corpus, case.variant, case.weight, witnesses.kind, "categories")
    return [Sample(*about, {name: each[cells] for name, each in signals.items()}, case.gold[cells])]


def _of_the_rest(weights: Weights, case: Case, witnesses: Witnesses) -> list[Sample]:
    own = weights[witnesses.kind]["categories"]
    logits = category_logits(witnesses, witnesses.of_categories(), own)
    rows = np.flatnonzero(case.is_train)[-3 * _ROWS :]
    right, out = case.gold[rows, logits[rows].argmax(axis=1)], ~case.gold[rows].any(axis=1)
    sample = partial(Sample, case.corpus, case.variant, case.weight, witnesses.kind)
    if case.variant != ONE and not witnesses.space.data.embeddings:
        return []
    scope = {name: each[rows] for name, each in witnesses.of_scope(logits).items()}
    if case.variant == ONE:
        return [sample("lone", scope, out)]
    return [
        sample("scope", scope, out, right, softmax(logits[rows], axis=1).max(axis=1)),
        sample("accuracy", witnesses.of_accuracy(logits), right[~out].mean(keepdims=True)),
    ]


def _samples(take: Callable[[Case, Witnesses], list[Sample]], folder: Path) -> list[Sample]:
    with threadpool_limits(1):
        return [
            x for case in cases_of(folder) for each in case.witnesses() for x in take(case, each)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.weights", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    folders = [parser.parse_args().data.resolve() / name for name in (*BENCHMARKS, *REAL)]
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        samples = list(chain(*pool.map(partial(_samples, _of_categories), folders)))
        of_the_rest = partial(_of_the_rest, fit(samples))
        samples += chain(*pool.map(partial(_samples, of_the_rest), folders))
        names = ["", *(folder.name for folder in folders)]
        fitted = dict(zip(names, pool.map(partial(fit, samples), names), strict=True))
    source = f'"""{written.__doc__}"""\n\nWEIGHTS: dict[str, dict[str, dict[str, float]]] = '
    Path(written.__file__).write_text(source + json.dumps(fitted.pop("")))
    subprocess.run([sys.executable, "-m", "ruff", "format", written.__file__], check=True)
    LEFT_OUT.write_text(json.dumps(fitted))


if __name__ == "__main__":
    main()
