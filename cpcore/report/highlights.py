"""Passages with a category's matches marked as accepted or rejected."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from cpcore.model.fitted import Model
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Integers
from cpcore.text.tokens import split_words

Passage = list[tuple[str, str]]  # each run of words, and its verdict or ""

ACCEPTED, REJECTED = "accepted", "rejected"
_EACH = 2  # passages of each verdict
_REACH = 25  # words


def passages_by_category(
    model: Model, texts: Sequence[str], labels: Sequence[str | None]
) -> Iterator[tuple[str, int, Passage]]:
    """A category, a text's number and its passage. The texts are already trimmed."""
    corpus = model.analyser.analyse(texts, model.vocabulary)
    evidence = model.context.evidence(corpus)
    evidence = evidence.filter(evidence["c_h_t"].is_valid())
    documents, topics, rules = (
        evidence[name].to_numpy() for name in ("document", "category", "rule")
    )
    accepted = evidence["weight"].to_numpy() > 0
    labelled = np.array(labels, object)[documents]
    for number, topic in enumerate(model.taxonomy.topics):
        own = topics == number
        shown = own & (accepted == (labelled == topic.id))
        for verdict in (True, False):
            rows = np.flatnonzero(shown & (accepted == verdict))
            # A name, or a rule that is mostly right, shows best what the verdicts are for.
            rows = rows[np.argsort(-model.context.rule_weights[rules[rows]], kind="stable")]
            for document in list(dict.fromkeys(documents[rows].tolist()))[:_EACH]:
                first = rows[documents[rows] == document][:1]
                matches = np.append(first, np.flatnonzero(own & (documents == document)))
                terms, text = model.context.rule_terms[rules[matches]], texts[document]
                yield topic.id, document, _passage(text, corpus, document, terms, accepted[matches])


def _passage(
    text: str, corpus: Analysis, document: int, terms: Integers, accepted: Flags
) -> Passage:
    """Around the first of the terms."""
    start, stop = corpus.offsets[document : document + 2]
    phrases = corpus.places[corpus.offsets[-1] :]
    inside = (start <= phrases[:, 1]) & (phrases[:, 1] < stop)
    places = np.vstack([corpus.places[start:stop], phrases[inside]])
    chunks = text.split()
    ends = start + np.cumsum([len(split_words(chunk)) for chunk in chunks])
    spans = [np.searchsorted(ends, places[places[:, 0] == term, 1:], "right") for term in terms]
    marks = np.full(len(chunks), "", object)
    for uses, verdict in zip(spans[::-1], accepted[::-1], strict=True):
        for first, last in uses:
            marks[first : last + 1] = ACCEPTED if verdict else REJECTED
    near = slice(max(spans[0][0, 0] - _REACH, 0), spans[0][0, 1] + _REACH)
    runs = groupby(zip(chunks[near], marks[near], strict=True), key=lambda pair: pair[1])
    return [(" ".join(chunk[:80] for chunk, _ in run), mark) for mark, run in runs]
