"""Harder lists and corpora, made from a given one."""

from dataclasses import replace

import numpy as np

from benchmarks.corpora import Corpus

ABSENT = ("cooking", "gardening", "astrology")
_SKEW = 20


def with_absent_names(corpus: Corpus) -> Corpus:
    return replace(corpus, categories=[*corpus.categories, *({"name": each} for each in ABSENT)])


def with_half_the_names(corpus: Corpus) -> Corpus:
    return replace(corpus, categories=corpus.categories[::2])


def with_one_name(corpus: Corpus) -> Corpus:
    """That of the second largest category, and at most 4,000 documents."""
    sizes = corpus.documents["labels"].explode().value_counts()
    ranked = [id_ for id_ in sizes.index if id_ in corpus.topics]
    kept = corpus.categories[corpus.ids.index(ranked[1])]
    return replace(corpus, categories=[kept], documents=corpus.documents[:4_000])


def skewed(corpus: Corpus) -> Corpus:
    """Each category keeps a share of its documents, from all of them down to one in twenty."""
    random = np.random.default_rng(0)
    shares = np.geomspace(1, 1 / _SKEW, len(corpus.ids))
    kept = dict(zip(random.permutation(corpus.ids), shares, strict=True))
    odds = [kept[labels[0]] if len(labels) else 0 for labels in corpus.documents["labels"]]
    return replace(corpus, documents=corpus.documents[random.random(len(odds)) < odds])


def with_few_documents(corpus: Corpus, count: int, draw: int, split: str) -> Corpus:
    """All of them are put in `split`. Those for `train` are `train` rows."""
    labelled = corpus.documents[corpus.documents["labels"].map(len) > 0]
    labelled = labelled[labelled["split"] == split] if split == "train" else labelled
    return replace(corpus, documents=labelled[draw * count :][:count].assign(split=split))
