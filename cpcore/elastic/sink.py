"""Write labels to a search server: into each hit, or into an index of their own.

Each label is read, merged and written on condition that its document has not changed meanwhile.
So a write can be repeated, and never undoes a person's edit or a deletion.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
from tenacity import retry_if_result

from cpcore.elastic.client import BUSY, CONFLICT, MISSING, Json, Server, backing_off, describe
from cpcore.elastic.fields import FIELD_TYPES, FORMAT, Outcome, merge
from cpcore.elastic.mappings import create_index, field_types, mappings_of
from cpcore.elastic.probes import (
    check_creatable,
    check_mappable,
    is_blocked,
    refuse_forbidden,
    writable,
)
from cpcore.elastic.source import IndexSource
from cpcore.io.columns import Row
from cpcore.io.storage import Folder
from cpcore.spec.errors import InputError, ServerError

_DOCUMENTS_A_REQUEST = 1_000
_LISTED = 20
_MISSED = "cpcore-missed.json"
_FORMAT_KEY = "cpcore_sink_format"


@dataclass
class Ledger:
    """Every document given to the sink ends in one count, or in `missed`."""

    outcomes: Counter[str] = field(default_factory=Counter)
    missed: dict[str, str] = field(default_factory=dict)  # the reason, by id

    def __str__(self) -> str:
        counts = [f"{self.outcomes[each]:,} {each}" for each in Outcome if self.outcomes[each]]
        return ", ".join([*counts, f"{len(self.missed):,} failed"])

    def reconcile(self, read: int, folder: Folder) -> None:
        """Raise unless all is accounted for. A list too long for the message goes in `folder`."""
        if not self.missed and self.outcomes.total() == read:
            return
        lines = [f"{id_!r}: {why}" for id_, why in list(self.missed.items())[:_LISTED]]
        if len(self.missed) > _LISTED:
            folder.write_json(_MISSED, self.missed)
            lines.append(f"All are listed in {(folder / _MISSED).url}")
        raise ServerError("\n".join([f"Of {read:,} documents read: {self}.", *lines]))


@dataclass(frozen=True)
class IndexSink:
    server: Server
    prefix: str
    index: str | None = None  # None writes into each hit

    def check(self, source: IndexSource | None, only: Container[str] | None = None) -> list[str]:
        """Refuse what would stop a write, and change nothing. Returns the indices to be mapped.

        `only` names the source's indices that hold hits.
        """
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", self.prefix):
            raise InputError(f"The sink's field is {self.prefix!r}. Use letters, digits, _ and -.")
        if source:
            source.check()
        targets = self._targets(source, only)
        if self.index is not None and not targets:
            check_creatable(self.server, self.index)
            return []
        lacking = {index for index, each in targets.items() if self._lacks_fields(index, each)}
        open_ones = writable(self.server, list(targets))
        if targets and not open_ones:
            raise InputError(
                f"{', '.join(targets)} is read-only. Lift its write block, or give the sink "
                "another index."
            )
        self.current_at([{"_index": open_ones[0], "_id": "0", "routing": "0"}] if targets else [])
        unmapped = [index for index in open_ones if index in lacking]
        for index in unmapped:
            check_mappable(self.server, index)
        return unmapped

    def prepare(self, source: IndexSource | None, only: Container[str] | None = None) -> None:
        """Map the fields in every index to be written, or refuse before changing any."""
        properties: Json = {name: {"type": kind} for name, kind in FIELD_TYPES.items()}
        # An index's own `_meta` is its owner's, and an update would replace it.
        properties["text_digest"]["meta"] = {_FORMAT_KEY: str(FORMAT)}
        mapping = {"properties": {self.prefix: {"properties": properties}}}
        for index in self.check(source, only):
            self.server.call("indices.put_mapping", index=index, body=mapping)
        if self.index is not None and not mappings_of(self.server, self.index):
            create_index(self.server, self.index, {"mappings": mapping})

    def current(self, documents: pa.Table) -> list[Row]:
        """The fields that each document has now. Only one that is not there has none at all."""
        batches = documents.to_batches(_DOCUMENTS_A_REQUEST)
        return [fields for batch in batches for fields in self.current_at(self._places(batch))]

    def current_at(self, places: Sequence[Json]) -> list[Row]:
        found = self._get(places) if places else []
        if error := next((each["error"] for each in found if "error" in each), None):
            refuse_forbidden(error)
            raise ServerError(f"Cannot read the labels on {self.server}: {describe(error)}.")
        return [
            {"corrected": False} | fields if each["found"] and isinstance(fields, dict) else {}
            for each, fields in zip(found, map(self._fields, found), strict=True)
        ]

    def write(self, batches: Iterable[tuple[pa.Table, pa.Table]], ledger: Ledger) -> None:
        """Each batch is some documents and their `STAMPED` predictions."""
        retrying = backing_off(
            retry=retry_if_result(bool), retry_error_callback=lambda _state: None
        )
        for documents, predictions in batches:
            rows = list(zip(self._places(documents), predictions.to_pylist(), strict=True))
            for start in range(0, len(rows), _DOCUMENTS_A_REQUEST):
                pending = rows[start : start + _DOCUMENTS_A_REQUEST]
                try:
                    retrying(self._attempt, pending, ledger)
                except ServerError as error:
                    raise ServerError(
                        f"Writing stopped ({ledger}). Document {pending[0][1]['id']!r} and those "
                        f"after it were missed. {error}",
                        error.status,
                    ) from None

    def _attempt(self, pending: list[tuple[Json, Row]], ledger: Ledger) -> bool:
        """Leaves in `pending` what is worth another try, and says whether there is any."""
        again, sent, actions = [], [], []

        def settle(row: tuple[Json, Row], outcome: Outcome) -> None:
            ledger.missed.pop(row[1]["id"], None)
            ledger.outcomes[outcome.value] += 1

        def miss(row: tuple[Json, Row], error: object, may_pass: bool) -> None:
            refuse_forbidden(error)
            ledger.missed[row[1]["id"]] = describe(error)
            again.extend([row] * may_pass)

        for row, found in zip(pending, self._get([place for place, _ in pending]), strict=True):
            if "error" in found:
                miss(row, found["error"], found["error"].get("type") != "index_not_found_exception")
            elif not found["found"] and self.index is None:
                settle(row, Outcome.DELETED)
            elif not isinstance(current := self._fields(found), dict):
                miss(row, f"its field {self.prefix!r} is not an object", may_pass=False)
            elif (merged := merge(current, row[1]))[1]:
                sent.append((row, merged[0]))
                actions.append(self._action(row[0], found, merged[1]))
            else:
                settle(row, merged[0])
        for (row, outcome), result in zip(sent, self.server.bulk(actions), strict=True):
            if "error" in result and not is_blocked(result):
                miss(row, result["error"], result["status"] in BUSY | {CONFLICT, MISSING})
            else:
                settle(row, Outcome.READ_ONLY if is_blocked(result) else outcome)
        pending[:] = again
        return bool(again)

    def _action(self, place: Json, found: Json, fields: Row) -> tuple[Json, Json]:
        if not found["found"]:
            return {"create": place}, {self.prefix: fields}
        unchanged = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
        return {"update": place | {"_index": found["_index"]} | unchanged}, {
            "doc": {self.prefix: fields}
        }

    def _places(self, documents: pa.Table | pa.RecordBatch) -> list[Json]:
        if self.index is not None:
            return [{"_index": self.index, "_id": id_} for id_ in documents["id"].to_pylist()]
        hits = documents.select(["_index", "_id", "_routing"]).to_pylist()
        return [hit | {"routing": to} if (to := hit.pop("_routing")) else hit for hit in hits]

    def _targets(self, source: IndexSource | None, only: Container[str] | None) -> dict[str, Json]:
        if self.index is None:
            if not source:
                raise InputError(
                    "Only an index can be written back to. Give the sink its own index."
                )
            found = mappings_of(self.server, source.index)
            return {index: found[index] for index in found if only is None or index in only}
        targets = mappings_of(self.server, self.index)
        if source and str(source.server) == str(self.server) and {*targets} & {*source.mappings}:
            raise InputError(
                f"The sink {self.index!r} is part of the source. Name another index, or write "
                "into the source's own documents."
            )
        return targets

    def _get(self, places: Sequence[Json]) -> list[Json]:
        """Behind a write alias that has rolled over, an id may be in any of its indices."""
        indices = [] if self.index is None else sorted(mappings_of(self.server, self.index))
        if len(indices) < 2:
            return self._mget(places)
        found = [{"found": False}] * len(places)
        for index in reversed(indices):
            if rows := [row for row, each in enumerate(found) if each.get("found") is False]:
                answers = self._mget([places[row] | {"_index": index} for row in rows])
                for row, answer in zip(rows, answers, strict=True):
                    found[row] = answer
        return found

    def _mget(self, places: Sequence[Json]) -> list[Json]:
        answer = self.server.call("mget", body={"docs": places}, _source_includes=self.prefix)
        return list(answer["docs"])

    def _fields(self, found: Json) -> object:
        source = found.get("_source", {})
        # A person's tool may spell the edit `cpcore.label`, beside the object.
        start = f"{self.prefix}."
        dotted = {key.removeprefix(start): source[key] for key in source if key.startswith(start)}
        fields = source.get(self.prefix)
        fields = {} if fields is None else fields
        return fields | dotted if isinstance(fields, dict) else fields

    def _lacks_fields(self, index: str, mapping: Json) -> bool:
        kept = mapping.get("_source", {})
        if kept.get("enabled") is False or kept.get("includes") or kept.get("excludes"):
            raise InputError(
                f"{index} leaves fields out of `_source`, and an update would lose them. Give the "
                "sink its own index."
            )
        own = mapping.get("properties", {}).get(self.prefix, {}).get("properties", {})
        if int(own.get("text_digest", {}).get("meta", {}).get(_FORMAT_KEY, 1)) > FORMAT:
            raise InputError(f"A newer cpcore wrote the labels in {index}. Upgrade this one.")
        wanted = {f"{self.prefix}.{name}": kind for name, kind in FIELD_TYPES.items()}
        present = dict(field_types(mapping))
        # Fields of these names without our own digest beside them are the user's.
        is_ours = f"{self.prefix}.text_digest" in present
        for name, kind in {self.prefix: "object", **wanted}.items():
            if name in present and (present[name] != kind or (name in wanted and not is_ours)):
                raise InputError(
                    f"{index} already maps {name} as {present[name]}, for other data than "
                    "cpcore's. Nothing was written. Choose another field for the sink."
                )
        return not wanted.keys() <= present.keys()
