"""A job's life, through the functions that its tasks call."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore import NameClassifier
from cpcore.jobs import history
from cpcore.jobs.drift import drift
from cpcore.jobs.registry import Registry
from cpcore.jobs.selection import select_intervals
from cpcore.jobs.stored_models import load_version
from cpcore.spec.errors import GateError, InputError
from cpcore.spec.times import Window, timestamp
from tests.conftest import CATEGORIES
from tests.production.jobs import (
    DAYS,
    FIRST,
    SECOND,
    START,
    dated,
    finish,
    make_job,
    relabel,
    score,
    stored,
    train,
)


@pytest.fixture(scope="module")
def trained(frame, tmp_path_factory):
    """A folder whose store has one live model, and one with a new category that passed its gate."""
    folder = tmp_path_factory.mktemp("job")
    dated(frame).to_parquet(folder / "documents.parquet")
    train(job := make_job(folder))
    more = [{"id": "animal", "name": "animals"}, {"id": "plant", "name": "plants"}, "minerals"]
    train(make_job(folder, categories=more), publish=False)
    new, old = (version.id for version in Registry(job.folder).versions())
    shutil.rmtree(f"{job.folder}/work")
    return folder, old, new


@pytest.fixture
def job(trained, tmp_path):
    shutil.copytree(trained[0], tmp_path, dirs_exist_ok=True)
    return make_job(tmp_path)


@pytest.fixture
def go_live(job, trained):
    registry = Registry(job.folder)
    return lambda: registry.publish(trained[2], "test", registry.live().since)


def test_intervals_hold_each_row_once_with_the_command_lines_answer(job, runs, trained):
    sizes = [score(job, day)[0].documents for day in [*DAYS, FIRST]]
    assert sizes[0] == 0
    assert sizes[1] == sizes[-1] == 24 * 7 + 24
    expected = pd.read_parquet(runs["lexical"] / "predictions.parquet").set_index("id").sort_index()
    found = stored(job).set_index("id").sort_index()
    expected = expected.drop(columns=["out_of_fold", "digest"])
    assert found[expected.columns].equals(expected)
    assert set(found["model"]) == {trained[1]}


@pytest.mark.parametrize(("hours", "shift"), [(6, 0), (24, 5), (48, -24), (48, 0)])
def test_a_new_schedule_or_time_zone_puts_no_row_in_two_partitions(job, frame, hours, shift):
    score(job, FIRST, SECOND)
    starts = [START + timedelta(hours=hour) for hour in range(shift, 96, hours)]
    windows = [Window(start, start + timedelta(hours=hours)) for start in starts]
    for window in windows:
        score(job, window)
    due = dated(frame)[lambda rows: rows["created"] < timestamp(windows[-1].end)]
    assert sorted(stored(job)["id"]) == sorted(due["id"])


def test_a_rerun_reuses_its_model_unless_told_otherwise(job, trained, go_live):
    _, old, new = trained
    score(job, FIRST)
    go_live()
    used = [
        score(job, FIRST, model=each)[0].model for each in ("recorded", "live", "recorded", old)
    ]
    assert used == [old, new, new, old]
    assert stored(job)["id"].is_unique
    assert Registry(job.folder).live().version == new
    with pytest.raises(InputError, match=f"no model version.*{old}"):
        score(job, FIRST, model="../job")


def test_a_late_row_joins_its_own_interval_and_undated_ones_are_counted(job, frame):
    score(job, FIRST, scheduled=True)
    assert [record.name for record in score(job, FIRST, SECOND)] == [SECOND.name]
    extra = {"id": ["late", "never"], "text": "a dog", "created": [timestamp(START), "unknown"]}
    pd.concat([dated(frame), pd.DataFrame(extra)]).to_parquet(job.source.path)
    first, second = score(job, FIRST, SECOND)
    assert (first.name, first.documents, second.undated) == (FIRST.name, 193, 1)
    assert stored(job)["id"].is_unique
    assert history.scheduled_until(job) == FIRST.end


def test_looking_back_keeps_rows_that_the_source_no_longer_has(job, frame, trained, go_live):
    score(job, FIRST)
    earlier = stored(job).set_index("id")
    go_live()
    today = dated(frame).query("id not in @earlier.index")
    extra = {"id": ["late", earlier.index[0]], "text": "a dog", "created": timestamp(START)}
    pd.concat([today, pd.DataFrame(extra)]).to_parquet(job.source.path)
    first, _ = score(job, FIRST, SECOND)
    assert (first.documents, first.model) == (len(earlier) + 1, trained[1])
    found = stored(job).set_index("id")
    assert found.loc[earlier.index[1:]].equals(earlier[1:])
    assert found.loc[extra["id"], "model"].tolist() == [trained[2]] * 2


def test_a_glob_passes_over_the_files_that_tools_leave_beside_the_data(job, frame, tmp_path):
    (tmp_path / "export").mkdir()
    dated(frame).to_parquet(tmp_path / "export/part-0.parquet")
    for name in ("_SUCCESS", ".part-0.parquet.crc"):
        (tmp_path / "export" / name).touch()
    [record] = score(make_job(tmp_path, source={"path": "export/*"}), FIRST)
    assert record.documents == 192


def test_an_id_that_comes_twice_in_an_interval_is_refused(job, frame):
    pd.concat([dated(frame), dated(frame)[:1]]).to_parquet(job.source.path)
    with pytest.raises(InputError, match="duplicate ids"):
        score(job, FIRST)


def test_a_large_interval_is_shared_between_shards(job, frame):
    many = pd.concat([frame] * 8, ignore_index=True).assign(created=START).drop(columns="id")
    many.to_parquet(job.source.path)
    references = select_intervals(job, None, [FIRST], "live", False)
    assert len(references) == 2
    finish(job, references)
    assert stored(job)["id"].tolist() == list(map(str, many.index))


def test_relabelling_files_takes_exactly_what_is_out_of_date(job, frame, go_live):
    score(job, FIRST)
    assert not history.relabelling_is_due(job)
    go_live()
    assert history.relabelling_is_due(job)
    score(job, SECOND)
    current = set(stored(job).query("model == model.iloc[-1]")["id"])
    edited = min(current)
    dated(frame).assign(text=frame["text"].mask(frame["id"] == edited, "x")).to_parquet(
        job.source.path
    )
    assert relabel(job) == set(frame["id"]) - current | {edited}
    assert relabel(job) == set()
    assert not history.relabelling_is_due(job)


def test_relabelling_an_index_takes_exactly_what_is_out_of_date(
    job, frame, go_live, search, index, trained, tmp_path
):
    connect = search.connect

    search.create(index, dated(frame).set_index("id").to_dict("index") | {"undated": {"text": "a"}})
    job = make_job(tmp_path, source={"connection": "search", "index": index}, sink={})
    [record] = score(job, FIRST, connect=connect)
    assert (record.sink, record.undated) == ({"written": 192}, 1)
    go_live()
    score(job, SECOND, connect=connect)
    current = sorted(stored(job).query("model == @trained[2]")["id"])
    search.edit(index, current[0], {"text": "edited"})
    search.edit(index, current[1], {"labels": "an edit to another field"})
    assert relabel(job, connect) == {*frame["id"], "undated"} - set(current[1:])
    assert relabel(job, connect) == set()
    earlier = search.versions(index)
    assert score(job, FIRST, connect=connect)[0].sink == {"newer": 192}
    assert search.versions(index) == earlier
    Registry(job.folder).roll_back("previous", "test rollback")
    assert len(relabel(job, connect)) == 1_201
    assert {each["cpcore"]["model"] for each in search.sources(index).values()} == {trained[1]}


def test_an_interval_leaves_the_aliases_older_indices_alone(job, search, index, tmp_path):
    for name, moment in (("old", START - timedelta(400)), ("new", START)):
        search.create(f"{index}-{name}", {"a": {"text": "a dog", "created": timestamp(moment)}})
    job = make_job(tmp_path, source={"connection": "search", "index": f"{index}-*"}, sink={})
    [record] = score(job, FIRST, connect=search.connect)
    assert record.sink == {"written": 1}
    assert "cpcore" not in str(search("GET", f"{index}-old/_mapping"))


def test_the_gate_keeps_a_worse_model_out(job, trained, documents, tmp_path):
    swapped = [{"id": "animal", "name": "plants"}, {"id": "plant", "name": "animals"}]
    limits = {"labelled": str(documents), "min_accuracy": 0.5, "max_unlabelled": 0}
    with pytest.raises(GateError, match=r"agreement \d+\.\d%.*accuracy \d+\.\d%.*roll_back_to"):
        train(make_job(tmp_path, categories=swapped, training=limits))
    registry = Registry(job.folder)
    assert registry.live().version == trained[1]
    refused = registry.versions()[0].id
    assert registry.roll_back(refused, "forced").version == refused
    registry.roll_back(trained[1], "undone")
    with pytest.raises(GateError, match="was rolled back"):
        train(make_job(tmp_path, categories=swapped, training={"min_agreement": 0}))


def test_a_rollback_holds_until_a_person_makes_another_model_live(job, trained, go_live, tmp_path):
    registry, _ = Registry(job.folder), go_live()
    registry.roll_back("previous", "undone")
    edited = make_job(tmp_path, categories=["animal", "food"], training={"min_agreement": 0})
    with pytest.raises(GateError, match="a rollback holds"):
        train(edited)
    assert registry.live().version == trained[1]
    registry.roll_back(registry.versions()[0].id, "lifted")
    train(make_job(tmp_path, categories=["animal", "plant"], training={"min_agreement": 0}))
    assert not registry.live().rollback


def test_a_version_records_its_models_accuracy(frame, tmp_path):
    dated(frame[:200]).to_parquet(tmp_path / "documents.parquet")
    train(job := make_job(tmp_path, preset="default"))
    [version] = (registry := Registry(job.folder)).versions()
    assert version.accuracy["basis"] == "estimated"
    assert version.accuracy == vars(load_version(registry, version.id).about.accuracy)


def test_training_on_the_same_documents_publishes_nothing(job):
    train(job)
    assert len(Registry(job.folder).releases()) == 1


def test_a_late_approval_never_replaces_a_model_that_went_live_meanwhile(job, trained, go_live):
    registry = Registry(job.folder)
    at_the_gate = registry.live().since
    go_live()
    with pytest.raises(GateError, match="live model changed"):
        registry.publish(trained[1], "late", at_the_gate)
    assert registry.live().version == trained[2]


def test_a_rollback_can_be_retried_and_never_returns_to_the_bad_model(job, trained, go_live):
    registry, _ = Registry(job.folder), go_live()
    assert {registry.roll_back("previous", "run").version for _ in range(2)} == {trained[1]}
    with pytest.raises(InputError, match="No model was live before"):
        registry.roll_back("previous", "another run")


@pytest.mark.parametrize("in_use", [False, True])
def test_retention_clears_old_work_and_never_a_model_in_use(job, trained, in_use):
    score(job, FIRST, model=trained[2] if in_use else "live")
    earlier, now = stored(job), datetime.now(UTC)
    assert history.clear_old(job, now + timedelta(29)) == []
    history.clear_old(job, now + timedelta(31))
    kept = {version.id for version in Registry(job.folder).versions()}
    assert kept == set(trained[1 : 2 + in_use])
    assert not list(Path(job.folder, "work").iterdir())
    score(job, FIRST)
    assert stored(job).equals(earlier)


@given(st.integers(2, 150), st.integers(30, 5_000), st.integers(0, 99))
def test_chance_alone_raises_no_drift_alert(categories, size, seed):
    random = np.random.default_rng(seed)
    truth = random.dirichlet(np.ones(categories))
    day, reference = (dict(enumerate(random.multinomial(n, truth) / n)) for n in (size, 2_000))
    assert drift(day, size, reference, 2_000) < 0.2


def test_a_real_shift_is_drift():
    assert drift({"a": 0.9, "": 0.1}, 200, {"a": 0.5, "b": 0.5}, 2_000) == pytest.approx(0.47, 0.01)


def test_a_job_takes_the_command_lines_options(frame, tmp_path):
    dated(frame).to_parquet(tmp_path / "documents.parquet")
    frame.groupby("labels").head(2).to_csv(tmp_path / "examples.csv")
    options = {"multi_label": True, "min_score": 0.5, "language": "en"}
    train(job := make_job(tmp_path, examples="examples.csv", **options))
    score(job, *DAYS)
    model = NameClassifier(
        CATEGORIES, preset="lexical", examples=tmp_path / "examples.csv", **options
    )
    expected = model.fit(frame).classify(frame).set_index("id")
    found = stored(job).set_index("id").loc[expected.index]
    assert found["score"].equals(expected["score"])
    assert found["labels"].map(list).equals(expected["labels"])
    assert set(found["labels"].map(len)) >= {0, 1, 2}
