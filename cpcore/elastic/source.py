"""Documents in an index, an alias or a data stream."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain, product
from typing import Any
from uuid import uuid4

import pyarrow as pa

from cpcore.elastic.client import Json, Server
from cpcore.elastic.mappings import (
    copy_targets,
    field_types,
    is_kept_in_source,
    mappings_of,
    values_at,
)
from cpcore.elastic.scan import count, scan
from cpcore.io.columns import Columns, Row
from cpcore.io.dated_files import DATED
from cpcore.io.documents import as_text, batched, join_text, text_columns_of
from cpcore.spec.errors import InputError
from cpcore.spec.times import Window, timestamp

# The last three say where to write a hit's label.
HITS = pa.schema([*DATED, *((name, pa.string()) for name in ("_index", "_id", "_routing"))])
_NAME_THE_IDS = "Name the ids' field with --id-column."
_EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class IndexSource:
    server: Server
    index: str
    text_columns: tuple[str, ...] = ("text",)
    id_column: str | None = None
    query: str | Json | None = None  # Lucene's query syntax, or the query DSL
    time_field: str | None = None
    window: Window | None = None
    newest: int | None = None  # read only this many
    best: int | None = None  # or this many, by the query's ranking
    # For an index whose documents were stored under another's name, what their ids start with.
    id_prefixes: Mapping[str, str] = field(default_factory=dict)
    _reading: str = field(default_factory=lambda: uuid4().hex)

    def __str__(self) -> str:
        return f"{self.server}/{self.index}"

    def digest(self) -> str:
        """New for each object. What follows is keyed by the content that was read."""
        return self._reading

    def batches(self) -> Iterator[pa.Table]:
        documents = (
            (
                id_,
                join_text(row[name] for name in self.text_columns),
                self._time_of(hit),
                *(hit.get(name) for name in ("_index", "_id", "_routing")),
            )
            for id_, row, hit in self._hits(text_columns_of(self.text_columns))
        )
        return batched(documents, HITS)

    def rows(self, required: dict[str, str]) -> Iterator[tuple[str, Row]]:
        return ((id_, row) for id_, row, _ in self._hits(required))

    def paths(self) -> list[str]:
        """Of the text's fields, as the index spells them."""
        return list(self._paths(text_columns_of(self.text_columns)).values())

    def check(self) -> str | None:
        """Read one document, as a run reads them all. Returns its index, if there is one."""
        one = replace(self, newest=1) if self.time_field else replace(self, best=1)
        return next(
            (hit["_index"] for *_, hit in one._hits(text_columns_of(self.text_columns))), None
        )

    def narrowed(self, query: Json) -> "IndexSource":
        return replace(self, query={"bool": {"filter": [self.wanted, query]}})

    def count(self) -> int:
        return self._count(self._query())

    def count_undated(self) -> int:
        """Of all that the query matches. A malformed time that the index ignored counts too."""
        undated = {"bool": {"must_not": {"exists": {"field": self.time_field}}}}
        return self._count({"bool": {"filter": [self.wanted, undated]}})

    @cached_property
    def mappings(self) -> dict[str, Json]:
        if found := mappings_of(self.server, self.index):
            return found
        raise InputError(f"{self.server} has no index {self.index!r}. Check its name.")

    @cached_property
    def id_path(self) -> str:
        """The ids' field, as the index spells it."""
        [path] = self._paths({str(self.id_column): _NAME_THE_IDS}).values()
        return path

    def _count(self, query: Json) -> int:
        _ = self.mappings  # Refuses a missing index, where a pattern would count 0.
        return count(self.server, self.index, query)

    def _hits(self, required: dict[str, str]) -> Iterator[tuple[str, Row, Json]]:
        if self.id_column not in {None, "_id"}:
            required = {**required, str(self.id_column): _NAME_THE_IDS}
        if not self._count({"match_all": {}}):
            return  # An empty index may have no fields yet.
        paths = self._paths(required)
        search: Json = {"query": self._query(), "_source": list(paths.values())}
        if self.time_field:
            self._check_time_field()
            search["docvalue_fields"] = [{"field": self.time_field, "format": "epoch_millis"}]
        if self.newest:
            search["sort"] = [{self.time_field: {"order": "desc", "unmapped_type": "date"}}]
        if self.best:
            search["sort"] = [{"_score": {"order": "desc"}}]
        for hit in scan(self.server, self.index, search, self.newest or self.best):
            row = {name: values_at(hit.get("_source"), path) for name, path in paths.items()}
            yield self._id_of(hit, row), row, hit

    def _paths(self, required: dict[str, str]) -> dict[str, str]:
        """A field that `_source` lacks would read as empty, and its labels be lost."""
        _ = self.mappings  # Refuses a missing index.
        paths = Columns(required).find(self._fields(), self)
        for (index, mapping), path in product(self.mappings.items(), paths.values()):
            is_alias = (path, "alias") in field_types(mapping)
            if is_alias or not is_kept_in_source(mapping, path) or self._is_copied(index, path):
                raise InputError(
                    f"The index {index!r} does not keep {path!r} in its documents' `_source`. "
                    "Name the fields that its text comes from, or another index."
                )
        return paths

    def _is_copied(self, index: str, path: str) -> bool:
        """Whether `copy_to` alone fills the field."""
        if path not in copy_targets(self.mappings[index]):
            return False
        body = {"size": 100, "query": {"exists": {"field": path}}, "_source": [path]}
        hits = self.server.call("search", index=index, body=body)["hits"]["hits"]
        return not all(values_at(hit.get("_source"), path) for hit in hits)

    def _mapped(self) -> Iterator[tuple[str, str]]:
        return chain.from_iterable(map(field_types, self.mappings.values()))

    def _fields(self) -> list[str]:
        """Those in `_source`: the mapped ones, and one document's, since some may be unmapped."""
        hits = self.server.call("search", index=self.index, body={"size": 1})["hits"]["hits"]
        unmapped = [name for hit in hits for name in hit.get("_source", {})]
        return sorted({name for name, kind in self._mapped() if kind != "alias"}.union(unmapped))

    def _check_time_field(self) -> None:
        """A range over text would compare spellings, and one over no field would match nothing."""
        kinds = {kind for name, kind in self._mapped() if name == self.time_field}
        if not kinds or not kinds <= {"date", "date_nanos"}:
            raise InputError(
                f"The time field {self.time_field!r} of {self} is "
                f"{' and '.join(sorted(kinds)) or 'not mapped'}. Name a date field in `time_field`."
            )

    def _id_of(self, hit: Json, row: Row) -> str:
        if self.id_column not in {None, "_id"}:
            if id_ := as_text(row[str(self.id_column)]).strip():
                return id_
            raise InputError(f"Document {hit['_id']!r} of {self} has no {self.id_column!r}.")
        # Behind an alias or a data stream, each index may have a document of this `_id`.
        index = hit["_index"]
        prefix = "" if self.id_column or index == self.index else f"{index}/"
        return f"{self.id_prefixes.get(index, prefix)}{hit['_id']}"

    def _time_of(self, hit: Json) -> datetime | None:
        times = hit.get("fields", {}).get(self.time_field)
        return _EPOCH + timedelta(milliseconds=int(min(map(Decimal, times)))) if times else None

    def _query(self) -> Json:
        if not self.window:
            return self.wanted

        def before(moment: datetime) -> Json:
            bound = {"lt": timestamp(moment), "format": "strict_date_optional_time"}
            return {"range": {self.time_field: bound}}

        # Put this way, a document with several times belongs to its earliest one's window alone.
        within = {"filter": [self.wanted, before(self.window.end)]}
        return {"bool": within | {"must_not": before(self.window.start)}}

    @cached_property
    def wanted(self) -> Json:
        query: Any = self.query or {"match_all": {}}
        if isinstance(query, str) and not query.lstrip().startswith("{"):
            return {"query_string": {"query": query}}
        try:
            parsed: Json = json.loads(query) if isinstance(query, str) else query
        except ValueError as error:
            raise InputError(f"The query is not valid JSON: {error}. Fix it.") from error
        return dict(parsed["query"]) if set(parsed) == {"query"} else parsed
