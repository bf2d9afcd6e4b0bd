"""Gather what the second step learns from, out of the earlier stages and the user's answers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from cpcore.categories.category import Category
from cpcore.context.evidence import category_scores
from cpcore.io.examples import Example
from cpcore.learn.data import Answers, Embeddings, TrainingData
from cpcore.neural.encoder import load_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.text.arrays import Floats, Integers, count_pairs, idf_of

_MODELS_TRUST = 0.6  # beside 1 for a person
_DESCRIPTION_WEIGHT = 0.3  # of each of its terms, beside 1 for a name


def training_data(artifacts: Artifacts) -> TrainingData:
    context, size = artifacts.context, len(artifacts.job.taxonomy.topics)
    shape, taught = (size, len(artifacts.vocabulary)), artifacts.taught(artifacts.settings.preset)

    def by_rule(weights: Floats) -> sparse.csr_array:
        cells = (context.rule_categories, context.rule_terms)
        return sparse.csr_array((weights.astype(np.float32), cells), shape)

    descriptions = [hypothesis.description for hypothesis in artifacts.hypotheses]
    owners = np.repeat(np.arange(size), list(map(len, descriptions)))
    described = count_pairs(owners, artifacts.vocabulary.numbers(sum(descriptions, ())), shape)
    return TrainingData(
        counts=artifacts.counts[:taught],
        more_counts=artifacts.counts[taught:],
        idf=idf_of(artifacts.counts),
        is_content=artifacts.vocabulary.is_content,
        names=by_rule(context.rule_weights * context.is_name) + _DESCRIPTION_WEIGHT * described,
        rules=by_rule(context.rule_weights),
        validated=category_scores(artifacts["evidence"].table("evidence"), taught, size),
        cues=artifacts.cues.signs(artifacts.corpus, size)[:taught].astype(np.float32),
        embeddings=Embeddings(artifacts.vectors, artifacts.name_vectors)
        if artifacts.encoder
        else None,
    )


def answers_of(examples: Sequence[Example], rows: Integers, topics: Sequence[Category]) -> Answers:
    labels = np.array([[t.id in each.topics for t in topics] for each in examples], bool)
    trust = np.array([1 if each.by_person else _MODELS_TRUST for each in examples], np.float32)
    draws = np.array([each.audited for each in examples], np.int64)
    return Answers(rows, labels.reshape(len(examples), len(topics)), trust, draws)


def with_answers(data: TrainingData, artifacts: Artifacts) -> tuple[TrainingData, Answers]:
    """An answered text that the teacher's documents lack is added after them."""
    examples, topics = artifacts.job.examples, artifacts.job.taxonomy.topics
    parts = artifacts.trimmer.part([example.text for example in examples])
    known = {text: row for row, text in enumerate(artifacts.texts[: data.size])}
    # Two answers may be to one text once it is trimmed. The second then gets a row of its own.
    rows = np.array([known.pop(text, -1) for text in parts.own.to_pylist()], np.int64)
    new = np.flatnonzero(rows < 0)
    rows[new] = data.size + np.arange(len(new))
    answers = answers_of(examples, rows, topics)
    if not len(new):
        return data, answers
    parts = replace(parts, own=parts.own.take(new), quoted=parts.quoted.take(new))
    corpus, embeddings = (
        artifacts.analyser.analyse(parts.own, artifacts.vocabulary),
        data.embeddings,
    )
    if embeddings and artifacts.encoder:
        texts = parts.for_encoder(np.arange(len(new)))
        vectors = load_encoder(artifacts.encoder).encode_documents(texts)
        embeddings = replace(embeddings, documents=np.vstack([embeddings.documents, vectors]))
    validated = category_scores(artifacts.context.evidence(corpus), len(new), len(topics))
    extended = replace(
        data,
        counts=sparse.vstack([data.counts, parts.counts(corpus, artifacts.analyser)], format="csr"),
        validated=np.vstack([data.validated, validated]),
        cues=np.vstack([data.cues, artifacts.cues.signs(corpus, len(topics))], dtype=np.float32),
        embeddings=embeddings,
    )
    return extended, answers
