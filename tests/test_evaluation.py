import json

import pytest

from tests.conftest import cpcore

PREDICTED = "id,best,label\n1,a,a\n2,a,a\n3,b,\n4,b,b\n5,b,b\n6,a,a\n"


def evaluate(tmp_path, gold, predicted=PREDICTED):
    (tmp_path / "predicted.csv").write_text(predicted)
    (tmp_path / "gold.csv").write_text(gold)
    files = tmp_path / "predicted.csv", tmp_path / "gold.csv"
    return cpcore("evaluate", *files, "--label-column", "topic", "--json")


@pytest.mark.parametrize("both", ["a;b", '"a, B"', "\"['a', 'b']\"", '"[""a"", ""b""]"'])
def test_figures_match_a_worked_example(tmp_path, both):
    gold = f"id,topic\n4,{both}\n3,b\n2,b\n1,A\n5,\n7,a\n"
    scores = json.loads(evaluate(tmp_path, gold).out)
    assert scores.pop("categories") == {
        "a": {"precision": 0.5, "recall": 0.5, "f1": 0.5, "support": 2},
        "b": {"precision": 1, "recall": pytest.approx(1 / 3), "f1": 0.5, "support": 3},
    }
    assert scores.pop("accuracy_interval") == pytest.approx([0.3006, 0.9544], abs=1e-4)
    assert sum(sum(row.values()) for row in scores.pop("confusion").values()) == 4
    assert scores == pytest.approx(
        {
            "documents": 4,
            "without_gold": 2,
            "without_prediction": 1,
            "accuracy": 3 / 4,
            "label_accuracy": 2 / 4,
            "coverage": 3 / 4,
            "micro_precision": 2 / 3,
            "micro_recall": 2 / 5,
            "micro_f1": 1 / 2,
            "macro_f1": 1 / 2,
        }
    )


def test_a_text_that_fits_none_is_right_with_no_label(tmp_path):
    scores = json.loads(evaluate(tmp_path, "id,topic\n1,none\n3,[]\n4,b\n").out)
    assert (scores["documents"], scores["accuracy"]) == (3, pytest.approx(2 / 3))


def test_one_category_can_be_scored(tmp_path):
    outcome = evaluate(tmp_path, "id,topic\n1,a\n2,a\n", "id,best,label\n1,a,a\n2,a,\n")
    assert json.loads(outcome.out)["micro_recall"] == 0.5


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ("id,labels\n1,a\n", "--label-column"),
        ("id,topic\n9,a\n", "--id-column"),
        ("id,topic\n1,Apples\n", "not the predicted ids"),
        ("id,topic\n1,a\n1,b\n", "duplicate ids"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(tmp_path, gold, message):
    outcome = evaluate(tmp_path, gold)
    assert outcome.code == 2
    assert message in outcome.err
