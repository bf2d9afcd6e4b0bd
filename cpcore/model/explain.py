"""Explain one text: its prediction, and every rule match with the verdict on its context."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cpcore.io.documents import MemorySource, join_text
from cpcore.model.fitted import Model
from cpcore.model.predict import predict_batch
from cpcore.text.markup import without_markup
from cpcore.text.terms import spell
from cpcore.text.tokens import split_sentences

_MOST_REMOVED = 20


@dataclass(frozen=True)
class Match:
    """A rule's term in the text. The three scores are the paper's; None means no classifier."""

    category: str
    term: str
    kind: str
    source: str
    verdict: str  # accepted, rejected, or unjudged where the corpus had too few examples
    c_h_t: float | None
    c_r_t: float | None
    c_h_r: float
    weight: float
    sentence: str  # the first that uses the term


@dataclass(frozen=True)
class Explanation:
    best: str | None
    label: str | None
    labels: list[str]
    path: list[str]
    score: float
    evidence: list[dict[str, Any]]
    chances: dict[str, float]  # the likeliest first
    matches: list[Match]  # the weightiest first
    reason: str | None  # why there is no label, or why a catch-all has the text
    removed: list[str]  # what cleaning set aside


def explain_text(model: Model, text: str) -> Explanation:
    text = join_text([text])
    predictions = predict_batch(model, next(MemorySource([text]).batches()))
    row = predictions.table.drop_columns(["id", "out_of_fold", "digest"]).to_pylist()[0]
    chances = sorted(
        zip(model.taxonomy.classes, predictions.probabilities[0].tolist(), strict=True),
        key=lambda pair: -pair[1],
    )
    abstentions = predictions.abstentions
    [reason] = abstentions.explained(~abstentions.fits | (row["label"] is None))
    matches = _matches(model, text)
    return Explanation(
        **row,
        chances=dict(chances),
        matches=matches,
        reason=reason and str(reason),
        removed=_removed(model, text),
    )


def _removed(model: Model, text: str) -> list[str]:
    plain, own = without_markup([text])[0].as_py(), model.part([text]).own[0].as_py()
    kept = set(split_sentences(own))
    gone = [each for each in split_sentences(plain) if each not in kept and each.strip() not in own]
    return ["markup or mail headers"] * (plain.split() != text.split()) + gone[:_MOST_REMOVED]


def _matches(model: Model, text: str) -> list[Match]:
    parts, corpus = model.read([text])
    sentences = split_sentences(parts.own[0].as_py())
    evidence = model.context.evidence(corpus).sort_by([("weight", "descending")])
    rules = model.context.rules.take(evidence["rule"]).to_pylist()
    matches = []
    for row, rule in zip(evidence.to_pylist(), rules, strict=True):
        place = np.argmax(corpus.places[:, 0] == model.context.rule_terms[row["rule"]])
        judged = row["c_h_t"] is not None or row["c_r_t"] is not None
        matches.append(
            Match(
                category=rule["category"],
                term=spell(rule["term"]),
                kind=rule["kind"],
                source=rule["source"],
                verdict=("accepted" if row["weight"] > 0 else "rejected") if judged else "unjudged",
                **{name: row[name] for name in ("c_h_t", "c_r_t", "c_h_r", "weight")},
                sentence=sentences[corpus.sentences[corpus.places[place, 1]]],
            )
        )
    return matches
