"""A job's scoring DAG."""

import logging
from datetime import timedelta

from airflow.providers.common.compat.sdk import AirflowSkipException
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.sdk import DAG, Context, Param, chain
from airflow.timetables.assets import AssetOrTimeSchedule
from airflow.timetables.interval import CronDataIntervalTimetable

from cpcore.jobs.history import relabelling_is_due, scheduled_until
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.registry import Registry
from cpcore.pipeline.work import Reference
from cpcore.spec.times import span_in
from cpcore_airflow.connections import connect
from cpcore_airflow.intervals import look_back, windows_of
from cpcore_airflow.job_files import SCORE
from cpcore_airflow.job_parts import check_job, job_asset, job_dag
from cpcore_airflow.notify import notify
from cpcore_airflow.step import Step

log = logging.getLogger(__name__)

_DOC = """Labels each interval's documents with the live model. Backfill it to label history.

After a change of categories or a rollback, it also runs by itself to relabel what is out of date.
"""
_POKE = timedelta(seconds=10)
_LONGEST_POKE = timedelta(minutes=1)
_PATIENCE = timedelta(days=7)


def scoring_dag(job: JobSpec) -> DAG:
    def has_model() -> bool:
        return Registry(job.folder).live() is not None

    def doctor(_given: None, _context: Context) -> None:
        check_job(job, SCORE)

    def read(_given: None, context: Context) -> list[Reference]:
        return _select(job, context)

    def score(reference: Reference, _context: Context) -> None:
        from cpcore.jobs import scoring

        scoring.score(job, reference)

    def write_back(reference: Reference, _context: Context) -> None:
        from cpcore.jobs import scoring

        log.info("Sink: %s", scoring.write_back(job, reference, connect))

    def record(reference: Reference, context: Context) -> None:
        _record(job, reference, context)

    timetable = CronDataIntervalTimetable(job.schedule, timezone=job.time_zone.key)
    params = {
        "model": Param(
            "recorded",
            type="string",
            title="Model",
            description_md="`recorded` (the interval's own, else the live one), `live`, or an id. "
            "In a backfill of finished runs, also tick *Override parameters on existing runs*.",
        ),
        "relabel": Param(
            False,
            type="boolean",
            title="Relabel",
            description="In place of an interval, label every document that is out of date.",
        ),
    }
    schedule = AssetOrTimeSchedule(timetable=timetable, assets=job_asset(job, "model"))
    with job_dag(
        job, SCORE, schedule=schedule, params=params, max_active_runs=1, doc_md=_DOC
    ) as dag:
        wait = PythonSensor(
            task_id="wait_for_model",
            python_callable=has_model,
            mode="reschedule",
            poke_interval=_POKE,
            exponential_backoff=True,
            max_wait=_LONGEST_POKE,
            timeout=_PATIENCE,
        )
        first = Step(task_id="read", python_callable=read)
        mapped = (score, write_back) if job.sink else (score,)
        outlets = [job_asset(job, "labels")]
        chain(
            Step(task_id="doctor", python_callable=doctor),
            wait,
            first,
            *(Step.for_each_shard(first, task_id=f.__name__, python_callable=f) for f in mapped),
            Step(task_id="record", python_callable=record, given=first.output, outlets=outlets),
        )
    return dag


def _select(job: JobSpec, context: Context) -> list[Reference]:
    run, params = context["dag_run"], context["params"]
    new_model = run.run_type == "asset_triggered"
    if new_model and not relabelling_is_due(job):
        raise AirflowSkipException("The categories are the same, so earlier labels stand.")
    from cpcore.jobs.selection import select_intervals, select_outdated

    if new_model or params["relabel"]:
        return select_outdated(job, connect)
    end = run.data_interval_end or run.run_after
    start = run.data_interval_start or windows_of(job, end)[-1].start
    # In a backfill each interval has a run of its own, and none may reach outside the range.
    if run.run_type != "backfill":
        start = look_back(job, start)
    if scheduled := run.run_type == "scheduled":
        start = min(start, scheduled_until(job) or start)
    model = params["model"].strip().lower()
    return select_intervals(job, connect, windows_of(job, end, start), model, scheduled)


def _record(job: JobSpec, reference: Reference, context: Context) -> None:
    from cpcore.jobs import alerts, scoring

    records = scoring.record(job, reference)
    for record in records:
        log.info("%s: %d documents, model %s", record.name, record.documents, record.model)
    own = records[-1]
    if own.undated:
        log.warning("%d documents in the source have no usable %s", own.undated, job.time_field)
    # A relabelling is no sample of the corpus.
    if own.start and own.drift > job.max_drift:
        span = span_in(job.time_zone, own.start, str(own.end))
        message = f"drift is {own.drift:.0%} for {span}, and the limit {job.max_drift:.0%}"
        notify(job, context, f"{context['ti'].dag_id}: {message}")
    if fall := alerts.new_fall(job.folder):
        notify(job, context, f"{context['ti'].dag_id}: {fall}")
        alerts.mark_told(job.folder, fall)
