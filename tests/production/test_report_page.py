"""The report, in Chromium."""

import pandas as pd
import pytest
import yaml

from cpcore.spec.categories import load_categories
from tests.conftest import CATEGORIES, run
from tests.production.browser import new_page

ATTACK = "<script>document.title='taken'</script><img src=x> a tree"


@pytest.fixture(scope="module")
def page():
    with new_page() as opened:
        opened.set_default_timeout(5_000)
        yield opened


def test_it_loads_nothing_and_can_be_searched_and_opened_by_keyboard(page, runs):
    heard = []
    page.on("request", lambda request: heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.goto(url := (runs["default"] / "report.html").as_uri())
    assert heard == [url]
    assert page.get_by_text("contains sample text").is_visible()
    assert page.locator("svg circle").count() > 1_000
    assert page.locator(".matrix tbody tr").count() == 6
    page.keyboard.press("/")
    page.keyboard.type("SHRUB hyponym")
    shown = page.locator("details:visible")
    assert "plants" in shown.locator("summary strong").all_inner_texts()
    assert shown.count() < 6
    while page.evaluate("document.activeElement.tagName") != "SUMMARY":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("details[open] li mark.accepted").first.is_visible()
    assert page.locator("details[open]").get_by_text("Most general documents").is_visible()


def test_it_fits_a_phone(page, runs):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((runs["default"] / "report.html").as_uri())
    page.locator("summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_documents_and_names_stay_text(page, tmp_path):
    rows = {"id": ["<b>1", "2"], "text": [ATTACK, "a small bird"], "labels": ["trees", "<u>"]}
    pd.DataFrame(rows).to_csv(path := tmp_path / "in.csv")
    (names := tmp_path / "names.txt").write_text("trees\n<img src=x> birds")
    run(path, tmp_path / "out", "--preset", "lexical", categories=names)
    page.goto((tmp_path / "out/report.html").as_uri())
    assert ATTACK in page.locator("main").text_content()
    assert page.locator("main").locator("img, script, b, u").count() == 0


def test_a_missing_category_is_suggested_and_text_can_be_left_out(documents, frame, work, tmp_path):
    listed = [
        each
        for each in yaml.safe_load(CATEGORIES.read_text())["categories"]
        if each["id"] != "plant"
    ]
    (names := tmp_path / "names.yaml").write_text(yaml.safe_dump(listed))
    run(
        documents, out := tmp_path / "out", "--work-dir", work, "--no-report-text", categories=names
    )
    suggested = (out / "suggestions.yaml").read_text()
    names.write_text(names.read_text() + suggested)
    assert len(load_categories(names)) > len(listed)
    assert any(
        word in yaml.safe_load(suggested)[0]["description"] for word in ("flower", "tree", "herb")
    )
    written = suggested + (out / "report.html").read_text()
    assert not any(text[:40] in written for text in frame["text"])
    assert "contains sample text" not in written
