"""The server engine: the same queries, on cpcore's own index of analysed terms."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from tenacity import retry_if_exception

from cpcore.context.query import Query
from cpcore.elastic.client import (
    BUSY,
    CONFLICT,
    Json,
    Server,
    backing_off,
    describe,
    refuse_partial,
)
from cpcore.elastic.mappings import create_index
from cpcore.elastic.probes import check_creatable
from cpcore.elastic.scan import count
from cpcore.elastic.versions import SERVERLESS
from cpcore.spec.errors import InputError, ServerError
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Integers
from cpcore.text.vocabulary import Vocabulary

_DOCUMENTS_A_REQUEST = 1_000
_QUERIES_A_REQUEST = 100
_EVERYTHING: Json = {"match_all": {}}
# Terms are sent as numbers, so the index holds no user's words and no query needs escaping.
_INDEX = {
    # BM25's statistics are each shard's own.
    "settings": {"number_of_shards": 1, "number_of_replicas": 0},
    "mappings": {
        "properties": {
            "number": {"type": "integer"},
            "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        }
    },
}
_while_busy = retry_if_exception(lambda error: getattr(error, "status", None) in BUSY)


@dataclass(frozen=True)
class ServerEngine:
    server: Server
    name: str
    vocabulary: Vocabulary
    documents: int

    @classmethod
    def index(cls, server: Server, name: str, corpus: Analysis) -> Self:
        """Fill the index, unless it is already whole."""
        engine = cls(server, name, corpus.vocabulary, len(corpus))
        check_engine(server)
        create_index(server, name, _INDEX)
        if count(server, name, _EVERYTHING) != len(corpus):
            for start in range(0, len(corpus), _DOCUMENTS_A_REQUEST):
                numbers = range(start, min(start + _DOCUMENTS_A_REQUEST, len(corpus)))
                backing_off(retry=_while_busy)(engine._add, corpus, numbers)
            server.call("indices.refresh", index=name)
        return engine

    def search(self, queries: Sequence[Query], limit: int) -> list[Integers]:
        found: list[Integers] = []
        for start in range(0, len(queries), _QUERIES_A_REQUEST):
            batch = queries[start : start + _QUERIES_A_REQUEST]
            found += backing_off(retry=_while_busy)(self._search, batch, limit)
        return found

    def _add(self, corpus: Analysis, numbers: range) -> None:
        counts, actions = corpus.counts, []
        for number in numbers:
            cells = slice(*counts.indptr[number : number + 2])
            terms = np.repeat(counts.indices[cells], counts.data[cells].astype(np.int64))
            # Never `index`: a replaced document would stay in the statistics.
            action = {"create": {"_index": self.name, "_id": str(number)}}
            actions.append(
                (action, {"number": number, "terms": " ".join(map(str, terms.tolist()))})
            )
        for result in self.server.bulk(actions):
            if result["status"] != CONFLICT:
                self._refuse_error(result)

    def _search(self, queries: Sequence[Query], limit: int) -> list[Integers]:
        bodies = [{"size": 0, "track_total_hits": True}, *(self._body(q, limit) for q in queries)]
        lines = [line for body in bodies for line in ({}, body)]
        answers = self.server.call("msearch", index=self.name, body=lines)["responses"]
        for answer in answers:
            self._refuse_error(answer)
            refuse_partial(answer)
        if (held := answers[0]["hits"]["total"]["value"]) != self.documents:
            raise ServerError(f"{self.name} holds {held:,} of {self.documents:,} texts. Run again.")
        return [
            np.array([hit["sort"][1] for hit in answer["hits"]["hits"]], np.int64)
            for answer in answers[1:]
        ]

    def _body(self, query: Query, limit: int) -> Json:
        must = [self._any_of(terms) for terms in (query.seeds, *query.context)]
        return {
            "query": {"bool": {"must": must, "must_not": self._any_of(query.excluded)}},
            "size": limit,
            "sort": [{"_score": {"order": "desc"}}, {"number": "asc"}],
            "stored_fields": "_none_",
            "track_total_hits": False,
        }

    def _any_of(self, terms: Sequence[str]) -> Json:
        # A `terms` query would score a constant.
        numbers = self.vocabulary.numbers(terms).tolist()
        should = [{"term": {"terms": str(number)}} for number in numbers if number >= 0]
        return {"bool": {"should": should}} if should else {"match_none": {}}

    def _refuse_error(self, result: Json) -> None:
        if "error" in result:
            raise ServerError(
                f"{self.server} failed on {self.name}: {describe(result['error'])}.",
                result.get("status"),
            )


def check_engine(server: Server) -> None:
    if server.version == SERVERLESS:
        raise InputError(
            f"{server} is serverless, and the engine needs an index of one shard. Leave the engine "
            "out: the embedded one gives the same examples."
        )
    check_creatable(server, "cpcore-terms-check")


def drop_index(server: Server, name: str) -> None:
    """The examples are safe by now, so an index that cannot be deleted fails no run."""
    with suppress(ServerError):
        server.call("indices.delete", index=name)
