"""A student for too few texts to learn from: rule matches, the names, and any examples."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from cpcore.bootstrap.material import NEAR_EVERYTHING, Embeddings, Material, ramp
from cpcore.bootstrap.student import CERTAIN, Linear, SecondOpinion, Student
from cpcore.text.arrays import Flags, Floats, unit_rows, weigh

# Logits per unit of rule weight and of cosine, and the levels of each that a lone category needs.
_RULE_SCALE, _COSINE_SCALE = 6.0, 20.0
_RULE_LEVEL, _COSINE_LEVEL = 0.02, 0.2
_TRUSTED_WORDS = (0.4, 1.0)
_UNRELATED, _CLEAR_CASE = 0.03, 0.3  # cosines to a name
_ENOUGH_FOR_A_MEAN = 30
_STEPS, _SHARPNESS = 3, 15
_EXAMPLES_PER_NAME = 2  # how many examples a name is worth


def from_names(material: Material) -> Student:
    idf, examples = np.ones_like(material.idf), material.examples.T.astype(np.float32)
    shown = sparse.csr_array(examples / (examples.sum(axis=1, keepdims=True) + _EXAMPLES_PER_NAME))
    words = shown @ weigh(material.counts[: shown.shape[1]], material.idf * material.is_content)
    rules = material.rules.maximum(material.names) + words
    terms = _ranking(rules.T.toarray(), _RULE_LEVEL).scaled(_RULE_SCALE)
    if not material.embeddings:
        return Student(idf, terms, None)
    names = _with_examples(material.embeddings, material.examples)
    familiar = Linear(names.T, np.full(len(names), -_UNRELATED)).scaled(2 * _COSINE_SCALE)
    head = _ranking(names.T, _COSINE_LEVEL)
    if material.categories > 1 and material.taught >= _ENOUGH_FOR_A_MEAN:
        head = _adapted(names, material.embeddings.documents)
    trust = 1 if material.categories == 1 else ramp(material.trust_in_words, *_TRUSTED_WORDS)
    share = np.full(len(names) + 1, trust / 2, np.float32)
    return Student(idf, terms, SecondOpinion(head.scaled(_COSINE_SCALE), familiar, np.inf, share))


def _with_examples(embeddings: Embeddings, examples: Flags) -> Floats:
    documents, shown = embeddings.documents, embeddings.documents[: len(examples)]
    if len(documents) >= _ENOUGH_FOR_A_MEAN:
        # Examples share the corpus's style with every text, which would favour their categories.
        style = unit_rows(documents.mean(axis=0, keepdims=True))
        shown = shown - shown @ style.T @ style
    return unit_rows(embeddings.names + examples.T @ shown / _EXAMPLES_PER_NAME)


def _adapted(given: Floats, documents: Floats) -> Linear:
    """Move each name towards its clear cases, and discount one that is near every text."""
    names, cosines = given, documents @ given.T
    for _ in range(_STEPS):
        nearness = documents @ names.T - NEAR_EVERYTHING * cosines.mean(axis=0)
        clear = (softmax(_SHARPNESS * nearness, axis=1) * (cosines > _CLEAR_CASE)).T
        names = unit_rows(given + clear @ documents / (clear.sum(axis=1)[:, None] + 1))
    usual = (documents @ names.T).mean(axis=0)
    return _ranking(names.T, _COSINE_LEVEL).scaled(1, np.append(-NEAR_EVERYTHING * usual, 0))


def _ranking(weights: Floats, level: float) -> Linear:
    """With one category, the only question is whether the text passes `level`."""
    ranking = Linear(weights, np.zeros(weights.shape[1]))
    if weights.shape[1] == 1:
        return ranking.beside(Linear(-weights, np.array([level])))
    return ranking.beside(Linear.constant(len(weights), -CERTAIN))
