"""Lists with absent names, gaps, catch-alls and parents, and scores that can be acted on."""

from collections import ChainMap
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import measures
from benchmarks.corpora import Corpus
from cpcore import CpcoreError, NameClassifier
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.model.abstention import Reason
from cpcore.model.decide import Decider
from cpcore.model.explain import explain_text
from tests.conftest import CATEGORIES, cpcore, run

LISTED = yaml.safe_load(CATEGORIES.read_text())["categories"]
SHRUB, CITY = "a tropical shrub with yellow flowers", "a city and port in northern France"
NOVEL = "I will call you when I get to the office, if that is all right with you."
WORDS = ("genus", "small", "region", "having", "white", "used")
STRANGERS = [
    "Die Regierung hat gestern beschlossen, die Steuern nächstes Jahr zu senken.",
    "Click here to unsubscribe from these e-mails, or change your privacy settings.",
    "Why does my printer driver crash whenever I log in?",
    "?!",
]


def test_absent_names_take_almost_nothing_and_are_reported(fit, frame, models):
    with pytest.warns(UserWarning, match="no support in the corpus for: football, taxation"):
        model = fit([*LISTED, "football", "taxation"])
    assert np.isin(model.predict(frame), ["football", "taxation"]).mean() < 0.01
    before = models["default"].score(frame, frame["labels"])
    assert model.score(frame, frame["labels"]) > before - 0.02
    assert model.predict(["The striker scored in the football cup final."])[0] == "football"
    assert models["default"].model_.about.notes == []


def test_a_category_whose_name_is_never_written_is_still_found(fit, frame):
    assert not frame["text"].str.contains("zoolog").any()
    model = fit([{"id": "animal", "name": "zoology"}, *LISTED[1:]])
    assert (model.predict(frame)[frame["labels"] == "animal"] == "animal").mean() > 0.7


def test_text_unlike_the_corpus_has_a_best_category_and_no_label(models):
    table = models["default"].classify(STRANGERS)
    assert table["best"].notna().all()
    assert table["label"].isna().all()
    assert (table["score"] < 0.5).all()
    assert table["labels"].tolist() == table["path"].tolist() == [[]] * len(STRANGERS)
    assert models["lexical"].predict(STRANGERS[:1]).tolist() == [""]


def test_explain_says_why_a_text_has_no_label(fit, models, runs):
    model = models["default"]
    assert model.explain(SHRUB).reason is None
    assert model.explain(" ").reason == Reason.EMPTY
    assert model.explain(STRANGERS[0]).reason == Reason.UNREADABLE
    assert model.explain(NOVEL).reason == Reason.NOVEL
    assert models["paper"].explain("qqq").reason == Reason.NO_EVIDENCE
    strict = fit(LISTED, min_score=1, examples={CITY: "none"})
    assert strict.explain(SHRUB).reason == Reason.LOW_SCORE
    assert strict.explain(CITY).reason == Reason.ANSWERED
    assert Reason.NOVEL in cpcore("explain", runs["default"] / "model", NOVEL).out


def test_a_novel_text_has_no_label_however_sure_its_terms_are(models):
    model = models["default"].model_
    never_unsure = replace(model.student.cascade, unsure_below=0)
    sure = replace(model, student=replace(model.student, cascade=never_unsure))
    unchecked = replace(sure.student, cascade=replace(never_unsure, rare_above=1))
    texts = [f"{word} " * 3 + "invoice 2291 is overdue, so kindly pay it today" for word in WORDS]
    reasons = [explain_text(sure, text).reason for text in texts]
    skipped = [explain_text(replace(sure, student=unchecked), text).reason for text in texts]
    assert reasons.count(Reason.NOVEL) > skipped.count(Reason.NOVEL)


