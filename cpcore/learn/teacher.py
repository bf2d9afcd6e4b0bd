"""The teacher: it weighs the witnesses, and then learns from any answers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import log_expit, log_softmax, softmax

from cpcore.learn.data import Answers, smoothed_log, standardise
from cpcore.learn.regression import Penalties, Regression
from cpcore.learn.self_training import propagate
from cpcore.learn.signals import Signals, Witnesses
from cpcore.learn.space import Space
from cpcore.learn.weights import WEIGHTS
from cpcore.model.accuracy import FEWEST_AUDITED
from cpcore.text.arrays import Flags, Floats, Integers

_CUE = 6.0
_SPREAD = 0.5  # the neighbourhood's part in the final logits
_TRUST = 0.8  # the weight of the labels from the names, before the answers move it
_PENALTIES = Penalties(views=25, bias=0.5, linear=0.08)
_RULED_OUT = -7.0  # the log likelihood of a class that an answer does not name: people slip
_FOLDS, _SHIFT_STEPS = 3, 15
_FOLD_ROWS, _ALL = 1_500, slice(None)
_GUESS_WORTH, _CHOSEN_WORTH = 10, 0.25  # in random answers


@dataclass(frozen=True)
class PseudoLabels:
    probabilities: Floats  # documents by the categories, and then fitting none
    accuracy: float  # an estimate of how often the best category is right
    held_out: Floats  # the same probabilities for each answered row, without its answer


@dataclass(frozen=True)
class Teacher:
    space: Space
    views: list[Floats]  # the first is the log probabilities from the names alone
    guessed_accuracy: float  # Without an encoder it has no basis, and only sets a temperature.

    @classmethod
    def from_names(cls, witnesses: Witnesses) -> Self:
        weights, data = WEIGHTS[witnesses.kind], witnesses.space.data
        logits = category_logits(witnesses, witnesses.of_categories(), weights["categories"])
        lone = data.categories == 1
        # Without an encoder, a paraphrase would look out of scope, so nothing is.
        out = np.full(data.size, -_CUE, np.float32)
        if lone or data.embeddings:
            out = weighted_sum(witnesses.of_scope(logits), weights["lone" if lone else "scope"])
        out = np.where((data.cues > 0).any(axis=1), -_CUE, out)[:, None]
        joint = np.hstack([log_softmax(logits, axis=1) + log_expit(-out), log_expit(out)])
        views = [joint.astype(np.float32), *map(_with_none, witnesses.views.standardised)]
        if lone:
            return cls(witnesses.space, views, 1)
        if not data.embeddings:
            return cls(witnesses.space, views, witnesses.views.self_trained.max(axis=1).mean())
        [guess] = weighted_sum(witnesses.of_accuracy(logits), weights["accuracy"])
        return cls(witnesses.space, views, np.clip(guess, 1 / data.categories, 0.95))

    def label(self, answers: Answers) -> PseudoLabels:
        if not len(answers.rows):
            return PseudoLabels(np.exp(self.views[0]), self.guessed_accuracy, self.views[0][:0])
        teacher = replace(self, views=[*self.views, self._self_trained_on(answers)])
        held_out = teacher.out_of_fold(answers)
        logits = teacher.refit(answers)
        accuracy = self._accuracy(answers, held_out, softmax(logits, axis=1))
        mixed = softmax(_with_neighbours(self.space, logits, answers), axis=1)
        return PseudoLabels(_held(mixed, answers), accuracy, held_out)

    def out_of_fold(self, answers: Answers) -> Floats:
        """Each answered row's probabilities, from a regression that has not seen its answer."""
        held_out = np.zeros(answers.classes.shape, np.float32)
        # Once answers are many, a fold more changes little and costs much.
        for fold in _folds(answers, int(np.clip(_FOLD_ROWS // len(answers.rows), 3, 10))):
            logits = self.refit(answers.only(~fold), answers.rows[fold])
            held_out[fold] = softmax(logits, axis=1)
        return held_out

    def _accuracy(self, answers: Answers, held_out: Floats, probabilities: Floats) -> float:
        """Chosen rows are harder or easier than the rest, by about as much as the model thinks."""
        right = answers.classes[np.arange(len(held_out)), held_out.argmax(axis=1)]
        is_chosen = (answers.draws == 0) & (answers.trust == 1)
        is_chosen &= answers.draws.sum() < FEWEST_AUDITED
        weights = answers.draws + _CHOSEN_WORTH * is_chosen
        harder = is_chosen * (probabilities.max(axis=1).mean() - held_out.max(axis=1))
        guess = _GUESS_WORTH * self.guessed_accuracy
        accuracy = (weights @ (right + harder) + guess) / (weights.sum() + _GUESS_WORTH)
        return float(np.clip(accuracy, 0.01, 0.99))

    def refit(self, answers: Answers, rows: Integers | slice = _ALL) -> Floats:
        """The documents' logits, from the last regression alone. It takes a moment."""
        features, prior = self.space.features, [_TRUST] + [0.0] * (len(self.views) - 1)
        if not len(answers.rows):
            return self.views[0][rows]
        likelihoods = (~answers.classes * _RULED_OUT * answers.trust[:, None]).astype(np.float32)
        selection, surely = self._selection(answers)
        # Answers that were picked by their class say little of the priors.
        penalties = replace(_PENALTIES, bias=_PENALTIES.bias * (1 + 6 * surely))
        fitted = Regression.fit(
            features, self.views, answers.rows, likelihoods, prior, penalties, selection
        )
        return fitted.logits(features[rows], [view[rows] for view in self.views])

    def _selection(self, answers: Answers) -> tuple[Floats, float]:
        """The log rate at which each class was picked for answers, and how surely that differs.

        People often give examples of only some categories, or as many of each. That must not be
        learned as the corpus's priors. It shows in what the names alone say of those texts.
        """
        probabilities = np.exp(self.views[0])
        picked, count = probabilities[answers.rows], len(answers.rows)
        expected, rates = count * probabilities.mean(axis=0), np.ones(picked.shape[1])
        for _ in range(_SHIFT_STEPS):  # Saerens et al.'s estimate of a shift in priors
            shifted = picked * rates / (picked @ rates)[:, None]
            rates = (shifted.sum(axis=0) + 0.1) / (expected + 0.1)
        # The shift is shrunk by the part that a random draw would show too.
        by_chance = 2 * count * probabilities.var(axis=0).sum()
        surely = max(1 - by_chance / (((picked.sum(axis=0) - expected) ** 2).sum() + 1e-9), 0)
        return np.asarray(surely * np.log(rates), np.float32), surely

    def _self_trained_on(self, answers: Answers) -> Floats:
        """An answered row's part is out of fold, or the regression would trust it blindly."""
        start = self.views[1][:, :-1]
        probabilities = propagate(self.space, start, answers)
        for fold in _folds(answers, _FOLDS):
            rows = answers.rows[fold]
            probabilities[rows] = propagate(self.space, start, answers.only(~fold))[rows]
        return _with_none(standardise(smoothed_log(probabilities)))


def _folds(answers: Answers, count: int) -> list[Flags]:
    numbers = np.arange(len(answers.rows)) % count
    return [numbers == number for number in np.unique(numbers)]


def weighted_sum(signals: Signals, weights: dict[str, float]) -> Floats:
    return np.asarray(sum(weights[name] * signal for name, signal in signals.items()), np.float32)


def category_logits(witnesses: Witnesses, signals: Signals, weights: dict[str, float]) -> Floats:
    logits = weighted_sum(signals, weights) + _CUE * witnesses.space.data.cues
    return _with_neighbours(witnesses.space, logits)


def _with_neighbours(space: Space, logits: Floats, answers: Answers | None = None) -> Floats:
    own = softmax(logits, axis=1)
    nearby = smoothed_log(space.spread_labels(_held(own, answers) if answers else own))
    return (1 - _SPREAD) * logits + _SPREAD * nearby


def _held(probabilities: Floats, answers: Answers) -> Floats:
    """Among the classes that an answer allows, the model's own odds stand."""
    allowed = answers.classes * (probabilities[answers.rows] + 1e-3)
    probabilities[answers.rows] = allowed / allowed.sum(axis=1, keepdims=True)
    return probabilities


def _with_none(view: Floats) -> Floats:
    return np.pad(view, ((0, 0), (0, 1)))
