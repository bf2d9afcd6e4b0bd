"""Audits, measured accuracy, and shares with intervals."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore import CpcoreError, NameClassifier, evaluate, shares
from cpcore.review.correction import Correction
from cpcore.review.groups import group_names
from cpcore.spec.errors import Note
from cpcore.spec.settings import Period
from tests.conftest import cpcore, run
from tests.test_hard_lists import LISTED


@pytest.fixture(scope="module")
def sheet(runs, documents, frame, tmp_path_factory):
    """An audit of 80 rows, filled in as a person would: `x` where the suggestion is right."""
    path = tmp_path_factory.mktemp("audit") / "audit.csv"
    cpcore("review", runs["default"] / "model", documents, "--rows", 80, "--random", "--out", path)
    rows = pd.read_csv(path, dtype=str)
    gold = rows["id"].map(frame.set_index("id")["labels"])
    agreed = gold == rows["suggested"]
    rows.assign(agree=np.where(agreed, "x", ""), label=gold.mask(agreed)).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def audited(sheet, documents, work, tmp_path_factory):
    out = tmp_path_factory.mktemp("audited")
    return out, run(documents, out, "--examples", sheet, "--work-dir", work).out


def accuracy_in(folder):
    return json.loads((folder / "summary.json").read_text())["accuracy"]


def test_with_no_answers_accuracy_is_a_wide_guess_or_nothing(runs, frame):
    guess = accuracy_in(runs["default"])
    true = (pd.read_parquet(runs["default"] / "predictions.parquet")["best"] == frame.labels).mean()
    assert (guess["basis"], guess["rows"]) == ("estimated", 0)
    assert guess["low"] + 0.05 < true < guess["high"]
    assert accuracy_in(runs["lexical"]) is accuracy_in(runs["paper"]) is None


def test_names_that_do_not_sort_the_corpus_are_said_not_to(fit):
    with pytest.warns(Note, match="do not sort this corpus well.*Most in doubt.*answer 50"):
        fit(["urgent", "routine", "complaint", "question", "duplicate", "feedback"])


def test_evaluate_scores_a_sheet_with_an_interval(runs, sheet, frame):
    found = json.loads(cpcore("evaluate", runs["default"], sheet, "--json").out)
    best = pd.read_parquet(runs["default"] / "predictions.parquet").set_index("id")["best"]
    ids = pd.read_csv(sheet, dtype=str)["id"]
    assert found["accuracy"] == (best[ids] == frame.set_index("id")["labels"][ids]).mean()
    low, high = found["accuracy_interval"]
    assert low < (best.to_numpy() == frame["labels"]).mean() < high


def test_an_audit_that_also_teaches_gives_one_out_of_fold_figure_everywhere(audited, sheet):
    folder, printed = audited
    figure = accuracy_in(folder)
    assert (figure["basis"], figure["rows"]) == ("measured", 80)
    assert 0.75 < figure["value"] < 1
    found = json.loads(cpcore("evaluate", folder, sheet, "--json").out)
    assert [found["accuracy"], *found["accuracy_interval"]] == pytest.approx(
        [figure[name] for name in ("value", "low", "high")], abs=1e-4
    )
    model = NameClassifier.load(folder / "model")
    assert model.estimated_accuracy_ == figure["value"]
    assert str(model.accuracy_) in printed
    page = (folder / "report.html").read_text()
    assert (f"Measured accuracy {figure['value']:.0%}" in page, 'class="interval"' in page) == (
        True,
        True,
    )


@pytest.mark.parametrize("change", [{"drawn": "chosen"}, {"labelled_by": "model: small"}])
def test_chosen_rows_and_a_models_answers_are_no_audit(fit, runs, sheet, change):
    rows = pd.read_csv(sheet, dtype=str).assign(**change)
    assert fit(LISTED, examples=rows).accuracy_.basis == "estimated"
    with pytest.raises(CpcoreError, match=r"no audit|No person"):
        shares(runs["default"], audit=rows)


def test_an_ordinary_sheet_mixes_random_rows_in_and_a_later_audit_goes_on(audited, sheet, frame):
    model = NameClassifier.load(audited[0] / "model")
    rows = model.review(frame, 20)
    assert rows["drawn"].tolist() == ["chosen", "chosen", "chosen", "random"] * 5
    assert not rows["id"].isin(pd.read_csv(sheet, dtype=str)["id"]).any()


def test_diff_says_whether_a_change_helped(runs, audited):
    assert "It helped." in cpcore("diff", runs["paper"], audited[0]).out
    assert "may be chance" in cpcore("diff", audited[0], audited[0]).out


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_shares_by_month_hold_the_truth(runs, sheet, frame, tmp_path, suffix):
    days = pd.date_range("2024-01-01", "2024-02-29", len(frame))
    frame.assign(Day=days.strftime("%d/%m/%Y")).to_csv(path := tmp_path / "in.csv", index=False)
    options = ("--by", "day", "--audit", sheet, "--out", out := tmp_path / f"s.{suffix}")
    assert cpcore("shares", runs["default"], path, *options).code == 0
    readers = {
        "xlsx": lambda x: pd.read_excel(x, engine="openpyxl"),
        "jsonl": lambda x: pd.read_json(x, lines=True),
    }
    table = (readers.get(suffix) or getattr(pd, f"read_{suffix}"))(out)
    assert list(table)[:5] == ["day", "category", "share", "low", "high"]
    true = frame.groupby(days.strftime("%Y-%m"))["labels"].value_counts(normalize=True)
    cells = [true.get(cell, 0) for cell in zip(table["day"], table["category"], strict=True)]
    assert pd.Series(cells).between(table["low"], table["high"]).mean() > 0.85
    assert table.groupby("day")["share"].sum().tolist() == pytest.approx([1, 1], abs=0.03)


def test_with_no_audit_shares_are_marked_uncorrected(models, frame):
    predictions = models["lexical"].classify(frame)
    table = shares(predictions).set_index("category")
    assert (set(table["basis"]), table["low"].isna().all()) == ({"uncorrected"}, True)
    assert table["share"]["plant"] == (predictions["label"] == "plant").mean()


def test_shares_count_every_label_and_sum_a_hierarchy():
    paths = {"a": ["top", "a"], "b": ["top", "b"], "c": ["c"]}
    labels = [["a", "b"], ["b"], ["c", "a"], []]
    rows = [
        {"id": at, "best": "a", "label": None, "labels": own, "path": []}
        | ({"best": own[0], "label": own[0], "path": paths[own[0]]} if own else {})
        for at, own in enumerate(labels)
    ]
    table = shares(pd.DataFrame(rows)).fillna({"category": ""}).set_index("category")
    assert table["share"].to_dict() == {"a": 0.5, "b": 0.5, "c": 0.25, "top": 0.75, "": 0.25}


def test_intervals_hold_for_rare_categories_under_a_biased_model():
    random = np.random.default_rng(0)
    gold = random.choice(4, 5_000, p=[0.6, 0.3, 0.09, 0.01])
    said = np.where(random.random(5_000) < 0.7, gold, 3)
    predicted, truth, holds = 0.9 * np.eye(4)[said], np.eye(4)[gold], []
    for _ in range(300):
        rows = random.choice(5_000, 100, replace=False)
        correction = Correction(predicted[rows], truth[rows])
        _, low, high = correction.shares(predicted.mean(axis=0), np.ones(100), 5_000)
        holds.append((low <= truth.mean(axis=0)) & (truth.mean(axis=0) <= high))
    assert np.mean(holds, axis=0).min() > 0.9


@given(
    st.lists(st.dates(pd.Timestamp("2001-01-01").date(), pd.Timestamp("2060-01-01").date())),
    st.sampled_from(["%Y-%m-%d", "%Y-%m-%dT08:00:00Z", "%d.%m.%Y", "%m/%d/%y 9:30", "%d %b %Y"]),
)
def test_any_spelling_of_dates_gives_the_same_months(days, spelling):
    days.append(pd.Timestamp("2024-03-25").date())
    names = group_names([*(day.strftime(spelling) for day in days), None], "d", Period.MONTH, None)
    assert names == [*(day.strftime("%Y-%m") for day in days), ""]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows.assign(text="Other words"), {}, "other documents, or they have changed"),
        (lambda rows: rows.assign(id="x" + rows["id"]), {}, "has no prediction"),
        (lambda rows: rows.assign(agree="no", label=None), {}, "does not agree"),
        (lambda rows: rows.assign(label="plnt"), {}, "'plnt' is no category"),
        (lambda rows: rows, {"by": "region"}, "no column 'region'"),
        (lambda rows: rows, {"by": "day"}, "day or the month first"),
    ],
    ids=range(6),
)
def test_bad_input_names_the_cause(runs, sheet, frame, change, options, message):
    audit = change(pd.read_csv(sheet, dtype=str))
    with pytest.raises(CpcoreError, match=message):
        shares(runs["default"], frame.assign(day="01/02/2024"), audit=audit, **options)


def test_blank_rows_are_counted(runs, sheet):
    rows = pd.read_csv(sheet, dtype=str)
    rows.loc[:9, ["agree", "label"]] = None
    with pytest.warns(Note, match="filled in: 10 of 80"):
        assert evaluate(runs["default"], rows).documents == 70


def test_review_remembers_the_columns_of_the_run(frame, tmp_path):
    table = frame[:60].rename(columns={"id": "key"}).assign(note="Some other words to read here")
    table.rename(columns={"text": "body"}).to_csv(path := tmp_path / "in.csv", index=False)
    run(path, tmp_path / "out", "--preset", "paper", "--text-column", "note", "--id-column", "key")
    cpcore("review", tmp_path / "out/model", path, "--random", "--out", tmp_path / "s.csv")
    rows = pd.read_csv(tmp_path / "s.csv", dtype=str)
    assert (set(rows["id"]), set(rows["text"])) == (set(table["key"]), set(table["note"]))
