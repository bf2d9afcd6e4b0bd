"""What the judge is asked, and what is learned from its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from cpcore.learn.regression import Penalties, Regression
from cpcore.learn.views import Views
from cpcore.text.arrays import Floats, Integers

QUESTIONS = pa.schema(
    {
        "document": pa.int32(),
        "category": pa.int32(),
        "premise": pa.string(),
        "hypothesis": pa.string(),
    }
)
_MOST_TOKENS, _LEAST_SHARE, _MOST_TEXTS = 60_000, 0.4, 400
_CHARACTERS, _CHARACTERS_A_TOKEN = 300, 4.2
_CANDIDATES = 5
_TEMPERATURE = 3.0
_NAME_BIAS = 0.5  # the part of its mean logit that is taken from each name
_PENALTIES = Penalties(views=4, bias=1, linear=0.2)


def choose_questions(views: Views, texts: Sequence[str], names: Sequence[str]) -> pa.Table:
    """The first texts, which are a random sample, each against its likeliest names.

    Where the names and self-training agree, the judge has less to add and reads less.
    """
    budget = _MOST_TOKENS * np.clip(2 * (1 - views.agreement), _LEAST_SHARE, 1)
    likely = softmax(2 * views.names[:_MOST_TEXTS], axis=1) + views.self_trained[:_MOST_TEXTS]
    hypotheses = [f"This example is about {name.lower()}" for name in names]
    rows: list[tuple[int, int, str, str]] = []
    for document, ranked in enumerate(np.argsort(-likely, axis=1, kind="stable")[:, :_CANDIDATES]):
        premise = " ".join(texts[document][: 2 * _CHARACTERS].split())[:_CHARACTERS]
        rows += [(document, c, premise, hypotheses[c]) for c in ranked]
        budget -= sum(len(premise + hypotheses[c]) / _CHARACTERS_A_TOKEN + 2 for c in ranked)
        if budget <= 0:
            break
    return pa.table(list(zip(*rows, strict=True)), schema=QUESTIONS)


@dataclass(frozen=True)
class Verdicts:
    logits: Floats  # the first documents by categories, with NaN where the judge was not asked

    @classmethod
    def of(cls, questions: pa.Table, logits: Floats, categories: int) -> "Verdicts":
        documents = questions["document"].to_numpy()
        matrix = np.full((documents.max() + 1, categories), np.nan, np.float32)
        matrix[documents, questions["category"].to_numpy()] = logits
        return cls(matrix)

    @property
    def rows(self) -> Integers:
        return np.arange(len(self.logits))

    @cached_property
    def log_likelihoods(self) -> Floats:
        """A name that was not asked about is as unlikely as the worst that was."""
        asked = ~np.isnan(self.logits)
        # The judge likes some names whatever the text. Five average verdicts steady each mean.
        totals = np.nansum(self.logits, axis=0) + 5 * np.nanmean(self.logits)
        fair = (self.logits - _NAME_BIAS * totals / (asked.sum(axis=0) + 5)) / _TEMPERATURE
        return np.asarray(np.where(asked, fair, np.nanmin(fair, axis=1, keepdims=True)), np.float32)

    def regression(self, features: Floats, views: list[Floats], prior: list[float]) -> Regression:
        return Regression.fit(features, views, self.rows, self.log_likelihoods, prior, _PENALTIES)

    def best_fit(self, features: Floats) -> Floats:
        """Each document's logit for its best name, by ridge regression from the judged ones."""
        judged, best = features[self.rows], np.nanmax(self.logits, axis=1)
        gram = judged @ judged.T + np.eye(len(judged), dtype=np.float32)
        direction = judged.T @ np.linalg.solve(gram, best - best.mean())
        return np.asarray(features @ direction + best.mean())
