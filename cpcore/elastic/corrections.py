"""Find the labels that people have corrected in an index."""

from collections.abc import Iterator

from cpcore.cores import blocks
from cpcore.elastic.client import Json, refuse_partial
from cpcore.elastic.mappings import field_types, mappings_of
from cpcore.elastic.sink import IndexSink

_FIELDS = ("label", "labels", "predicted")
_MOST_LABELS = 10_000
_LABELS_A_QUERY = 100  # Each takes six of a query's 1,024 clauses.


def correction_queries(sink: IndexSink, index: str) -> Iterator[Json]:
    """Together they match each document whose label differs from the one that was written.

    A script could compare the fields, but many servers allow none.
    """
    label, labels, predicted = fields = [f"{sink.prefix}.{name}" for name in _FIELDS]
    mapped = (dict(field_types(each)) for each in mappings_of(sink.server, index).values())
    if not any(each.get(predicted) == "keyword" for each in mapped):
        return
    yield {"term": {f"{sink.prefix}.corrected": True}}
    yield _but({"exists": {"field": predicted}}, {"exists": {"field": label}})
    counts = {name: {"terms": {"field": name, "size": _MOST_LABELS}} for name in fields}
    answer = sink.server.call("search", index=index, body={"size": 0, "aggs": counts})
    refuse_partial(answer)
    used = sorted({x["key"] for each in answer["aggregations"].values() for x in each["buckets"]})
    for own in blocks(len(used), _LABELS_A_QUERY):
        differences = [
            _but({"term": {has: value}}, {"term": {lacks: value}})
            for value in used[own]
            for has, lacks in ((label, predicted), (labels, predicted), (predicted, labels))
        ]
        yield {"bool": {"should": differences}}


def _but(wanted: Json, unwanted: Json) -> Json:
    return {"bool": {"filter": wanted, "must_not": unwanted}}
