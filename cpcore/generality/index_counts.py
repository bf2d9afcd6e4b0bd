"""Hit counts from a search server, as the paper took them from the web."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cpcore.elastic.client import Json, Server, refuse_partial
from cpcore.generality.counts import words_of
from cpcore.generality.measures import Contingency
from cpcore.text.arrays import Floats

# OpenSearch allows 100 filters in an adjacency matrix.
_BLOCK = 50


@dataclass(frozen=True)
class IndexCounts:
    """The index's own analyser reads each term, so its stemming and its stop words apply."""

    server: Server
    index: str
    fields: Sequence[str]
    query: Json

    def of(self, xs: Sequence[str], ys: Sequence[str]) -> Contingency:
        x, y, both = np.zeros((len(xs), 1)), np.zeros(len(ys)), np.zeros((len(xs), len(ys)))
        documents = 1
        for row in range(0, max(len(xs), 1), _BLOCK):
            for column in range(0, max(len(ys), 1), _BLOCK):
                rows, columns = slice(row, row + _BLOCK), slice(column, column + _BLOCK)
                hits, documents = self._adjacency([*xs[rows], *ys[columns]])
                split, alone = len(xs[rows]), hits.diagonal()
                x[rows, 0], y[columns] = alone[:split], alone[split:]
                both[rows, columns] = hits[:split, split:]
        return Contingency(x, y, both, documents)

    def _adjacency(self, terms: Sequence[str]) -> tuple[Floats, int]:
        hits = np.zeros((len(terms), len(terms)))
        if not terms:
            return hits, 1
        filters = {str(number): self._holding(term) for number, term in enumerate(terms)}
        pairs = {"pairs": {"adjacency_matrix": {"filters": filters}}}
        body = {"size": 0, "track_total_hits": True, "query": self.query, "aggs": pairs}
        answer = self.server.call("search", index=self.index, body=body)
        refuse_partial(answer)
        for bucket in answer["aggregations"]["pairs"]["buckets"]:
            numbers = list(map(int, bucket["key"].split("&")))
            hits[numbers[0], numbers[-1]] = hits[numbers[-1], numbers[0]] = bucket["doc_count"]
        return hits, max(answer["hits"]["total"]["value"], 1)

    def _holding(self, term: str) -> Json:
        words = {"query": " ".join(words_of(term)), "fields": list(self.fields), "operator": "and"}
        return {"multi_match": words}
