"""A job's results: for each interval or relabelling, a Parquet file, a record and a report."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

from cpcore.files import Folder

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
        for name in reversed(self.reports.names()):
            if name.endswith(".json"):
                yield Record(**self.reports.read_json(name))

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
