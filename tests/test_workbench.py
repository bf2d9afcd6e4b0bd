"""The workbench through its routes, and `discover`. The browser's tests are in production/."""

import json
import os
import socket

import pandas as pd
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from cpcore import CpcoreError, discover
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.documents import FileSource
from cpcore.io.examples import examples_from_rows
from cpcore.spec.settings import Settings
from cpcore.workbench.app import guarded_app
from cpcore.workbench.editing import Edit, Edited, apply
from cpcore.workbench.pile import Pile
from cpcore.workbench.project import Project
from cpcore.workbench.session import Session
from tests.conftest import CATEGORIES, cpcore

pytestmark = pytest.mark.filterwarnings("ignore:.*httpx")


@pytest.fixture(scope="module")
def few(frame, tmp_path_factory):
    frame[:150].to_csv(path := tmp_path_factory.mktemp("few") / "few.csv", index=False)
    return path


@pytest.fixture
def bench(few, tmp_path):
    with Project.opened(tmp_path / "out") as project:
        project.save(load_categories(CATEGORIES), [])
        session = Session(Pile(FileSource(few)), project, Settings("lexical"))
        client = TestClient(guarded_app(session, "secret", 1), "http://127.0.0.1:1/secret/")
        client.session, client.saved = session, tmp_path / "out/answers.jsonl"
        session.slow.wait()
        yield client
        session.slow.wait()


def answer_next(client, labels, tab=""):
    card = client.get("next", params={"tab": tab}).json()["card"]
    return card, client.post("answer", json={"id": card["id"], "labels": labels})


def test_it_answers_only_its_own_page(bench):
    assert bench.get("state").status_code == 200
    assert bench.get("http://127.0.0.1:1/other/state").status_code == 403
    assert bench.get("state", headers={"host": "example.com:1"}).status_code == 403
    assert bench.post("export", headers={"origin": "http://127.0.0.1:2"}).status_code == 403
    assert bench.get("export/..%2Fanswers.jsonl").status_code in {404, 409}


def test_a_third_of_the_texts_are_random_and_show_no_suggestion(bench):
    cards = [answer_next(bench, ["plant"])[0] for _ in range(12)]
    assert [card["random"] for card in cards] == [False, True, False] * 4
    assert all(bool(card["likeliest"]) != card["random"] for card in cards)
    rows = pd.read_json(bench.saved, lines=True, dtype=str)
    assert rows["id"].tolist() == [card["id"] for card in cards]


def test_two_tabs_get_different_texts_and_never_overwrite_each_other(bench):
    first, second = (bench.get("next", params={"tab": tab}).json()["card"] for tab in "ab")
    assert first["id"] != second["id"]
    for label, status in (("plant", 200), ("food", 409)):
        assert (
            bench.post("answer", json={"id": first["id"], "labels": [label]}).status_code == status
        )
    edit = {"edits": [{"action": "remove", "id": "food"}], "version": bench.session.version}
    assert [bench.post("categories", json=edit).status_code for _ in "ab"] == [200, 409]


def test_an_answer_that_the_disk_refuses_is_not_taken_as_saved(bench, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    answer_next(bench, ["plant"])
    before = bench.saved.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    card, reply = answer_next(bench, ["food"])
    assert (reply.status_code, "Not saved: No space" in reply.text) == (507, True)
    assert bench.saved.read_bytes() == before
    assert bench.get("next").json()["card"]["id"] == card["id"]


def test_a_line_that_a_kill_cut_short_is_dropped_and_other_documents_are_refused(few, tmp_path):
    row = {"id": "x", "text": "a", "drawn": "chosen", "labels": ["none"]}
    with Project.opened(tmp_path) as project:
        project.answer([row])
    (path := tmp_path / "answers.jsonl").write_text(path.read_text() + '{"id": "y')
    assert Project(tmp_path).answers == {"x": row}
    outcome = cpcore("workbench", few, "--out", tmp_path, "--port", 0)
    assert (outcome.code, "documents have changed" in outcome.err) == (2, True)
    assert json.loads(path.read_text()) == row


def test_a_busy_port_a_busy_folder_and_somebody_elses_files_are_refused(few, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "is busy" in cpcore("workbench", few, "--out", tmp_path, "--port", port).err
    with Project.opened(tmp_path / "a"):
        assert "Another run" in cpcore("workbench", few, "--out", tmp_path / "a", "--port", 0).err
    (tmp_path / "categories.yaml").write_text("- mine")
    assert "no workbench's" in cpcore("workbench", few, "--out", tmp_path, "--port", 0).err


NAMES = st.sampled_from(["a", "b", "c", "d", "e", "B"])
ACTIONS = st.sampled_from(["add", "change", "merge", "split", "remove"])


@given(st.lists(st.builds(Edit, action=ACTIONS, id=NAMES, names=st.lists(NAMES, max_size=2))))
def test_answers_survive_any_edits_and_name_only_listed_categories(edits):
    rows = [{"id": each, "text": each, "labels": [each]} for each in "abc"]
    state = Edited(list(load_categories(list("abc"))), rows)
    for edit in edits:
        try:
            edited = apply(
                edit.model_copy(update={"id": ""}) if edit.action == "add" else edit, *state
            )
            taxonomy = Taxonomy(load_categories(edited.categories))
        except CpcoreError:
            continue
        state = edited
        assert all(row["labels"] or row["removed_labels"] for row in state.answers)
        if given := [row for row in state.answers if row["labels"]]:
            assert len(examples_from_rows(given, taxonomy, ["text"])) == len(given)
    assert len(state.answers) == 3


def test_a_removed_categorys_answers_return_with_its_name():
    state = Edited(list(load_categories(["a", "b"])), [{"id": "1", "labels": ["a"]}])
    removed = apply(Edit(action="remove", id="a"), *state)
    assert removed.answers[0]["labels"] is None
    assert apply(Edit(action="add", names=["a"]), *removed).answers == state.answers


def test_run_takes_what_discover_writes_and_finds_the_topics(documents, frame, fit, tmp_path):
    out = tmp_path / "found.yaml"
    assert cpcore("discover", documents, "--count", 6, "--out", out).code == 0
    assert all(each.description for each in load_categories(out))
    assert adjusted_rand_score(frame["labels"], fit(out).classify(frame)["best"]) > 0.4
    assert "exists" in cpcore("discover", documents, "--out", out).err


def test_discover_chooses_a_count_and_refuses_too_few_texts(frame):
    assert 2 <= len(discover(frame[:300], preset="lexical")) <= 20
    with pytest.raises(CpcoreError, match="too few"):
        discover(["a tree", "a port"], 5)
