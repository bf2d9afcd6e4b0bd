"""What AISs is compared with. Each takes the words of a text and of a hypothesis."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from cpcore.generality.counts import Counts

GLICKMAN_THRESHOLD = 0.005
_LONGEST_NGRAM = 4


def glickman(text: Sequence[str], hypothesis: Sequence[str], counts: Counts) -> float:
    """Equation 1. A word that the text has too counts fully, even if no document has it."""
    given = list(dict.fromkeys(text))
    missing = [word for word in dict.fromkeys(hypothesis) if word not in given]
    return float(counts.of(missing, given).given_y.max(axis=1, initial=0).prod())


def perez(text: Sequence[str], hypothesis: Sequence[str]) -> float:
    """BLEU with a linear mean: the share of the text's n-grams that the hypothesis has."""
    shares = []
    for size in range(1, _LONGEST_NGRAM + 1):
        own, other = (
            Counter(tuple(words[at : at + size]) for at in range(len(words) - size + 1))
            for words in (text, hypothesis)
        )
        shares.append((own & other).total() / max(own.total(), 1))
    brevity = math.exp(min(1 - len(hypothesis) / max(len(text), 1), 0))
    return brevity * sum(shares) / len(shares)


def is_shorter(text: Sequence[str], hypothesis: Sequence[str]) -> bool:
    return len(hypothesis) < len(text)


def has_commoner_words(text: Sequence[str], hypothesis: Sequence[str], counts: Counts) -> bool:
    table = counts.of(hypothesis, text)
    own, other = (np.log1p(each).sum() / max(each.size, 1) for each in (table.x, table.y))
    return bool(own > other)
