import shutil
import subprocess
import sys
import time
from dataclasses import replace

import fsspec
import pandas as pd
import pytest

from cpcore.categories.category import load_categories
from cpcore.io.documents import FileSource, MemorySource
from cpcore.io.examples import Example
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.graph import STAGES, stages_for
from cpcore.pipeline.job import Job, Shard
from cpcore.pipeline.recipe import Recipe
from cpcore.pipeline.runner import run_shard, run_stages, stage_function, stage_key
from cpcore.pipeline.store import Store
from cpcore.spec.settings import Limits, Preset, Settings
from cpcore.spec.sources import SourceSpec
from cpcore.spec.wordnet_folder import wordnet_folder
from cpcore_airflow.commands import run as dag_run
from tests.conftest import CATEGORIES, PRESETS, contents, run


@pytest.fixture
def job(documents):
    return Job(FileSource(documents), load_categories(CATEGORIES), Settings())


@pytest.fixture
def work(runs, tmp_path):
    return shutil.copytree(runs["default"] / "work", tmp_path / "work")


def stages_run(job, work):
    ran = set()
    run_stages(job, Store(str(work)), "report", 2, lambda stage, done: done and ran.add(stage.name))
    return ran


def test_each_stage_has_a_function_and_follows_its_inputs():
    names = [stage.name for stage in STAGES]
    assert names == [stage_function(stage).__name__ for stage in STAGES]
    assert all(set(stage.inputs) <= set(names[:at]) for at, stage in enumerate(STAGES))


@pytest.mark.parametrize("preset", PRESETS)
def test_each_stage_needs_only_the_inputs_that_it_declares(job, runs, preset, tmp_path):
    """As on a worker that shares nothing but the store."""
    job = replace(job, settings=Settings(preset))
    whole = run_stages(job, Store(str(runs[preset] / "work")), "report")
    store = Store(str(tmp_path))
    for stage in stages_for(preset):
        given = Artifacts(job)
        given.finished = {name: whole[name] for name in stage.inputs if name in whole.finished}
        key, count = stage_key(stage, given), 2 if stage.sharded else 1
        for number in range(count):
            run_shard(stage, key, Shard(number, count), given, store)
        assert store.finish(key, count).digest == whole[stage.name].digest, stage.name


def test_a_rerun_runs_nothing(job, work):
    assert stages_run(job, work) == set()


def test_new_categories_reuse_the_analysis_and_the_encoding(job, work):
    ran = stages_run(replace(job, categories=load_categories(["birds", "trees"])), work)
    assert {"rules", "harvest", "judge", "learn", "predict"} <= ran
    assert not ran & {"ingest", "analyser", "sample", "analyse", "index", "encode"}


def test_reordered_documents_reuse_the_fit(job, frame, work):
    reordered = MemorySource(frame["text"].tolist()[::-1])
    ran = stages_run(replace(job, documents=reordered), work)
    assert ran == {"ingest", "analyser", "sample", "predict", "report"}


def test_new_answers_reuse_the_vectors_the_first_step_and_the_judge(job, frame, work):
    examples = (Example(frame["text"][0], ("plant",)), Example("a text of my own", ()))
    ran = stages_run(replace(job, examples=examples), work)
    assert ran == {"vocabulary", "learn", "model", "predict", "report"}


def test_an_edited_file_or_a_new_seed_is_never_served_stale_work(job, frame, work, tmp_path):
    frame.to_parquet(path := tmp_path / "in.parquet")
    job = replace(job, documents=FileSource(path))
    stages_run(job, work)
    frame.assign(text=frame["text"].str.replace("tree", "shrub")).to_parquet(path)
    assert {"ingest", "analyse", "encode", "model"} <= stages_run(job, work)
    assert {"sample", "harvest", "model"} <= stages_run(
        replace(job, settings=Settings(seed=1)), work
    )


