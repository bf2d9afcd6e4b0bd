"""`check`, and the loop of `review`, `advise`, `--examples` and `diff`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

from cpcore import NameClassifier
from tests.conftest import CATEGORIES, cpcore, run


def test_check_flags_each_kind_of_name_with_its_edit(documents, tmp_path):
    names = ["trees", "brids", "cryptocurrency", "plant", "cars", "automobiles"]
    (path := tmp_path / "names.txt").write_text("\n".join(names))
    printed = cpcore("check", documents, "--categories", path, "--json").out
    found = {each["id"]: each for each in json.loads(printed)["categories"]}
    edits = {(id_, flag["kind"]): flag["edit"] for id_ in found for flag in found[id_]["flags"]}
    assert '`name: "birds"`' in edits["brids", "misspelled"]
    assert "aliases" in edits["cryptocurrency", "absent"]
    assert "senses: [plant.n." in edits["plant", "ambiguous"]
    assert ("cars", "near-duplicate") in edits
    trees = found["trees"]
    assert (trees["flags"], trees["senses"][0]["name"]) == ([], "tree.n.01")
    assert trees["supported"] > trees["named"] > 20
    assert all("tree" in hit.lower() for hit in trees["hits"])
    assert "brids: misspelled" in cpcore("check", documents, "--categories", path).out


def test_check_advises_on_tone_negation_and_a_sense_that_the_texts_lack(tmp_path):
    screens = ("login", "search", "export", "print", "upload", "profile", "billing", "help")
    texts = [f"There is a bug in the {each} screen after the update." for each in screens]
    pd.DataFrame({"text": texts}).to_csv(path := tmp_path / "in.csv")
    (names := tmp_path / "names.txt").write_text("bug\npositive\nCould not be better\n")
    printed = cpcore("check", path, "--categories", names).out
    assert all(x in printed for x in ("bug: ambiguous", "positive: tone", "better: negation"))
    assert "film" not in printed


@pytest.fixture(scope="module")
def few(frame, tmp_path_factory):
    frame[:200].to_parquet(path := tmp_path_factory.mktemp("few") / "few.parquet")
    return path


def review(model, documents, out, rows=12):
    outcome = cpcore("review", model, documents, "--out", out, "--rows", rows)
    assert outcome.code == 0, outcome.err
    return out


def test_a_corrected_sheet_teaches_the_next_run(runs, documents, few, frame, work, tmp_path):
    book = openpyxl.load_workbook(
        sheet := review(runs["default"] / "model", few, tmp_path / "s.xlsx")
    )
    header, agreed, corrected, *_ = book.active.rows
    assert [cell.value for cell in header[:5]] == ["id", "text", "suggested", "agree", "label"]
    assert frame.set_index("id")["text"][agreed[0].value] == agreed[1].value
    label = "food" if corrected[2].value != "food" else "plant"
    agreed[3].value, corrected[4].value = "X", label.upper()
    book.save(sheet)
    log = run(documents, out := tmp_path / "out", "--examples", sheet, "--work-dir", work).err
    assert {
        line.split()[-1] for line in log.splitlines() if "Encode" in line or "Harvest" in line
    } == {"reused"}
    assert len(NameClassifier.load(out / "model").model_.answers.table) == 2
    changes = cpcore("diff", runs["default"], out, "--json", "--out", tmp_path / "moved.csv")
    moved = pd.read_csv(tmp_path / "moved.csv", dtype=str).set_index("id")
    assert (json.loads(changes.out)["moved"], moved["after"][corrected[0].value]) == (
        len(moved),
        label,
    )
    assert moved["text"][corrected[0].value] == corrected[1].value
    assert "\n0 of 1,200 documents moved" in "\n" + cpcore("diff", out, out).out
    again = pd.read_csv(review(out / "model", few, tmp_path / "again.csv", 200), dtype=str)
    answered = {agreed[0].value, corrected[0].value}
    assert set(frame["id"][:200]) - set(again["id"]) <= answered
    assert answered.isdisjoint(again["id"][again["drawn"] == "chosen"])
    assert "exists" in cpcore("review", out / "model", few, "--out", sheet).err


@pytest.fixture
def api():
    """Answers as OpenAI's API does, with `state.answers` in turn and then with `plant`."""
    state = SimpleNamespace(answers=[], asked=[], keys=set(), headers=set(), shots=[], by_text={})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            state.asked.append(request["messages"][-1]["content"])
            state.keys.add(self.headers["authorization"])
            state.headers.update(map(str.lower, self.headers))
            state.shots = [each["content"] for each in request["messages"][1:-1]]
            answers = state.by_text.get(state.asked[-1], state.answers)
            answer = answers.pop(0) if answers else "plant"
            answer = answer() if callable(answer) else answer
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": answer}}]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        options = ["--url", f"http://127.0.0.1:{server.server_port}/v1", "--model", "small"]
        state.advise = lambda *given: cpcore("advise", *given, "--categories", CATEGORIES, *options)
        yield state
        server.shutdown()


def test_advice_is_capped_resumes_and_takes_only_listed_answers(
    api, runs, few, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-address")
    sheet = review(runs["lexical"] / "model", few, tmp_path / "s.csv", 7)
    monkeypatch.setenv("OPENAI_ORG_ID", "nor-this")
    texts = pd.read_csv(sheet)["text"]
    replies = [[' "Animal".'], ["<think>plant</think>\nNone"], ["Surely a plant"], [401], [503]]
    api.by_text = dict(zip(texts, [*replies, [""], [400] * 9], strict=True))
    assert "5 texts are past --max-calls" in api.advise(sheet, "--max-calls", 2).out
    failed = api.advise(sheet)
    assert (failed.code, "answered 401" in failed.err) == (2, True)
    api.advise(sheet)
    assert "2 texts were refused or got no listed category" in api.advise(sheet).out
    rows = pd.read_csv(sheet, dtype=str, keep_default_na=False)
    assert rows["label"].tolist() == ["animal", "none", "", "plant", "plant", "plant", ""]
    assert rows["labelled_by"].tolist() == ["model: small" * bool(each) for each in rows["label"]]
    assert [api.asked.count(text) for text in texts[:6]] == [1, 1, 1, 2, 2, 2]
    assert (api.keys, any("openai" in name for name in api.headers)) == ({"Bearer none"}, False)


def test_advice_never_overwrites_a_persons_work(api, runs, few, tmp_path):
    sheet = review(runs["lexical"] / "model", few, tmp_path / "s.xlsx", 4)

    def write(**cells):
        book = openpyxl.load_workbook(sheet)
        for cell, value in cells.items():
            book.active[cell] = value
        book.create_sheet()["A1"] = "A note"
        book.save(sheet)
        return "plant"

    write(E2="food", D3="x")
    api.answers.append(lambda: write(E4="location"))
    assert "of 1 answers of yours" in api.advise(sheet).out
    assert len(api.shots) == 2
    book = openpyxl.load_workbook(sheet)
    assert [cell.value for cell in book.active["E"][1:]] == ["food", None, "location", "plant"]
    assert (len(api.asked), book.worksheets[-1]["A1"].value) == (3, "A note")
