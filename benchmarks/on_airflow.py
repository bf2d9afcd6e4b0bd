"""Time the DAG `cpcore_run` beside `cpcore run`, and check that they predict the same.

Usage: python -m benchmarks.on_airflow CORPUS
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from benchmarks.measure import Cost, measure, watch
from stack.local_airflow import LocalAirflow
from stack.rest import RestApi
from stack.service import free_port

_DAG = "cpcore_run"


def time_dag(documents: Path, categories: Path, scratch: Path, preset: str = "default") -> Cost:
    """From its trigger. The results go to `dag` in `scratch`, and the log is each task's time."""
    with LocalAirflow(scratch / "home", scratch, free_port()) as airflow:
        api = RestApi(airflow.url, airflow.password)
        api.wait_for_dag(_DAG)
        conf = {"documents": documents, "categories": categories, "out": scratch / "dag"}
        run = api.trigger(_DAG, preset=preset, **{name: str(conf[name]) for name in conf})
        cost, _ = watch(lambda: api.finish(_DAG, run))
        tasks = api.tasks(_DAG, run)
    lines = (f"{task['task_id']} {task['duration'] or 0:.1f} s" for task in tasks)
    return replace(cost, log="\n".join(lines))


def main(corpus: Path, scratch: Path) -> None:
    measure("cpcore", "download")
    documents, categories = corpus / "documents.parquet", corpus / "categories.yaml"
    cli = measure("cpcore", "run", documents, "--categories", categories, "--out", scratch / "cli")
    dag = time_dag(documents, categories, scratch)
    print(dag.log)
    first, second = (pq.read_table(scratch / by / "predictions.parquet") for by in ("cli", "dag"))
    print(
        f"CLI {cli.seconds:.1f} s, Airflow {dag.seconds:.1f} s: {dag.seconds - cli.seconds:+.1f} s"
    )
    if first != second:
        raise SystemExit("The predictions differ.")
    print("The predictions are the same.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).absolute(), Path(folder))
