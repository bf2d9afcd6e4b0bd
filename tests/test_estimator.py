import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cpcore import CpcoreError, NameClassifier
from tests.conftest import CATEGORIES, PRESETS

TEXTS = ["a tropical shrub with yellow flowers", "a city and port in northern France"]
THREE = [
    "The team won the football match in extra time.",
    "The company's business grew, and so did its profits.",
    "She trains every day for the tennis season.",
]


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        np.array(TEXTS),
        np.array(TEXTS)[:, None],
        pd.Series(TEXTS, dtype="category"),
        pd.DataFrame({"Text": TEXTS, "other": ["fish", "fish"]}),
        pd.DataFrame({"body": TEXTS}),
        pa.array(TEXTS),
        pa.chunked_array([TEXTS[:1], TEXTS[1:]]),
        pa.table({"id": [1, 2], "text": TEXTS}),
    ],
)
def test_texts_come_in_any_container(models, texts):
    assert models["default"].predict(texts).tolist() == ["plant", "location"]


def test_classify_keeps_the_frames_index_and_ids(models):
    frame = pd.DataFrame({"ID": ["x", "y"], "text": TEXTS}, index=[7, 7])
    table = models["default"].classify(frame)
    assert table.index.tolist() == [7, 7]
    assert table[["id", "label"]].to_numpy().tolist() == [["x", "plant"], ["y", "location"]]
    assert table["labels"].tolist() == [["plant"], ["location"]]


def test_several_text_columns_are_joined(runs):
    model = NameClassifier.load(runs["default"] / "model", text_column=["title", "body"])
    frame = pd.DataFrame({"title": [TEXTS[0], None], "body": [None, TEXTS[1]]})
    assert model.predict(frame).tolist() == ["plant", "location"]


@pytest.mark.parametrize("preset", PRESETS)
def test_chances_sum_to_one_and_follow_classes(models, frame, preset):
    model, texts = models[preset], [*frame["text"][:200], ""]
    chances, table = model.predict_proba(texts), model.classify(texts)
    known = table["best"].notna().to_numpy()
    assert chances.sum(axis=1) == pytest.approx(1)
    assert model.classes_[chances.argmax(axis=1)][known].tolist() == table["best"][known].tolist()
    # The score also allows for fitting no category.
    surplus = chances.max(axis=1)[known] - table["score"][known]
    assert surplus.min() > -1e-6
    assert surplus.median() < 0.05


@pytest.mark.parametrize("preset", PRESETS)
def test_an_empty_text_keeps_its_row_with_no_label(models, preset):
    table = models[preset].classify(["", None, " \n", pd.NA, np.nan])
    assert len(table) == 5
    assert table[["best", "label"]].isna().all(axis=None)
    assert table["score"].tolist() == [0] * 5
    assert models[preset].explain("").matches == []


@pytest.mark.parametrize("preset", PRESETS)
def test_no_texts_give_no_rows(models, preset):
    model = models[preset]
    assert len(model.predict([])) == len(model.classify([])) == 0
    assert model.predict_proba([]).shape == (0, 6)


def test_unknown_words_go_to_the_encoder_or_get_no_label(models):
    [reason] = models["default"].explain("Parisians").evidence
    assert (reason["term"], reason["kind"]) == (None, "encoder")
    explanation = models["lexical"].explain("Parisians")
    assert explanation.best is not None
    assert explanation.label is None


def test_a_saved_model_knows_inflections_that_the_corpus_lacks(models, frame):
    assert not frame["text"].str.contains("succulents").any()
    assert {match.term for match in models["paper"].explain("succulents").matches} == {"succulent"}


def test_it_works_in_a_pipeline_and_in_cross_validation(frame):
    lower = FunctionTransformer(lambda texts: texts.str.lower())
    pipeline = make_pipeline(lower, NameClassifier(CATEGORIES, preset="lexical"))
    assert cross_val_score(pipeline, frame["text"], frame["labels"], cv=2).min() > 0.45
    fitted = clone(pipeline).fit(frame["text"])
    assert fitted.predict(pd.Series(TEXTS)).tolist() == ["plant", "location"]


def test_mistakes_are_named(models):
    with pytest.raises(NotFittedError):
        NameClassifier(["a", "b"]).predict(TEXTS)
    with pytest.raises(CpcoreError, match="Pass a list"):
        models["paper"].predict("one text")
    with pytest.raises(CpcoreError, match="no column 'text'"):
        models["paper"].predict(pd.DataFrame({"a": ["x"], "b": ["y"]}))
    with pytest.raises(ValueError, match="Unknown preset"):
        NameClassifier(["cars"], preset="best").fit(TEXTS)


@pytest.mark.parametrize("preset", PRESETS)
def test_three_documents_are_decided_by_names_and_rules(preset):
    model = NameClassifier(["sports", "business"], preset=preset).fit(THREE)
    assert model.predict(THREE).tolist() == ["sports", "business", "sports"]


@pytest.mark.parametrize("preset", PRESETS)
def test_one_category_on_three_documents_is_yes_or_no(preset):
    model = NameClassifier(["business"], preset=preset).fit(THREE)
    assert model.predict(THREE).tolist() == [None, "business", None]
    assert model.predict_proba(THREE).shape == (3, 1)


@pytest.mark.parametrize("preset", ["default", "lexical"])
def test_one_category_on_a_corpus_is_yes_or_no(frame, preset):
    model = NameClassifier([{"name": "plants", "senses": "plant.n.02"}], preset=preset).fit(frame)
    table, plants = model.classify(frame), frame["labels"] == "plant"
    assert set(table["best"]) == {"plants"}
    assert (table["label"].notna() == (table["score"] > 0.5)).all()
    assert table["label"][plants].notna().mean() > 0.5
    assert table["label"][~plants].notna().mean() < 0.1


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("names", [["magento"], ["magento", "drupal"]])
@pytest.mark.parametrize("texts", [["!" * size for size in range(1, 200)], ["the"] * 3])
def test_a_corpus_with_nothing_to_learn_gives_defined_answers(preset, names, texts):
    chances = NameClassifier(names, preset=preset).fit(texts).predict_proba(texts)
    assert ((chances >= 0) & (chances <= 1)).all()
