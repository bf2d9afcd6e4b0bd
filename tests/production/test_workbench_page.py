"""The workbench in Chromium, by keyboard, from no list to an export."""

import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
from playwright.sync_api import expect

from cpcore.jobs.job_file import load_job
from tests.conftest import contents, run
from tests.production.browser import new_page

ATTACK = "<img src=x onerror=document.title=1> a zorbix tree"
SLOW = {"timeout": 120_000}


@contextmanager
def started(documents, out):
    command = [sys.executable, "-m", "cpcore", "workbench", documents, "--out", out, "--port", "0"]
    with subprocess.Popen([*command, "--lexical"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stdout if "http://" in line).split()[-1]
        finally:
            process.kill()


def reach(page, control):
    expect(control).to_be_visible(**SLOW)
    for _ in range(200):
        if control.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The Tab key never reaches {control}.")


def use(page, control, typed=""):
    reach(page, control)
    page.keyboard.type(typed)
    page.keyboard.press("Enter")


def answer(page, *keys):
    before = page.locator("#text").get_attribute("data-id")
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#text")).not_to_have_attribute("data-id", before)
    return before


def test_from_no_list_to_an_export_with_a_kill_in_the_middle(frame, tmp_path):
    table = frame[:300].assign(day=["2024-01-15", "2024-02-15"] * 150)
    table.loc[0, "text"] = ATTACK
    table.to_csv(path := tmp_path / "in.csv", index=False)
    gold, out, errors = table.set_index("id")["labels"], tmp_path / "out", []
    with new_page() as page:
        page.on("pageerror", errors.append)

        def link(name):
            return page.get_by_role("link", name=name, exact=True)

        with started(path, out) as address:
            page.goto(address)
            use(page, page.get_by_role("button", name="Discover categories"))
            use(page, page.locator("#offered .offer button").first)
            use(page, page.locator("#listed summary"))
            use(page, page.locator("#listed input").first, "body")
            expect(page.locator("#listed strong")).to_have_text(["body"])
            use(
                page,
                page.get_by_label("New categories"),
                "animal; food; location; plant; substance",
            )
            expect(page.locator("#listed summary")).to_have_count(6)
            use(page, page.get_by_label("New categories"), "Food")
            expect(page.get_by_role("alert")).to_contain_text("'Food' already")
            expect(page.locator("#listed")).to_contain_text("documents", **SLOW)
            use(page, link("Answer"))
            expect(page.locator("#text")).to_be_visible()
            undone = answer(page, "0")
            answer(page, "Backspace")
            assert answer(page, "+", "1", "3", "Enter") == undone
            answer(page, "-")
            for _ in range(50):
                answer(page, *gold[page.locator("#text").get_attribute("data-id")][:3], "Enter")
        page.keyboard.press("1")
        expect(page.get_by_role("alert")).to_contain_text("server has stopped")
        with started(path, out) as address:
            page.goto(f"{address}#answer")
            expect(page.locator("#saved")).to_contain_text("51 answers saved")
            use(page, link("Explore"))
            use(page, page.get_by_label("Search"), "zorbix")
            expect(page.locator("#hits label")).to_have_count(1)
            expect(page.locator("#hits")).to_contain_text(ATTACK)
            reach(page, page.locator("#hits input"))
            page.keyboard.press("Space")
            reach(page, page.get_by_label("Correct to"))
            page.keyboard.type("ani")
            use(page, page.get_by_role("button", name="Correct the ticked"))
            expect(page.locator("#hits")).to_contain_text("animal (your answer)")
            use(page, link("Results"))
            expect(page.locator(".tiles")).to_contain_text("Measured accuracy", **SLOW)
            reach(page, page.get_by_label("Shares by"))
            page.keyboard.press("End")
            expect(page.locator("#results-view")).to_contain_text("2024-02")
            use(page, page.get_by_role("button", name="Export"))
            expect(link("predictions.csv")).to_be_visible(**SLOW)
    assert errors == []
    labelled = pd.read_csv(out / "export/predictions.csv", dtype=str).set_index("id")
    assert labelled["day"].tolist() == table["day"].tolist()
    assert load_job(out / "export/job.yaml").time_field == "day"
    options = ("--preset", "lexical", "--examples", out / "answers.jsonl")
    run(path, tmp_path / "again", *options, categories=out / "categories.yaml")
    assert contents(tmp_path / "again/model") == contents(out / "export/model")
