"""Categories that a list may lack: clusters of the texts that no name accounts for."""

from dataclasses import dataclass

import numpy as np

from cpcore.cores import blocks, on_all_cores
from cpcore.generality.clusters import Likeness, find_clusters
from cpcore.generality.reading import Reading
from cpcore.generality.summaries import Cluster, describe, rows_by_cluster
from cpcore.text.arrays import Flags, Floats, Integers, unit_rows

_NEIGHBOURS = 15
_DOUBTED = 0.08  # the share of labelled texts that are looked at again
_SWOLLEN = 1.9
_RELATED = 0.1  # the cosine from which two clusters under one host are one topic
_MOST, _SMALLEST = 8, 5
_ROWS = 250  # of a block of work


@dataclass(frozen=True)
class Labelling:
    """The texts of a missing topic mostly go to one near category, here called its host."""

    features: Floats  # centred unit vectors
    hosts: Integers  # each text's top category
    fit: Floats  # how near the text is to it
    unlabelled: Flags


def suggest(reading: Reading, vectors: Floats | None, labelling: Labelling) -> list[Cluster]:
    """The largest first. Their names set them apart from all the other texts."""
    if len(rows := _doubted(labelling)) < _SMALLEST:
        return []
    likeness = Likeness(reading.tfidf[rows], None if vectors is None else vectors[rows])
    clusters = [rows[own] for own in rows_by_cluster(find_clusters(likeness))]
    topics = sorted(_by_host(clusters, labelling), key=len, reverse=True)
    topics = [own for own in topics if len(own) >= _SMALLEST][:_MOST]
    described = describe(reading, Likeness(reading.tfidf, vectors), topics)
    return [each for each in described if each.phrases]


def _doubted(labelling: Labelling) -> Integers:
    """The unlabelled texts, and the neighbourhoods that fit their hosts worst."""
    features, hosts = labelling.features, labelling.hosts
    count = min(_NEIGHBOURS, len(hosts))

    def nearest(rows: slice) -> Integers:
        return np.argpartition(features[rows] @ features.T, -count, axis=1)[:, -count:].copy()

    neighbours = np.vstack(on_all_cores(nearest, blocks(len(features), _ROWS)))
    sizes = np.bincount(hosts)
    swelling = np.log(sizes[hosts] / np.median(sizes[sizes > 0]))
    # In a long tail, the largest categories are far larger than any missing topic makes one.
    swelling /= max(swelling.max(), 1)
    fit, swelling = (
        each[neighbours].mean(axis=1)[neighbours].mean(axis=1) for each in (labelling.fit, swelling)
    )
    doubt = (fit.mean() - fit) / (fit.std() + 1e-9) + _SWOLLEN * swelling
    return np.flatnonzero(labelling.unlabelled | (doubt > np.quantile(doubt, 1 - _DOUBTED)))


def _by_host(clusters: list[Integers], labelling: Labelling) -> list[Integers]:
    """Join a host's related clusters. Only the texts of a cluster's main host are kept."""
    topics: list[tuple[int, Integers]] = []
    for rows in clusters:
        host = int(np.bincount(labelling.hosts[rows]).argmax())
        rows = rows[(labelling.hosts[rows] == host) | labelling.unlabelled[rows]]
        for number, (own, members) in enumerate(topics):
            if own == host and _cosine(labelling.features, rows, members) > _RELATED:
                topics[number] = host, np.union1d(members, rows)
                break
        else:
            topics.append((host, rows))
    return [members for _, members in topics]


def _cosine(features: Floats, *groups: Integers) -> float:
    first, second = unit_rows(np.array([features[rows].mean(axis=0) for rows in groups]))
    return float(first @ second)
