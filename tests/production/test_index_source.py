from datetime import UTC, datetime

import pyarrow as pa
import pytest

from cpcore.elastic import scan
from cpcore.elastic.source import IndexSource
from cpcore.spec.errors import InputError, ServerError
from cpcore.spec.times import Window
from tests.production.proxy import before, lose_the_answer
from tests.production.search import MAPPING

SOME = {str(number): {"text": f"text {number}", "n": number} for number in range(25)}


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(scan, "PAGE", 10)


def read(source):
    rows = [row for batch in source.batches() for row in batch.to_pylist()]
    assert len({row["id"] for row in rows}) == len(rows)
    return {row["id"]: row["text"] for row in rows}


@pytest.mark.parametrize("newest", [None, 70])
def test_shards_that_share_positions_lose_and_repeat_nothing(server, search, index, newest):
    documents = {str(n): {"text": "a", "at": f"2024-01-0{1 + n % 2}"} for n in range(140)}
    search.create(index, documents, shards=7)
    found = read(IndexSource(server, index, time_field="at", newest=newest))
    assert set(found) == {id_ for id_ in documents if not newest or int(id_) % 2}


def test_it_reads_past_the_servers_result_window(server, search, index, monkeypatch):
    monkeypatch.setattr(scan, "PAGE", 1_000)
    search.create(index, {str(number): {"text": "a"} for number in range(10_500)}, shards=3)
    assert len(read(IndexSource(server, index))) == 10_500
    assert search("GET", "_search/point_in_time/_all")["pits"] == []


@pytest.mark.parametrize(
    ("mapping", "document"),
    [
        ({"_source": {"excludes": ["te*"]}}, {"text": "a"}),
        ({"_source": {"includes": ["n"]}}, {"text": "a"}),
        (
            {"properties": {"text": {"type": "text"}, "b": {"type": "text", "copy_to": "text"}}},
            {"b": "a"},
        ),
    ],
)
def test_a_text_that_one_index_does_not_keep_is_refused(server, search, index, mapping, document):
    search.create(f"{index}-1", SOME)
    search("PUT", f"{index}-2", {"mappings": mapping})
    search.add(f"{index}-2", {"x": document})
    with pytest.raises(InputError, match=f"'{index}-2' does not keep 'text'"):
        next(IndexSource(server, f"{index}-*").batches())


def test_it_reads_one_point_in_time_despite_edits_and_a_lost_page(server, proxy, search, index):
    search.create(index, SOME)
    proxy.on("search_after", before(lambda: search.add(index, {"new": {"text": "late"}})))
    proxy.on("search_after", lose_the_answer)
    assert read(IndexSource(server, index)) == {id_: each["text"] for id_, each in SOME.items()}


@pytest.mark.parametrize(
    "query", ["n:<3", '{"range": {"n": {"lt": 3}}}', {"query": {"range": {"n": {"lt": "3"}}}}]
)
def test_a_query_chooses_the_documents(server, search, index, query):
    search.create(index, SOME)
    assert set(read(IndexSource(server, index, query=query))) == {"0", "1", "2"}


def test_fields_may_be_nested_dotted_listed_or_in_another_case(server, search, index):
    documents = {
        "nested": {"Subject": "a", "mail": {"body": "b"}},
        "dotted": {"Subject": "a", "mail.body": "b"},
        "listed": {"mail": [{"body": "b"}, {"body": ["c", None]}]},
        "empty": {"other": 1},
    }
    search.create(index, documents)
    found = read(IndexSource(server, index, ("subject", "mail.body")))
    assert found == {"nested": "a\n\nb", "dotted": "a\n\nb", "listed": "b\nc", "empty": ""}


def test_an_alias_keeps_its_filter_and_tells_equal_ids_apart(server, search, index):
    for name in ("a", "b"):
        search.create(f"{index}-{name}", SOME)
        search("PUT", f"{index}-{name}/_alias/{index}", {"filter": {"term": {"n": 1}}})
    assert set(read(IndexSource(server, index))) == {f"{index}-a/1", f"{index}-b/1"}


def test_each_document_is_in_one_window_or_counted(server, search, index):
    times = {
        "before": "2024-02-29T23:59:59.999Z",
        "first": "2024-03-01T01:00:00+01:00",
        "last": 1709337599999,
        "several": ["2024-03-02T12:00:00Z", "2024-03-01T12:00:00Z"],
        "next": "2024-03-02",
        "null": None,
        "malformed": "soon",
    }
    mapping = {"properties": {"created": {"type": "date", "ignore_malformed": True}}}
    search.create(index, {id_: {"text": "a", "created": t} for id_, t in times.items()}, mapping)
    days = [datetime(2024, 3, day, tzinfo=UTC) for day in (1, 2, 3)]
    first, second = (
        IndexSource(server, index, time_field="created", window=Window(*days[day : day + 2]))
        for day in (0, 1)
    )
    assert (set(read(first)), set(read(second))) == ({"first", "last", "several"}, {"next"})
    assert all(
        days[0] <= t < days[1] for t in pa.concat_tables(first.batches())["time"].to_pylist()
    )
    assert first.count_undated() == 2
    assert set(read(IndexSource(server, index, time_field="created", newest=2))) == {
        "several",
        "next",
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"text_columns": ("body",)}, "has no column 'body'"),
        ({"time_field": "when"}, "is not mapped"),
        ({"time_field": "text"}, "is text"),
        ({"query": "{oops"}, "not valid JSON"),
        ({"index": "absent"}, "has no index 'absent'"),
        ({"index": "absent-*"}, "has no index"),
    ],
)
def test_a_mistake_is_named(server, search, index, options, words):
    search.create(index, SOME, MAPPING)
    with pytest.raises(InputError, match=words):
        read(IndexSource(server, **{"index": index} | options))


def test_an_expired_point_in_time_fails_with_what_was_missed(server, proxy, search, index):
    search.create(index, SOME)
    proxy.on("search_after", before(lambda: search("DELETE", "_search/point_in_time/_all")))
    with pytest.raises(ServerError, match=r"Missed 15 of 25 documents.*expired"):
        read(IndexSource(server, index))


def test_a_missing_shard_fails(server, search, index):
    search.create(f"{index}-a", SOME)
    nowhere = {"routing.allocation.require._name": "no-such-node", "number_of_replicas": 0}
    search("PUT", f"{index}-b?wait_for_active_shards=0", {"settings": nowhere})
    try:
        with pytest.raises(ServerError, match="shard"):
            read(IndexSource(server, f"{index}-*"))
    finally:
        search("DELETE", f"{index}-b")


def test_a_page_from_only_some_shards_fails(server, proxy, search, index):
    def without_a_shard(forward):
        failures = [{"shard": 1, "index": index, "reason": {"type": "io", "reason": "disk"}}]
        shards = {"total": 2, "successful": 1, "failed": 1, "failures": failures}
        return 200, forward()[1] | {"_shards": shards}

    search.create(index, SOME)
    proxy.on("search_after", without_a_shard)
    with pytest.raises(ServerError, match=f"Missed 15 of 25.*shard 1 of {index}"):
        read(IndexSource(server, index))
