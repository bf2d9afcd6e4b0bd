"""The teacher: it weighs the witnesses, and then learns from any answers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import log_expit, log_softmax, softmax

from cpcore.learn.data import Answers, smoothed_log, standardise
from cpcore.learn.regression import Penalties, Regression
from cpcore.learn.self_training import self_train
from cpcore.learn.signals import Signals, Witnesses
from cpcore.learn.space import Space
from cpcore.learn.weights import WEIGHTS
from cpcore.text.arrays import Flags, Floats

_CUE = 6.0
_SPREAD = 0.5  # the neighbourhood's part in the final logits
_TRUST = 0.6  # the weight of the labels from the names, before the answers move it
_PENALTIES = Penalties(views=10, bias=0.5, linear=0.08)
_RULED_OUT = -30.0  # a log likelihood
_FOLDS = 3
_GUESS_WORTH = 10  # answers


@dataclass(frozen=True)
class PseudoLabels:
    probabilities: Floats  # documents by the categories, and then fitting none
    accuracy: float  # an estimate of how often the best category is right


@dataclass(frozen=True)
class Teacher:
    space: Space
    views: list[Floats]  # the first is the log probabilities from the names alone
    guessed_accuracy: float

    @classmethod
    def from_names(cls, witnesses: Witnesses) -> Self:
        weights, data = WEIGHTS[witnesses.kind], witnesses.space.data
        logits = category_logits(witnesses, witnesses.of_categories(), weights["categories"])
        lone = data.categories == 1
        out = weighted_sum(witnesses.of_scope(logits), weights["lone" if lone else "scope"])
        out = np.where((data.cues > 0).any(axis=1), -_CUE, out)[:, None]
        joint = np.hstack([log_softmax(logits, axis=1) + log_expit(-out), log_expit(out)])
        views = [joint.astype(np.float32), *map(_with_none, witnesses.views.standardised)]
        [guess] = weighted_sum(witnesses.of_accuracy(logits), weights["accuracy"])
        return cls(witnesses.space, views, 1 if lone else np.clip(guess, 1 / data.categories, 0.95))

    def label(self, answers: Answers) -> PseudoLabels:
        if not len(answers.rows):
            return PseudoLabels(np.exp(self.views[0]), self.guessed_accuracy)
        folds = [np.arange(len(answers.rows)) % _FOLDS == number for number in range(_FOLDS)]
        teacher = replace(self, views=[*self.views, self._self_trained_on(answers, folds)])
        right = 0
        for fold in folds:
            best = teacher.refit(answers.only(~fold))[answers.rows[fold]].argmax(axis=1)
            right += answers.classes[fold][np.arange(len(best)), best].sum()
        guess = _GUESS_WORTH * self.guessed_accuracy
        accuracy = (right + guess) / (len(answers.rows) + _GUESS_WORTH)
        logits = teacher.refit(answers)
        mixed = softmax(_with_neighbours(self.space, logits, answers), axis=1)
        return PseudoLabels(_held(mixed, answers), float(accuracy))

    def refit(self, answers: Answers) -> Floats:
        """Every document's logits, from the last regression alone. It takes a moment."""
        features, prior = self.space.features, [_TRUST] + [0.0] * (len(self.views) - 1)
        if not len(answers.rows):
            return self.views[0]
        likelihoods = np.where(answers.classes, 0, _RULED_OUT).astype(np.float32)
        fitted = Regression.fit(features, self.views, answers.rows, likelihoods, prior, _PENALTIES)
        return fitted.logits(features, self.views)

    def _self_trained_on(self, answers: Answers, folds: list[Flags]) -> Floats:
        """An answered row's part is out of fold, or the regression would trust it blindly."""
        start = self.views[1][:, :-1]
        probabilities = self_train(self.space, start, answers)
        for fold in filter(np.any, folds):
            rows = answers.rows[fold]
            probabilities[rows] = self_train(self.space, start, answers.only(~fold))[rows]
        return _with_none(standardise(smoothed_log(probabilities)))


def weighted_sum(signals: Signals, weights: dict[str, float]) -> Floats:
    return np.asarray(sum(weights[name] * signal for name, signal in signals.items()), np.float32)


def category_logits(witnesses: Witnesses, signals: Signals, weights: dict[str, float]) -> Floats:
    logits = weighted_sum(signals, weights) + _CUE * witnesses.space.data.cues
    return _with_neighbours(witnesses.space, logits)


def _with_neighbours(space: Space, logits: Floats, answers: Answers | None = None) -> Floats:
    own = softmax(logits, axis=1)
    nearby = smoothed_log(space.spread(_held(own, answers) if answers else own))
    return (1 - _SPREAD) * logits + _SPREAD * nearby


def _held(probabilities: Floats, answers: Answers) -> Floats:
    probabilities[answers.rows] = answers.classes / answers.classes.sum(axis=1, keepdims=True)
    return probabilities


def _with_none(view: Floats) -> Floats:
    return np.pad(view, ((0, 0), (0, 1)))
