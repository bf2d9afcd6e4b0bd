"""Predict. A text's answer depends on that text and the model alone."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from joblib import cpu_count

from cpcore.corpus.predictions import DECIMALS, PREDICTIONS
from cpcore.encoder.vectors import load_encoder
from cpcore.model import reasons
from cpcore.model.decide import Decisions
from cpcore.model.fitted import Model
from cpcore.model.judge import Judgement, judge_by_rules, judge_by_student
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, offsets_of

_MOST_AT_ONCE = 4  # batches, each of which holds its own working memory


class Predictions(NamedTuple):
    table: pa.Table  # of PREDICTIONS
    chances: Floats  # documents by the taxonomy's classes


def predict_batches(
    model: Model, batches: Iterable[pa.Table], encoded: dict[str, Floats] | None = None
) -> Iterator[tuple[pa.Table, Predictions]]:
    """Each batch with its predictions, in order. Most of the work frees the interpreter's lock."""
    if model.about.encoder:
        load_encoder(model.about.encoder)  # Once, and failing now and not at the first unsure text.
    workers = min(cpu_count(), _MOST_AT_ONCE)
    pending: deque[tuple[pa.Table, Future[Predictions]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for batch in batches:
            pending.append((batch, pool.submit(predict_batch, model, batch, encoded)))
            if len(pending) > workers:
                yield pending[0][0], pending.popleft()[1].result()
        yield from ((batch, future.result()) for batch, future in pending)


def predict_batch(
    model: Model, documents: pa.Table, encoded: dict[str, Floats] | None = None
) -> Predictions:
    """Label one batch of `DOCUMENTS`. `encoded` saves encoding a text that the fit already has."""
    whole = pc.utf8_trim_whitespace(documents["text"].combine_chunks())
    written = pc.utf8_length(whole).to_numpy() > 0
    parts, corpus = model.read(whole)
    if model.student:
        judged = judge_by_student(model, model.student, corpus, parts, encoded or {})
    else:
        judged = judge_by_rules(model, corpus)
    judged, known = _with_answers(model, judged, whole)
    least = model.about.min_score
    top = judged.chances.argmax(axis=1)
    chosen = np.eye(judged.chances.shape[1], dtype=bool)[top]
    if judged.own is not None:
        own = judged.own * (1 - judged.outside[:, None])
        chosen |= own > max(0.5, least)
    tiers = _reasons(model, corpus, judged, chosen)
    # With nothing to show for it, the top category is only the commonest one.
    fits = written & (judged.outside < 0.5)
    fits &= known | np.isin(np.arange(len(top)), pa.concat_tables(tiers)["document"].to_numpy())
    decided = model.decider.decide(judged.chances, judged.outside, fits, least)
    has_best = written & (bool(model.student) | fits | decided.caught)
    tiers = [
        reasons.whole_text_reasons("example", known, decided.score),
        reasons.whole_text_reasons("catch-all", decided.caught, decided.score),
        *tiers,
    ]
    tiers = [tier.filter(written[tier["document"].to_numpy()]) for tier in tiers]
    label = np.where(written, decided.label, -1)
    ids = pa.array(model.decider.ids, pa.string())
    paths = pa.array([*model.taxonomy.paths.values(), ()], pa.list_(pa.string()))
    columns = {
        "id": documents["id"],
        "best": ids.take(pa.array(decided.best, mask=~has_best)),
        "label": ids.take(pa.array(label, mask=label < 0)),
        "labels": _labels(model, label, judged, chosen & fits[:, None], ids),
        "score": (decided.score * has_best).round(DECIMALS),
        "evidence": reasons.first_tier_of_each(tiers, len(corpus)),
        "path": paths.take(label % len(paths)),
    }
    return Predictions(pa.table(columns, PREDICTIONS), _chances(model, judged, decided, written))


def _with_answers(model: Model, judged: Judgement, texts: pa.Array) -> tuple[Judgement, Flags]:
    """A text that the user labelled keeps that label."""
    known, topics = model.answers.find(texts, judged.chances.shape[1])
    count = topics.sum(axis=1)
    own = judged.own if judged.own is None else np.where(known[:, None], topics, judged.own)
    chances = np.where(count[:, None] > 0, topics / np.maximum(count, 1)[:, None], judged.chances)
    outside = np.where(known, count == 0, judged.outside)
    return replace(judged, chances=chances, outside=outside, own=own), known


def _reasons(model: Model, corpus: Analysis, judged: Judgement, chosen: Flags) -> list[pa.Table]:
    top = judged.chances.argmax(axis=1)
    tiers = [
        reasons.cue_reasons(model, corpus, top),
        reasons.rule_reasons(model, judged.matches, chosen),
    ]
    if student := model.student:
        # A lone category's terms are those that speak against fitting none.
        weights = student.terms.weights if chosen.shape[1] > 1 else -student.terms.weights[:, 1:]
        explained = np.isin(np.arange(len(top)), pa.concat_tables(tiers)["document"].to_numpy())
        own = judged.features * (corpus.counts > 0) * ~explained[:, None]
        tiers.append(reasons.term_reasons(model, weights, own, top))
        if student.second:
            everyone = np.ones(len(top), bool)
            score = judged.chances.max(axis=1) * (1 - judged.outside)
            tiers.append(reasons.whole_text_reasons("encoder", everyone, score))
    return tiers


def _labels(
    model: Model, label: Integers, judged: Judgement, chosen: Flags, ids: pa.Array
) -> pa.ListArray:
    """`label`, and then any others, the likeliest first."""
    rows = np.flatnonzero(label >= 0)
    numbers = label[rows]
    if judged.own is not None:
        chosen = chosen & (label >= 0)[:, None] & (model.decider.topics != label[:, None])
        chosen[np.arange(len(label)), judged.chances.argmax(axis=1)] = False
        more_rows, topics = np.nonzero(chosen)
        chances = np.append(np.full(len(rows), np.inf), judged.own[more_rows, topics])
        rows = np.append(rows, more_rows)
        numbers = np.append(numbers, model.decider.topics[topics])[np.lexsort((-chances, rows))]
    offsets = offsets_of(np.bincount(rows, minlength=len(label)))
    return pa.ListArray.from_arrays(offsets, ids.take(numbers))


def _chances(model: Model, judged: Judgement, decided: Decisions, written: Flags) -> Floats:
    chances, classes = decided.chances, model.taxonomy.classes
    if judged.own is not None:
        is_topic = ~np.isin(classes, list(model.taxonomy.catch_alls.values()))
        chances[:, is_topic] = judged.own * (1 - judged.outside[:, None])
    chances[~written] = (judged.own is None and len(classes) > 1) / len(classes)
    return chances
