"""Time each task of a scoring run, from and back to OpenSearch, for sizing a deployment.

It fits on a corpus's `train` rows and labels the `test` rows. It needs `make servers`.

Usage: python -m benchmarks.job_costs CORPUS
"""

import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import pyarrow.parquet as pq

from cpcore.elastic.address import OPENSEARCH, Address
from cpcore.elastic.client import Server
from cpcore.jobs import scoring, training
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.selection import LIVE, select_intervals
from cpcore.spec.times import Window
from stack.servers import opensearch
from stack.service import HOST

T = TypeVar("T")

_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def main(corpus: Path, server: Server, store: Path) -> None:
    rows = pq.read_table(corpus / "documents.parquet", columns=["text", "split"]).to_pylist()
    for split in ("train", "test"):
        documents = [{"text": row["text"], "time": _DAY} for row in rows if row["split"] == split]
        server.bulk([({"index": {"_index": split}}, document) for document in documents])
    server.call("indices.refresh")

    def job(index: str) -> JobSpec:
        source = {"connection": "search", "index": index}
        files = {"categories": str(corpus / "categories.yaml"), "store": str(store)}
        keys = {"name": "costs", "source": source, "time_field": "time", "shards": 1, "sink": {}}
        return JobSpec.model_validate(keys | files)

    def connect(_name: str) -> Server:
        return server

    def timed(task: str, run: Callable[[], T]) -> T:
        start, cpu = time.perf_counter(), time.process_time()
        result = run()
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
        print(f"{task:<12}{len(documents) / seconds:9,.0f} a second", end="")
        print(f"{len(documents) / cpu:9,.0f} a second of one core")
        return result

    [fit] = training.start(job("train"), connect)
    training.gate(job("train"), fit, connect)
    training.publish(job("train"), fit, "benchmark")
    test, day = job("test"), [Window(_DAY, _DAY + timedelta(1))]
    [shard] = timed("read", lambda: select_intervals(test, connect, day, LIVE, False))
    timed("score", lambda: scoring.score(test, shard))
    timed("write_back", lambda: scoring.write_back(test, shard, connect))
    timed("record", lambda: scoring.record(test, shard))
    for name, folder in (("work", shard["folder"]), ("results", f"{test.folder}/predictions")):
        size = sum(path.stat().st_size for path in Path(folder).rglob("*.parquet"))
        print(f"{name:<12}{size / len(documents):9,.0f} bytes a document")


if __name__ == "__main__":
    with opensearch() as service, TemporaryDirectory() as scratch:
        address = Address(OPENSEARCH, f"http://{HOST}:{service.port}")
        main(Path(sys.argv[1]).absolute(), Server(address), Path(scratch))
