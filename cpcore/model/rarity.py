"""How rare a text's words are in the corpus. In another language, nearly all of them are."""

import numpy as np

from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Floats

_FEWEST_WORDS, _FEWEST_TEXTS = 4, 100
_WAY_TO_UNSEEN = 0.72  # from the usual text to one with no known word


def rarity(corpus: Analysis, idf: Floats) -> Floats:
    """Each text's mean idf, as a share of an unseen word's. It is 0 for one too short to judge."""
    lengths = np.diff(corpus.offsets)
    shares = np.append(idf / idf.max(), 1)[corpus.words]
    totals = np.bincount(np.repeat(np.arange(len(corpus)), lengths), shares, len(corpus))
    return np.asarray(totals / np.maximum(lengths, 1) * (lengths >= _FEWEST_WORDS))


def rarest_readable(corpus: Analysis, idf: Floats) -> float:
    rarities = rarity(corpus, idf)
    if np.count_nonzero(rarities) < _FEWEST_TEXTS:
        return np.inf
    usual, high = np.quantile(rarities[rarities > 0], [0.5, 0.75])
    # A corpus of part numbers or keywords has rare words throughout.
    return float(max(usual + _WAY_TO_UNSEEN * (1 - usual), high + 3 * (high - usual)))
