import json

import pyarrow as pa
import pytest

from cpcore.elastic.fields import FIELD_TYPES, Outcome, merge
from cpcore.elastic.sink import IndexSink, Ledger
from cpcore.elastic.source import IndexSource
from cpcore.io.predictions import PREDICTIONS
from cpcore.io.stamps import Stamp
from cpcore.io.storage import Folder
from cpcore.spec.errors import InputError, ServerError
from tests.production.proxy import DROP, before, lose_the_answer, refuse

OLD, NEW = Stamp("old", "2024-01-01T00:00:00.000Z"), Stamp("new", "2024-02-01T00:00:00.000Z")
WRITE = r"(?s)_bulk.*predicted"  # and not a probe
THREE = {id_: {"text": f"text {id_}", "other": {"kept": [1, 2]}} for id_ in "abc"}


@pytest.fixture
def write(server, index, tmp_path):
    def label_all(stamp=OLD, label="x", into=None, meanwhile=lambda: None, term="text"):
        source, sink, ledger = (
            IndexSource(server, index),
            IndexSink(server, "cpcore", into),
            Ledger(),
        )
        documents = pa.concat_tables(source.batches())
        evidence = [{"term": term, "kind": "term", "weight": 1.0}]
        row = {"best": label, "label": label, "labels": [label], "score": 0.7, "evidence": evidence}
        rows = [{"id": id_, **row} for id_ in documents["id"].to_pylist()]
        sink.prepare(source)
        meanwhile()
        predictions = stamp.on(pa.Table.from_pylist(rows, PREDICTIONS), documents)
        sink.write([(documents, predictions)], ledger)
        ledger.reconcile(len(documents), Folder(str(tmp_path)))
        return dict(ledger.outcomes)

    return label_all


def labels(search, index):
    return {id_: each["cpcore"]["label"] for id_, each in search.sources(index).items()}


def test_a_huge_word_as_evidence_does_not_cost_a_document_its_label(write, search, index):
    search.create(index, THREE)
    assert write(term="x" * 40_000) == {"written": 3}


def test_it_adds_its_own_fields_once_and_touches_no_other(write, search, index):
    search.create(index, THREE)
    assert (write(), write()) == ({"written": 3}, {"unchanged": 3})
    sources = search.sources(index)
    assert all(set(each.pop("cpcore")) == {*FIELD_TYPES} - {"edited"} for each in sources.values())
    assert sources == THREE
    assert set(search.versions(index).values()) == {2}
    assert (
        search("POST", f"{index}/_count", {"query": {"term": {"cpcore.label": "x"}}})["count"] == 3
    )


def test_it_writes_to_each_hits_own_index_and_routing(write, search, index):
    for name in ("a", "b"):
        search.create(f"{index}-{name}", shards=5)
        search.add(f"{index}-{name}", THREE, routing=name)
        search("PUT", f"{index}-{name}/_alias/{index}")
    assert write() == {"written": 6}
    found = [(hit["_routing"], hit["_source"]["cpcore"]["label"]) for hit in search.hits(index)]
    assert found == [("a", "x")] * 3 + [("b", "x")] * 3


def test_it_writes_into_a_data_streams_backing_indices(write, search, index):
    search("PUT", f"_index_template/{index}", {"index_patterns": [index], "data_stream": {}})
    search.add(index, {"a": {"text": "a", "@timestamp": "2024-01-01"}})
    search("POST", f"{index}/_rollover")
    search.add(index, {"b": {"text": "b", "@timestamp": "2024-01-02"}})
    assert write() == {"written": 2}
    assert labels(search, index) == {"a": "x", "b": "x"}


@pytest.mark.parametrize(
    ("edit", "kept"),
    [
        ({"cpcore": {"label": "mine"}}, "mine"),
        ({"cpcore": {"label": None}}, None),
        ({"cpcore": {"labels": ["mine"]}}, "x"),
        ({"cpcore": {"corrected": True}}, "x"),
        ({"cpcore.label": "mine"}, "x"),
    ],
)
def test_a_persons_label_outlives_later_models(write, search, index, edit, kept):
    search.create(index, THREE)
    write()
    search.edit(index, "a", edit)
    assert write(NEW, "mine") == write(NEW, "y") == {"written": 2, "corrected": 1}
    assert labels(search, index) == {"a": kept, "b": "y", "c": "y"}
    assert search.sources(index)["a"]["cpcore"]["best"] == "y"


