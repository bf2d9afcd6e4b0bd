"""Does a text entail a hypothesis? By the judge, by their words' overlap, or by AISs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cpcore.generality.aiss import aiss_of_pair, is_less
from cpcore.generality.backgrounds import gloss_counts
from cpcore.generality.counts import Counts, Remembered
from cpcore.generality.inference import entailment_probability
from cpcore.generality.measures import associate
from cpcore.spec.errors import InputError
from cpcore.spec.generality import OVERLAP, Measure, measure_named
from cpcore.text.arrays import Floats
from cpcore.text.terms import FUNCTION_WORDS
from cpcore.text.tokens import split_words

MAX_WORDS = 2_000
# Rounded from a logistic regression on RTE's development sets, but for the denial's weight.
_BIAS, _COVERAGE, _LOST_NAME, _DENIAL = -1.9, 2.9, -0.65, -1.5
_ALIKE = 0.45  # the share of letter trigrams at which two words count as forms of one
_NEGATIONS = frozenset({"not", "no", "never", "nor", "cannot", "without"})
_MOST_PAIRS = 10


@dataclass(frozen=True)
class WordPair:
    hypothesis: str
    text: str | None  # None where no word of the text accounts for it
    weight: float


@dataclass(frozen=True)
class Entailment:
    entails: bool
    score: float  # of the hypothesis given the text: a probability, or AISs(H‖T)
    reverse_score: float  # the same with the two exchanged
    measure: str | None  # None is the judge
    pairs: list[WordPair]  # those behind `score`. The judge has none.

    def __bool__(self) -> bool:
        return self.entails


def decide_entailment(
    text: str, hypothesis: str, background: Counts | None = None, measure: str | None = None
) -> Entailment:
    """The judge decides, unless there is a measure or a background. It has no use for either."""
    if background is None and not measure:
        score = entailment_probability(text, hypothesis)
        return Entailment(score > 0.5, score, entailment_probability(hypothesis, text), None, [])
    named = measure_named(measure or OVERLAP)
    given, claimed = (list(dict.fromkeys(split_words(each))) for each in (text, hypothesis))
    if max(len(given), len(claimed)) > MAX_WORDS:
        raise InputError(f"Each text may have {MAX_WORDS:,} distinct words. Give shorter ones.")
    counts = Remembered(gloss_counts() if background is None else background, [*given, *claimed])
    if isinstance(named, Measure):
        return _by_aiss(given, claimed, counts, named)
    score, pairs = _overlap(text, hypothesis, counts)
    return Entailment(score > 0.5, score, _overlap(hypothesis, text, counts)[0], named, pairs)


def _by_aiss(
    text: Sequence[str], hypothesis: Sequence[str], counts: Counts, measure: Measure
) -> Entailment:
    of_text, of_hypothesis = aiss_of_pair(text, hypothesis, counts, measure)
    weights = associate(measure, counts.of(hypothesis, text))
    cells = np.unravel_index(np.argsort(-weights, axis=None, kind="stable"), weights.shape)
    pairs = [
        WordPair(hypothesis[row], text[column], float(weights[row, column]))
        for row, column in zip(*(each[: _MOST_PAIRS + len(text)] for each in cells), strict=True)
        if hypothesis[row] != text[column] and weights[row, column]
    ]
    entails = bool(is_less(of_text, of_hypothesis))
    return Entailment(entails, of_hypothesis, of_text, measure, pairs[:_MOST_PAIRS])


def _overlap(text: str, hypothesis: str, counts: Counts) -> tuple[float, list[WordPair]]:
    """Each word of the hypothesis needs one in the text that is like it, or that predicts it."""
    written, stated = split_words(text), split_words(hypothesis)
    given, claimed = _content(written), _content(stated)
    if not given or not claimed:
        return 0.0, []
    table = counts.of(claimed, given)
    alike = _likeness(claimed, given)
    # The added value, shrunk where it rests on few documents.
    predicted = np.where(table.both > 1, table.both / (table.y + 2) - table.of_x, 0)
    support = np.maximum(alike, predicted)
    best, idf = support.max(axis=1), np.log((table.documents + 2) / (table.x[:, 0] + 1))
    lost_name = any(alike[claimed.index(word)].max() < 0.5 for word in _names(hypothesis, claimed))
    in_text, in_hypothesis = _negated(written), _negated(stated)
    denied = any(
        (word in in_hypothesis) != (given[row.argmax()] in in_text)
        for word, row in zip(claimed, alike, strict=True)
        if row.any()
    )
    logit = _BIAS + _COVERAGE * best @ idf / idf.sum() + _LOST_NAME * lost_name
    logit += _DENIAL * denied
    pairs = [
        WordPair(word, given[column] if weight > 0 else None, weight)
        for word, column, weight in zip(claimed, support.argmax(axis=1), best.tolist(), strict=True)
    ]
    return 1 / (1 + math.exp(-logit)), pairs


def _content(words: list[str]) -> list[str]:
    return list(dict.fromkeys([word for word in words if word not in FUNCTION_WORDS] or words))


def _names(text: str, among: list[str]) -> list[str]:
    """Capitalised words and numbers."""
    marked = (chunk for chunk in text.split() if chunk[0].isupper() or chunk[0].isdigit())
    return [word for chunk in marked for word in split_words(chunk) if word in among]


def _negated(words: list[str]) -> set[str]:
    """The first content word after each negation."""
    after = (at for at, word in enumerate(words, 1) if word in _NEGATIONS or word.endswith("n't"))
    return {word for at in after for word in _content(words[at : at + 4])[:1]}


def _likeness(rows: list[str], columns: list[str]) -> Floats:
    """Dice's coefficient on letter trigrams. A number is like itself alone."""
    first, second = (
        [
            {word} if word[0].isdigit() else {f" {word} "[at : at + 3] for at in range(len(word))}
            for word in words
        ]
        for words in (rows, columns)
    )
    dice = np.array([[2 * len(a & b) / (len(a) + len(b)) for b in second] for a in first])
    return np.where(dice > _ALIKE, dice, 0)
