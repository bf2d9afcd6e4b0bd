"""Texts as unit vectors."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from threading import Semaphore

import numpy as np
from joblib import cpu_count

from cpcore.cores import blocks, on_all_cores
from cpcore.neural.files import MINILM, NetworkSpec, download
from cpcore.neural.passages import passages
from cpcore.neural.runtimes import Runtime, runtime_for
from cpcore.spec.errors import CpcoreError, EncoderError
from cpcore.text.arrays import Floats, offsets_of, unit_rows

# No text this long has fewer than 128 tokens in practice, and tokenising the rest is wasted.
_MOST_CHARACTERS = 2_048
_MOST_A_TURN = 128  # texts
# These have nothing in common, so their mean is what an encoder adds to every text.
_UNRELATED = """
    The kettle boiled over.|How do I renew it?|a violin|Prices rose again in March.|granite|
    She never wrote back.|error 404|Two goals in the second half|Is the bridge open?|insulin|
    We camped by a lake.|the treaty of 1648|Please sign here.|wool socks|It orbits twice a day.|
    My neighbour's dog barks.|a proof by induction|Turn left at the church.|copyright|
    The film was too long.|Plant the bulbs in autumn.|thank you|a diesel engine|Who voted no?
    """.split("|")  # noqa: SIM905


class Encoder:
    def __init__(
        self, spec: NetworkSpec, runtime: Callable[[NetworkSpec, Path], Runtime] = runtime_for
    ) -> None:
        folder = download(spec)
        self._origin: Floats | float = 0.0
        self._cores = Semaphore(cpu_count())  # Several batches may be encoding at once.
        try:
            self.run = runtime(spec, folder)
            self.width = len(self.run(_UNRELATED[:1])[0])
        except CpcoreError:
            raise
        except Exception as error:  # Each runtime has errors of its own.
            raise EncoderError(
                f"Cannot run {spec.repository} as a sentence encoder ({error}). Name another."
            ) from error
        # Some encoders give unrelated texts a cosine of 0.7. The default gives about 0, and so
        # does any other once it is centred.
        if spec.sha256 != MINILM.sha256:
            self._origin = self.encode(_UNRELATED).mean(axis=0)

    def encode(self, texts: Sequence[str]) -> Floats:
        """A vector for the opening of each text."""
        openings = np.array([text.lstrip()[:_MOST_CHARACTERS] for text in texts], object)
        # Texts of like length batch well. The longest go first, so that the cores end together.
        order = np.argsort([-len(text) for text in openings])
        size = min(len(order) // (4 * cpu_count()) + 1, _MOST_A_TURN)
        vectors = np.empty((len(order), self.width), np.float32)

        def take_turn(own: slice) -> None:
            with self._cores:
                vectors[order[own]] = self.run(openings[order[own]].tolist())

        on_all_cores(take_turn, blocks(len(order), size))
        return unit_rows(unit_rows(vectors) - self._origin)

    def encode_groups(self, groups: Sequence[Sequence[str]]) -> Floats:
        """The mean direction of each group of texts."""
        vectors = self.encode([text for group in groups for text in group])
        starts = offsets_of(np.array(list(map(len, groups)), np.int32))[:-1]
        return unit_rows(np.add.reduceat(vectors, starts))

    def encode_documents(self, texts: Sequence[str]) -> Floats:
        return self.encode_groups(list(map(passages, texts)))


@cache
def load_encoder(spec: NetworkSpec) -> Encoder:
    return Encoder(spec)
