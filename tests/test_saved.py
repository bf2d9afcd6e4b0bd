"""Runs that earlier versions saved. Their texts are model-written, from a few lists of words."""

import json
import re
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from cpcore import NameClassifier
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.model.fitted import About
from cpcore.model.migrations import MIGRATIONS
from cpcore.model.storage import FORMAT
from tests.conftest import cpcore, run

SAVED = Path(__file__).with_name("saved")
RUNS = sorted(path.parent for path in SAVED.glob("format-*/*/model"))


def test_a_name_keeps_the_meaning_that_it_had_when_the_model_was_saved():
    about = NameClassifier.load(SAVED / "format-1/paper/model").model_.about
    listed = load_categories(["divers", "Not assigned", "sports"])
    fields = asdict(replace(about, categories=listed))
    tables = MIGRATIONS[1]({"about": pa.table({"json": [json.dumps(fields)]})})
    taxonomy = Taxonomy(About.from_table(tables["about"]).categories)
    assert taxonomy.catch_alls == {"": "divers"}
    assert Taxonomy(listed).catch_alls == {"": "Not assigned"}


def test_a_run_replaces_the_results_of_an_earlier_format(tmp_path):
    out = shutil.copytree(SAVED / "format-1/default", tmp_path / "out")
    (names := tmp_path / "names.txt").write_text("sports\ncooking\n")
    run(SAVED / "format-1/texts.csv", out, categories=names)
    assert NameClassifier.load(out / "model").classes_.tolist() == ["cooking", "sports"]


def test_the_current_format_has_a_saved_run_of_each_preset():
    presets = {folder.name for folder in RUNS if folder.parent.name == f"format-{FORMAT}"}
    assert presets == {"default", "lexical", "paper"}


@pytest.mark.parametrize("folder", RUNS, ids=lambda each: f"{each.parent.name}-{each.name}")
def test_a_saved_model_gives_its_saved_results(folder, tmp_path):
    texts, saved = SAVED / "format-1/texts.csv", pd.read_parquet(folder / "predictions.parquet")
    cpcore("predict", folder / "model", texts, "--out", out := tmp_path / "now.parquet")
    now, labels = pd.read_parquet(out), ["best", "label"]
    assert now[labels].equals(saved[labels])
    assert re.search(rf"\b0 of {len(saved)} documents moved", cpcore("diff", folder, out).out)
    # The encoder rounds differently on other processors.
    assert now["score"].tolist() == pytest.approx(saved["score"].tolist(), abs=0.05)
    assert NameClassifier.load(folder / "model").explain("a hockey game").matches
