"""Celery workers that share only Postgres, Redis and an S3 store, and lose a part mid-run."""

import signal
from contextlib import ExitStack
from types import SimpleNamespace

import pandas as pd
import pytest
import s3fs

from stack import servers
from stack.service import wait_for
from tests.conftest import CATEGORIES, contents
from tests.production.conftest import installed
from tests.production.jobs import START, write_job
from tests.production.proxy import DROP
from tests.production.scheduler import SECRET, airflow_on_postgres, backfill, connection

pytestmark = pytest.mark.slow
INDEX = "clustered"


@pytest.fixture(scope="module")
def cluster(search, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    source = {"connection": "search", "index": INDEX}
    keys = {"source": source, "sink": {}, "store": "s3://cpcore/jobs", "look_back_hours": 0}
    write_job(folder / "big.yaml", **keys, categories="s3://cpcore/categories.yaml")
    with ExitStack() as running:
        with installed():
            broker = running.enter_context(servers.redis(SECRET))
            endpoint = f"http://127.0.0.1:{running.enter_context(servers.s3('me', SECRET)).port}"
        bucket = s3fs.S3FileSystem(key="me", secret=SECRET, endpoint_url=endpoint)
        bucket.mkdir("cpcore")
        bucket.put_file(str(CATEGORIES), "cpcore/categories.yaml")
        proxy = running.enter_context(search.proxy("opensearch"))
        environment = {
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__CELERY__BROKER_URL": f"redis://:{SECRET}@127.0.0.1:{broker.port}/0",
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "20",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "60",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT_CHECK_INTERVAL": "10",
            "AIRFLOW_CONN_SEARCH": connection(proxy.url),
            "AWS_ACCESS_KEY_ID": "me",
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        airflow, api = running.enter_context(airflow_on_postgres(folder, **environment))
        options = ("celery", "worker", "--skip-serve-logs", "--concurrency=1", "--celery-hostname")
        workers = [airflow.start(*options, name, home=folder / name) for name in ("one", "two")]
        wait_for(
            lambda: airflow.check() or all(" ready." in each.log.read_text() for each in workers),
            "the workers",
            60,
        )
        yield SimpleNamespace(
            folder=folder, airflow=airflow, api=api, bucket=bucket, workers=workers, proxy=proxy
        )


def test_a_worker_killed_in_training_changes_no_result(cluster, documents, runs, tmp_path):
    cluster.bucket.put_file(str(documents), "cpcore/documents.parquet")
    names = {"documents": "documents.parquet", "categories": "categories.yaml", "out": "out"}
    run = cluster.api.trigger("cpcore_run", **{k: f"s3://cpcore/{v}" for k, v in names.items()})

    def logs_of_training():
        # A task's log is empty until it runs.
        logs = cluster.folder.glob("*/logs/*/*/task_id=train_*/*/*.log")
        return [log for log in logs if log.stat().st_size]

    [log, *_] = wait_for(logs_of_training, "training", 150, 0.05)
    [victim] = [each for each in cluster.workers if log.is_relative_to(each.log.parent)]
    victim.stop(signal.SIGKILL)
    for stale in victim.log.parent.glob("*.pid"):
        stale.unlink()
    victim.start()
    cluster.api.finish("cpcore_run", run)
    retried = [t["task_id"] for t in cluster.api.tasks("cpcore_run", run) if t["try_number"] > 1]
    assert any(task.startswith("train_") for task in retried)
    cluster.bucket.invalidate_cache()
    cluster.bucket.get("cpcore/out/", f"{tmp_path}/", recursive=True)
    assert contents(tmp_path) == contents(runs["default"])
    assert all(list(worker.log.parent.glob("logs/dag_id=*")) for worker in cluster.workers)
    assert not list(cluster.folder.rglob("*.parquet"))


def test_a_search_server_stopped_in_write_back_loses_nothing(cluster, opensearch, search, frame):
    def stop_the_server(forward):
        forward()
        opensearch.stop(signal.SIGKILL)
        return DROP

    many = pd.concat([frame] * 8, ignore_index=True).assign(created=START.isoformat())
    search.create(INDEX, many.rename(index=str).to_dict("index"))
    api, score = cluster.api, "cpcore_big_score"
    api.unpause("cpcore_big_train")
    api.finish("cpcore_big_train", api.first_run("cpcore_big_train"))
    api.unpause(score)
    cluster.proxy.on(r"(?s)_bulk.*predicted", stop_the_server, after=2)
    [run] = backfill(cluster.airflow, api, score, "2024-03-28T12:00:00Z")
    api.wait_for_task(score, run, "write_back", "up_for_retry")
    opensearch.start()
    api.finish(score, run)
    hits = search.hits(INDEX)
    assert len(hits) == len(many)
    assert all(hit["_version"] == 2 and hit["_source"]["cpcore"]["best"] for hit in hits)
    page = api.request("GET", f"/cpcore/{score}").data.decode()
    assert "9,600" in page
