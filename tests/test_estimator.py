from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, classification_report, confusion_matrix, get_scorer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from cpcore import CpcoreError, NameClassifier
from cpcore.categories.category import load_categories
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
    probabilities, table = model.predict_proba(texts), model.classify(texts)
    known = table["best"].notna().to_numpy()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (
        model.classes_[probabilities.argmax(axis=1)][known].tolist()
        == table["best"][known].tolist()
    )
    # The score also allows for fitting no category.
    surplus = probabilities.max(axis=1)[known] - table["score"][known]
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


@pytest.mark.parametrize("metric", [accuracy_score, classification_report, confusion_matrix])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_metrics_work_where_some_texts_get_no_label(runs, frame, metric):
    model = NameClassifier.load(runs["lexical"] / "model").set_params(min_score=0.8)
    assert model.no_label_ in (predicted := model.predict(frame))
    assert np.size(metric(frame["labels"], predicted))
    assert get_scorer("accuracy")(model, frame, frame["labels"]) == model.score(frame, frame.labels)


def test_integer_ids_come_back_as_integers_in_their_order(frame, tmp_path):
    ids = {"animal": 0, "body": 1, "food": 2, "location": 10, "plant": 11, "substance": 3}
    listed = [asdict(each) | {"id": ids[each.id]} for each in load_categories(CATEGORIES)]
    NameClassifier(listed, preset="lexical").fit(frame).save(tmp_path)
    model, gold = NameClassifier.load(tmp_path), frame["labels"].map(ids)
    assert model.classes_.tolist() == [0, 1, 2, 3, 10, 11]
    assert get_scorer("roc_auc_ovr")(model, frame, gold) > 0.85
    assert model.predict([TEXTS[0], ""]).tolist() == [11, -1]
    assert model.classify(TEXTS[:1])["labels"].tolist() == [[11]]
    assert model.score([TEXTS[0], "", ""], [11, None, -1]) == 1
    search = GridSearchCV(model, {"min_score": [0, 0.99]}, scoring="accuracy", cv=2, refit=False)
    assert search.fit(frame[:400], gold[:400]).best_params_ == {"min_score": 0}


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
    ],
)
def test_the_estimator_checks_that_need_no_numbers_pass(check):
    getattr(estimator_checks, check)("NameClassifier", NameClassifier(("cars", "ships")))


def test_any_librarys_frame_goes_in_through_arrows_interface(models):
    class Foreign:
        def __init__(self, data):
            self.__arrow_c_stream__ = data.__arrow_c_stream__

    for data in (pa.table({"n": [1, 2], "Comment": TEXTS}), pa.chunked_array([TEXTS])):
        assert models["lexical"].predict(Foreign(data)).tolist() == ["plant", "location"]


def test_results_stand_beside_a_frames_own_columns(models):
    own = pd.DataFrame({"id": [5, 6], "text": TEXTS, "score": [1, 2]}, index=[7, 7])
    table = models["lexical"].classify(own, keep_columns=True)
    assert table.iloc[:, :3].equals(own.rename(columns={"score": "your_score"}))
    assert table["label"].tolist() == ["plant", "location"]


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
    assert model.predict(THREE).tolist() == ["", "business", ""]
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
    probabilities = NameClassifier(names, preset=preset).fit(texts).predict_proba(texts)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
