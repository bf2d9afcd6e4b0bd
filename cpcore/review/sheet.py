"""Choose the documents most worth checking, and lay them out as a sheet to correct."""

import json

import numpy as np
import pyarrow as pa
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from cpcore.corpus.documents import DOCUMENTS, Source, checked_batches
from cpcore.corpus.examples import AGREE, NONE, SUGGESTED
from cpcore.corpus.sample import MOST_CHARACTERS_EACH, sample_texts
from cpcore.corpus.writers import EXCEL_CHARACTERS
from cpcore.model.fitted import Model
from cpcore.model.predict import predict_batch
from cpcore.neural.encoder import load_encoder
from cpcore.report.layout import topic_vectors
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Limits
from cpcore.text.arrays import Floats, Integers, centred, idf_of, weigh

LABELLED_BY = "labelled_by"
_POOL = Limits(documents=12_000, characters=8_000_000)
_DOUBT = 1.0


def review_sheet(model: Model, source: Source, rows: int) -> pa.Table:
    """The most useful first. Texts that the model already has as examples are left out."""

    def unanswered(batch: pa.Table) -> list[str]:
        known, _ = model.answers.find(batch["text"].combine_chunks(), len(model.taxonomy.topics))
        return list(batch["text"].filter(~known).to_pylist())

    if not (texts := sample_texts(map(unanswered, checked_batches(source)), _POOL, seed=0)):
        raise InputError("No document is left to review: each is empty, or an example already.")
    features, encoded = _features(model, texts)
    found = predict_batch(model, pa.table([texts, texts], schema=DOCUMENTS), encoded)
    chosen = choose(features, found.table["score"].to_numpy(), rows)
    classes = np.array(model.taxonomy.classes)
    runners_up = classes[np.argsort(-found.probabilities[chosen], axis=1, kind="stable")[:, :3]]
    suggested = found.table["label"].take(chosen).fill_null(NONE).to_pylist()
    ids = _first_ids(source, {texts[row] for row in chosen})
    columns = {
        "id": [ids[texts[row]] for row in chosen],
        "text": [texts[row][: EXCEL_CHARACTERS - 1] for row in chosen],
        SUGGESTED: suggested,
        AGREE: None,
        "label": None,
        "alternatives": [
            ", ".join([each for each in own if each != first][:2])
            for own, first in zip(runners_up.tolist(), suggested, strict=True)
        ],
        "score": found.table["score"].take(chosen).to_numpy().round(2),
        LABELLED_BY: None,
    }
    hints = {"text": {"width": "80"}, "label": {"choices": json.dumps([*classes.tolist(), NONE])}}
    schema = pa.schema(
        pa.field(name, pa.float64() if name == "score" else pa.string(), metadata=hints.get(name))
        for name in columns
    )
    cells = [[None] * len(chosen) if each is None else each for each in columns.values()]
    return pa.table(cells, schema=schema)


def choose(features: Floats, scores: Floats, count: int) -> Integers:
    """One typical text from each of `count` regions. Doubtful parts of the corpus get more."""
    weights = 1 + _DOUBT * (1 - scores) / max(1 - scores.mean(), 1e-6)
    count = min(count, len(np.unique(features.round(5), axis=0)))
    with threadpool_limits(1):
        regions = KMeans(count, n_init=1, max_iter=20, random_state=0).fit(features, None, weights)
    labels = regions.labels_
    distances = ((features - regions.cluster_centers_[labels]) ** 2).sum(axis=1)
    order = np.lexsort((distances, labels))
    nearest = order[np.unique(labels[order], return_index=True)[1]]
    doubts = np.bincount(labels, 1 - scores)[labels[nearest]]
    return np.asarray(nearest[np.argsort(-doubts, kind="stable")])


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
