"""The study of Contextual Preferences: its readers, its measures and its tables."""

import json
import shutil

import numpy as np
import pytest

from cpcore.research.corpora import LabelledCorpus
from cpcore.research.originals import read_original
from cpcore.research.pairs import Pairs
from cpcore.spec.errors import InputError
from cpcore_airflow.commands import reproduce as reproduction
from tests.conftest import CATEGORIES, cpcore


def story(number, split="TRAIN", topics="YES", labels=("grain", "wheat")):
    listed = "".join(f"<D>{label}</D>" for label in labels)
    return (
        f'<REUTERS TOPICS="{topics}" LEWISSPLIT="{split}" NEWID="{number}">\n'
        f"<TOPICS>{listed}</TOPICS><PLACES><D>usa</D></PLACES><UNKNOWN>&#5;BC-GRAIN</UNKNOWN>\n"
        "<TEXT>&#2;<TITLE>ZORB &lt;Z> SELLS</TITLE><DATELINE>Lima -</DATELINE>"
        "<BODY>Caf\xe9 &amp; flour.\n&#3;</BODY></TEXT></REUTERS>\n"
    )


def rows(path):
    return {row["id"]: row for row in read_original(path)}


def test_reuters_stories_have_their_topics_and_the_modapte_split(tmp_path):
    stories = [story(1), story(2, "TEST"), story(3, "NOT-USED"), story(4, "TEST", "NO", ())]
    (tmp_path / "reut2-000.sgm").write_text("".join(stories), "latin-1")
    (tmp_path / "README.txt").write_text("Notes on the collection")
    read = rows(tmp_path)
    assert [row["split"] for row in read.values()] == ["train", "test", "unused", "unused"]
    assert read["1"]["text"] == "ZORB <Z> SELLS\n\nCafé & flour."
    assert (read["1"]["labels"], read["4"]["labels"]) == (["grain", "wheat"], [])


@pytest.mark.parametrize("kept", [-3, -60, len(story(1)) + 12])
def test_a_truncated_file_names_the_line(tmp_path, kept):
    (path := tmp_path / "cut.sgm").write_text((story(1) + story(2))[:kept], "latin-1")
    with pytest.raises(InputError, match=r"line 5\b"):
        rows(path)


def test_the_distributed_files_are_read_with_no_header_that_names_the_group(shared, tmp_path):
    stories = rows(shared / "originals/reut2-001.sgm")
    assert len(stories) == 1_000
    assert stories["1001"]["text"].startswith("SANDOZ PLANS WEEDKILLER")
    shutil.copytree(shared / "originals/20news-bydate-train", tmp_path / "20news-bydate-train")
    (group := tmp_path / "20news-bydate-test/sci.med").mkdir(parents=True)
    (group / "1").write_text("Newsgroups: sci.med\nSubject: Flu\nXref: sci.med\n\nA fever.")
    corpus = LabelledCorpus.read(tmp_path)
    assert [(row.text, row.topics) for row in corpus.test] == [("Flu\n\nA fever.", ("sci.med",))]
    assert len(corpus.train) == 45
    assert [each.id for each in corpus.categories] == ["rec.sport.hockey", "sci.med", "sci.space"]


def test_the_measures_are_over_candidate_pairs():
    candidates = np.array([[1, 1], [1, 1], [0, 1], [1, 0], [0, 0]], bool)
    gold = np.array([[1, 1], [1, 0], [1, 0], [1, 0], [0, 1]], bool)
    scores = np.array([[2, 1], [1, 2], [9, 0], [3, 0], [0, 0]], float)
    pairs = Pairs(candidates, gold)
    assert pairs.measures(scores) == pytest.approx(
        {
            "accuracy": 3 / 6,
            "precision": 2 / 3,
            "relative_recall": 2 / 3,
            "relative_f1": 2 / 3,
            "recall": 2 / 6,
            "f1": 4 / 9,
        }
    )
    assert (pairs.recall_ceiling, pairs.rejecting_all) == (3 / 6, 2 / 6)


def test_mcnemars_test_counts_only_the_pairs_that_differ():
    everything = np.ones((20, 1), bool)
    first, second = np.ones((20, 1)), np.ones((20, 1))
    first[0] = second[1:10] = 0
    pairs = Pairs(everything, everything)
    assert pairs.mcnemar(first, second) == pytest.approx(2 * 11 / 2**10)
    assert pairs.mcnemar(first, first) == 1


def test_the_command_and_the_dags_tasks_print_the_same_tables(frame, tmp_path):
    (corpus := tmp_path / "glosses").mkdir()
    split = np.where(np.arange(len(frame)) % 3, "train", "test")
    frame.assign(split=split).to_parquet(corpus / "documents.parquet")
    shutil.copy(CATEGORIES, corpus)
    outcome = cpcore("reproduce", "contextual-preferences", corpus, "--seeds", 2)
    assert outcome.code == 0, outcome.err
    parts = reproduction.start([str(corpus)], ["Cosine"], 2, [], str(tmp_path / "out"))
    for part in parts:
        reproduction.run_part(part)
    reproduction.write_tables(parts[0])
    written = (tmp_path / "out" / reproduction.TABLES).read_text()
    assert written.startswith(outcome.out)
    assert all(words in written for words in ("| No context", "| C_h(r)", "| Cosine", " ± "))


def test_a_corpus_with_one_split_is_refused(shared):
    outcome = cpcore("reproduce", "contextual-preferences", shared / "originals")
    assert (outcome.code, "has no test document" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "published"),
    [("reuters10", 0.772), pytest.param("newsgroups", 0.637, marks=pytest.mark.slow)],
)
def test_the_reproduced_f1_reaches_the_papers(shared, name, published):
    outcome = cpcore("reproduce", "contextual-preferences", shared / name, "--seeds", 1, "--json")
    [trial] = json.loads(outcome.out)
    models = trial["models"]
    assert models["Classifiers"]["relative_f1"] > published
    assert models["Classifiers"]["accuracy"] > models["No context"]["accuracy"]
    assert models["No context"]["p"] < 0.01
