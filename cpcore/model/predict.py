"""Predict. A text's answer depends on that text and the model alone."""

from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from cpcore.bootstrap.student import Student, weigh
from cpcore.context.evidence import category_scores
from cpcore.corpus.predictions import EVIDENCE, PREDICTIONS
from cpcore.encoder import load_encoder
from cpcore.model.fitted import Model
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, offsets_of
from cpcore.text.terms import spell

_MOST_EVIDENCE = 8
_DECIMALS = 6
_OVERRULE = 2.0  # in logits: odds of seven to one
# Under `paper`, the score held back for doubt, so that one weak match is not a certainty.
_DOUBT = 0.1


@dataclass(frozen=True)
class Predictions:
    table: pa.Table  # of PREDICTIONS
    chances: Floats  # documents by categories


def predict_batch(
    model: Model, documents: pa.Table, encoded: dict[str, Floats] | None = None
) -> Predictions:
    """Label one batch of `DOCUMENTS`. `encoded` saves encoding a text that the fit already has."""
    texts = documents["text"].combine_chunks()
    corpus = model.analyser.analyse(texts).restrict(model.vocabulary)
    written = pc.utf8_length(pc.utf8_trim_whitespace(texts)).to_numpy() > 0
    size = len(model.category_ids)
    if model.student is None:
        matches = model.context.evidence(corpus)
        scores = category_scores(matches, len(corpus), size).astype(np.float64)
        chances = (scores + _DOUBT / size * (size > 1)) / (
            scores.sum(axis=1, keepdims=True) + _DOUBT
        )
        best, has_best = scores.argmax(axis=1), scores.max(axis=1) > 0
        tiers = [_rule_reasons(model, matches, best)]
    else:
        features, logits, matches = _judge(model, model.student, corpus, texts, encoded or {})
        chances = _softmax(logits)[:, :size]
        best, has_best = chances.argmax(axis=1), written
        tiers = [
            _rule_reasons(model, matches, best),
            _term_reasons(model, model.student, features, best),
        ]
        if model.student.second:
            rows = np.flatnonzero(written)
            tiers.append(
                _reasons(
                    rows, pa.nulls(len(rows), pa.string()), "encoder", chances[rows, best[rows]]
                )
            )
    chances[~written] = (size > 1) / size
    score = np.where(has_best, chances[np.arange(len(best)), best], 0)
    evidence = _first_tier_of_each(tiers, len(corpus))
    # With nothing to show for it, `best` is only the commonest category.
    labelled = has_best & (evidence.value_lengths().to_numpy() > 0)
    if model.student and size == 1:
        labelled &= score > 0.5
    ids = pa.array(model.category_ids, pa.string())
    labels = pa.ListArray.from_arrays(
        offsets_of(labelled.astype(np.int32)), ids.take(best[labelled])
    )
    columns = [
        _where(has_best, ids, best),
        _where(labelled, ids, best),
        labels,
        score.round(_DECIMALS),
    ]
    return Predictions(pa.table([documents["id"], *columns, evidence], schema=PREDICTIONS), chances)


def _judge(
    model: Model, student: Student, corpus: Analysis, texts: pa.Array, encoded: dict[str, Floats]
) -> tuple[sparse.csr_array, Floats, pa.Table]:
    """The student's features and logits, and the matches of each document's best category.

    The student cannot tell senses apart. Where every match of its choice is rejected, it chooses
    again without those words, and that stands if the rest of the text clearly points elsewhere.
    """
    size = len(model.category_ids)
    encode = partial(_encode, model, texts, ChainMap({}, encoded))
    features = weigh(corpus.counts, student.idf)
    logits = student.logits(features, encode)
    first = logits[:, :size].argmax(axis=1)
    matches = model.context.evidence(corpus, lambda document, category: category == first[document])
    misused = model.context.misused(matches, len(corpus))
    rows = np.flatnonzero(np.diff(misused.indptr))
    without = weigh((corpus.counts - corpus.counts * misused)[rows], student.idf)
    again = student.logits(without, lambda unsure: encode(rows[unsure]))
    overruled = again[:, :size].max(axis=1) - again[np.arange(len(rows)), first[rows]] > _OVERRULE
    if not overruled.any():
        return features, logits, matches
    rows = rows[overruled]
    logits[rows] = again[overruled]
    changed = np.full(len(corpus), -1)
    changed[rows] = logits[rows, :size].argmax(axis=1)
    more = model.context.evidence(corpus, lambda document, category: category == changed[document])
    features = features - features * misused * (changed >= 0)[:, None]
    return sparse.csr_array(features), logits, pa.concat_tables([matches, more])