def test_deleting_the_evidence_changes_the_label_far_more_often_than_deleting_other_words(
    frame, work
):
    documents = frame.assign(labels=frame["labels"].map(lambda each: [each]), split="test")
    changed = ChainMap(*measures.evidence(Corpus(work, documents, LISTED, work, seed=0)))
    assert changed["Changed without its evidence"] > 0.5
    assert changed["Changed without as many other words"] < 0.1


@pytest.mark.parametrize("preset", ["default", "lexical"])
def test_the_estimated_accuracy_is_close_and_high_scores_are_right_more_often(
    models, frame, preset
):
    table = models[preset].classify(frame)
    right = table["best"] == frame["labels"]
    estimate = pytest.approx(right.mean(), abs=0.1)
    assert models[preset].estimated_accuracy_ == (estimate if preset == "default" else None)
    assert preset == "lexical" or table["score"].mean() == estimate
    sure = table["score"] > table["score"].median()
    assert right[sure].mean() > right[~sure].mean() + 0.1


def test_min_score_withholds_labels_and_changes_nothing_else(runs, work, documents, tmp_path):
    outcome = run(documents, tmp_path / "run", "--min-score", 0.8, "--work-dir", work)
    assert "Estimated accuracy" in outcome.out
    assert "Estimated accuracy" in (tmp_path / "run/report.html").read_text()
    out = tmp_path / "later.parquet"
    cpcore("predict", runs["default"] / "model", documents, "--out", out, "--min-score", 0.8)
    plain, strict = (
        pd.read_parquet(folder / "predictions.parquet")
        for folder in (runs["default"], tmp_path / "run")
    )
    assert pd.read_parquet(out).equals(strict)
    assert strict[["best", "score"]].equals(plain[["best", "score"]])
    assert (strict["label"].notna() == (plain["score"] >= 0.8)).all()
    assert 0.3 < strict["label"].notna().mean() < 0.95


@pytest.mark.parametrize("value", [-0.1, 80, float("nan"), "high"])
def test_a_min_score_that_is_no_chance_is_refused(value):
    with pytest.raises(CpcoreError, match="from 0 to 1"):
        NameClassifier(LISTED, min_score=value).fit([SHRUB])


@pytest.mark.parametrize(
    "other", ["Other", "none_of_the_above", {"name": "x1", "catch_all": "yes"}]
)
def test_a_catch_all_receives_what_fits_none_and_is_never_learned(fit, frame, models, other):
    model, texts = fit([*LISTED, other]), [*STRANGERS, *frame["text"][:300], "other things", ""]
    id_ = other if isinstance(other, str) else other["name"]
    plain = models["default"].predict(texts)
    assert model.predict(texts).tolist() == [label or id_ for label in plain[:-1]] + [""]
    probabilities = model.predict_proba(texts)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert model.classes_[probabilities[0].argmax()] == id_


@pytest.mark.parametrize("preset", ["default", "lexical", "paper"])
def test_several_labels_are_given_only_to_texts_with_several_topics(fit, frame, preset):
    model = fit(LISTED, multi_label=True, preset=preset)
    both = "a flowering shrub or tree, a plant; a city and port, the capital of a region, a place"
    shrub, mixed, empty = model.predict([SHRUB, both, ""])
    assert (shrub, set(mixed), empty) == (["plant"], {"plant", "location"}, [])
    table, probabilities = model.classify(frame), model.predict_proba(frame)
    assert table["labels"].str[0].fillna("").tolist() == table["label"].fillna("").tolist()
    assert table["labels"].map(len).mean() < 1.2
    for labels, row in zip(table["labels"], probabilities, strict=True):
        assert set(labels[1:]) <= set(model.classes_[row > 0.5]) <= set(labels)


