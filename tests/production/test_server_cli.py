"""The command line with a server as its source, its engine and its sink."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from cpcore.categories.category import load_categories
from cpcore.elastic.client import Server
from cpcore.io.documents import FileSource
from cpcore.pipeline.graph import stages_for
from cpcore.pipeline.job import Job
from cpcore.pipeline.runner import advance
from cpcore.pipeline.store import Store
from cpcore.spec.settings import Preset, Settings
from tests.conftest import contents, cpcore, run
from tests.production.proxy import refuse


@pytest.fixture
def glosses(search, index, frame):
    search.create(index, frame.set_index("id").to_dict("index"))
    return index


def test_run_gives_the_files_result_from_an_index_and_writes_it_back(
    proxy, search, glosses, runs, tmp_path
):
    proxy.on("_msearch", refuse(429))
    options = ["--preset", "lexical", "--engine", proxy.cli_url(), "--sink", "source"]
    assert "1,200 written" in run(proxy.cli_url(glosses), tmp_path, *options).out
    assert contents(tmp_path / "model") == contents(runs["lexical"] / "model")
    expected = pd.read_parquet(runs["lexical"] / "predictions.parquet").set_index("id")
    found = {id_: each["cpcore"] for id_, each in search.sources(glosses).items()}
    assert {id_: each["score"] for id_, each in found.items()} == expected["score"].to_dict()
    assert {id_: each["best"] for id_, each in found.items()} == expected["best"].to_dict()
    assert any("_msearch" in request.path for request in proxy.requests)
    assert search("GET", "cpcore-terms-*") == {}
    assert "1,200 unchanged" in run(proxy.cli_url(glosses), tmp_path, *options).out
    gold = cpcore("evaluate", tmp_path / "predictions.parquet", proxy.cli_url(glosses), "--json")
    assert json.loads(gold.out)["documents"] == 1_200


def test_predict_streams_between_files_and_indices(
    proxy, search, glosses, documents, runs, tmp_path
):
    model, out = runs["lexical"] / "model", tmp_path / "out.parquet"
    options = ["--out", out, "--sink", proxy.cli_url(own := f"labels-{glosses}")]
    assert "1,200 written" in cpcore("predict", model, documents, *options).out
    some = cpcore("predict", model, proxy.cli_url(glosses), "--query", "labels:food", *options)
    food = len(pd.read_parquet(out))
    assert 0 < food < 1_200
    assert f"{food} unchanged" in some.out
    assert len(search.hits(own)) == 1_200
    none = cpcore("predict", model, proxy.cli_url(glosses), "--query", "labels:none", *options)
    assert (none.code, len(pd.read_parquet(out))) == (0, 0)


@pytest.mark.parametrize(
    "corpus", ["reuters10", pytest.param("newsgroups", marks=pytest.mark.slow)]
)
def test_both_engines_harvest_the_same_examples(search, shared, corpus, tmp_path):
    job = Job(
        FileSource(shared / corpus / "documents.parquet"),
        load_categories(shared / corpus / "categories.yaml"),
        Settings(Preset.PAPER),
    )
    stages, store = stages_for(Preset.PAPER, "harvest"), Store(str(tmp_path))
    embedded, served = (
        advance(each, store, stages, 1)["harvest"]
        for each in (job, replace(job, engine=Server(search.address)))
    )
    assert embedded.folder.url != served.folder.url
    assert len(embedded.table("examples")) > 50
    rows = zip(*(each.table("examples").to_pylist() for each in (served, embedded)), strict=True)
    pairs = [({*a["documents"]}, {*b["documents"]}) for a, b in rows if a != b]
    assert all(first == second for first, second in pairs)
    # OpenSearch 2 multiplies each score by 2.2, and the rounding can then reorder a near tie.
    assert not pairs or search.connect("").version.startswith("2.")
