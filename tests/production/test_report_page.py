"""The report, in Chromium."""

import re

import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect

from cpcore.categories.category import load_categories
from tests.conftest import CATEGORIES, run
from tests.production.browser import new_page

ATTACK = "<script>document.title='taken'</script><img src=x> a tree"


@pytest.fixture(scope="module")
def page():
    with new_page() as opened:
        opened.set_default_timeout(5_000)
        yield opened


def found(page):
    return int(page.locator("#count").inner_text().split()[0].replace(",", ""))


def follow(page, link):
    """The link's own count, once the page has gone where it leads."""
    count = int(link.inner_text().replace(",", ""))
    link.click()
    expect(page.locator("#count")).to_contain_text(re.compile(f"^{count:,} found"))
    return count


def test_it_loads_nothing_and_a_search_reaches_every_document(page, runs, frame):
    heard = []
    page.on("request", lambda request: heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", heard.append)
    page.goto(url := (runs["default"] / "report.html").as_uri())
    assert page.get_by_text("contains text from").is_visible()
    assert page.locator("svg circle").count() > 1_000
    page.keyboard.press("/")
    page.keyboard.type("RIVER")
    assert found(page) == frame["text"].str.contains("river", case=False).sum() > 0
    assert {each.lower() for each in page.locator("#list .hit").all_inner_texts()} == {"river"}
    assert page.locator("#list mark.accepted").count()
    assert page.locator("#gold").is_visible()
    page.get_by_role("link", name="Categories", exact=True).click()
    page.go_back()
    expect(page.locator("#search")).to_have_value("RIVER")
    page.locator("#search").fill("Most general documents")
    assert found(page) == 0
    assert heard == [url]


def test_every_count_leads_to_its_texts(page, runs):
    page.goto((runs["default"] / "report.html").as_uri())
    page.locator("summary strong").first.click()
    for links in ("summary a", ".matrix a", ".histogram a", ".tiles a", "details[open] small a"):
        for link in page.locator(links).all()[:3]:
            follow(page, link)
    follow(page, page.locator(".tiles a").last)
    assert "no label, because" in page.locator("#list small").first.inner_text()
    page.get_by_label("Category").select_option(label="plants")
    page.get_by_label("Score from").fill("0.9")
    predicted = pd.read_parquet(runs["default"] / "predictions.parquet")
    assert found(page) == ((predicted["label"] == "plant") & (predicted["score"] >= 0.9)).sum()


def test_a_hierarchy_is_a_tree_of_sums_and_matrix_rows_add_up(page, tmp_path):
    things = [f"{kind}{letter}" for kind in ("tool", "toy") for letter in "abcdefghijklmno"]
    texts = [f"{a} {a} and {b}" for a, b in zip(things * 2, things[1:] + things, strict=False)]
    gold = [things[(at + at // 30 * 7) % 30] for at in range(len(texts))]
    pd.DataFrame({"text": texts, "labels": gold}).to_csv(path := tmp_path / "in.csv")
    listed = [{"name": each, "parent": each[:-1]} for each in things] + ["tool", "toy"]
    (names := tmp_path / "names.yaml").write_text(yaml.safe_dump(listed))
    run(path, tmp_path / "out", "--preset", "lexical", "--multi-label", categories=names)
    page.goto((tmp_path / "out/report.html").as_uri())
    labels = pd.read_parquet(tmp_path / "out/predictions.parquet")["labels"]
    tools = page.locator("summary", has=page.get_by_text("tool", exact=True))
    assert follow(page, tools.locator("a")) == labels.map(str).str.contains("tool").sum()
    for row in page.locator(".matrix tbody tr").all():
        cells = map(int, row.locator("a").all_inner_texts())
        assert sum(cells) == gold.count(row.locator("th").inner_text())


def test_it_fits_a_phone(page, runs):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((runs["default"] / "report.html").as_uri())
    page.locator("summary strong").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_documents_and_names_stay_text(page, tmp_path):
    rows = {"id": ["<b>1", "2"], "text": [ATTACK, "a small bird"], "labels": ["trees", "<u>"]}
    pd.DataFrame(rows).to_csv(path := tmp_path / "in.csv")
    (names := tmp_path / "names.txt").write_text("trees\n<img src=x> birds")
    run(path, tmp_path / "out", "--preset", "lexical", categories=names)
    page.goto((tmp_path / "out/report.html").as_uri())
    assert ATTACK in page.locator("main").text_content()
    assert page.locator("main").locator("img, script:not(#data), b, u").count() == 0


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
    assert "contains text from" not in written
