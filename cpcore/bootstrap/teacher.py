"""The teacher: label a sample of the corpus by self-training from the names and the first step."""

import numpy as np
from scipy.special import entr, expit, softmax

from cpcore.bootstrap.material import Material, standardise
from cpcore.bootstrap.space import Space
from cpcore.bootstrap.student import weigh
from cpcore.text.arrays import Floats

_ROUNDS = 5
_SHARPNESS = 2.5
_FULL_LENGTH = 40  # distinct terms at which a text's words are trusted fully beside the encoder
_EVEN, _SKEWED = 0.7, 0.4
_EVEN_ANCHOR = 0.25  # the start scores' weight in each round; LSA alone drifts, and gets twice it
_SHARE_PRIOR, _MATCH_PRIOR = 0.35, 0.4
_NAMES_TOPIC = 0.35  # the cosine to a name above which a text is clearly about it
_WAY_TO_YES = 0.55  # how far from the typical other text to the typical clear case


def teach(material: Material, seed: int) -> Floats:
    """Each of the teacher's documents' chance of each class."""
    space = Space.build(material, seed)
    if material.categories == 1:
        return _yes_or_no(material, space)
    start = _start_scores(material, space)
    # Self-training hands every name an equal cluster, which ruins a long tail. Priors mend that
    # but cost an even corpus, so a trial run measures how far to fade them in.
    trial = _self_train(space, start, share_prior=0.3, rounds=3)
    evenness = np.exp(entr(trial.mean(axis=0)).sum()) / material.categories
    skew = float(np.clip((_EVEN - evenness) / (_EVEN - _SKEWED), 0, 1))
    anchor = (_EVEN_ANCHOR + skew * (1 - _EVEN_ANCHOR)) * (1 if material.embeddings else 2)
    winners = material.validated.argmax(axis=1)[material.validated.any(axis=1)]
    matches = np.bincount(winners, minlength=material.categories).astype(np.float32)
    bias = skew * _MATCH_PRIOR * np.log1p(matches)
    return _self_train(space, start, skew * _SHARE_PRIOR, _ROUNDS, anchor, bias)


def _start_scores(material: Material, space: Space) -> Floats:
    idf = material.idf * material.is_content
    names = weigh(material.names, idf)
    by_topic = standardise(space.topic_cosines(names))
    total = material.validated.sum(axis=1, keepdims=True)
    by_context = standardise(material.validated / np.maximum(total, 1e-9))
    if not material.embeddings:
        by_rules = standardise(space.topic_cosines(weigh(material.rules, idf)))
        return standardise(by_topic + by_rules + 0.4 * by_context)
    cosines = material.embeddings.documents @ material.embeddings.names.T
    # Some names are near every text.
    by_encoder = standardise(cosines - 0.3 * cosines.mean(axis=0))
    by_words = standardise((space.tfidf @ names.T).toarray())
    length = min(space.tfidf.nnz / material.taught / _FULL_LENGTH, 1)
    return standardise(by_encoder + 0.1 * by_words + 0.3 * length * (by_topic + by_context))


def _self_train(
    space: Space,
    start: Floats,
    share_prior: float,
    rounds: int,
    anchor: float = 1,
    bias: Floats | int = 0,
) -> Floats:
    beliefs = space.spread(softmax(_SHARPNESS * (start + bias), axis=1))
    for _ in range(rounds):
        shares = share_prior * np.log(beliefs.mean(axis=0) + 1e-6)
        scores = standardise(space.centroid_cosines(beliefs**2)) + anchor * start + bias + shares
        beliefs = space.spread(softmax(_SHARPNESS * scores, axis=1))
    return beliefs


def _yes_or_no(material: Material, space: Space) -> Floats:
    """With no rival to compare with: is a document nearer the clear cases than the rest are?"""
    clear = material.validated[:, 0] > 0
    if material.embeddings:
        clear |= material.embeddings.documents @ material.embeddings.names[0] > _NAMES_TOPIC
    chance = clear.astype(np.float32)[:, None]
    if clear.any() and not clear.all():
        nearness = space.spread(space.centroid_cosines(chance * space.spread(chance) ** 2))
        yes, no = np.median(nearness[clear]), np.median(nearness[~clear])
        if yes > no:
            chance = expit(8 * ((nearness - no) / (yes - no) - _WAY_TO_YES))
    return np.hstack([chance, 1 - chance])