def test_a_failure_stops_the_stage_that_runs_aside(job, tmp_path):
    def listen(stage, _done):
        if stage.name == "analyse":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_stages(job, Store(str(tmp_path)), "model", 64, listen)
    assert len(list(tmp_path.glob("encode/*/*.json"))) < 32


def test_a_failure_aside_is_the_runs_own(job, work):
    def listen(stage, _done):
        if stage.aside:
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        run_stages(job, Store(str(work)), "model", 2, listen)


def test_a_lost_or_cut_part_is_made_again(job, work):
    next(work.glob("index/*/postings*")).unlink()
    next(work.glob("priors/*/rules*")).write_bytes(b"PAR1")
    assert stages_run(job, work) == {"index", "priors"}


def test_a_killed_run_resumes_from_its_finished_shards(runs, documents, tmp_path):
    arguments = ["run", documents, "--categories", CATEGORIES, "--out", tmp_path, "--shards", "8"]
    with subprocess.Popen([sys.executable, "-m", "cpcore", *arguments]) as process:
        while not (receipts := list(tmp_path.glob("work/encode/*/0000-of-0008.json"))):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert contents(tmp_path) == {}
    written = receipts[0].stat().st_mtime_ns
    log = run(documents, tmp_path, "--shards", 8).err
    assert [line.split()[-1] for line in log.splitlines() if "Sample" in line] == ["reused"]
    assert [line.split()[-1] for line in log.splitlines() if "Encode" in line] == ["s"]
    assert receipts[0].stat().st_mtime_ns == written
    assert contents(tmp_path) == contents(runs["default"])


def test_the_work_folder_can_be_any_fsspec_url(runs, documents, tmp_path):
    run(documents, tmp_path, "--preset", "paper", "--work-dir", "memory://work")
    assert fsspec.filesystem("memory").glob("/work/model/*/manifest.json")
    assert not (tmp_path / "work").exists()
    assert contents(tmp_path) == contents(runs["paper"])


def test_a_users_wordnet_folder_is_read(runs, documents, tmp_path):
    folder = shutil.copytree(wordnet_folder(), tmp_path / "dict")
    with (folder / "noun.exc").open("a") as exceptions:
        exceptions.write("zorbs animal\n")
    run(documents, tmp_path / "out", "--preset", "paper", "--wordnet", folder)
    forms = pd.read_parquet(tmp_path / "out/model/analyser_forms.parquet").set_index("form")
    assert forms["term"]["zorbs"] == "animal/n"


def test_the_fit_is_capped_and_every_document_is_still_labelled_in_order(job, frame, tmp_path):
    texts = [f"{text} ({copy})" for copy in range(8) for text in frame["text"]]
    limits = Limits(documents=900, teacher_documents=500)
    capped = Job(MemorySource(texts), job.categories, Settings(Preset.LEXICAL, limits=limits))
    given = run_stages(capped, Store(str(tmp_path)), "predict", shards=2)
    assert len(given.texts) == 900
    assert given["evidence"].table("evidence")["document"].to_numpy().max() < 500
    batches = list(given["predict"].batches("predictions"))
    assert len(batches) > 2
    ids = [id_ for batch in batches for id_ in batch["id"].to_pylist()]
    assert ids == list(map(str, range(len(texts))))


def test_a_dag_run_clears_no_artifact_that_an_overlapping_run_needs(frame, tmp_path):
    def start(path):
        recipe = Recipe(str(CATEGORIES), Settings(Preset.PAPER))
        return dag_run.start(SourceSpec(path=str(path)), recipe, None, 1, out, None, None)[0]

    out = str(tmp_path / "out")
    frame[:100].to_parquet(few := tmp_path / "few.parquet")
    frame[:150].to_parquet(more := tmp_path / "more.parquet")
    first, second = start(few), start(more)
    dag_run.publish(first, None)
    dag_run.publish(second, None)
    assert len(list((tmp_path / "out/work/ingest").iterdir())) == 1
    assert "150 documents" in (tmp_path / "out/report.html").read_text()
