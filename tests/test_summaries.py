import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.summaries import mean_ari, picked_rouge, with_rouge
from cpcore import CpcoreError, summarize
from cpcore.generality import clusters, naming, summaries
from cpcore.text import senta
from tests.conftest import PRESETS, cpcore

CATS = [
    "The jaguar is a big cat of the rainforest.",
    "A jaguar, the big cat, hunts caimans along rainforest rivers at dusk.",
    "Poachers threaten the jaguar, a spotted big cat, in the rainforest of Brazil.",
    "Cameras filmed a young jaguar cat climbing a rainforest tree.",
]
CARS = [
    "Jaguar unveils an electric luxury sedan with a quiet engine.",
    "Used Jaguar luxury sedan for sale, engine rebuilt.",
    "Our dealer services every Jaguar sedan and its engine.",
]
TEXTS = [*CATS, *CARS, "Onion soup needs butter.", ""]


@pytest.mark.parametrize("preset", ["default", "lexical"])
def test_clusters_have_labels_and_the_most_general_text_sums_one_up(preset):
    found = summarize(TEXTS, query="jaguar", preset=preset)
    assert found["cluster"].fillna("").tolist() == [*"1111222", "", ""]
    assert found["is_summary"].tolist()[:4] == [True, False, False, False]
    assert found.groupby("cluster")["is_summary"].sum().tolist() == [1, 1]
    assert found["cluster_label"][0] == "big cat"


def test_a_label_is_neither_the_query_nor_banned():
    frame = pd.DataFrame({"text": TEXTS, "query": "Jaguars"})
    found = summarize(frame, group_column="query", banned=["cats", "SEDAN"], preset="lexical")
    assert set(found["cluster_label"].dropna()) == {"rainforest", "engine"}


@given(st.permutations(range(len(TEXTS) + 1)), st.sampled_from(["lexical", "paper"]))
def test_the_order_of_the_input_changes_nothing(order, preset):
    frame = pd.DataFrame({"text": [*TEXTS, CATS[0]], "id": list("abcdefghij")})
    assert (
        summarize(frame.iloc[order], preset=preset)
        .sort_index()
        .equals(summarize(frame, preset=preset))
    )


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("texts", "expected", "picked"),
    [
        ([], [], 0),
        (["", None], ["", ""], 0),
        (["one text"], ["1"], 1),
        (["same words"] * 3, ["1"] * 3, 1),
        (["the", "?!", "the"], ["1", "", "1"], 1),
    ],
)
def test_degenerate_groups_have_defined_results(preset, texts, expected, picked):
    found = summarize(texts, preset=preset)
    assert (found["cluster"].fillna("").tolist(), found["is_summary"].sum()) == (expected, picked)
    assert found["cluster_label"].isna().equals(found["cluster"].isna())


def test_the_users_clusters_are_kept_even_of_one_text():
    frame = pd.DataFrame({"text": TEXTS, "Mine": [*"aaaa", "007", "007", "b", None, "a"]})
    found = summarize(frame, cluster_column="mine", preset="lexical")
    assert found["cluster"].fillna("").tolist() == frame["Mine"].fillna("").tolist()
    assert found.groupby("cluster")["is_summary"].sum().tolist() == [1, 1, 1]
    assert found["cluster_label"].nunique() == 3


def test_another_language_is_clustered_by_its_stems_or_by_the_multilingual_encoder():
    texts = [
        "Die Katzen jagen in dem Garten und sie sind schnell",
        "Eine Katze ist auf der Mauer und will nicht in den Garten",
        "Der Zug ist mit einer Verspätung von einer Stunde in dem Bahnhof",
        "Die Verspätungen sind für den Bahnhof ein Problem",
    ]
    for preset in ("lexical", "default"):
        found = summarize(texts, preset=preset)["cluster"]
        assert found[0] == found[1] != found[2] == found[3]


def test_texts_past_the_sample_join_its_clusters_and_a_huge_group_is_refused(monkeypatch):
    monkeypatch.setattr(clusters, "MOST_CLUSTERED", 30)
    texts = [f"{words} {number}" for number in range(50) for words in ("red wine", "fast car")]
    found = summarize(texts, preset="lexical")["cluster"]
    assert (found[::2].nunique(dropna=False), found[1::2].nunique(dropna=False)) == (1, 1)
    monkeypatch.setattr(summaries, "MAX_GROUP", 99)
    with pytest.raises(CpcoreError, match="limit is 99"):
        summarize(texts)


def test_a_group_with_more_words_than_senta_takes_is_labelled_from_every_cluster(monkeypatch):
    monkeypatch.setattr(senta, "MAX_TOKENS", 200)
    monkeypatch.setattr(naming, "_MOST_WORDS", 200)
    kinds = ["red wine"] * 300 + ["fast car"] * 200 + ["soup"]
    frame = pd.DataFrame({"text": [f"{n} {kind}" for n, kind in enumerate(kinds)], "kind": kinds})
    found = summarize(frame, cluster_column="kind", preset="lexical")
    assert found["cluster_label"].tolist() == kinds


def test_the_command_writes_the_table_and_a_page_in_which_text_stays_text(tmp_path):
    frame = pd.DataFrame({"text": [*TEXTS, "<script>alert(1)</script>"], "query": "<i>jaguar"})
    frame.to_csv(path := tmp_path / "hits.csv")
    out, page = tmp_path / "out.parquet", tmp_path / "page.html"
    outcome = cpcore("summarize", path, "--out", out, "--group-column", "query", "--html", page)
    assert "7 of 10 texts are in 2 clusters" in outcome.out
    assert pd.read_parquet(out).equals(summarize(frame, group_column="query"))
    assert CATS[0] in page.read_text()
    assert "<script>alert" not in page.read_text()
    assert cpcore("summarize", path, "--out", path).code == 2


@pytest.mark.parametrize(("preset", "floor"), [("default", 0.55), ("lexical", 0.5)])
def test_the_floors_on_search_results(shared, preset, floor):
    snippets = pd.read_parquet(shared / "ambient/snippets.parquet")[:800]
    assert mean_ari(snippets, summarize(snippets, group_column="query", preset=preset)) > floor
    scored = with_rouge(snippets)
    assert picked_rouge(scored, preset) > scored.groupby("subtopic")["rouge"].mean().mean()
