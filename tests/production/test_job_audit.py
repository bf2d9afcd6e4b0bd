"""A job's audit, and what the job learns from it."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cpcore.io.predictions import Verdict
from cpcore.jobs import alerts, history, training
from cpcore.jobs.answers import Answers
from cpcore.jobs.audit_queue import AuditQueue
from cpcore.jobs.measurement import Audited, Period, audited, latest_fall
from cpcore.jobs.partitions import Partitions, Record
from cpcore.jobs.registry import Registry
from cpcore.jobs.set_aside import SetAside
from cpcore.pipeline.work import read_plan
from cpcore.spec.errors import GateError, InputError
from cpcore.spec.times import timestamp
from tests.production.jobs import DAYS, FIRST, SECOND, START, dated, make_job, score, stored, train


@pytest.fixture(scope="module")
def trained(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    dated(frame).to_parquet(folder / "documents.parquet")
    train(job := make_job(folder))
    shutil.rmtree(f"{job.folder}/work")
    return folder


@pytest.fixture
def job(trained, tmp_path):
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    return make_job(tmp_path, audit_rows=40)


@pytest.fixture
def gold(frame):
    return frame.set_index("id")["labels"].to_dict()


def answer_all(job, labels_of):
    queue = AuditQueue(job.folder)
    while card := queue.next("")["card"]:
        queue.answer(card["id"], labels_of(card["id"].partition("/")[2]))


def measured(job):
    return audited(Partitions.of_intervals(job.folder).newest_first(), Answers(job.folder).all())


def test_answers_to_the_rows_set_aside_measure_the_stored_labels(job, gold):
    score(job, FIRST, SECOND)
    answer_all(job, lambda id_: [gold[id_]])
    ids, best = [each.id for each in Answers(job.folder).all()], stored(job).set_index("id")["best"]
    accuracy = Period(measured(job)).accuracy
    assert accuracy.rows == len(set(ids)) == 80
    assert accuracy.value == pytest.approx(np.mean([best[x] == gold[x] for x in ids]), abs=0.02)
    assert accuracy.low < np.mean([best[x] == gold[x] for x in best.index]) < accuracy.high
    _, low, high = Period(measured(job)).shares(["animal"])["animal"]
    assert low < np.mean([gold[x] == "animal" for x in best.index]) < high


def test_the_draw_is_the_same_however_the_rows_arrive(job, frame):
    dated(frame)[:600].to_parquet(job.source.path)
    score(job, FIRST)
    dated(frame).to_parquet(job.source.path)
    late = score(job, FIRST, SECOND)[0].drawn, SetAside(job.folder).texts(FIRST.name)
    assert late == (score(job, FIRST)[0].drawn, SetAside(job.folder).texts(FIRST.name))
    assert list(late[1]) == [row["id"] for row in late[0]]
    assert len(late[1]) == 40


def test_an_answer_can_be_skipped_undone_and_refused(job):
    score(job, FIRST)
    queue = AuditQueue(job.folder)
    card = queue.next("")["card"]
    assert (card["random"], card["likeliest"]) == (True, [])
    queue.answer(card["id"], None)
    assert queue.next("")["card"] != card
    assert ([each.text for each in Answers(job.folder).all()], measured(job)) == ([""], [])
    queue.undo(card["id"])
    assert queue.next("")["card"] == card
    for id_, labels in ((card["id"], ["rocket"]), (f"{FIRST.name}/x", []), ("../format/x", [])):
        with pytest.raises(InputError):
            queue.answer(id_, labels)


def test_retention_takes_texts_set_aside_and_leaves_answered_ones(job, tmp_path):
    score(job, FIRST)
    queue, now = AuditQueue(job.folder), datetime.now(UTC)
    queue.answer((card := queue.next("")["card"])["id"], ["animal"])
    history.clear_old(job, now + timedelta(29))
    assert len(list(queue.waiting())) == 39
    history.clear_old(job, now + timedelta(31))
    holders = [x for x in Path(job.folder).rglob("*.json") if b'"text"' in x.read_bytes()]
    assert [path.parent.name for path in holders] == ["answers"]
    assert Answers(job.folder).all()[0].text == card["text"]
    assert Period(measured(job)).accuracy.rows == 1


def test_a_deleted_answer_leaves_no_text_in_the_audit(trained, tmp_path):
    job = make_job(shutil.copytree(trained, tmp_path / "a [copy]"))
    score(job, FIRST)
    queue = AuditQueue(job.folder)
    queue.answer((card := queue.next("")["card"])["id"], ["animal"])
    [answer] = Answers(job.folder).all()
    queue.delete(answer.key)
    assert (Answers(job.folder).all(), len(list(queue.waiting()))) == ([], 9)
    assert card["text"] not in SetAside(job.folder).texts(FIRST.name).values()


def test_turning_the_audit_off_sets_nothing_aside_and_clears_what_was(job, tmp_path):
    score(job, FIRST)
    score(off := make_job(tmp_path, audit_rows=0), SECOND)
    assert SetAside(job.folder).intervals() == [FIRST.name]
    history.clear_old(off, datetime.now(UTC))
    assert SetAside(job.folder).intervals() == []


def test_a_third_of_the_audit_teaches_from_nowhere(job, gold, frame, tmp_path):
    score(job, *DAYS[1:4])
    answer_all(job, lambda id_: [gold[id_]])
    answers = Answers(job.folder).all()
    held_out = {each.text for each in answers if each.is_held_out}
    frame[frame["text"].isin(held_out)].to_csv(tmp_path / "examples.csv")
    [reference, _] = training.start(make_job(tmp_path, examples="examples.csv"), None)
    examples = read_plan(reference)["examples"]
    assert 25 < len(held_out) < 55
    assert {text for text, *_ in examples} == {each.text for each in answers} - held_out
    assert {audited for *_, audited in examples} == {1}


def test_the_gate_compares_models_on_the_held_out_rows(job, gold, tmp_path):
    score(job, *DAYS[1:5])
    answer_all(job, lambda id_: [gold[id_]])
    answers, registry = Answers(job.folder), Registry(job.folder)
    train(job)
    assert "held-out rows" in {x.name: x.found for x in registry.versions()[0].checks}["audit"]
    assert registry.live().version == registry.versions()[0].id
    for each in answers.all():
        if not each.is_held_out:
            answers.add(replace(each, labels=["animal" if each.labels == ["plant"] else "plant"]))
    with pytest.raises(GateError, match=r"audit \d+\.\d% \(the live model"):
        train(make_job(tmp_path, training={"min_agreement": 0}))


def test_answers_that_fit_no_category_any_more_are_left_out(job, gold, tmp_path):
    score(job, FIRST)
    answer_all(job, lambda id_: [] if gold[id_] == "food" else [gold[id_]])
    [reference, _] = training.start(make_job(tmp_path, categories=["animal", "food"]), None)
    assert {tuple(topics) for _, topics, *_ in read_plan(reference)["examples"]} == {("animal",)}


def test_a_fall_is_told_once(job, gold):
    score(job, FIRST, SECOND)
    answer_all(job, lambda id_: [gold[id_]])
    assert alerts.new_fall(job.folder) is None
    score(job, DAYS[3])
    answer_all(job, lambda _id: ["food"])
    fall = alerts.new_fall(job.folder)
    assert "measured accuracy fell from" in str(fall)
    alerts.mark_told(job.folder, fall)
    assert alerts.new_fall(job.folder) is None


def interval(day, right, documents=1_000):
    start, end = (timestamp(START + timedelta(day + n)) for n in (0, 1))
    record = Record("", start, end, "", "", True, documents, 0, {"a": 1}, 0, {})
    rows = [(Verdict("", "a", "a", ["a"]), frozenset("a" if own else "b")) for own in right]
    return Audited(record, rows)


@pytest.mark.parametrize(("later", "least", "most"), [(0.8, 0, 0.02), (0.45, 0.9, 1)])
def test_chance_raises_no_alert_and_a_real_fall_does(later, least, most):
    random = np.random.default_rng(0)

    def falls():
        days = [interval(-n, random.random(10) < (later if n < 3 else 0.8)) for n in range(20)]
        return bool(latest_fall(days))

    assert least <= np.mean([falls() for _ in range(300)]) <= most


def test_a_quiet_day_counts_for_its_documents_and_not_for_its_answers():
    period = Period([interval(0, [False] * 10, 9_900), interval(1, [True] * 10, 100)])
    assert period.accuracy.value == pytest.approx(0.01)
    assert period.shares(["a", "b"])["b"][0] == pytest.approx(0.99)
    assert period.accuracy.high > 0.25


def test_a_refused_model_that_passes_later_shows_its_latest_checks(job, tmp_path):
    with pytest.raises(GateError, match="unlabelled"):
        train(make_job(tmp_path, min_score=0.99, training={"max_unlabelled": 0}))
    train(make_job(tmp_path, min_score=0.99, training={"max_unlabelled": 1}), publish=False)
    assert all(check.passed for check in Registry(job.folder).versions()[0].checks)


def test_a_berlin_day_is_named_in_its_report(job):
    score(job, FIRST)
    page = Partitions.of_intervals(job.folder).reports.read(f"{FIRST.name}.html").decode()
    assert f"2024-03-28, by model {Registry(job.folder).live().version}" in page
    assert pd.Timestamp(FIRST.start).day == 27
