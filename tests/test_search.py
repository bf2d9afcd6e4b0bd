import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore.context.bm25 import EmbeddedEngine, stored_length
from cpcore.context.query import Query

WORDS = st.sampled_from(["zab", "zeb", "zib", "zob"])
CLAUSE = st.sets(WORDS, min_size=1).map(lambda words: tuple(f"{word}/n" for word in sorted(words)))


def search(analyser, texts, query, limit=100):
    engine = EmbeddedEngine.from_tables(EmbeddedEngine.index(analyser.analyse(texts)).to_tables())
    return engine.search([query], limit)[0].tolist()


def test_a_hit_needs_a_seed_and_a_context_word_and_nothing_excluded(analyser):
    texts = ["space", "moon", "space moon", "rocket planet", "space moon disk"]
    query = Query(("space/n", "rocket/n"), (("moon/n", "planet/n"),), excluded=("disk/n",))
    assert sorted(search(analyser, texts, query)) == [2, 3]


def test_ties_go_to_the_earlier_document_and_unknown_terms_find_nothing(analyser):
    assert search(analyser, ["moon"] * 5, Query(("moon/n",)), limit=3) == [0, 1, 2]
    assert search(analyser, ["moon"], Query(("sun/n",))) == []


def test_lengths_are_rounded_as_lucene_rounds_them():
    lengths = np.array([0, 23, 39, 40, 41, 42, 56, 59, 60, 1_000])
    assert stored_length(lengths).tolist() == [0, 23, 39, 40, 40, 42, 56, 56, 60, 984]


def test_lengths_that_round_alike_tie(analyser):
    texts = ["moon " + "zab " * 40, "moon " + "zab " * 39, "moon " + "zab " * 38]
    assert search(analyser, texts, Query(("moon/n",))) == [2, 0, 1]


@given(st.lists(st.lists(WORDS, max_size=20), min_size=1, max_size=12), CLAUSE)
def test_ranking_follows_the_bm25_formula(analyser, documents, seeds):
    written = [words for words in documents if words]

    def score(words):
        total = 0
        for word in {seed[:-2] for seed in seeds} & set(words):
            holders = sum(word in other for other in written)
            idf = math.log(1 + (len(written) - holders + 0.5) / (holders + 0.5))
            relative_length = len(words) * len(written) / sum(map(len, written))
            total += idf / (1 + 1.2 * (0.25 + 0.75 * relative_length) / words.count(word))
        return total

    hits = search(analyser, list(map(" ".join, documents)), Query(seeds))
    expected = sorted(filter(None, map(score, documents)), reverse=True)
    assert [score(documents[hit]) for hit in hits] == pytest.approx(expected, rel=1e-5)
