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

from cpcore.corpus.columns import Row
from cpcore.corpus.index_source import IndexSource
from cpcore.corpus.labels import FIELD_TYPES, Outcome, merge
from cpcore.files import Folder
from cpcore.server.client import BUSY, Json, Server, backing_off, describe
from cpcore.server.mappings import create_index, field_types, mappings_of
from cpcore.spec.errors import InputError, ServerError

_DOCUMENTS_A_REQUEST = 1_000
_LISTED = 20
_MISSED = "cpcore-missed.json"
_CONFLICT, _MISSING = 409, 404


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

    def prepare(self, source: IndexSource | None, only: Container[str] | None = None) -> None:
        """Map the fields in every index to be written, or refuse before changing any.

        `only` names the source's indices that hold hits. Its older ones may be read-only.
        """
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", self.prefix):
            raise InputError(f"The sink's field is {self.prefix!r}. Use letters, digits, _ and -.")
        if source and source.count():
            source.paths()  # It refuses a text that cannot be read.
        properties = {name: {"type": kind} for name, kind in FIELD_TYPES.items()}
        mapping = {"properties": {self.prefix: {"properties": properties}}}
        if self.index is not None:
            if not mappings_of(self.server, self.index):
                create_index(self.server, self.index, {"mappings": mapping})
            targets = mappings_of(self.server, self.index)
            if (
                source
                and str(source.server) == str(self.server)
                and {*targets} & {*source.mappings}
            ):
                raise InputError(
                    f"The sink {self.index!r} is part of the source. Name another index, or write "
                    "into the source's own documents."
                )
        elif source:
            found = mappings_of(self.server, source.index)
            targets = {index: found[index] for index in found if only is None or index in only}
        else:
            raise InputError("Only an index can be written back to. Give the sink its own index.")
        for index in [index for index, each in targets.items() if self._lacks_fields(index, each)]:
            self.server.call("indices.put_mapping", index=index, body=mapping)

    def current(self, documents: pa.Table) -> list[Row]:
        """The fields that each document has now."""
        found = [
            each
            for batch in documents.to_batches(_DOCUMENTS_A_REQUEST)
            for each in self._get(self._places(batch))
        ]
        if error := next((each["error"] for each in found if "error" in each), None):
            raise ServerError(f"Cannot read the labels on {self.server}: {describe(error)}.")
        return [fields if isinstance(fields, dict) else {} for fields in map(self._fields, found)]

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
                        f"after it were missed. {error}"
                    ) from None

    def _attempt(self, pending: list[tuple[Json, Row]], ledger: Ledger) -> bool:
        """Leaves in `pending` what is worth another try, and says whether there is any."""
        again, sent, actions = [], [], []

        def settle(row: tuple[Json, Row], outcome: Outcome) -> None:
            ledger.missed.pop(row[1]["id"], None)
            ledger.outcomes[outcome.value] += 1

        def miss(row: tuple[Json, Row], error: object, may_pass: bool) -> None:
            _refuse_forbidden(error)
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
            if "error" in result:
                miss(row, result["error"], result["status"] in BUSY | {_CONFLICT, _MISSING})
            else:
                settle(row, outcome)
        pending[:] = again
        return bool(again)

    def _action(self, place: Json, found: Json, fields: Row) -> tuple[Json, Json]:
        if not found["found"]:
            return {"create": place}, {self.prefix: fields}
        unchanged = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
        return {"update": place | unchanged}, {"doc": {self.prefix: fields}}

    def _places(self, documents: pa.Table | pa.RecordBatch) -> list[Json]:
        if self.index is not None:
            return [{"_index": self.index, "_id": id_} for id_ in documents["id"].to_pylist()]
        hits = documents.select(["_index", "_id", "_routing"]).to_pylist()
        return [hit | {"routing": to} if (to := hit.pop("_routing")) else hit for hit in hits]

    def _get(self, places: Sequence[Json]) -> list[Json]:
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


def _refuse_forbidden(error: object) -> None:
    """Every other document would fail the same way."""
    if isinstance(error, dict) and error.get("type") == "security_exception":
        raise ServerError(f"The login lacks a privilege ({describe(error)}). Grant it.")
