import json
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cpcore.io.predictions import PREDICTIONS
from tests.conftest import PRESETS, cpcore, run


@pytest.mark.parametrize("preset", PRESETS)
def test_predictions_keep_their_contract(runs, frame, preset):
    table = pq.read_table(runs[preset] / "predictions.parquet")
    assert table.schema == PREDICTIONS
    assert table["id"].to_pylist() == frame["id"].tolist()
    for row in table.to_pylist():
        assert row["best"] in set(frame["labels"]) or (preset == "paper" and row["best"] is None)
        assert row["label"] in (row["best"], None)
        assert row["labels"] == ([row["label"]] if row["label"] else [])
        assert 0 <= row["score"] <= 1
        assert row["evidence"] or not row["label"]
        assert row["path"] == row["labels"]
        weights = [reason["weight"] for reason in row["evidence"]]
        assert weights == sorted(weights, reverse=True)


@pytest.mark.parametrize(("preset", "floor"), [("default", 0.8), ("lexical", 0.6), ("paper", 0.25)])
def test_the_demo_corpus_is_sorted_well(runs, documents, preset, floor):
    outcome = cpcore("evaluate", runs[preset] / "predictions.parquet", documents, "--json")
    assert json.loads(outcome.out)["accuracy"] > floor


def test_run_closes_with_a_summary_and_the_paths(documents, tmp_path):
    outcome = run(documents, tmp_path, "--preset", "lexical")
    plants = (pd.read_parquet(tmp_path / "predictions.parquet")["label"] == "plant").sum()
    assert ["plant", str(plants)] in [line.split()[:2] for line in outcome.out.splitlines()]
    assert str(tmp_path / "report.html") in outcome.out
    assert "Harvest examples" in outcome.err


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_predict_writes_other_formats_that_evaluate_alike(runs, documents, suffix, tmp_path):
    out = tmp_path / f"new/predictions{suffix}"
    assert cpcore("predict", runs["paper"] / "model", documents, "--out", out).code == 0
    expected = cpcore("evaluate", runs["paper"] / "predictions.parquet", documents)
    assert "Micro-F1" in expected.out
    assert cpcore("evaluate", out, documents) == expected


def test_predict_loads_neither_wordnet_nor_scikit_learn(runs, documents, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "cpcore", "predict"]
    command += [runs["lexical"] / "model", documents, "--out", tmp_path / "p.csv"]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "cpcore.model.predict" in imported
    assert not imported & {"nltk", "sklearn", "onnxruntime", "huggingface_hub"}


def test_explain_prints_markup_and_escape_codes_as_text(runs):
    text = "[/bold] a small \x1b[2J tree of the tropics"
    outcome = cpcore("explain", runs["default"] / "model", text)
    assert "Label: plant" in outcome.out
    assert "[/bold] a small" in outcome.out
    assert "\x1b" not in outcome.out


def test_download_says_where_the_encoder_is():
    outcome = cpcore("download")
    assert (outcome.code, "all-MiniLM-L6-v2" in outcome.out) == (0, True)


def test_the_report_has_counts_and_evidence_and_keeps_names_as_text(documents, tmp_path):
    name = "<script>alert(1)</script> birds"
    (names := tmp_path / "names.txt").write_text(f"{name}\ntrees\n")
    run(documents, tmp_path, "--preset", "lexical", categories=names)
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = lambda text: texts.append(text.strip())
    parser.feed((tmp_path / "report.html").read_text())
    trees = (pd.read_parquet(tmp_path / "predictions.parquet")["label"] == "trees").sum()
    assert tags.count("script") == 2  # The data, and the code that shows it.
    assert {name, f"{trees:,}"} <= set(texts)
