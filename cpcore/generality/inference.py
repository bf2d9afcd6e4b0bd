"""Does a text entail a hypothesis? By the judge."""

import textwrap
from itertools import product

import numpy as np

from cpcore.neural.judge import load_judge
from cpcore.spec.errors import InputError

_WINDOW = 800  # characters. The judge reads two windows at once.
_MOST_PAIRS = 200  # of windows


def entailment_probability(text: str, hypothesis: str) -> float:
    """Each window of a long hypothesis must follow from some window of the text."""
    premises, claims = (textwrap.wrap(each, _WINDOW) for each in (text, hypothesis))
    if not premises or not claims:
        return 0.0
    if len(premises) * len(claims) > _MOST_PAIRS:
        raise InputError(
            f"The texts have {len(text):,} and {len(hypothesis):,} characters, which is more than "
            "the judge reads. Give shorter ones."
        )
    logits = load_judge().logits(list(product(premises, claims))).reshape(len(premises), -1)
    return float(1 / (1 + np.exp(-logits.max(axis=0).min())))
