"""Behaviour on research corpora, which are not part of the project."""

import json
import subprocess
import sys
from collections import ChainMap

import pandas as pd
import pytest

from benchmarks import measures
from benchmarks.corpora import Corpus
from benchmarks.variants import ABSENT
from cpcore import NameClassifier
from cpcore.categories.category import load_categories
from tests.conftest import ROOT, cpcore, run

BOOTSTRAPPED = ["lexical", pytest.param("default", marks=pytest.mark.slow)]


def corpus(shared, name):
    frame = pd.read_parquet(shared / name / "documents.parquet")
    return frame, frame[frame["split"] == "test"]


@pytest.fixture(scope="module", params=BOOTSTRAPPED)
def newsgroups(request, shared, tmp_path_factory):
    out, folder = tmp_path_factory.mktemp("newsgroups"), shared / "newsgroups"
    run(
        folder / "documents.parquet",
        out,
        "--preset",
        request.param,
        categories=folder / "categories.yaml",
    )
    return out


def test_newsgroups_meets_its_floor(shared, newsgroups):
    _, test = corpus(shared, "newsgroups")
    best = pd.read_parquet(newsgroups / "predictions.parquet")["best"][test.index]
    floor = {"default": 0.77, "lexical": 0.72}[NameClassifier.load(newsgroups / "model").preset]
    assert (best == test["labels"].str[0]).mean() >= floor


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("I ran out of space on my hard disk.", "rejected"),
        ("There is not enough free space on the disk to install the program.", "rejected"),
        ("The shuttle went into space and reached orbit.", "accepted"),
        ("Objects in space follow elliptical orbits.", "accepted"),
    ],
)
def test_space_is_judged_by_its_context(newsgroups, text, verdict):
    found = json.loads(cpcore("explain", newsgroups / "model", text, "--json").out)
    [space] = [match for match in found["matches"] if match["term"] == "space"]
    assert (space["category"], space["verdict"], space["sentence"]) == ("sci.space", verdict, text)
    assert (found["label"] == "sci.space") == (verdict == "accepted")
    assert verdict in cpcore("explain", newsgroups / "model", text).out


@pytest.mark.parametrize("preset", BOOTSTRAPPED)
def test_a_long_tail_does_not_collapse(shared, preset):
    frame, test = corpus(shared, "reuters90")
    model = NameClassifier(shared / "reuters90/categories.yaml", preset=preset).fit(frame)
    labels = model.predict(test)
    right = [label for label, gold in zip(labels, test["labels"], strict=True) if label in gold]
    assert len(right) / len(test) >= 0.74
    assert len(set(right)) >= 45


def test_lexical_meets_its_floor(shared):
    frame, test = corpus(shared, "reuters10")
    model = NameClassifier(shared / "reuters10/categories.yaml", preset="lexical").fit(frame)
    assert model.score(test, test["labels"]) >= 0.92


@pytest.mark.parametrize(("name", "floor"), [("reuters10", 0.84), ("newsgroups", 0.56)])
def test_paper_meets_its_floor(shared, name, floor):
    frame, test = corpus(shared, name)
    model = NameClassifier(shared / name / "categories.paper.yaml", preset="paper")
    labels = model.fit(frame.drop(test.index)).predict(test)
    right = sum(label in gold for label, gold in zip(labels, test["labels"], strict=True))
    assert 2 * right / ((labels != "").sum() + test["labels"].map(len).sum()) >= floor


def test_a_folder_of_posts_as_distributed(shared, tmp_path):
    (names := tmp_path / "names.txt").write_text("hockey\nmedicine\nouter space\n")
    posts = tmp_path / "posts.csv"
    cpcore("reproduce", "corpus", shared / "originals/20news-bydate-train", "--out", posts)
    run(posts, tmp_path / "out", categories=names)
    table = pd.read_parquet(tmp_path / "out/predictions.parquet")
    groups = {"rec.sport.hockey": "hockey", "sci.med": "medicine", "sci.space": "outer space"}
    assert (table["id"].str.split("/").str[0].map(groups) == table["label"]).mean() > 0.85


def test_the_benchmark_prints_each_tool_beside_the_peer(shared):
    command = [sys.executable, "-m", "benchmarks.compare", shared / "sib200-en"]
    printed = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    peer, default = (
        [cell.strip() for cell in line.split("|")] for line in printed.splitlines()[2:]
    )
    assert (peer[2], default[2]) == ("nearest name", "`default`")
    assert float(default[3]) >= 77 > float(peer[3]) > 60


@pytest.mark.slow
def test_absent_names_take_almost_nothing_and_a_rare_category_survives(shared):
    frame, _ = corpus(shared, "agnews")
    listed = [*load_categories(shared / "agnews/categories.yaml"), *ABSENT]
    model = NameClassifier(listed).fit(frame)
    assert model.model_.about.unsupported == tuple(sorted(ABSENT))
    assert model.classify(frame)["best"].isin(ABSENT).mean() < 0.02
    assert model.score(frame, frame["labels"]) > 0.85
    gold = frame["labels"].str[0]
    lopsided = pd.concat([frame[gold == "Sports"][:19], frame[gold == "World"]])
    labels = (
        NameClassifier({"Sports": "sports", "World": "world politics"})
        .fit(lopsided)
        .predict(lopsided)
    )
    assert (labels[:19] == "Sports").sum() >= 10
    assert (labels[19:] == "World").mean() > 0.9


def figures(shared, tmp_path, name, measure):
    return ChainMap(*measure(Corpus.read(shared / name, str(tmp_path), seed=0)))


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("review_sentiment", 0.85),
        ("trec", 0.38),
        pytest.param("huffpost", 0.4, marks=pytest.mark.slow),
        pytest.param("osha", 0.52, marks=pytest.mark.slow),
        ("sib200-de", 0.77),
    ],
)
def test_real_lists_meet_their_floors_from_the_names_alone(shared, tmp_path, name, floor):
    found = figures(shared, tmp_path, name, measures.names_alone)
    assert found["cpcore"] >= max(floor, found["Nearest name"])
    assert found["Lost by scoring `label`"] <= 0.04


def test_answers_pay_more_than_in_a_supervised_model(shared, tmp_path):
    found = figures(shared, tmp_path, "trec", measures.answers)
    for count, floor in ((20, 0.48), (100, 0.66), (300, 0.77)):
        assert found[f"{count}: cpcore"] >= max(floor, found[f"{count}: logistic regression"])


@pytest.mark.slow
def test_out_of_scope_text_scores_low_and_gets_no_label(shared, tmp_path):
    found = figures(shared, tmp_path, "clinc150", measures.names_alone)
    assert found["out-of-scope AUROC"] >= 0.94
    assert found["out-of-scope rows with no label"] >= 0.58


@pytest.mark.slow
def test_the_accuracy_benchmark_prints_its_tables(shared):
    command = [sys.executable, "-m", "benchmarks.accuracy", shared, "--only", "harder"]
    command += ["--corpora", "sib200-en"]
    printed = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    rows = (line.split("|") for line in printed.strip().splitlines()[2:])
    found = {row[1].strip(): float(row[2]) for row in rows}
    assert found["Three absent names: cpcore"] > found["Three absent names: nearest name"] + 5
    assert found["Half the names: out-of-scope AUROC"] >= 75
