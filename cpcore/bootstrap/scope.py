"""Find the corpus's topics that no category names.

Self-training gives such a topic to the nearest name, its host. Unnamed clusters take it back, and
each is then compared with its host: does it speak of the name as the host's own documents do?
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from cpcore.bootstrap.material import Embeddings, Material, ramp, standardise
from cpcore.bootstrap.space import Space, k_means
from cpcore.text.arrays import (
    Flags,
    Floats,
    Integers,
    affinities,
    centred,
    members_of,
    ranks_within,
    unit_rows,
)

_FEWEST_CLUSTERS, _MOST_CLUSTERS, _SMALLEST_CLUSTER = 14, 40, 60
_CORE = 0.2  # the share of each category that is held in place
_DRAWS, _ROUNDS, _SHARPNESS = 4, 5, 3.0
# A cluster is silent when its affinity and its mentions are this far below its host's.
_AFFINITY_LOST, _LOG_MENTIONS_LOST = 0.33, 1.1
# Silence says nothing under a broad name such as `business`, which its own texts hardly use.
_SPECIFIC_AFFINITY = (0.14, 0.2)
_BROAD = (300, 1_000)  # rules
_SHORT_TEXTS = 0.8
_GAPS = (0.1, 0.2)  # the silent share of the corpus at which the list clearly has gaps
_SILENT, _SILENT_AMID_GAPS = 2.0, 0.9  # the silence at which a cluster is as likely out as in
_UNRELATED = 0.15
_NAMES_TOPIC = 0.35  # the cosine to a name above which a text is clearly about it
_WAY_TO_YES = 0.55  # how far from the typical other text to the typical clear case


def chance_outside(material: Material, space: Space, beliefs: Floats) -> Floats:
    if material.categories == 1:
        outside = 1 - _chance_of_lone_category(material, space)
    elif material.embeddings:
        hosts = beliefs.argmax(axis=1)
        outside = _chance_in_unnamed_topic(material, material.embeddings, space, hosts)
    else:
        # Only an encoder can tell another topic from the same one in other words.
        outside = np.zeros(material.taught, np.float32)
    outside[(material.cues > 0).any(axis=1)] = 0
    outside[: len(material.examples)] = ~material.examples.any(axis=1)
    return outside


def _chance_in_unnamed_topic(
    material: Material, embeddings: Embeddings, space: Space, hosts: Integers
) -> Floats:
    rows = np.arange(material.taught)
    signals = affinities(embeddings.documents, embeddings.names), material.mention_strengths
    near = [space.spread(signal)[rows, hosts] for signal in signals]
    core = _top_of_each(hosts, np.sum([each / (each.std() + 1e-9) for each in near], axis=0))
    core[: len(material.examples)] = material.examples.any(axis=1)
    affinity, strength = (signal[rows, hosts] for signal in signals)
    vectors = centred(embeddings.documents)
    # A short text need not use its category's name, nor need a kind of `animal` be called one.
    length = _SHORT_TEXTS + (1 - _SHORT_TEXTS) * material.fullness
    breadth = ramp(np.log1p(np.diff(material.rules.indptr)), *np.log(_BROAD))
    telling = length * (1 - breadth / 2)[hosts]
    witnesses = _Witnesses(hosts, affinity, strength, telling, vectors)
    chances = [
        memberships[:, material.categories :] @ witnesses.judge(memberships, material.categories)
        for memberships in _clusterings(space, hosts, core, material.categories)
    ]
    return np.asarray(np.mean(chances, axis=0), np.float32)


@dataclass(frozen=True)
class _Witnesses:
    """What each document says of its host."""

    hosts: Integers
    affinity: Floats
    strength: Floats
    telling: Floats  # how much its silence would mean
    vectors: Floats

    def judge(self, memberships: Floats, named: int) -> Floats:
        """Each unnamed cluster's chance of being a topic of its own."""
        members = members_of(memberships.argmax(axis=1), memberships.shape[1])
        sizes = np.maximum(members.sum(axis=1), 1)

        def compare(signal: Floats) -> tuple[Floats, Floats]:
            """For each unnamed cluster, its mean of the signal, and its documents' hosts' mean."""
            means = members @ signal / sizes
            return means[named:], (members @ means[self.hosts] / sizes)[named:]

        affinity, usual_affinity = compare(self.affinity)
        strength, usual_strength = compare(self.strength)
        specific = ramp(usual_affinity, *_SPECIFIC_AFFINITY) * compare(self.telling)[0]
        kept = affinity / np.maximum(usual_affinity, 0.05)
        luck = 0.005 + 6 / sizes[named:]  # A small cluster can lack mentions by chance.
        quieter = np.log((usual_strength + luck) / (strength + luck))
        silence = specific * np.minimum((1 - kept) / _AFFINITY_LOST, quieter / _LOG_MENTIONS_LOST)
        # A complete list leaves a few silent clusters too. Where there are many, each is believed.
        gaps = ramp(expit(8 * (silence - 1)) @ sizes[named:] / len(self.hosts), *_GAPS)
        logits = 4 * (silence - _SILENT - gaps * (_SILENT_AMID_GAPS - _SILENT))
        centres = unit_rows(members @ self.vectors)[self.hosts]
        likeness, usual_likeness = compare((self.vectors * centres).sum(axis=1))
        link = np.maximum(kept, likeness / np.maximum(usual_likeness, 0.05))
        return np.asarray(expit(np.maximum(logits, 15 * (_UNRELATED - link))))


def _top_of_each(groups: Integers, values: Floats) -> Flags:
    return np.asarray(ranks_within(groups, -values) < _CORE * np.bincount(groups)[groups])


def _clusterings(space: Space, hosts: Integers, core: Flags, named: int) -> Iterator[Floats]:
    """Documents by clusters: the categories, held to their cores, and then the unnamed ones.

    A clustering depends on its start, so there are several.
    """
    features = space.features
    count = min(np.clip(named, _FEWEST_CLUSTERS, _MOST_CLUSTERS), len(hosts) // _SMALLEST_CLUSTER)
    centres = unit_rows(members_of(hosts[core], named) @ features[core])
    far = features[np.sort(np.argsort((features * centres[hosts]).sum(axis=1))[: len(hosts) // 2])]
    for draw in range(_DRAWS if named <= _MOST_CLUSTERS else 1):
        unnamed = k_means(far, far[draw * count : (draw + 1) * count], _ROUNDS)
        cosines = features @ np.vstack([centres, unnamed]).T
        for _ in range(_ROUNDS):
            memberships = space.spread(softmax(_SHARPNESS * standardise(cosines), axis=1)) ** 2
            memberships[core] = 0
            memberships[core, hosts[core]] = 1
            cosines = space.centroid_cosines(memberships)
        yield memberships / memberships.sum(axis=1, keepdims=True)


def _chance_of_lone_category(material: Material, space: Space) -> Floats:
    """With no rival to compare with: is a document nearer the clear cases than the rest are?"""
    clear = material.mentions[:, 0].copy()
    if material.embeddings:
        clear |= material.embeddings.documents @ material.embeddings.names[0] > _NAMES_TOPIC
    clear[: len(material.examples)] = material.examples[:, 0]
    chance = clear.astype(np.float32)[:, None]
    if clear.any() and not clear.all():
        nearness = space.spread(space.centroid_cosines(chance * space.spread(chance) ** 2))
        yes, no = np.median(nearness[clear]), np.median(nearness[~clear])
        if yes > no:
            chance = expit(8 * ((nearness - no) / (yes - no) - _WAY_TO_YES))
    return chance[:, 0]
