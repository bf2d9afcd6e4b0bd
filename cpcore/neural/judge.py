"""The judge: a small natural language inference model. It says whether one text entails another."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from cpcore.cores import blocks, on_all_cores
from cpcore.memory import unloadable
from cpcore.neural.files import JUDGE, download
from cpcore.neural.runtimes import BATCH_TOKENS, Network, load_tokenizer, own_graph
from cpcore.text.arrays import Floats

Pair: TypeAlias = tuple[str, str]  # a premise and a hypothesis

_PAIRS_A_TURN = 64


class Judge:
    def __init__(self) -> None:
        folder = download(JUDGE)
        self._tokenizer = load_tokenizer(folder, JUDGE.max_tokens)
        self._network = Network(own_graph(JUDGE, folder))

    def run(self, pairs: Sequence[Pair]) -> Sequence[Floats]:
        return self._network.run(
            [self._tokenizer.encode(*pair).ids for pair in pairs], BATCH_TOKENS
        )

    def logits(self, pairs: Sequence[Pair]) -> Floats:
        """The log odds that each premise entails its hypothesis. No pair changes another's."""
        # Pairs of like length batch well. The longest go first, so that the cores end together.
        order = np.argsort([-len(self._tokenizer.encode(*pair)) for pair in pairs])
        logits = np.empty(len(pairs), np.float32)

        def take_turn(own: slice) -> None:
            logits[order[own]] = np.sum(self.run([pairs[row] for row in order[own]]), axis=1)

        on_all_cores(take_turn, blocks(len(pairs), _PAIRS_A_TURN))
        return logits


@unloadable
def load_judge() -> Judge:
    return Judge()
