"""Each topic's probability for each text, from the student or from the paper's scores."""

from collections import ChainMap
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.evidence import category_scores
from cpcore.model.answers import Found
from cpcore.model.fitted import Model
from cpcore.model.student import Student
from cpcore.neural.encoder import load_encoder
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, softmax, weigh
from cpcore.text.trimming import Parts

_OVERRULE = 2.0  # in logits: odds of seven to one
_INCLUDED, _EXCLUDED = 6.0, -1e4
# Under `paper`, the score held back for doubt, so that one weak match is not a certainty.
_DOUBT = 0.1


@dataclass(frozen=True)
class StudentsWork:
    features: sparse.csr_array
    encoded: Flags  # the encoder had a part in the logits
    vectors: Callable[[Integers], Floats]  # of any rows


@dataclass(frozen=True)
class Scores:
    probabilities: Floats  # documents by topics, given that the text fits one
    out_of_scope: Floats  # the probability that it is on a topic which the list lacks
    own: Floats | None  # with several labels, each topic's own probability
    cues: Floats  # 1 where the user's terms include a topic, and -1 where they exclude it
    matches: pa.Table  # the evidence table, at least for the topics that are chosen
    work: StudentsWork | None

    def with_answers(self, answers: Found) -> "Scores":
        """A text that the user labelled keeps that label. Of a parent, the model picks a child."""
        if not answers.known.any():
            return self
        allowed = answers.topics * np.where(answers.one_of[:, None], self.probabilities + 1e-9, 1)
        total = allowed.sum(axis=1, keepdims=True)
        probabilities = np.where(total > 0, allowed / np.maximum(total, 1e-12), self.probabilities)
        own = self.own
        if own is not None:
            given = np.where(answers.one_of[:, None], probabilities, answers.topics)
            own = np.where(answers.known[:, None], given, own)
        return replace(self, probabilities=probabilities, own=own)


def score_by_rules(model: Model, corpus: Analysis) -> Scores:
    size = len(model.taxonomy.topics)
    matches, cues = model.context.evidence(corpus), model.cues.signs(corpus, size)
    scores = (category_scores(matches, len(corpus), size).astype(np.float64) + cues) * (cues >= 0)
    matched, total = scores.any(axis=1), scores.sum(axis=1)
    probabilities = (scores + _DOUBT / size) / (total[:, None] + _DOUBT)
    own = 0.5 * (scores > 0) + 0.5 * scores / (scores + _DOUBT)
    unmatched = 1 - np.asarray(own[:, 0] if size == 1 else matched, float)
    several = own if model.about.multi_label else None
    return Scores(probabilities, unmatched, several, cues, matches, None)


def score_by_student(
    model: Model, student: Student, corpus: Analysis, parts: Parts, encoded: dict[str, Floats]
) -> Scores:
    cues = model.cues.signs(corpus, len(model.taxonomy.topics))
    nudges = np.select([cues > 0, cues < 0], [_INCLUDED, _EXCLUDED]).astype(np.float32)
    work, logits, matches = _consult(model, student, corpus, parts, encoded, nudges)
    probabilities, own = softmax(logits[:, :-1] + nudges), None
    if model.thresholds:
        named = model.context.named(matches, len(corpus))
        own = model.thresholds.probabilities(student.terms.logits(work.features)[:, :-1], named)
        own = np.maximum(np.maximum(own, probabilities), cues) * (cues >= 0)
    out_of_scope = softmax(np.column_stack([logits[:, -1], np.zeros(len(logits))]))[:, 0]
    return Scores(probabilities, out_of_scope, own, cues, matches, work)


def _consult(
    model: Model,
    student: Student,
    corpus: Analysis,
    parts: Parts,
    encoded: dict[str, Floats],
    nudges: Floats,
) -> tuple[StudentsWork, Floats, pa.Table]:
    """The student's logits, and the matches of each document's best category.

    The student cannot tell senses apart. Where every match of its choice is rejected, it chooses
    again without those words, and that stands if the rest of the text clearly points elsewhere.
    """

    def matches_of(chosen: Integers) -> pa.Table:
        return model.context.evidence(corpus, lambda document, topic: topic == chosen[document])

    parts, counts = _without_misleading_quotes(model, student, corpus, parts)
    encode = partial(_encode, model, parts, ChainMap({}, encoded))
    features = weigh(counts, student.idf)
    logits, unsure = student.logits(features, encode)
    first = (logits[:, :-1] + nudges).argmax(axis=1)
    matches = matches_of(first)
    misused = model.context.misused(matches, len(corpus))
    rows = np.flatnonzero(np.diff(misused.indptr))
    without = weigh((counts - counts * misused)[rows], student.idf)
    again, unsure_again = student.logits(without, lambda some: encode(rows[some]))
    ranks = again[:, :-1] + nudges[rows]
    overruled = _overrules(ranks, first[rows])
    changed = np.full(len(corpus), -1)
    changed[rows[overruled]] = ranks[overruled].argmax(axis=1)
    logits[rows[overruled]], unsure[rows[overruled]] = again[overruled], unsure_again[overruled]
    if overruled.any():
        features = sparse.csr_array(features - features * misused * (changed >= 0)[:, None])
    if model.thresholds:
        matches = model.context.evidence(corpus)
    elif overruled.any():
        matches = pa.concat_tables([matches, matches_of(changed)])
    return StudentsWork(features, unsure, encode), logits, matches


def _without_misleading_quotes(
    model: Model, student: Student, corpus: Analysis, parts: Parts
) -> tuple[Parts, sparse.csr_array]:
    """The parts and their counts. A quote is dropped where the writer changed the subject."""
    counts = parts.counts(corpus, model.analyser)
    rows = np.flatnonzero(np.diff(counts.indptr) > np.diff(corpus.counts.indptr))
    whole, own = (
        student.terms.logits(weigh(each[rows], student.idf))[:, :-1]
        for each in (counts, corpus.counts)
    )
    misled = np.isin(np.arange(len(corpus)), rows[_overrules(own, whole.argmax(axis=1))])
    kept = sparse.csr_array(counts * ~misled[:, None] + corpus.counts * misled[:, None])
    kept.sort_indices()
    return parts.unquoted(misled), kept


def _overrules(logits: Floats, choices: Integers) -> Flags:
    return np.asarray(logits.max(axis=1) - logits[np.arange(len(logits)), choices] > _OVERRULE)


def _encode(
    model: Model, parts: Parts, known: MutableMapping[str, Floats], rows: Integers
) -> Floats:
    assert model.about.encoder
    wanted = parts.for_encoder(rows)
    if missing := [text for text in dict.fromkeys(wanted) if text not in known]:
        vectors = load_encoder(model.about.encoder).encode_documents(missing)
        known.update(zip(missing, vectors, strict=True))
    return np.array([known[text] for text in wanted])
