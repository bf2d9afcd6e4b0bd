"""Draw documents at random, choose those most worth checking, and lay them out as a sheet."""

import heapq
import json
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from cpcore.io.documents import DOCUMENTS, Source, checked_batches
from cpcore.io.examples import AGREE, CHOSEN, DRAWN, LABELLED_BY, NONE, RANDOM, SUGGESTED
from cpcore.io.sample import MOST_CHARACTERS_EACH, sample_texts
from cpcore.io.writers import EXCEL_CHARACTERS
from cpcore.model.fitted import Model
from cpcore.model.predict import predict_batch
from cpcore.neural.encoder import load_encoder
from cpcore.review.choice import choose
from cpcore.spec.errors import InputError
from cpcore.spec.hashing import stable_hash
from cpcore.spec.settings import Limits
from cpcore.text.arrays import Floats, centred, idf_of, weigh
from cpcore.text.lsa import topic_vectors

CHOSEN_FOR_EACH_RANDOM = 3
_POOL = Limits(documents=12_000, characters=8_000_000)


def review_sheet(
    model: Model, source: Source, rows: int, random: bool = False, seed: int = 0
) -> pa.Table:
    """Every fourth row is drawn at random, or all are. Either way, one can stop at any row."""
    drawn = _drawn(model, source, rows if random else rows // (CHOSEN_FOR_EACH_RANDOM + 1), seed)
    chosen = [] if random else _chosen(model, source, rows - len(drawn), {x for _, x in drawn})
    turns = [iter([(*each, CHOSEN) for each in chosen])] * CHOSEN_FOR_EACH_RANDOM
    mixed = zip_longest(*turns, [(*each, RANDOM) for each in drawn])
    if not (picked := list(filter(None, chain.from_iterable(mixed)))):
        raise InputError("No document is left to review: each is empty, or an example already.")
    return sheet_of(model, *map(list, zip(*picked, strict=True)))


def audit_rank(seed: int, id_: str) -> int:
    """An audit takes documents in this order, so a later one goes on where an earlier stopped."""
    return stable_hash("audit", seed, id_)


def sheet_of(model: Model, ids: list[str], texts: list[str], drawn: list[str]) -> pa.Table:
    found = predict_batch(model, pa.table([ids, texts], schema=DOCUMENTS))
    classes = np.array(model.taxonomy.classes)
    runners_up = classes[np.argsort(-found.probabilities, axis=1, kind="stable")[:, :3]]
    suggested = found.table["label"].fill_null(NONE).to_pylist()
    columns: dict[str, Any] = {
        "id": ids,
        "text": [text[: EXCEL_CHARACTERS - 1] for text in texts],
        SUGGESTED: suggested,
        AGREE: None,
        "label": None,
        "alternatives": [
            ", ".join([each for each in own if each != first][:2])
            for own, first in zip(runners_up.tolist(), suggested, strict=True)
        ],
        "score": found.table["score"].to_numpy().round(2),
        LABELLED_BY: None,
        DRAWN: drawn,
    }
    hints = {"text": {"width": "80"}, "label": {"choices": json.dumps([*classes.tolist(), NONE])}}
    schema = pa.schema(
        pa.field(name, pa.float64() if name == "score" else pa.string(), metadata=hints.get(name))
        for name in columns
    )
    cells = [[None] * len(ids) if each is None else each for each in columns.values()]
    return pa.table(cells, schema=schema)


def _drawn(model: Model, source: Source, count: int, seed: int) -> list[tuple[str, str]]:
    """A text answered as a chosen row may be drawn too, or the audit would lack hard texts."""

    def candidates() -> Iterator[tuple[int, str, str, str | None, int]]:
        for batch in checked_batches(source):
            answers = model.answers.find(batch["text"].combine_chunks(), len(model.taxonomy.topics))
            held_out = answers.table["out_of_fold"].to_pylist()
            ids, texts = (batch[name].to_pylist() for name in DOCUMENTS.names)
            for id_, text, digest, own in zip(
                ids, texts, answers.table["digest"].to_pylist(), held_out, strict=True
            ):
                if text.strip():
                    yield audit_rank(seed, id_), id_, text, digest, own["audited"] if own else 0

    earlier = sum(own["audited"] for own in model.answers.table["out_of_fold"].to_pylist())
    drawn, passed = [], dict[str | None, int]()
    for _, id_, text, digest, audited in heapq.nsmallest(count + earlier, candidates()):
        passed[digest] = passed.get(digest, 0) + 1
        if passed[digest] > audited:
            drawn.append((id_, text))
    return drawn[:count]


def _chosen(model: Model, source: Source, count: int, taken: set[str]) -> list[tuple[str, str]]:
    """The most useful first. Texts that the model already has as examples are left out."""

    def unanswered(batch: pa.Table) -> list[str]:
        known = model.answers.find(batch["text"].combine_chunks(), len(model.taxonomy.topics)).known
        return [text for text in batch["text"].filter(~known).to_pylist() if text not in taken]

    if not (texts := sample_texts(map(unanswered, checked_batches(source)), _POOL, seed=0)):
        return []
    features, encoded = _features(model, texts)
    found = predict_batch(model, pa.table([texts, texts], schema=DOCUMENTS), encoded)
    chosen = [texts[row] for row in choose(features, found.table["score"].to_numpy(), count)]
    ids = _first_ids(source, set(chosen))
    return [(ids[text], text) for text in chosen]


def _features(model: Model, texts: list[str]) -> tuple[Floats, dict[str, Floats]]:
    parts, corpus = model.read(texts)
    if spec := model.about.encoder:
        read = parts.for_encoder(np.arange(len(texts)))
        vectors = load_encoder(spec).encode_documents(read)
        return centred(vectors), dict(zip(read, vectors, strict=True))
    idf = (idf_of(corpus.counts) - 1) * corpus.vocabulary.is_content
    return topic_vectors(weigh(corpus.counts, idf)), {}


def _first_ids(source: Source, texts: set[str]) -> dict[str, str]:
    ids: dict[str, str] = {}
    for batch in source.batches():
        for id_, text in zip(batch["id"].to_pylist(), batch["text"].to_pylist(), strict=True):
            if (sampled := text[:MOST_CHARACTERS_EACH]) in texts:
                ids.setdefault(sampled, id_)
    return ids
