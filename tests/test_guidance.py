"""What a user can add to the names: terms, and labelled examples."""

import numpy as np
import pandas as pd
import pytest

from cpcore import CpcoreError, NameClassifier
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.examples import Example, read_examples
from cpcore.io.frames import examples_of
from cpcore.pipeline.recipe import Recipe
from cpcore.spec.settings import Settings
from tests.conftest import CATEGORIES, contents, cpcore, run
from tests.test_hard_lists import CITY, LISTED, SHRUB

TAXONOMY = Taxonomy(
    load_categories(
        [*LISTED, *({"name": name, "parent": "location"} for name in ("ports", "hills"))]
    )
)


def changed(id_, **keys):
    return [each | keys if each["id"] == id_ else each for each in LISTED]


@pytest.mark.parametrize(
    "help_",
    [
        {"aliases": ["animals"]},
        {"description": "Mammals, birds, fish and insects"},
        {"include": ["mammal", "bird", "fish", "insect"]},
    ],
)
def test_each_kind_of_guidance_rescues_an_opaque_name(fit, frame, help_):
    def recall(**keys):
        model = fit([{"id": "animal", "name": "tier2"} | keys, *LISTED[1:]])
        return (model.predict(frame)[frame["labels"] == "animal"] == "animal").mean()

    assert recall(**help_) > max(0.7, recall() + 0.05)


@pytest.mark.parametrize("preset", ["default", "lexical", "paper"])
def test_included_and_excluded_phrases_decide(fit, preset):
    listed = changed("plant", include=["Zorbix 9"], exclude=["paper flower"])
    model = fit(listed, preset=preset)
    texts = ["about the zorbix 9", "a shrub with paper flowers", "paper. Flowers on a shrub"]
    included, excluded, apart = model.classify(texts).to_dict("records")
    assert included["label"] == apart["label"] == "plant"
    assert included["evidence"] == [{"term": "zorbix 9", "kind": "include", "weight": 1}]
    assert excluded["label"] != "plant"


def test_examples_teach_a_category_that_its_name_cannot(fit, frame):
    examples = frame.groupby("labels").head(8)
    rest, listed = frame.drop(examples.index), changed("animal", name="group7")
    guided, unguided = fit(listed, examples=examples), fit(listed)
    assert guided.score(rest, rest["labels"]) > unguided.score(rest, rest["labels"]) + 0.03


def test_examples_teach_even_a_rare_category(fit, frame):
    examples = frame.groupby("labels").head(8)
    food, listed = (
        frame.drop(examples.index).query("labels == 'food'"),
        changed("food", name="group7"),
    )
    guided, unguided = fit(listed, examples=examples), fit(listed)
    assert guided.score(food, food["labels"]) > unguided.score(food, food["labels"]) + 0.4


def test_examples_for_some_categories_do_not_hurt_the_others(fit, frame, models):
    shown = frame["labels"].isin(["food", "body"])
    guided, others = fit(LISTED, examples=frame[shown].groupby("labels").head(20)), frame[~shown]
    before = models["default"].score(others, others["labels"])
    assert guided.score(others, others["labels"]) > before - 0.015


