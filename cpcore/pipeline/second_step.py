"""The stage of bootstrapping."""

import numpy as np
from scipy import sparse

from cpcore.bootstrap.distil import from_names, from_teacher
from cpcore.bootstrap.material import Embeddings, Material, encode_names
from cpcore.bootstrap.teacher import teach
from cpcore.context.evidence import category_scores
from cpcore.encoder import MINILM, load_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.spec.settings import Preset
from cpcore.text.arrays import Floats, count_pairs

_DESCRIPTION_WEIGHT = 0.3  # of each of its terms, beside 1 for a name


def bootstrap(given: Artifacts, _shard: Shard) -> Output:
    material, seed = _material(given), given.settings.seed
    if given.few_texts:
        return from_names(material).to_tables().items()
    return from_teacher(material, teach(material, seed), seed).to_tables().items()


def _material(given: Artifacts) -> Material:
    context, categories, preset = given.context, given.job.categories, given.settings.preset
    shape = (len(categories), len(given.vocabulary))

    def by_rule(weights: Floats) -> sparse.csr_array:
        cells = (context.rule_categories, context.rule_terms)
        return sparse.csr_array((weights.astype(np.float32), cells), shape)

    descriptions = [hypothesis.description for hypothesis in given.hypotheses]
    owners = np.repeat(np.arange(len(categories)), list(map(len, descriptions)))
    described = count_pairs(owners, given.vocabulary.numbers(sum(descriptions, ())), shape)
    evidence = given["evidence"].table("evidence")
    embeddings = None
    if preset is Preset.DEFAULT:
        embeddings = Embeddings(given.vectors, encode_names(categories, load_encoder(MINILM)))
    return Material(
        counts=given.corpus.counts,
        is_content=given.vocabulary.is_content,
        names=by_rule(context.rule_weights * context.is_name) + _DESCRIPTION_WEIGHT * described,
        rules=by_rule(context.rule_weights),
        validated=category_scores(evidence, given.taught(preset), len(categories)),
        embeddings=embeddings,
    )
