"""A scheduled job's documents in files: one table, or a glob of them, local or remote."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from uuid import uuid4

import pyarrow as pa

from cpcore.io.documents import DOCUMENTS, FileSource, as_text, batched, join_text
from cpcore.io.folders import before_wildcards, is_visible
from cpcore.io.storage import local_copy, matching
from cpcore.io.times import read_time
from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.errors import InputError

DATED = DOCUMENTS.append(pa.field("time", pa.timestamp("us", "UTC")))


@dataclass(frozen=True)
class DatedFiles:
    pattern: str
    text_columns: tuple[str, ...]
    time_column: str
    id_column: str | None = None
    dialect: Dialect = DETECT
    zone: tzinfo = UTC
    time_format: str | None = None
    _reading: str = field(default_factory=lambda: uuid4().hex)

    def digest(self) -> str:
        """New for each object. What follows is keyed by the content that was read."""
        return self._reading

    def batches(self) -> Iterator[pa.Table]:
        return batched(self._documents(), DATED)

    def _within_glob(self, location: str) -> str:
        fixed = len(before_wildcards(self.pattern.split("/")[:-1]))
        return "/".join(location.split("/")[fixed:])

    def _documents(self) -> Iterator[tuple[str, str, datetime | None]]:
        required = dict.fromkeys(self.text_columns, "Name the text's column in `source.text`.")
        required[self.time_column] = "Name the time's column in `time_field`."
        unusable, any_dated = "", False
        for location in matching(self.pattern):
            if not is_visible(location.rpartition("/")[2]):
                continue
            # Row numbers repeat from file to file.
            prefix = "" if location == self.pattern else f"{self._within_glob(location)}:"
            with local_copy(location) as path:
                source = FileSource(path, self.text_columns, self.id_column, self.dialect)
                for id_, row in source.rows(required):
                    time = read_time(row[self.time_column], self.zone, self.time_format)
                    any_dated |= time is not None
                    unusable = unusable or as_text(row[self.time_column]).strip()
                    yield (
                        id_ if (self.id_column or "id") in row else prefix + id_,
                        join_text(row[name] for name in self.text_columns),
                        time,
                    )
        if unusable and not any_dated:
            raise InputError(
                f"Nothing in the column {self.time_column!r} reads as a time, such as "
                f"{unusable[:40]!r}. Export dates as text, or fix `time_field` or `time_format`."
            )