def test_a_prediction_carries_its_path_and_an_unsure_one_stops_at_the_parent(fit, frame):
    living = [
        each | {"parent": "life"} if each["id"] in {"animal", "plant"} else each for each in LISTED
    ]
    model = fit([*living, {"id": "life", "name": "living things", "parent": "nature"}])
    assert model.classify([SHRUB, CITY])["path"].tolist() == [
        ["nature", "life", "plant"],
        ["location"],
    ]
    assert "life" not in model.classes_
    table = model.set_params(min_score=0.8).classify(frame)
    stopped = table["label"] == "life"
    assert stopped.sum() >= 5
    assert table["best"][stopped].isin(["animal", "plant"]).all()
    assert frame["labels"][stopped].isin(["animal", "plant"]).mean() > 0.75
    assert {tuple(path) for path in table["path"][stopped]} == {("nature", "life")}


def test_the_parent_of_an_only_child_keeps_its_other_texts():
    listed = ["business", "sports", {"name": "tennis", "parent": "sports"}]
    texts = ["The boxing champion is the sport's best athlete.", "She won the tennis final."]
    paths = NameClassifier(listed).fit(texts).classify(texts)["path"]
    assert paths.tolist() == [["sports"], ["sports", "tennis"]]


def test_a_parent_that_is_only_another_categorys_name_leaves_that_category_a_topic():
    children = [{"name": name, "parent": "politics"} for name in ("guns", "taxes")]
    taxonomy = Taxonomy(load_categories([*children, {"id": "misc-1", "name": "politics"}]))
    assert taxonomy.classes == ["guns", "misc-1", "taxes"]


def test_children_of_different_parents_may_share_a_name():
    listed = [{"name": "injuries", "parent": parent} for parent in ("football", "car accidents")]
    texts = ["The goalkeeper tore a ligament in the match.", "A driver was hurt in a road crash."]
    labels = NameClassifier(listed).fit(texts).predict(texts)
    assert labels.tolist() == ["football/injuries", "car accidents/injuries"]


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ([{"name": "a", "parent": "b"}, {"name": "b", "parent": "A"}], "its own ancestor"),
        (["Other"], "Every category is a catch-all"),
        (["cars", "Other", "Misc."], "would receive what fits no category"),
        ([{"name": "cars", "catch_all": "perhaps"}], "true or false"),
        (
            [*({"name": "x1", "parent": p} for p in "ab"), {"name": "y", "parent": "x1"}],
            "could be 'a/x1' or 'b/x1'",
        ),
    ],
)
def test_a_faulty_list_is_refused(listed, message):
    with pytest.raises(CpcoreError, match=message):
        NameClassifier(listed, preset="lexical").fit([SHRUB])


TREE = [
    "Other",
    "loans",
    "cards",
    *({"name": name, "parent": "cards"} for name in ("lost", "new", "Other")),
]


def test_a_nested_catch_all_receives_only_what_belongs_under_its_parent():
    decider = Decider(Taxonomy(load_categories(TREE)))
    probabilities = np.array([[0.1, 0.5, 0.4], [0.5, 0.3, 0.2]])  # loans, lost, new
    decided = decider.decide(probabilities, np.full(2, 0.9), np.zeros(2, bool), 0)
    assert [decider.ids[number] for number in decided.label] == ["cards/Other", "Other"]


@given(
    odds=st.lists(st.floats(0.01, 1), min_size=3, max_size=3),
    outside=st.floats(0, 1),
    least=st.floats(0, 1),
)
def test_a_label_is_on_the_path_of_best_and_as_sure_as_was_asked(odds, outside, least):
    taxonomy = Taxonomy(load_categories(TREE))
    decider, probabilities = Decider(taxonomy), np.array([odds]) / sum(odds)
    decided = decider.decide(probabilities, np.array([outside]), np.array([outside < 0.5]), least)
    assert decided.probabilities.sum() == pytest.approx(1)
    if decided.label[0] < 0:
        assert decided.score[0] < least
        return
    label = decider.ids[decided.label[0]]
    assert label in taxonomy.paths[decider.ids[decided.best[0]]]
    under = [label in taxonomy.paths[leaf] for leaf in taxonomy.classes]
    assert decided.probabilities[0, under].sum() >= least - 1e-9
