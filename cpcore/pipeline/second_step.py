"""The stage of bootstrapping."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.bootstrap.calibration import estimated_accuracy
from cpcore.bootstrap.distil import from_teacher
from cpcore.bootstrap.material import Embeddings, Material
from cpcore.bootstrap.rarity import rarest_readable
from cpcore.bootstrap.several import Thresholds
from cpcore.bootstrap.teacher import teach
from cpcore.bootstrap.untaught import from_names
from cpcore.context.evidence import category_scores
from cpcore.encoder.vectors import load_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.text.arrays import Floats, count_pairs, weigh

_DESCRIPTION_WEIGHT = 0.3  # of each of its terms, beside 1 for a name


def bootstrap(given: Artifacts, _shard: Shard) -> Output:
    material, seed = gather_material(given), given.settings.seed
    if given.few_texts:
        student = from_names(material)
    else:
        teaching = teach(material, seed)
        student = from_teacher(material, teaching, seed)
        # The user's encoder may well read languages that the corpus lacks.
        if not given.settings.encoder:
            student = replace(student, rarest=rarest_readable(given.corpus, material.idf))
        topics = given.job.taxonomy.topics
        findings = {
            "accuracy": estimated_accuracy(teaching),
            "unsupported": [topics[number].id for number in np.flatnonzero(teaching.unsupported)],
        }
        yield "findings", pa.Table.from_pylist([findings])
    if given.settings.multi_label:
        counts = material.counts[len(material.examples) : material.taught]
        logits = student.terms.logits(weigh(counts, student.idf))[:, :-1]
        named = given.context.named(given["evidence"].table("evidence"), len(logits))
        yield "thresholds", Thresholds.measure(logits, named).to_table()
    yield from student.to_tables().items()


def gather_material(given: Artifacts) -> Material:
    context, topics = given.context, given.job.taxonomy.topics
    size, taught = len(topics), given.taught(given.settings.preset)
    shape = (size, len(given.vocabulary))

    def by_rule(weights: Floats) -> sparse.csr_array:
        cells = (context.rule_categories, context.rule_terms)
        return sparse.csr_array((weights.astype(np.float32), cells), shape)

    descriptions = [hypothesis.description for hypothesis in given.hypotheses]
    owners = np.repeat(np.arange(size), list(map(len, descriptions)))
    described = count_pairs(owners, given.vocabulary.numbers(sum(descriptions, ())), shape)
    examples = given.job.examples
    parts = given.trimmer.part([example.text for example in examples])
    shown = given.analyser.analyse(parts.own, given.vocabulary)
    labels = [[topic.id in example.topics for topic in topics] for example in examples]
    validated = [
        category_scores(context.evidence(shown), len(shown), size),
        category_scores(given["evidence"].table("evidence"), taught, size),
    ]
    cues = [given.cues.signs(shown, size), given.cues.signs(given.corpus, size)[:taught]]
    embeddings = None
    if spec := given.job.encoder:
        encoder, texts = load_encoder(spec), parts.for_encoder(np.arange(len(examples)))
        embeddings = Embeddings(
            np.vstack([encoder.encode_documents(texts), given.vectors]),
            encoder.encode_groups([hypothesis.wordings for hypothesis in given.hypotheses]),
        )
    counts = [parts.counts(shown, given.analyser), given.parts.counts(given.corpus, given.analyser)]
    return Material(
        counts=sparse.vstack(counts, format="csr"),
        is_content=given.vocabulary.is_content,
        names=by_rule(context.rule_weights * context.is_name) + _DESCRIPTION_WEIGHT * described,
        rules=by_rule(context.rule_weights),
        validated=np.vstack(validated),
        cues=np.vstack(cues),
        examples=np.array(labels, bool).reshape(len(examples), size),
        embeddings=embeddings,
    )
