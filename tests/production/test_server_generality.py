"""Counts and summaries from a real index."""

import json

import pandas as pd

from cpcore.generality.counts import CorpusCounts
from cpcore.generality.index_counts import IndexCounts
from tests.conftest import cpcore
from tests.test_summaries import TEXTS


def test_hit_counts_are_the_corpus_counts(server, search, index):
    texts = [" ".join(f"w{word}" for word in range(1, 120) if word % n == 0) for n in range(1, 9)]
    search.create(index, {str(number): {"text": text} for number, text in enumerate(texts)})
    terms = [*(f"w{word}" for word in range(1, 120)), "w2 _ w3", "unseen", "OR", '"*']
    found = IndexCounts(server, index, ["text"], {"match_all": {}}).of(terms, terms[55:])
    expected = CorpusCounts.count([texts]).of(terms, terms[55:])
    assert found.documents == 8
    assert all(
        (getattr(found, name) == getattr(expected, name)).all() for name in ("x", "y", "both")
    )


def test_a_querys_hits_are_summed_up_and_an_index_is_a_background(search, index, tmp_path):
    search.create(
        index, {str(number): {"text": text} for number, text in enumerate(TEXTS)}, shards=1
    )
    url, out = f"opensearch+{search.url}/{index}", tmp_path / "out.parquet"
    cpcore("summarize", url, "--query", "text:jaguar", "--preset", "lexical", "--out", out)
    found = pd.read_parquet(out)
    assert sorted(found.groupby("cluster")["id"].apply("".join)) == ["0123", "456"]
    assert "jaguar" not in set(found["cluster_label"].str.lower())
    cpcore("summarize", url, "--query", "jaguar sedan", "--top", 3, "--out", out)
    assert set(pd.read_parquet(out)["id"]) == set("456")
    arguments = ("sedan", "jaguar", "--measure", "conditional", "--background", url, "--json")
    verdict = json.loads(cpcore("entails", *arguments).out)
    assert (verdict["score"], verdict["reverse_score"]) == (1, 3 / 7)
