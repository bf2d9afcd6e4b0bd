"""The DAGs as Airflow parses them."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cpcore.jobs.job_file import JobSpec, load_job
from cpcore.spec.errors import InputError
from tests.conftest import ROOT
from tests.production.jobs import make_job, write_job

PARSE = """
import json, sys
try:
    from airflow.dag_processing.dagbag import DagBag
    from airflow.serialization.serialized_objects import DagSerialization
except ImportError:  # Airflow 3.1
    from airflow.models.dagbag import DagBag
    from airflow.serialization.serialized_objects import SerializedDAG as DagSerialization
connections = []
sys.addaudithook(lambda event, _: event == "socket.connect" and connections.append(event))
before = set(sys.modules)
bag = DagBag(sys.argv[1])
print(json.dumps({
    "imported": sorted({name.split(".")[0] for name in set(sys.modules) - before}),
    "connections": connections,
    "errors": bag.import_errors,
    "tasks": {id_: {t.task_id: t.is_mapped for t in dag.tasks} for id_, dag in bag.dags.items()},
    "serialised": repr([DagSerialization.to_dict(dag) for dag in bag.dags.values()]),
}))
"""


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    jobs = tmp_path_factory.mktemp("jobs")
    (jobs / "names.yaml").write_text("categories: [cars, boats]")
    index = {"connection": "search", "index": "tickets"}
    write_job(jobs / "good.yml", source=index, sink={}, categories="names.yaml")
    write_job(jobs / "approved.yaml", training={"approval": True})
    write_job(jobs / "never.yaml", schedule="0 0 31 2 *")
    write_job(jobs / "unheard.yaml", notify=[{"use": "no.such.Notifier"}])
    (jobs / "torn.yaml").write_text("source: [")
    environment = os.environ | {
        "AIRFLOW__CPCORE__JOBS_FOLDER": str(jobs),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    }
    command = [sys.executable, "-c", PARSE, ROOT / "dags"]
    printed = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(printed.splitlines()[-1])


def test_broken_files_are_import_errors_and_take_no_job_down(parsed):
    jobs = {f"cpcore_{name}_{role}" for name in ("good", "approved") for role in ("train", "score")}
    assert set(parsed["tasks"]) == {"cpcore_run", "cpcore_reproduce", "cpcore_summarize", *jobs}
    [(file, error)] = parsed["errors"].items()
    assert file.endswith("cpcore_job_errors.py")
    assert all(f"\n{name}.yaml: " in error for name in ("never", "unheard", "torn"))
    assert "names.yaml" not in error


def test_parsing_imports_nothing_heavy_and_opens_no_connection(parsed):
    heavy = {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "nltk", "onnxruntime"}
    assert "cpcore" in parsed["imported"]
    assert not (heavy | {"elasticsearch", "opensearchpy"}) & set(parsed["imported"])
    assert parsed["connections"] == []


def test_parsing_again_makes_no_new_dag_version(parsed):
    assert " at 0x" not in parsed["serialised"]


def test_the_long_stages_are_mapped_in_their_groups(parsed):
    tasks = parsed["tasks"]["cpcore_run"]
    groups = {task.partition(".")[0] for task, mapped in tasks.items() if mapped}
    trained = {"train_category_classifiers", "train_rule_classifiers"}
    assert groups == {"harvest", *trained, "views", "score"}
    others = {task.partition(".")[0] for task in tasks} - groups
    assert others == {"preprocess", "index", "rules", "priors", "learn", "evaluate", "report"}
    assert parsed["tasks"]["cpcore_good_score"]["write_back"]
    assert "approve" in parsed["tasks"]["cpcore_approved_train"]


@pytest.mark.parametrize("path", ["examples/jobs/glosses.yaml", "docker/jobs/tickets.yaml"])
def test_the_shipped_jobs_are_valid(path):
    assert load_job(ROOT / path).time_field == "created"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"shedule": "@daily"}, "shedule: Extra inputs"),
        ({"time_zone": "Mars/Olympus"}, "time_zone: invalid timezone"),
        ({"source": {"index": "tickets"}}, "`connection` and `index`"),
        ({"sink": {"field": "x"}}, "the sink of a file needs"),
        ({"sink": None}, "sink in job.yaml is blank"),
        ({"retention_days": 1}, "retention_days"),
        ({"categories": ["cars", "Cars"]}, "duplicate name"),
        ({"store": "s3://key:hunter2@bucket"}, "store: .*holds a password"),
    ],
)
def test_a_mistake_in_a_job_is_named(tmp_path, keys, words):
    with pytest.raises(InputError, match=words) as raised:
        make_job(tmp_path, **keys)
    assert "hunter2" not in str(raised.value)


def test_a_notifiers_arguments_keep_their_types(tmp_path):
    arguments = {"unfurl": False, "timeout": 5}
    job = make_job(tmp_path, notify=[{"use": "a.B", "arguments": arguments}])
    assert job.notify[0].arguments == arguments


def test_a_job_is_read_as_typed(tmp_path):
    lines = "Source: {Path: d.csv, Text: no}|TIME_FIELD: 2024|categories: [no, 007]|store: s|"
    (path := tmp_path / "job.yaml").write_text(lines.replace("|", "\r\n"), encoding="utf-16")
    job = load_job(path)
    assert (job.source.text, job.time_field, job.categories) == (("no",), "2024", ["no", "007"])
    assert job.source.path == str(tmp_path / "d.csv")


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["@daily", "@hourly", "30 2 * * *", "0 */6 * * *", "0 9 * * 1-5"]),
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "UTC"]),
    st.sampled_from([(3, 29), (4, 5), (9, 6), (10, 4), (10, 25)]),
)
def test_each_run_gets_its_own_interval_across_clock_changes(schedule, zone, day):
    import pendulum
    from airflow.timetables.base import TimeRestriction
    from airflow.timetables.interval import CronDataIntervalTimetable

    from cpcore_airflow.intervals import windows_of

    keys = {
        "name": "j",
        "source": {"path": "d"},
        "time_field": "t",
        "categories": "c",
        "store": "s",
    }
    job = JobSpec(**keys, schedule=schedule, time_zone=zone)
    start, runs = pendulum.instance(datetime(2024, *day, tzinfo=UTC)), []
    while not runs or runs[-1].end < start + timedelta(4):
        info = CronDataIntervalTimetable(schedule, zone).next_dagrun_info(
            last_automated_data_interval=runs[-1] if runs else None,
            restriction=TimeRestriction(start, None, catchup=True),
        )
        # Airflow 3.1's own schedule stalls at some clock changes.
        assume(not runs or info.data_interval.start == runs[-1].end)
        runs.append(info.data_interval)
    each = [window for run in runs for window in windows_of(job, run.end, run.start)]
    assert each == windows_of(job, runs[-1].end, runs[0].start)
    assert (each[0].start, each[-1].end) == (runs[0].start, runs[-1].end)
    assert all(first.end == second.start for first, second in pairwise(each))
