"""The teacher: label a sample of the corpus by self-training from the names and the first step."""

from dataclasses import dataclass, replace

import numpy as np

from cpcore.bootstrap.material import Material, standardise
from cpcore.bootstrap.scope import chance_outside
from cpcore.bootstrap.self_training import SelfTraining
from cpcore.bootstrap.space import Space
from cpcore.bootstrap.start import scores_from_examples, scores_from_names
from cpcore.bootstrap.support import DOUBT, Support
from cpcore.text.arrays import Flags, Floats

_EXAMPLES, _EXAMPLE_ANCHOR = 0.5, 0.3  # for each unit of their worth
_BLIND_BY_NAMES, _BLIND_BY_FEW, _BLIND_BY_LENGTH = 0.09, 0.35, 0.1


@dataclass(frozen=True)
class Teaching:
    """What the teacher makes of each of its documents."""

    beliefs: Floats  # the chance of each category, if it fits any
    by_names: Floats  # the same before self-training, as a second witness
    outside: Floats  # the chance that it fits none
    unsupported: Flags  # of each category: the corpus hardly has it
    blind_spot: float = 0  # the share of texts on which both witnesses make the same mistake


def teach(material: Material, seed: int) -> Teaching:
    space = Space.build(material, seed)
    if material.categories == 1:
        certain = np.ones((material.taught, 1), np.float32)
        outside = chance_outside(material, space, certain)
        return Teaching(certain, certain, outside, np.zeros(1, bool))
    training = SelfTraining(material, space, scores_from_names(material, space)).with_priors()
    beliefs = training.run()
    support = Support(material, beliefs.argmax(axis=1))
    drifted = support.drifted()
    doubts = support.doubts(training.start) * ~drifted
    if doubts.any() or drifted.any():
        kept = doubts * support.clear_cases(training.start)
        bias = training.bias - DOUBT * doubts
        training = replace(training, bias=bias, drifted=drifted, kept=kept)
        beliefs = training.run()
    worth = 0.0
    if material.examples.any():
        shown, worth = scores_from_examples(material, space, beliefs)
        start = standardise(training.start + _EXAMPLES * worth * shown)
        training = replace(training, start=start, anchor=training.anchor + _EXAMPLE_ANCHOR * worth)
        beliefs = training.run()
    return Teaching(
        beliefs,
        training.run(rounds=0),
        chance_outside(material, space, beliefs),
        Support(material, beliefs.argmax(axis=1)).unsupported(doubts),
        _blind_spot(material) / (1 + worth),
    )


def _blind_spot(material: Material) -> float:
    """The witnesses err alike where names share words, texts are few, or there is no encoder."""
    blind = _BLIND_BY_NAMES * (1 - material.exclusiveness)
    blind += _BLIND_BY_FEW * max(min(material.scarcity, 0.6) - 0.1, 0)
    if not material.embeddings:
        blind += _BLIND_BY_LENGTH * (1 - material.fullness) * (2 - material.trust_in_words) ** 2
    return blind
