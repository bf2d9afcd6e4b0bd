"""Predict. A text's answer depends on that text and the model alone."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from joblib import cpu_count

from cpcore.cores import blocks
from cpcore.io.predictions import DECIMALS, PREDICTIONS, opening_digest
from cpcore.model.abstention import Abstentions, abstain
from cpcore.model.decide import Decisions
from cpcore.model.evidence import Evidence
from cpcore.model.fitted import Model
from cpcore.model.scoring import score_by_rules, score_by_student
from cpcore.neural.encoder import load_encoder
from cpcore.text.arrays import Flags, Floats, Integers, offsets_of

_MOST_AT_ONCE = 4  # batches, each of which holds its own working memory
_MOST_CELLS = 1_000_000  # documents times categories, in each of several working arrays


class Predictions(NamedTuple):
    table: pa.Table  # of PREDICTIONS
    probabilities: Floats  # documents by the taxonomy's classes
    abstentions: Abstentions

    @classmethod
    def joined(cls, parts: list["Predictions"]) -> "Predictions":
        tables, probabilities, abstentions = zip(*parts, strict=True)
        fields = zip(*(vars(each).values() for each in abstentions), strict=True)
        whole = Abstentions(*map(np.concatenate, fields))
        return cls(pa.concat_tables(tables).combine_chunks(), np.vstack(probabilities), whole)


def predict_batches(
    model: Model,
    batches: Iterable[pa.Table],
    encoded: dict[str, Floats] | None = None,
    explained: bool = True,
) -> Iterator[tuple[pa.Table, Predictions]]:
    """Each batch with its predictions, in order. Most of the work frees the interpreter's lock."""
    if model.about.encoder:
        load_encoder(model.about.encoder)  # So that a missing encoder fails before any work.
    workers = min(cpu_count(), _MOST_AT_ONCE)
    pending: deque[tuple[pa.Table, Future[Predictions]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for batch in batches:
            pending.append((batch, pool.submit(predict_batch, model, batch, encoded, explained)))
            if len(pending) > workers:
                yield pending[0][0], pending.popleft()[1].result()
        yield from ((batch, future.result()) for batch, future in pending)


def predict_batch(
    model: Model,
    documents: pa.Table,
    encoded: dict[str, Floats] | None = None,
    explained: bool = True,
) -> Predictions:
    """Label one batch of `DOCUMENTS`. `encoded` saves encoding a text that the fit already has.

    Unless `explained`, the evidence and the digest are null.
    """
    step = max(_MOST_CELLS // len(model.taxonomy.topics), 1)
    if len(documents) > step:
        found = [
            predict_batch(model, documents[own], encoded, explained)
            for own in blocks(len(documents), step)
        ]
        return Predictions.joined(found)
    whole = pc.utf8_trim_whitespace(documents["text"].combine_chunks())
    written = pc.utf8_length(whole).to_numpy() > 0
    parts, corpus = model.read(whole)
    if model.student:
        scores = score_by_student(model, model.student, corpus, parts, encoded or {})
    else:
        scores = score_by_rules(model, corpus)
    answers = model.answers.find(whole, len(model.taxonomy.topics))
    scores, least = scores.with_answers(answers), model.about.min_score
    top = scores.probabilities.argmax(axis=1)
    chosen = top[:, None] == np.arange(len(model.taxonomy.topics))
    evidence = Evidence(model, corpus, scores, chosen)
    abstentions = abstain(model, scores, corpus, written, answers, evidence.exists)
    fits, unfit = abstentions.fits, abstentions.probability
    own = None if scores.own is None else scores.own * (1 - unfit[:, None])
    if own is not None:
        chosen = chosen | (own > max(0.5, least))
    decided = model.decider.decide(scores.probabilities, unfit, fits, least)
    has_best = written & (bool(model.student) | fits | decided.caught)
    label = np.where(written, decided.label, -1)
    ids = pa.array(model.decider.ids, pa.string())
    paths = pa.array([*model.taxonomy.paths.values(), ()], pa.list_(pa.string()))
    columns = {
        "id": documents["id"],
        "best": ids.take(pa.array(decided.best, mask=~has_best)),
        "label": ids.take(pa.array(label, mask=label < 0)),
        "labels": _labels(model, label, top, own, chosen & fits[:, None], ids),
        "score": (decided.score * has_best).round(DECIMALS),
        "evidence": pa.nulls(len(whole)),
        "path": paths.take(label % len(paths)),
        "out_of_fold": answers.table["out_of_fold"],
        "digest": pa.nulls(len(whole)),
    }
    if explained:
        evidence = evidence if own is None else Evidence(model, corpus, scores, chosen)
        columns["evidence"] = evidence.column(answers.known, decided.caught, written, decided.score)
        columns["digest"] = list(map(opening_digest, whole.to_pylist()))
    probabilities = _of_classes(model, own, decided, written)
    return Predictions(pa.table(columns).cast(PREDICTIONS), probabilities, abstentions)


def _labels(
    model: Model, label: Integers, top: Integers, own: Floats | None, chosen: Flags, ids: pa.Array
) -> pa.ListArray:
    """`label`, and then any others, the likeliest first."""
    rows = np.flatnonzero(label >= 0)
    numbers = label[rows]
    if own is not None:
        chosen = chosen & (label >= 0)[:, None] & (model.decider.topics != label[:, None])
        chosen[np.arange(len(label)), top] = False
        more_rows, topics = np.nonzero(chosen)
        ranks = np.append(np.full(len(rows), np.inf), own[more_rows, topics])
        rows = np.append(rows, more_rows)
        numbers = np.append(numbers, model.decider.topics[topics])[np.lexsort((-ranks, rows))]
    offsets = offsets_of(np.bincount(rows, minlength=len(label)))
    return pa.ListArray.from_arrays(offsets, ids.take(numbers))


def _of_classes(model: Model, own: Floats | None, decided: Decisions, written: Flags) -> Floats:
    probabilities, classes = decided.probabilities, model.taxonomy.classes
    if own is not None:
        probabilities[:, ~np.isin(classes, list(model.taxonomy.catch_alls.values()))] = own
    probabilities[~written] = (own is None and len(classes) > 1) / len(classes)
    return probabilities
