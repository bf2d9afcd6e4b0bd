"""A job's results: for each interval or relabelling, a Parquet file, a record and a report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

from cpcore.io.storage import Folder
from cpcore.spec.times import Window, name_of

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Record:
    name: str
    start: str | None  # a relabelling has no interval
    end: str | None
    model: str
    since: str
    scheduled: bool  # a scheduled run has covered it
    documents: int
    undated: int  # in the whole source
    shares: dict[str, float]
    drift: float
    sink: dict[str, int]  # what became of the run's documents
    # The audit's rows: each one's prediction and digest, without its text.
    drawn: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Partitions:
    predictions: Folder  # holds nothing else, so any Parquet reader can open it whole
    reports: Folder

    @classmethod
    def of_intervals(cls, job_folder: str) -> Self:
        return cls(Folder(job_folder) / "predictions", Folder(job_folder) / "records" / "intervals")

    @classmethod
    def of_relabellings(cls, job_folder: str) -> Self:
        return cls(Folder(job_folder) / "relabelled", Folder(job_folder) / "records" / "relabelled")

    def record(self, name: str) -> Record | None:
        fields = self.reports.read_json(f"{name}.json")
        return fields and Record(**fields)

    def newest_first(self) -> Iterator[Record]:
        return (Record(**self.reports.read_json(name)) for name in self._record_files())

    def covering(self, windows: Sequence[Window]) -> list[Window]:
        """The windows, which are consecutive, cut so that none overlaps a stored interval.

        Under a new schedule or time zone, the time that is already stored keeps its old intervals.
        """
        edges = {edge.astimezone(UTC) for each in windows for edge in (each.start, each.end)}
        first, last = min(edges), max(edges)
        names = (name.removesuffix(".json") for name in self._record_files())
        for record in filter(None, (self.record(each) for each in names if each < name_of(last))):
            start, end = (datetime.fromisoformat(str(each)) for each in (record.start, record.end))
            if end <= first:
                break
            edges = {edge for edge in edges if not start < edge < end} | {start, end}
        return [Window(*pair) for pair in pairwise(sorted(edges))]

    def read(self, name: str, columns: list[str] | None = None) -> Iterator["pa.Table"]:
        import pyarrow.parquet as pq  # DAG files import this module.

        with self.predictions.open(f"{name}.parquet") as file:
            stored = pq.ParquetFile(file)
            for group in range(stored.num_row_groups):
                yield stored.read_row_group(group, columns)

    def commit(self, record: Record, report: bytes) -> None:
        """After its predictions are in place."""
        self.reports.write(f"{record.name}.html", report)
        self.reports.write_json(f"{record.name}.json", asdict(record))

    def _record_files(self) -> list[str]:
        """The newest first."""
        return [name for name in reversed(self.reports.names()) if name.endswith(".json")]
