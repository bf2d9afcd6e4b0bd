"""A prediction depends on the text and the model alone; a model on the distinct texts alone."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cpcore import NameClassifier
from tests.conftest import CATEGORIES, contents, cpcore, run

pytestmark = pytest.mark.parametrize(
    "preset", ["default", "paper", pytest.param("lexical", marks=pytest.mark.slow)]
)


def answers(table):
    return table.drop(columns="id").reset_index(drop=True)


@settings(max_examples=15)
@given(rows=st.lists(st.integers(0, 299), min_size=1, max_size=4), noise=st.text())
def test_batch_and_neighbours_change_nothing(models, frame, preset, rows, noise):
    model, texts = models[preset], frame["text"][:300]
    together = model.classify(texts).iloc[rows]
    apart = model.classify([noise, *texts[rows]])[1:]
    pd.testing.assert_frame_equal(answers(together), answers(apart), check_exact=True)


def test_chances_are_the_same_to_the_last_bit_one_text_at_a_time(models, frame, preset):
    model, texts = models[preset], frame["text"][:60]
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    assert (alone == model.predict_proba(texts)).all()


def test_input_order_ids_and_copies_change_nothing(runs, frame, preset, tmp_path):
    shuffled = pd.concat([frame, frame[:50]]).sample(frac=1, random_state=1)
    shuffled.drop(columns="id").to_csv(tmp_path / "in.csv", index=False)
    run(tmp_path / "in.csv", tmp_path / "out", "--preset", preset)
    assert contents(tmp_path / "out/model") == contents(runs[preset] / "model")
    expected = pd.read_parquet(runs[preset] / "predictions.parquet").iloc[shuffled.index]
    assert answers(pd.read_parquet(tmp_path / "out/predictions.parquet")).equals(answers(expected))


def test_category_order_changes_nothing(runs, documents, preset, tmp_path):
    listed = yaml.safe_load(CATEGORIES.read_text())["categories"]
    (reverse := tmp_path / "reverse.yaml").write_text(yaml.safe_dump(listed[::-1]))
    run(documents, tmp_path / "out", "--preset", preset, categories=reverse)
    assert contents(tmp_path / "out") == contents(runs[preset])


@pytest.mark.parametrize("shards", [1, 16])
def test_shard_count_changes_nothing(runs, documents, preset, shards, tmp_path):
    run(documents, tmp_path, "--preset", preset, "--shards", shards)
    assert contents(tmp_path) == contents(runs[preset])


def test_removing_the_gold_labels_changes_only_the_report(runs, frame, preset, tmp_path):
    frame.drop(columns="labels").to_parquet(tmp_path / "in.parquet")
    run(tmp_path / "in.parquet", tmp_path / "out", "--preset", preset)
    differing = contents(tmp_path / "out").items() ^ contents(runs[preset]).items()
    assert {name.name for name, _ in differing} == {"report.html"}


def test_run_is_fit_then_predict(runs, documents, preset, tmp_path):
    model, out = tmp_path / "model", tmp_path / "predictions.parquet"
    cpcore("fit", documents, "--categories", CATEGORIES, "--preset", preset, "--out", model)
    cpcore("predict", model, documents, "--out", out)
    assert contents(model) == contents(runs[preset] / "model")
    assert out.read_bytes() == (runs[preset] / "predictions.parquet").read_bytes()


def test_the_estimator_fits_the_same_model_and_ignores_y(runs, frame, preset, tmp_path):
    NameClassifier(CATEGORIES, preset=preset).fit(frame, frame["labels"]).save(tmp_path)
    assert contents(tmp_path) == contents(runs[preset] / "model")


def test_fit_predict_is_fit_then_predict(models, frame, preset):
    model = NameClassifier(CATEGORIES, preset=preset)
    expected = models[preset].predict(frame).tolist()
    assert model.fit_predict(frame).tolist() == expected
    assert model.predict(frame[:50]).tolist() == expected[:50]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cannot limit the cores here")
def test_another_process_on_one_core_gives_the_same_files(runs, documents, preset, tmp_path):
    one_core = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    command = [sys.executable, "-c", f"{one_core}; import cpcore.__main__", "run", documents]
    command += ["--categories", CATEGORIES, "--preset", preset, "--out", tmp_path]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONHASHSEED": "7"})
    assert contents(tmp_path) == contents(runs[preset])


def test_a_batch_that_is_split_to_save_memory_gives_the_same(models, frame, preset, monkeypatch):
    whole = models[preset].classify(frame[:50])
    monkeypatch.setattr("cpcore.model.predict._MOST_CELLS", 100)
    assert models[preset].classify(frame[:50]).equals(whole)
