"""Propose categories from the corpus alone: cluster it, then name and sum up each cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

from cpcore.categories.category import Category, as_yaml
from cpcore.categories.taxonomy import is_catch_all_name
from cpcore.generality.clusters import Likeness
from cpcore.generality.reading import Reading
from cpcore.generality.summaries import Cluster, describe, rows_by_cluster
from cpcore.io.documents import Source, checked_batches
from cpcore.io.sample import leading_within, sample_texts
from cpcore.learn.data import Embeddings, TrainingData
from cpcore.learn.space import Space
from cpcore.neural.encoder import Encoder, load_encoder
from cpcore.neural.files import find_encoder
from cpcore.neural.passages import characters_read
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Preset, Settings
from cpcore.text.arrays import Floats, Integers, centred, unit_rows
from cpcore.text.trimming import Trimmer

_TEXTS, _CHARACTERS = 8_000, 2_000_000
_COUNTS, _SMALLEST = (4, 6, 8, 11, 15, 20, 27), 15
_GOOD_ENOUGH = 0.9  # of the best silhouette. A shorter list is easier to use.
_CANDIDATES, _DESCRIBED, _TYPICAL = 12, 7, 3
_EXCERPT = 160


@dataclass(frozen=True)
class Proposal:
    name: str
    description: str
    documents: int  # estimated from the sample
    typical: list[str]


def discover(source: Source, count: int | None, settings: Settings) -> list[Proposal]:
    """The largest first."""
    sizes: list[int] = []
    batches = (sizes.append(len(x)) or x["text"].to_pylist() for x in checked_batches(source))  # type: ignore[func-returns-value]
    texts = sample_texts(batches, settings.limits, settings.seed)[:_TEXTS]
    texts = list(filter(None, Trimmer.learn(texts).part(texts).own.to_pylist()))
    texts = texts[: leading_within([characters_read(len(x)) for x in texts], _TEXTS, _CHARACTERS)]
    reading = Reading.of(texts, settings.language)
    if len(texts) < 2 * (count or 2) or not reading.tfidf.nnz:
        raise InputError(f"{len(texts):,} distinct texts are too few for that. Give more texts.")
    encoder = vectors = None
    if settings.preset is Preset.DEFAULT:
        encoder = load_encoder(find_encoder(settings.encoder, reading.language))
        vectors = encoder.encode_documents(texts)
    with threadpool_limits(1):
        labels = _cluster(_features(reading, vectors, settings.seed), count, settings.seed)
    likeness, groups = (
        Likeness(reading.tfidf, vectors),
        rows_by_cluster(labels, np.full(len(labels), 2)),
    )
    proposals: list[Proposal] = []
    for cluster in describe(reading, likeness, groups, phrases=_CANDIDATES):
        phrases = _ranked(cluster, encoder, vectors)
        taken = {each.name.casefold() for each in proposals}
        free = (x for x in phrases if x.casefold() not in taken and not is_catch_all_name(x))
        name = next(free, f"group {len(proposals) + 1}")
        size = round(len(cluster.rows) * sum(sizes) / len(texts))
        typical = [" ".join(texts[row].split())[:_EXCERPT] for row in cluster.rows[:_TYPICAL]]
        proposals.append(Proposal(name, ", ".join(phrases[:_DESCRIBED]), size, typical))
    return proposals


def as_file(proposals: Sequence[Proposal]) -> str:
    """A categories file, with each one's typical texts as comments."""
    lines = ["categories:"]
    for each in proposals:
        typical = ("".join(filter(str.isprintable, text)) for text in each.typical)
        lines += [
            "",
            f"# About {each.documents:,} documents, such as:",
            *(f"#   {x}" for x in typical),
        ]
        lines += as_yaml([Category(each.name, description=each.description)]).splitlines()[1:]
    return "\n".join(lines) + "\n"


def _features(reading: Reading, vectors: Floats | None, seed: int) -> Floats:
    """The teacher's own, so that a run on these categories finds the same clusters."""
    counts, nothing = reading.counts, np.zeros((len(reading.texts), 1), np.float32)
    unnamed = sparse.csr_array((1, counts.shape[1]))
    embeddings = None if vectors is None else Embeddings(vectors, vectors[:0])
    known = (reading.idf, reading.idf > 0, unnamed, unnamed, nothing, nothing, embeddings)
    return Space.build(TrainingData(counts, counts[:0], *known), seed).features


def _cluster(features: Floats, count: int | None, seed: int) -> Integers:
    def k_means(rows: Floats, count: int, tries: int) -> Integers:
        return np.asarray(
            KMeans(count, n_init=tries, tol=1e-3, random_state=seed).fit_predict(rows)
        )

    if not count:
        few = features[:2_500]
        counts = [each for each in _COUNTS if each * _SMALLEST <= len(few)]
        fits = [silhouette_score(few, k_means(few, each, 2), metric="cosine") for each in counts]
        good = (n for n, fit in zip(counts, fits, strict=True) if fit >= _GOOD_ENOUGH * max(fits))
        count = next(good, 2)
    return k_means(features, count, tries=max(200 // (count + 15), 2))


def _ranked(cluster: Cluster, encoder: Encoder | None, vectors: Floats | None) -> list[str]:
    """A phrase that means what the cluster does beats one that is merely common in it."""
    if not (encoder and cluster.phrases) or vectors is None:
        return cluster.phrases
    centre = unit_rows(centred(vectors)[cluster.rows].mean(axis=0, keepdims=True))[0]
    fits = encoder.encode(cluster.phrases) @ centre - 0.04 * np.log1p(
        np.arange(len(cluster.phrases))
    )
    return [cluster.phrases[at] for at in np.argsort(-fits, kind="stable")]