def _encode(
    model: Model, texts: pa.Array, known: MutableMapping[str, Floats], rows: Integers
) -> Floats:
    assert model.about.encoder
    wanted = texts.take(rows).to_pylist()
    missing = [text for text in dict.fromkeys(wanted) if text not in known]
    known.update(zip(missing, load_encoder(model.about.encoder).encode(missing), strict=True))
    return np.array([known[text] for text in wanted])


def _softmax(logits: Floats) -> Floats:
    # scipy.special takes longer to import than a small batch takes to predict.
    odds = np.exp(logits.astype(np.float64) - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _where(known: Flags, ids: pa.Array, best: Integers) -> pa.Array:
    return ids.take(pa.array(best, mask=~known))


def _rule_reasons(model: Model, matches: pa.Table, best: Integers) -> pa.Table:
    documents, weights = matches["document"].to_numpy(), matches["weight"].to_numpy()
    kept = _strongest(documents, weights * (matches["category"].to_numpy() == best[documents]))
    rules = model.context.rules.take(matches["rule"].to_numpy()[kept])
    return _reasons(
        documents[kept], _spelled(rules["term"].to_pylist()), rules["kind"], weights[kept]
    )


def _term_reasons(
    model: Model, student: Student, features: sparse.csr_array, best: Integers
) -> pa.Table:
    cells = features.tocoo()
    weights = cells.data * student.terms.weights[cells.col, best[cells.row]]
    kept = _strongest(cells.row, weights * model.vocabulary.is_content[cells.col])
    terms = _spelled([model.vocabulary.terms[term] for term in cells.col[kept].tolist()])
    return _reasons(cells.row[kept], terms, "term", weights[kept])


def _strongest(documents: Integers, weights: Floats) -> Integers:
    """The positions of each document's largest positive weights, by document and then by weight."""
    positive = np.flatnonzero(weights > 0)
    order = positive[np.lexsort((-weights[positive], documents[positive]))]
    rank = np.arange(len(order)) - np.searchsorted(documents[order], documents[order])
    return order[rank < _MOST_EVIDENCE]


def _spelled(terms: list[str]) -> pa.Array:
    return pa.array(map(spell, terms), pa.string())


def _reasons(
    documents: Integers, terms: pa.Array, kinds: pa.ChunkedArray | str, weights: Floats
) -> pa.Table:
    return pa.table(
        {
            "document": documents.astype(np.int64),
            "term": terms,
            "kind": pa.repeat(kinds, len(terms)) if isinstance(kinds, str) else kinds,
            "weight": weights.astype(np.float64).round(_DECIMALS),
        }
    )


def _first_tier_of_each(tiers: list[pa.Table], documents: int) -> pa.ListArray:
    """For each document, its reasons from the first tier that has any."""
    counts = np.zeros(documents, np.int64)
    kept = []
    for tier in tiers:
        kept.append(tier.filter(counts[tier["document"].to_numpy()] == 0))
        counts += np.bincount(kept[-1]["document"].to_numpy(), minlength=documents)
    reasons = pa.concat_tables(kept).sort_by("document")
    fields = [reasons[field.name].combine_chunks() for field in EVIDENCE]
    return pa.ListArray.from_arrays(
        offsets_of(counts), pa.StructArray.from_arrays(fields, type=EVIDENCE)
    )