def test_a_correction_made_between_the_read_and_the_write_is_kept(write, proxy, search, index):
    search.create(index, THREE)
    proxy.on(WRITE, before(lambda: search.edit(index, "a", {"cpcore": {"label": "mine"}})))
    assert write() == {"written": 2, "corrected": 1}
    assert labels(search, index) == {"a": "mine", "b": "x", "c": "x"}


def test_an_older_model_never_replaces_a_newer_ones_label(write, search, index):
    search.create(index, THREE)
    write(NEW, "y")
    assert write(OLD) == {"newer": 3}
    assert set(labels(search, index).values()) == {"y"}
    assert write(Stamp(OLD.model, "2024-03-01T00:00:00.000Z")) == {"written": 3}


def test_a_deleted_document_stays_deleted(write, proxy, search, index):
    search.create(index, THREE)
    proxy.on(WRITE, before(lambda: search("DELETE", f"{index}/_doc/b")))
    assert write(meanwhile=lambda: search("DELETE", f"{index}/_doc/a")) == {
        "deleted": 2,
        "written": 1,
    }
    assert list(search.sources(index)) == ["c"]


def busy_items(_forward):
    item = {"update": {"status": 429, "error": {"type": "rejected", "reason": "on cue"}}}
    return 200, {"errors": True, "items": [item] * 3}


@pytest.mark.parametrize("fault", [refuse(429), busy_items, lose_the_answer, lambda _: DROP])
def test_a_passing_fault_loses_and_doubles_nothing(write, proxy, search, index, fault):
    search.create(index, THREE)
    proxy.on(WRITE, fault, times=2 if fault is not lose_the_answer else 1)
    assert sum(write().values()) == 3
    assert search.versions(index) == dict.fromkeys("abc", 2)


def test_a_request_that_is_too_large_is_split(write, proxy, search, index):
    search.create(index, THREE)
    proxy.on(WRITE, refuse(413))
    assert write() == {"written": 3}


@pytest.mark.parametrize("step", ["_mget", "_bulk"])
def test_a_privilege_that_is_lost_stops_the_write_at_once(write, proxy, search, index, step):
    def revoke():
        proxy.requests.clear()
        proxy.on(step, lambda _forward: (200, answer), times=9)

    search.create(index, THREE)
    item = {"status": 403, "error": {"type": "security_exception", "reason": "no permissions"}}
    answer = {"docs": [item] * 3, "items": [{"update": item}] * 3}
    with pytest.raises(ServerError, match=r"lacks a privilege.*no permissions") as raised:
        write(meanwhile=revoke)
    assert sum(step in request.path for request in proxy.requests) == 1
    assert raised.value.is_lasting


@pytest.mark.parametrize("step", ["_mget", "_bulk", "_pit|point_in_time", "_mapping {"])
def test_a_missing_privilege_is_found_before_anything_changes(server, proxy, search, index, step):
    search.create(f"{index}-a", THREE)
    search.create(f"{index}-b", THREE)
    search("PUT", f"{index}-*/_alias/{index}")
    earlier = search("GET", f"{index}/_mapping"), search.hits(index)
    source = IndexSource(server, index)
    proxy.on(step, refuse(403, "security_exception"), times=9, after="mapping" in step)
    with pytest.raises(ServerError, match=r"security_exception.*Grant"):
        IndexSink(source.server, "cpcore").prepare(source)
    assert (search("GET", f"{index}/_mapping"), search.hits(index)) == earlier


def test_read_only_indices_are_counted_and_a_wholly_read_only_sink_is_refused(write, search, index):
    for name in ("new", "old"):
        search.create(f"{index}-{name}", THREE)
    search("PUT", f"{index}-*/_alias/{index}")
    search("PUT", f"{index}-old/_block/write")
    assert write() == {"written": 3, "read-only": 3}
    assert "cpcore" not in str(search("GET", f"{index}-old/_mapping"))
    search("PUT", f"{index}-new/_block/write")
    with pytest.raises(InputError, match="is read-only"):
        write(NEW)