@pytest.mark.parametrize(
    "labels",
    [lambda size: ["plant"] * size, lambda size: ["plant", "food"] * (size // 2)],
    ids=["one category", "contradictory"],
)
def test_lopsided_or_contradictory_answers_leave_the_rest_sensible(fit, frame, models, labels):
    texts = frame["text"][frame["labels"] == "plant"][:20]
    guided = fit(LISTED, examples=list(zip(texts, labels(len(texts)), strict=True)))
    rest = frame[frame["labels"] != "plant"]
    assert guided.score(rest, rest["labels"]) > models["default"].score(rest, rest["labels"]) - 0.06


def test_answers_of_none_teach_a_catch_all(fit, frame):
    listed = [each for each in LISTED if each["id"] != "body"] + ["Other"]
    answers = frame[:120].replace({"labels": {"body": "Other"}})
    rest = frame[120:]
    caught = fit(listed, examples=answers).predict(rest) == "Other"
    assert caught[rest["labels"] == "body"].mean() > 0.7
    assert caught[rest["labels"] != "body"].mean() < 0.05


def test_a_labelled_text_keeps_its_label_and_is_not_stored(work, documents, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(
        f"Text;Label\n{SHRUB};Food and Drink\n{CITY};none\n"
    )
    outcome = run(documents, tmp_path / "out", "--examples", sheet, "--work-dir", work)
    assert all("reused" in line for line in outcome.err.splitlines() if "Encode" in line)
    table = NameClassifier.load(tmp_path / "out/model").classify([f" {SHRUB}\r\n", CITY])
    assert table["label"].fillna("").tolist() == ["food", ""]
    assert table["evidence"][0] == [{"term": None, "kind": "example", "weight": 1}]
    model = NameClassifier(CATEGORIES, examples={CITY: "None", SHRUB: "food"}, work_dir=work)
    model.fit(pd.read_parquet(documents)).save(tmp_path / "model")
    assert contents(tmp_path / "model") == contents(tmp_path / "out/model")


@pytest.mark.parametrize("preset", ["default", "lexical"])
def test_examples_count_with_too_few_texts_to_learn_from(preset):
    examples = [("my parcel never arrived", "queue1"), ("you charged my card twice", "queue2")]
    texts = ["why was my card charged?", "where is my parcel?"]
    model = NameClassifier(["queue1", "queue2"], examples=examples, preset=preset).fit(texts)
    assert model.predict(texts).tolist() == ["queue2", "queue1"]


@pytest.mark.parametrize(
    "given",
    [
        [("b", "animal; PLANT"), ("a", "other"), ("c", "")],
        [("b", "plants"), ("a", "none"), ("b", "animal"), ("", "food")],
        {"a": "none of these", "b": ["animal", "plant"]},
        pd.DataFrame({"TEXT": ["a", "b"], "labels": [["none"], np.array(["plant", "animal"])]}),
        pd.DataFrame({"text": ["a", "b", "c"], "Category": ["none", '["animal", "plant"]', pd.NA]}),
    ],
)
def test_examples_come_in_any_form(given):
    expected = (Example("a", ()), Example("b", ("animal", "plant")))
    assert (
        Recipe(list(TAXONOMY.categories.values()), Settings(), given).job(None).examples == expected
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,plant\nb,plnt\n", "Example 2 has the label 'plnt', which is no category"),
        ("text,topic\na,plant\n", "column called label"),
        ("body,title,label\nthe oak is tall,a very tall oak,plant\n", "no column 'text'"),
    ],
)
def test_faulty_examples_are_refused(tmp_path, content, message):
    (path := tmp_path / "examples.csv").write_text(content)
    with pytest.raises(CpcoreError, match=message):
        read_examples(str(path), TAXONOMY, ["text"])


def test_a_parent_is_one_of_its_children_and_a_person_outranks_a_model():
    rows = {
        "text": ["a", "b", "b", "c"],
        "label": ["location", "food", "plant", "food"],
        "labelled_by": ["", "", "model: small", "model: small"],
        "drawn": "random",
    }
    assert examples_of(pd.DataFrame(rows), TAXONOMY, ["text"]) == (
        Example("a", ("hills", "ports"), one_of=True, audited=1),
        Example("b", ("food",), audited=1),
        Example("c", ("food",), by_person=False),
    )


def test_a_run_never_writes_over_its_examples(documents, tmp_path):
    pd.DataFrame({"text": [SHRUB], "label": "plant"}).to_parquet(
        own := tmp_path / "predictions.parquet"
    )
    before = own.read_bytes()
    options = ("--categories", CATEGORIES, "--examples", own, "--out", tmp_path)
    assert cpcore("run", documents, *options).code == 2
    assert own.read_bytes() == before
