"""Runs that earlier versions saved. Their texts are model-written, from a few lists of words."""

from pathlib import Path

import pandas as pd
import pytest

from cpcore import NameClassifier
from cpcore.model.storage import FORMAT
from tests.conftest import cpcore

SAVED = Path(__file__).with_name("saved")
RUNS = sorted(path.parent for path in SAVED.glob("format-*/*/model"))


def test_the_current_format_has_a_saved_run_of_each_preset():
    presets = {run.name for run in RUNS if run.parent.name == f"format-{FORMAT}"}
    assert presets == {"default", "lexical", "paper"}


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_a_saved_model_gives_its_saved_results(run, tmp_path):
    texts, saved = run.parent / "texts.csv", pd.read_parquet(run / "predictions.parquet")
    cpcore("predict", run / "model", texts, "--out", now := tmp_path / "now.parquet")
    assert f"0 of {len(saved)} documents moved" in cpcore("diff", run, now).out
    # The encoder rounds differently on other processors.
    assert pd.read_parquet(now)["score"].tolist() == pytest.approx(
        saved["score"].tolist(), abs=0.05
    )
    assert NameClassifier.load(run / "model").explain("a hockey game").matches
