"""Under a real scheduler, with Postgres, OpenSearch and a browser."""

import json
from collections import Counter
from types import SimpleNamespace
from urllib.parse import quote

import pandas as pd
import pytest
import urllib3

from cpcore import summarize
from cpcore.jobs import training
from cpcore.jobs.answers import Answers
from cpcore.jobs.job_file import load_job
from cpcore.jobs.registry import Registry
from stack.rest import RestApi
from stack.service import wait_for
from tests.conftest import CATEGORIES, contents
from tests.production.browser import logged_in, new_page
from tests.production.jobs import dated, write_job
from tests.production.scheduler import SECRET, airflow_on_postgres, backfill, connection

INDEX, TRAIN, SCORE = "scheduled", "cpcore_daily_train", "cpcore_daily_score"
READY = "cpcore_ready_score"


@pytest.fixture(scope="module")
def site(search, frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    search.create(INDEX, dated(frame).set_index("id").to_dict("index"))
    arguments = {"path": str(folder / "alerts"), "text": "{{ cpcore_message }}"}
    keys = {
        "source": {"connection": "search", "index": INDEX},
        "sink": {"field": "cpcore"},
        "shards": 1,
        "max_drift": 0,
        "training": {"approval": True, "engine": "search"},
        "notify": [{"use": "tests.production.notifier.FileNotifier", "arguments": arguments}],
    }
    job = load_job(write_job(folder / "daily.yaml", **keys))
    search.create("ready", dated(frame).set_index("id").to_dict("index"))
    source = {"connection": "search", "index": "ready"}
    write_job(folder / "ready.yaml", source=source, sink={}, shards=1)
    (folder / "torn.yaml").write_text("source: [")
    with airflow_on_postgres(folder, AIRFLOW_CONN_SEARCH=connection(search.url)) as (airflow, api):
        yield SimpleNamespace(folder=folder, airflow=airflow, api=api, job=job, keys=keys)


def answer(api, run, option):
    api.wait_for_task(TRAIN, run, "approve", "awaiting_input", "deferred")
    path = f"dags/{TRAIN}/dagRuns/{quote(run)}/taskInstances/approve/-1/hitlDetails"
    api("PATCH", path, {"chosen_options": [option]})
    api.finish(TRAIN, run)


@pytest.fixture(scope="module")
def backfilled(site):
    """Scoring starts before there is any model, and training waits for its approval."""
    api = site.api
    api.unpause(SCORE)
    api.wait_for_task(SCORE, first := api.first_run(SCORE), "wait_for_model", "up_for_reschedule")
    api.unpause(TRAIN)
    api.wait_for_task(TRAIN, fit := api.first_run(TRAIN), "approve", "awaiting_input", "deferred")
    assert Registry(site.job.folder).live() is None
    assert b"awaits approval" in api.request("GET", f"/cpcore/{SCORE}").data
    answer(api, fit, "Approve")
    runs = backfill(site.airflow, api, SCORE)
    for run in runs:
        api.finish(SCORE, run)
    return SimpleNamespace(runs=runs, first=first)


@pytest.fixture(scope="module")
def scored(site, search):
    """One backfilled day of a second job, whose model is trained here to save time."""

    connect = search.connect

    job = load_job(site.folder / "ready.yaml")
    [reference] = training.start(job, connect)
    version = training.gate(job, reference, connect).id
    training.publish(job, reference, "test")
    site.api.unpause(READY)
    [run] = backfill(site.airflow, site.api, READY, "2024-03-28T12:00:00Z")
    site.api.finish(READY, run)
    return SimpleNamespace(run=run, version=version)


def test_a_backfilled_day_is_written_back(scored, search):
    assert Counter(search.versions("ready").values()) == {2: 192, 1: 1_008}


def test_log_in_trigger_a_run_and_open_its_report(site, documents, runs, tmp_path):
    site.api.wait_for_dag("cpcore_run")
    with logged_in(site.api.url, site.airflow.password) as page:
        page.goto(f"{site.api.url}/dags/cpcore_run")
        page.get_by_role("button", name="Trigger").first.click()
        for name, value in {
            "documents": documents,
            "categories": CATEGORIES,
            "out": tmp_path,
        }.items():
            page.locator(f"#element_{name}").fill(str(value))
        page.get_by_role("dialog").get_by_role("button", name="Trigger").last.click()
        run = site.api.first_run("cpcore_run")
        page.goto("about:blank")  # The grid's polling would slow the run.
        site.api.finish("cpcore_run", run)
        page.goto(f"{site.api.url}/dags/cpcore_run/runs/{quote(run)}")
        page.get_by_title("Report", exact=True).click()
        heading = page.frame_locator("iframe").get_by_role("heading", level=1).inner_text()
    assert heading == "1,200 documents in 6 categories"
    assert contents(tmp_path / "model") == contents(runs["default"] / "model")
    assert contents(tmp_path) == contents(runs["default"])
    tasks = site.api.tasks("cpcore_run", run)
    assert {task["state"] for task in tasks} == {"success"}
    names = {task["rendered_map_index"] for task in tasks if task["map_index"] >= 0}
    assert names == {"shard 1 of 2", "shard 2 of 2"}
    path = f"dags/cpcore_run/dagRuns/{quote(run)}/taskInstances/preprocess.read"
    references = site.api("GET", f"{path}/xcomEntries/return_value")["value"]
    assert [set(each) for each in references] == [{"folder", "shard", "shards"}] * 2
    link = site.api("GET", f"{path}/links")["extra_links"]["Report"]
    assert site.api.request("GET", link).data == (tmp_path / "report.html").read_bytes()


def test_the_summarize_dag_maps_over_groups_and_agrees_with_python(site, frame, tmp_path):
    texts = frame[frame["labels"].isin(["animal", "plant"])][:80]
    texts.to_csv(path := tmp_path / "texts.csv")
    conf = {"documents": str(path), "out": str(tmp_path / "out"), "group_column": "labels"}
    site.api.wait_for_dag("cpcore_summarize")
    body = {"logical_date": None, "conf": conf}
    run = site.api("POST", "dags/cpcore_summarize/dagRuns", body)["dag_run_id"]
    site.api.finish("cpcore_summarize", run)
    assert sum(task["map_index"] >= 0 for task in site.api.tasks("cpcore_summarize", run)) == 2
    expected = summarize(texts, group_column="labels").reset_index(drop=True)
    assert pd.read_parquet(tmp_path / "out/summaries.parquet").equals(expected)


@pytest.mark.slow
def test_the_reproduce_dag_maps_over_corpora_and_variants(site, shared, tmp_path):
    conf = {"corpora": [str(shared / "reuters10")], "variants": ["Cosine"], "seeds": 1}
    site.api.wait_for_dag("cpcore_reproduce")
    body = {"logical_date": None, "conf": conf | {"out": str(tmp_path)}}
    run = site.api("POST", "dags/cpcore_reproduce/dagRuns", body)["dag_run_id"]
    site.api.finish("cpcore_reproduce", run)
    assert sum(task["map_index"] >= 0 for task in site.api.tasks("cpcore_reproduce", run)) == 2
    assert "| Cosine" in (tmp_path / "contextual-preferences.md").read_text()


@pytest.mark.parametrize("wrong", [{"preset": "best"}, {"out": ""}, {"shards": 0}])
def test_a_run_with_a_wrong_parameter_is_refused(site, wrong):
    site.api.wait_for_dag("cpcore_run")
    conf = {"documents": "a", "categories": "b", "out": "c"} | wrong
    body = {"logical_date": None, "conf": conf}
    assert site.api.request("POST", "/api/v2/dags/cpcore_run/dagRuns", body).status == 400


@pytest.mark.slow
def test_a_seven_day_backfill_labels_every_document_once(site, backfilled, search, runs):
    assert len(backfilled.runs) == 7
    assert set(search.versions(INDEX).values()) == {2}
    expected = pd.read_parquet(runs["lexical"] / "predictions.parquet").set_index("id")["best"]
    found = {id_: each["cpcore"]["best"] for id_, each in search.sources(INDEX).items()}
    assert found == expected.to_dict()
    assert sorted(pd.read_parquet(f"{site.job.folder}/predictions")["id"]) == sorted(found)
    assert len(Registry(site.job.folder).releases()) == 1


@pytest.mark.slow
def test_drift_and_failures_reach_the_notifier(site, backfilled):
    site.api.finish(TRAIN, site.api.trigger(TRAIN, roll_back_to="previous"), "failed")
    alerts = (site.folder / "alerts").read_text()
    assert f"{SCORE}: drift is" in alerts
    assert "roll_back failed" in alerts
    assert "No model was live before this one" in alerts


def test_every_route_needs_a_login_and_access_to_its_dag(site, scored):
    pages = {
        READY: scored.version,
        "cpcore_ready_train": "Shares and drift",
        "cpcore_run": "Reports of",
        f"{READY}/report?run_id={quote(scored.run)}": "documents in 6",
        f"{READY}/runs/{scored.run}": "documents in 6",
        f"{READY}/intervals/20240327T230000Z": "192 documents",
        f"{READY}/versions/{scored.version}": "1,200 documents",
        f"{READY}/audit/": "Stored answers",
        f"{READY}/audit/answers": "until you delete it",
        f"{READY}/audit/static/answer.js": "answerView",
    }
    password = json.loads((site.airflow.home / "passwords.json").read_text())["guest"]
    guest = RestApi(site.api.url, password, "guest")
    for path, words in pages.items():
        assert guest.request("GET", f"/cpcore/{path}").status == (
            200 if path in {"cpcore_run", "cpcore_ready_train"} else 403
        )
        assert words in site.api.request("GET", f"/cpcore/{path}").data.decode()
    assert "Accuracy at training" in site.api.request("GET", f"/cpcore/{READY}").data.decode()
    for path in [*pages, "docs", "openapi.json", "~", f"{SCORE}/relabelled/1"]:
        for headers in ({}, {"authorization": "Bearer made-up"}):
            refusal = urllib3.request("GET", f"{site.api.url}/cpcore/{path}", headers=headers)
            assert refusal.status in (401, 403)
    assert site.api.request("GET", f"/cpcore/{TRAIN}/versions/%2E%2E").status in (404, 422)


def test_answering_needs_the_right_to_edit_and_the_jobs_own_page(site, scored):
    def send(api, path, body=None, **headers):
        path, method = f"/cpcore/cpcore_ready_train/audit/{path}", "POST" if body else "GET"
        return api.request(method, path, body, {x.replace("_", "-"): headers[x] for x in headers})

    password = json.loads((site.airflow.home / "passwords.json").read_text())["guest"]
    guest, own = RestApi(site.api.url, password, "guest"), {"x_requested_with": "cpcore"}
    reply = {"id": send(site.api, "next", **own).json()["card"]["id"], "labels": ["food"]}
    writes = {"answer": reply, "undo": reply, "delete": {"key": "a"}}
    for path, body in (writes | dict.fromkeys(["", "next", "answers"])).items():
        refusal = send(guest, path, body, **own)
        assert (refusal.status, b"right to edit" in refusal.data) == (403, True)
    for path, body in writes.items():
        for forged in (
            {},
            own | {"origin": "http://example.com"},
            own | {"sec_fetch_site": "same-site"},
        ):
            assert send(site.api, path, body, **forged).status == 403
    answers = Answers(load_job(site.folder / "ready.yaml").folder)
    assert answers.all() == []
    assert send(site.api, "answer", reply, origin=site.api.url, **own).status == 200
    assert [each.labels for each in answers.all()] == [["food"]]
    assert b"on 1 random rows of 2024-03-28" in site.api.request("GET", f"/cpcore/{READY}").data


def test_a_logged_out_link_leads_to_the_login(site):
    with new_page() as page:
        page.goto(f"{site.api.url}/cpcore/cpcore_run")
        page.locator("input[name=password]").wait_for()
        assert "login" in page.url


def test_a_broken_file_shows_in_the_ui(site, scored):
    assert "torn.yaml is not valid YAML" in json.dumps(site.api("GET", "importErrors"))


def test_no_secret_is_in_a_log_or_the_store(site, scored):
    files = [*site.folder.rglob("*.log"), *(site.folder / "store").rglob("*.*")]
    assert len(files) > 50
    assert not [path for path in files if SECRET.encode() in path.read_bytes()]


@pytest.mark.slow
def test_a_run_can_read_harvest_and_write_on_a_server(site, search, index, frame, runs, tmp_path):
    search.create(index, frame.set_index("id")[["text"]].to_dict("index"))
    conf = {"documents": index, "categories": str(CATEGORIES), "out": str(tmp_path)}
    options = {"connection": "search", "engine": "search", "write_back": True, "preset": "paper"}
    site.api.finish("cpcore_run", run := site.api.trigger("cpcore_run", **conf, **options))
    assert contents(tmp_path / "model") == contents(runs["paper"] / "model")
    assert set(search.versions(index).values()) == {2}
    skipped = {t["task_id"] for t in site.api.tasks("cpcore_run", run) if t["state"] == "skipped"}
    assert skipped == {
        *(f"views.{each}" for each in ("encode", "views", "judge")),
        "evaluate.evaluate",
    }


@pytest.mark.slow
def test_a_second_backfill_changes_nothing(site, backfilled, search):
    site.api.finish(SCORE, backfilled.first)
    results = site.folder / "store/daily/predictions"
    earlier = search.hits(INDEX), pd.read_parquet(results).sort_values("id", ignore_index=True)
    started = len(list((site.folder / "store/daily/work").iterdir()))
    for run in backfill(site.airflow, site.api, SCORE):
        site.api.finish(SCORE, run)
    assert len(list((site.folder / "store/daily/work").iterdir())) == started + 7
    assert search.hits(INDEX) == earlier[0]
    assert pd.read_parquet(results).sort_values("id", ignore_index=True).equals(earlier[1])


@pytest.mark.slow
def test_new_categories_and_a_rollback_each_relabel_by_themselves(site, backfilled, search):
    def models_after_relabelling(count):
        wait_for(lambda: len(site.api.runs(SCORE, "asset_triggered")) == count, "a run", 400, 1)
        site.api.finish(SCORE, site.api.runs(SCORE, "asset_triggered")[-1]["dag_run_id"])
        return {each["cpcore"]["model"] for each in search.sources(INDEX).values()}

    registry = Registry(site.job.folder)
    old = registry.live().version
    assert models_after_relabelling(1) == {old}
    write_job(site.folder / "daily.yaml", **site.keys, categories=["animals", "plants", "cities"])
    answer(site.api, site.api.trigger(TRAIN), "Reject")
    assert registry.live().version == old
    answer(site.api, site.api.trigger(TRAIN), "Approve")
    assert models_after_relabelling(2) == {registry.live().version} != {old}
    site.api.finish(TRAIN, site.api.trigger(TRAIN, roll_back_to="previous"))
    assert models_after_relabelling(3) == {old}
