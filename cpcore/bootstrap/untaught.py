"""A student for too few texts to learn from: rule matches, the names, and any examples."""

import numpy as np
from scipy import sparse

from cpcore.bootstrap.material import NEAR_EVERYTHING, Material
from cpcore.bootstrap.student import CERTAIN, Linear, SecondOpinion, Student, weigh
from cpcore.text.arrays import Floats, unit_rows

# Logits per unit of rule weight and of cosine, and the levels of each that a lone category needs.
_RULE_SCALE, _COSINE_SCALE = 6.0, 20.0
_RULE_LEVEL, _COSINE_LEVEL = 0.02, 0.2
_UNRELATED = 0.03  # a text whose cosine to every name is lower fits none
_ENOUGH_FOR_A_MEAN = 30
_EXAMPLES_PER_NAME = 2  # how many examples a name is worth


def from_names(material: Material) -> Student:
    idf, examples = np.ones_like(material.idf), material.examples.T.astype(np.float32)
    counts = examples.sum(axis=1, keepdims=True)
    shown = sparse.csr_array(examples / (counts + _EXAMPLES_PER_NAME))
    words = shown @ weigh(material.counts[: shown.shape[1]], material.idf * material.is_content)
    rules = material.rules.maximum(material.names) + words
    terms = _ranking(rules.T.toarray(), _RULE_LEVEL, _RULE_SCALE)
    if not material.embeddings:
        return Student(idf, terms, None)
    names, vectors = material.embeddings.names, material.embeddings.documents[: shown.shape[1]]
    if examples.any():
        # Examples share the corpus's style with every text, which would favour their categories.
        documents = material.embeddings.documents
        style = unit_rows(documents.mean(axis=0, keepdims=True)) * (len(documents) > len(vectors))
        names = unit_rows(names + examples @ (vectors - vectors @ style.T @ style) / 2)
    familiar = Linear(names.T, np.full(len(names), -_UNRELATED)).scaled(2 * _COSINE_SCALE)
    # A word that many names share says little.
    share = np.full(len(names) + 1, 0.5 * material.trust_in_words**2, np.float32)
    head = _ranking(names.T, _COSINE_LEVEL, _COSINE_SCALE)
    if material.categories > 1 and material.taught >= _ENOUGH_FOR_A_MEAN:
        # Some names are near every text.
        usual = (material.embeddings.documents @ names.T).mean(axis=0)
        head = head.scaled(1, np.append(-_COSINE_SCALE * NEAR_EVERYTHING * usual, 0))
    return Student(idf, terms, SecondOpinion(head, familiar, np.inf, share))


def _ranking(weights: Floats, level: float, scale: float) -> Linear:
    """With one category, the only question is whether the text passes `level`."""
    if weights.shape[1] == 1:
        outside = Linear(-weights, np.array([level])).scaled(scale)
        return Linear(weights, np.zeros(1)).scaled(scale).beside(outside)
    ranking = Linear(weights, np.zeros(weights.shape[1])).scaled(scale)
    return ranking.beside(Linear.constant(len(weights), -CERTAIN))
