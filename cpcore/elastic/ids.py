"""Find documents by their ids, and keep those ids when an alias moves to a reindexed copy."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from cpcore.cores import blocks
from cpcore.elastic.client import Json
from cpcore.elastic.mappings import mappings_of, values_at
from cpcore.elastic.sink import IndexSink
from cpcore.elastic.source import IndexSource
from cpcore.io.stamps import text_digest

_IDS_A_QUERY = 500  # A query has at most 1,024 clauses.
SAMPLE = 500


def with_ids(source: IndexSource, ids: Collection[str]) -> Iterator[pa.Table]:
    for some in _in_blocks(ids):
        for batch in source.narrowed(_query(source, some)).batches():
            yield batch.filter(pc.is_in(batch["id"], pa.array(some, pa.string())))


def with_stored_ids(source: IndexSource, stored: Callable[[], Mapping[str, str]]) -> IndexSource:
    """`stored` gives a sample of earlier ids, with their texts' digests.

    An index that holds the same texts under the same `_id`s as one that has left the alias is its
    copy, and takes over its ids.
    """
    if source.id_column or set(source.mappings) == {source.index}:
        return source
    digests = stored()
    present = {id_.partition("/")[0] for id_ in digests} & set(source.mappings)
    orphans = [id_ for id_ in digests if id_.partition("/")[0] not in present]
    earlier = {(own, digests[id_]): id_.removesuffix(own) for id_ in orphans for own in _own(id_)}
    votes: Counter[tuple[str, str]] = Counter()
    found: Counter[str] = Counter()
    everything = replace(source, window=None, newest=None)
    for some in _in_blocks(orphans):
        for batch in everything.narrowed(_query(source, some)).batches():
            for hit in batch.to_pylist():
                found[hit["_index"]] += 1
                if (prefix := earlier.get((hit["_id"], text_digest(hit["text"])))) is not None:
                    votes[hit["_index"], prefix] += 1
    copies = (key for key, count in votes.items() if 2 * count > found[key[0]])
    return replace(source, id_prefixes={x: prefix for x, prefix in copies if x not in present})


def ids_in(sink: IndexSink) -> dict[str, str]:
    """A sample of a separate sink's ids, with their texts' digests."""
    if sink.index is None or not mappings_of(sink.server, sink.index):
        return {}
    field = f"{sink.prefix}.text_digest"
    shuffled = {
        "function_score": {"functions": [{"random_score": {"seed": 0, "field": "_seq_no"}}]}
    }
    body = {"size": SAMPLE, "query": shuffled, "_source": [field]}
    hits = sink.server.call("search", index=sink.index, body=body)["hits"]["hits"]
    return {hit["_id"]: digest for hit in hits for digest in values_at(hit["_source"], field)}


def _query(source: IndexSource, ids: list[str]) -> Json:
    if source.id_column in {None, "_id"}:
        return {"ids": {"values": [own for id_ in ids for own in _own(id_)]}}
    return {"bool": {"should": [{"match_phrase": {source.id_path: id_}} for id_ in ids]}}


def _own(id_: str) -> set[str]:
    """The `_id`s that it may stand for. An `_id` may have a slash of its own."""
    return {id_, id_.partition("/")[2] or id_}


def _in_blocks(ids: Collection[str]) -> list[list[str]]:
    ordered = sorted(ids)
    return [ordered[own] for own in blocks(len(ordered), _IDS_A_QUERY)]
