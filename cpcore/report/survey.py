"""Look into a pool of labelled documents: summaries, matches, suggestions and the map."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cpcore.generality.clusters import Likeness
from cpcore.generality.ranking import by_coverage
from cpcore.generality.reading import Reading
from cpcore.generality.suggestions import Labelling, suggest
from cpcore.generality.summaries import Cluster
from cpcore.model.fitted import Model
from cpcore.report.highlights import passages_by_category
from cpcore.report.layout import lay_out
from cpcore.report.overview import Details, Excerpt, Overview, Suggestion
from cpcore.report.pool import SAMPLE
from cpcore.report.rules import rules_in_use
from cpcore.text.arrays import Floats, affinities, centred
from cpcore.text.lsa import topic_vectors
from cpcore.text.vocabulary import Vocabulary

_EXCERPT = 400  # characters
_RULES, _GENERAL, _RANKED = 15, 3, 80
_SEARCHED, _POINTS = 1_200, 1_500  # texts
_FEWEST = 10
_TOGETHER = 0.4


@dataclass(frozen=True)
class Encoded:
    documents: Mapping[str, Floats]  # by what the encoder read
    names: Floats  # of the topics


def survey(model: Model, pool: pd.DataFrame, documents: int, encoded: Encoded | None) -> Overview:
    parts = model.part(pool["text"].tolist())
    pool = pool.astype(object).where(pool.notna(), None).astype({"score": float})
    pool["own"] = pd.Series(parts.own.to_pylist(), dtype=object)
    details = _details(model, pool)
    overview = Overview(categories=details, forms={}, suggestions=[], points=[])
    sample, vectors = pool[:SAMPLE], None
    if encoded:
        read = parts.for_encoder(np.arange(len(sample)))
        sample = sample[[text in encoded.documents for text in read]]
        vectors = np.array([encoded.documents[read[row]] for row in sample.index])
    reading = Reading.of(sample["own"].tolist(), model.analyser.language)
    if len(sample) < _FEWEST or not reading.tfidf.nnz:
        return overview
    features = centred(topic_vectors(reading.tfidf) if vectors is None else vectors)
    topics = Vocabulary([topic.id for topic in model.taxonomy.topics])
    hosts = topics.numbers(sample["best"].fillna(""))
    fit = sample["score"].to_numpy()
    if encoded and vectors is not None:
        fit = affinities(vectors, encoded.names)[np.arange(len(hosts)), hosts]
    unlabelled = sample["label"].isna().to_numpy() | (hosts < 0)
    clusters = suggest(reading, vectors, Labelling(features, hosts + 1, fit, unlabelled))
    overview["suggestions"] = list(_suggestions(model, sample, clusters, documents))
    labels = sample["label"][:_POINTS]
    points = lay_out(features[:_POINTS], pd.factorize(labels, use_na_sentinel=False)[0]).round(3)
    overview["points"] = [
        (x, y, label) for (x, y), label in zip(points.tolist(), labels, strict=True)
    ]
    return overview


def _details(model: Model, pool: pd.DataFrame) -> dict[str, Details]:
    rules = rules_in_use(model)
    details = {
        id_: Details(rule_count=len(rules[id_]), rules=rules[id_][:_RULES], general=[], matches=[])
        for id_ in model.category_ids
    }
    for id_, own in pool.groupby("label"):
        # Only the higher-scoring half may be picked as its summary.
        sure = own[own["score"] >= own["score"].median()][:_RANKED]
        reading = Reading.of(sure["own"].tolist(), model.analyser.language)
        ranks = by_coverage(reading, np.arange(len(sure)), Likeness(reading.tfidf, None))
        details[id_]["general"] = _excerpts(sure.iloc[np.argsort(-ranks, kind="stable")[:_GENERAL]])
    searched = pool[(pool.index < _SEARCHED) | (pool.groupby("label").cumcount() < _GENERAL)]
    found = passages_by_category(model, searched["own"].tolist(), searched["label"].tolist())
    for id_, row, passage in found:
        [excerpt] = _excerpts(searched.iloc[[row]])
        details[id_]["matches"].append(excerpt | {"text": "", "passage": passage})
    return details


def _suggestions(
    model: Model,
    sample: pd.DataFrame,
    clusters: list[Cluster],
    documents: int,
) -> Iterator[Suggestion]:
    listed = {name.casefold() for each in model.about.categories for name in (each.id, *each.names)}
    for cluster in clusters:
        own = sample.iloc[cluster.rows]
        phrases = [phrase for phrase in cluster.phrases if phrase.casefold() not in listed]
        uses = {x: own["own"].str.contains(x, case=False, regex=False) for x in phrases}
        # A group holds together if its phrases reach most of it. The widest one names it.
        if phrases and np.any(list(uses.values()), axis=0).mean() >= _TOGETHER:
            phrases.sort(key=lambda phrase: -uses[phrase].sum())
            listed.add(phrases[0].casefold())
            yield Suggestion(
                name=phrases[0],
                description=", ".join(phrases),
                documents=round(len(own) * documents / len(sample)),
                now=own["label"].fillna("").mode()[0] or None,
                summary=_excerpts(own[:1])[0]["text"],
                ids=own["id"].tolist(),
            )


def _excerpts(rows: pd.DataFrame) -> list[Excerpt]:
    columns = (rows[name].tolist() for name in ("id", "label", "score", "own"))
    return [
        Excerpt(id=id_, label=label, score=score, text=_brief(own))
        for id_, label, score, own in zip(*columns, strict=True)
    ]


def _brief(text: str) -> str:
    plain = " ".join(text[: 4 * _EXCERPT].split())
    return plain if len(plain) <= _EXCERPT else f"{plain[:_EXCERPT].rsplit(' ', 1)[0]}…"
