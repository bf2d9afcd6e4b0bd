import json

import pytest

from stack.service import free_port
from tests.conftest import cpcore
from tests.production.jobs import dated, make_job, train, write_job
from tests.production.proxy import refuse


@pytest.fixture
def doctor(proxy, search, index, frame, tmp_path, monkeypatch):
    def faults(**keys):
        keys = {"source": {"connection": "search", "index": index}, "sink": {}} | keys
        path = write_job(tmp_path / "job.yaml", **keys)
        earlier = state()
        outcome = cpcore("doctor", path, "--json")
        assert state() == earlier
        found = {x["subject"]: x["message"] for x in json.loads(outcome.out) if not x["ok"]}
        assert outcome.code == 2 * bool(found)
        return found

    def state():
        return search("GET", f"*{index}*/_mapping"), search.hits(index), sorted(tmp_path.rglob("*"))

    search.create(index, dated(frame)[:20].set_index("id").to_dict("index"))
    connection = {"conn_type": proxy.product, "host": proxy.url}
    monkeypatch.setenv("AIRFLOW_CONN_SEARCH", json.dumps(connection))
    monkeypatch.setenv("AIRFLOW_CONN_GONE", f"opensearch://127.0.0.1:{free_port()}/http")
    return faults


def test_a_sound_job_passes(doctor, index, search):
    assert doctor() == {}
    assert (
        doctor(sink={"index": f"new-{index}"}, training={"engine": "search"}, preset="default")
        == {}
    )
    assert search("GET", "cpcore-terms-check*") == {}


def test_every_fault_is_named_at_once_in_the_jobs_own_words(doctor, index, tmp_path):
    (tmp_path / "file").touch()
    found = doctor(
        source={"connection": "search", "index": index, "text": "body"},
        sink={"connection": "gone", "index": "labels"},
        store="file/store",
        categories="absent.txt",
        training={"labelled": "absent.csv"},
        preset="default",
        encoder="./absent",
    )
    assert set(found) >= {
        "connection gone",
        "source",
        "store",
        "categories",
        "labelled file",
        "networks",
    }
    assert "source.text" in found["source"]
    assert not any("--" in message or "`" in message for message in found.values())


@pytest.mark.parametrize(
    ("keys", "subject", "words"),
    [
        ({"time_field": "text"}, "source", "Name a date field"),
        ({"schedule": "dayly"}, "schedules", "not a schedule"),
        ({"sink": {"field": "created"}}, "sink", "already maps created"),
        ({"sink": {"index": "Not Valid"}}, "sink", "cannot name an index"),
    ],
)
def test_a_wrong_field_is_named(doctor, keys, subject, words):
    assert words in doctor(**keys)[subject]


@pytest.mark.parametrize(("step", "sink"), [("_bulk", {}), ("cpcore_check", {"index": "labels-x"})])
def test_a_missing_privilege_is_named(doctor, proxy, step, sink):
    proxy.on(step, refuse(403, "security_exception"))
    assert "Grant the login this privilege" in doctor(sink=sink)["sink"]


def test_a_serverless_engine_is_refused(doctor, proxy):
    version = {"number": "8.11.0", "build_flavor": "serverless", "distribution": proxy.product}
    proxy.on("^/ ", lambda _forward: (200, {"version": version}))
    assert "Leave the engine out" in doctor(training={"engine": "search"})["engine"]


def test_files_and_a_damaged_live_model(frame, tmp_path):
    dated(frame).to_parquet(tmp_path / "documents.parquet")
    train(make_job(tmp_path))
    assert "ok  live model" in cpcore("doctor", tmp_path / "job.yaml").out
    next(tmp_path.glob("store/job/models/*/model/rules.parquet")).write_bytes(b"")
    outcome = cpcore("doctor", write_job(tmp_path / "job.yaml", time_field="text"))
    assert "FIX source: Nothing in the column 'text' reads as a time" in outcome.out
    assert "Fix: source, live model" in outcome.err