def test_an_index_with_no_sequence_numbers_is_refused_early(write, proxy, search, index):
    search.create(index, THREE)
    error = {"type": "illegal_argument_exception", "reason": "sequence numbers are disabled"}
    proxy.on("_bulk", lambda _: (200, {"items": [{"update": {"status": 400, "error": error}}]}))
    with pytest.raises(InputError, match=r"no conditional update.*sequence numbers"):
        write()
    assert "cpcore" not in str(search("GET", f"{index}/_mapping"))


def test_a_write_alias_that_rolled_over_has_one_label_for_each_id(write, search, index):
    search.create(index, THREE)
    alias = f"labels-{index}"
    search("PUT", f"{alias}-000001", {"aliases": {alias: {"is_write_index": True}}})
    write(into=alias)
    search.edit(alias, "a", {"cpcore": {"label": "mine"}})
    search("POST", f"{alias}/_rollover")
    search.add(index, {"d": {"text": "late"}})
    assert write(NEW, "y", into=alias) == {"written": 3, "corrected": 1}
    found = [
        (x["_index"][-1], x["_id"], x["_source"]["cpcore"]["label"]) for x in search.hits(alias)
    ]
    assert found == [("1", "a", "mine"), ("1", "b", "y"), ("1", "c", "y"), ("2", "d", "y")]


@pytest.mark.parametrize(("label", "outcome"), [("z", Outcome.UNCHANGED), ("a", Outcome.CORRECTED)])
def test_arrays_that_the_index_has_sorted_are_no_correction(label, outcome):
    row = {"id": "1", "best": "z", "label": "z", "labels": ["z", "a"], "evidence": []}
    table = pa.Table.from_pylist([row], PREDICTIONS)
    [prediction] = OLD.on(table, pa.table({"id": ["1"], "text": ["a"]})).to_pylist()
    stored = merge({}, prediction)[1] | {"labels": ["a", "z"], "predicted": ["a", "z"]}
    edited = {"label": label} if label == "z" else {"label": label, "labels": label}
    assert merge(stored | edited, prediction)[0] == outcome


def test_failed_items_fail_the_write_and_are_all_listed(write, search, index, tmp_path):
    search.create(f"{index}-open", THREE)
    search.create(f"{index}-shut", {str(number): {"text": "a"} for number in range(30)})
    search("PUT", f"{index}-*/_alias/{index}")
    with pytest.raises(ServerError, match=r"33 documents read: 3 written, 30 failed\.\n.*no such"):
        write(meanwhile=lambda: search("DELETE", f"{index}-shut"))
    missed = json.loads((tmp_path / "cpcore-missed.json").read_text())
    assert set(missed) == {f"{index}-shut/{number}" for number in range(30)}


def test_a_server_that_stays_busy_fails_the_write(write, proxy, search, index):
    search.create(index, THREE)
    proxy.on(WRITE, busy_items, times=99)
    with pytest.raises(ServerError, match="3 failed"):
        write()


@pytest.mark.parametrize(
    ("mapping", "words"),
    [
        ({"properties": {"cpcore": {"type": "keyword"}}}, "maps cpcore as keyword"),
        ({"properties": {"cpcore": {"type": "nested"}}}, "maps cpcore as nested"),
        ({"properties": {"cpcore.score": {"type": "long"}}}, "maps cpcore.score as long"),
        ({"properties": {"cpcore.label": {"type": "keyword"}}}, "other data than cpcore's"),
        ({"_source": {"excludes": ["other"]}}, "an update would lose them"),
    ],
)
def test_a_clash_is_found_before_anything_changes(write, search, index, mapping, words):
    search.create(f"{index}-a", THREE)
    search.create(f"{index}-b", THREE, mapping)
    search("PUT", f"{index}-*/_alias/{index}")
    earlier = search("GET", f"{index}/_mapping"), search.hits(index)
    with pytest.raises(InputError, match=words):
        write()
    assert (search("GET", f"{index}/_mapping"), search.hits(index)) == earlier


def test_a_separate_index_leaves_the_source_alone(write, search, index):
    search.create(index, THREE)
    own = f"labels-{index}"
    assert write(into=own) == {"written": 3}
    search.edit(own, "a", {"cpcore": {"label": "mine"}})
    write(NEW, "y", into=own)
    assert labels(search, own) == {"a": "mine", "b": "y", "c": "y"}
    assert set(search.versions(index).values()) == {1}
    with pytest.raises(InputError, match="part of the source"):
        write(into=index)
