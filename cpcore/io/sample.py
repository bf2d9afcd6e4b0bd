"""The texts that a fit learns from."""

from collections.abc import Iterable, Sequence

import numpy as np

from cpcore.spec.hashing import stable_hash
from cpcore.spec.settings import Limits

# A few huge documents must not use up the whole allowance.
MOST_CHARACTERS_EACH = 100_000


def sample_texts(batches: Iterable[Sequence[str]], limits: Limits, seed: int) -> list[str]:
    """The distinct texts in the order of their digests, as far as the limits reach.

    So the sample depends neither on the order of the input nor on its ids.
    """
    pool: dict[int, str] = {}
    cutoff = 2**64
    for texts in batches:
        for text in texts:
            if text.strip() and (digest := stable_hash(seed, text)) < cutoff:
                pool[digest] = text[:MOST_CHARACTERS_EACH]
        digests = sorted(pool)
        kept = leading_within([len(pool[d]) for d in digests], limits.documents, limits.characters)
        if kept < len(digests):
            cutoff = digests[kept]
        pool = {digest: pool[digest] for digest in digests[:kept]}
    return list(pool.values())


def leading_within(lengths: Sequence[int], documents: int, characters: int) -> int:
    """How many of the first texts fit both allowances."""
    return min(documents, int(np.searchsorted(np.cumsum(lengths), characters, side="right")))
