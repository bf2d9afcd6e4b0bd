"""A job's whole loop, in Chromium under a real scheduler."""

from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from cpcore.categories.category import load_categories
from cpcore.jobs.answers import Answers
from cpcore.jobs.job_file import load_job
from cpcore.jobs.registry import Registry
from cpcore.jobs.stored_models import load_version
from tests.conftest import CATEGORIES
from tests.production.browser import logged_in
from tests.production.jobs import dated, write_job
from tests.production.scheduler import airflow_on_postgres, backfill

TRAIN, SCORE = "cpcore_audited_train", "cpcore_audited_score"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    dated(frame).to_parquet(folder / "documents.parquet")
    job = load_job(write_job(folder / "audited.yaml", shards=1, audit_rows=15))
    write_job(folder / "wrong.yaml", source={"path": "documents.parquet", "text": "body"})
    with airflow_on_postgres(folder) as (airflow, api):
        api.unpause(TRAIN)
        api.finish(TRAIN, api.first_run(TRAIN))
        api.unpause(SCORE)
        for run in backfill(airflow, api, SCORE, "2024-03-30T12:00:00Z"):
            api.finish(SCORE, run)
        yield SimpleNamespace(airflow=airflow, api=api, job=job)


def test_answers_measure_and_teach_and_a_rollback_then_holds(site, frame):
    api, registry, gold = site.api, Registry(site.job.folder), frame.set_index("id")["labels"]
    first, names = registry.live().version, {x.id: x.name for x in load_categories(CATEGORIES)}
    with logged_in(api.url, site.airflow.password) as page:

        def job_page():
            page.goto(f"{api.url}/dags/{SCORE}/plugin/cpcore")
            return page.frame_locator("iframe")

        (view := job_page()).get_by_role("link", name="Answer the waiting rows (45)").click()
        text = view.locator("#text")
        for number in range(45):
            text.wait_for()
            card = text.get_attribute("data-id")
            label = gold[card.partition("/")[2]]
            view.locator(".options button", has_text=names[label]).click()
            if number < 44:
                expect(text).not_to_have_attribute("data-id", card)
        expect(view.locator("#saved")).to_contain_text("No audit row is waiting")
        view.get_by_role("link", name="Stored answers").click()
        view.get_by_role("button", name="Delete").first.click()
        expect(view.get_by_role("listitem")).to_have_count(44)
        view = job_page()
        assert int(view.locator("#accuracy").inner_text().strip("%")) > 60
        expect(view.get_by_text("on 44 random rows of 2024-03-28 to 2024-03-30")).to_be_visible()
        expect(view.get_by_role("img", name="over time")).not_to_have_count(0)
        page.goto("about:blank")

        api.finish(TRAIN, api.trigger(TRAIN))
        taught = load_version(registry, registry.live().version).answers.table
        assert len(taught) == sum(not x.is_held_out for x in Answers(site.job.folder).all()) > 20
        api.finish(TRAIN, api.trigger(TRAIN, roll_back_to="previous"))
        Answers(site.job.folder).remove(
            next(x for x in Answers(site.job.folder).all() if not x.is_held_out).key
        )
        api.finish(TRAIN, api.trigger(TRAIN), "failed")
        assert registry.live().version == first
        expect((view := job_page()).get_by_text("A rollback holds this model")).to_be_visible()
        expect(view.locator(".failure")).to_contain_text('with "Roll back to" set to')
        expect(view.get_by_text("refused by the gate")).to_be_visible()


def test_the_page_says_why_training_failed(site):
    dag = "cpcore_wrong_train"
    site.api.unpause(dag)
    site.api.finish(dag, run := site.api.first_run(dag), "failed")
    for path in (dag, f"{dag}/report?run_id={quote(run)}"):
        page = site.api.request("GET", f"/cpcore/{path}").data.decode()
        assert "doctor failed: source:" in page
        assert "column in source.text" in page
