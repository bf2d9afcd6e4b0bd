"""A job's page: its state, its measured accuracy, its intervals and its models."""

from collections import Counter
from functools import partial
from itertools import islice

from cpcore.categories.taxonomy import Taxonomy
from cpcore.jobs.answers import Answers
from cpcore.jobs.audit_queue import AuditQueue
from cpcore.jobs.gate import FEWEST_HELD_OUT
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.learning import fits
from cpcore.jobs.measurement import (
    LATEST_INTERVALS,
    RECENT_ROWS,
    ROWS_A_POINT,
    audited,
    latest_fall,
    periods,
)
from cpcore.jobs.partitions import Partitions, Record
from cpcore.jobs.registry import Registry, is_held
from cpcore.jobs.stored_models import about_version
from cpcore.report.html import hue
from cpcore.spec.times import span_in, time_in
from cpcore_airflow.job_files import SCORE, TRAIN, dag_id_of
from cpcore_airflow.pages import runs
from cpcore_airflow.pages.responses import render

_MOST_ROWS = 90
_LATEST_RUNS = 10
_MOST_POINTS, _MOST_CHARTS = 26, 24
_MOST_WAITING = 100


def job_page(job: JobSpec, here: str) -> str:
    registry, answers = Registry(job.folder), Answers(job.folder).all()
    releases = registry.releases()
    live = releases[-1] if releases else None
    taxonomy = Taxonomy(about_version(registry, live.version).categories) if live else None
    first_audited = min((each.interval for each in answers if each.interval), default="~")
    records = _latest_records(job, first_audited)
    relabelled = list(islice(Partitions.of_relabellings(job.folder).newest_first(), _MOST_ROWS))
    labels = _labels([*records[:_MOST_ROWS], *relabelled], taxonomy)
    measured = audited(records, answers)
    points = list(periods(reversed(measured), ROWS_A_POINT))[-_MOST_POINTS:]
    shares = [point.shares(labels[:_MOST_CHARTS]) for point in points]
    training, scoring = (runs.latest(dag_id_of(job.name, x), _LATEST_RUNS) for x in (TRAIN, SCORE))
    return render(
        "job",
        job=job,
        here=here,
        when=partial(time_in, job.time_zone),
        span=partial(span_in, job.time_zone),
        live=live,
        is_held=is_held(releases),
        released={release.version for release in releases},
        versions=registry.versions()[:_MOST_ROWS],
        training=training,
        scoring=scoring,
        intervals=records[:_MOST_ROWS],
        relabelled=relabelled,
        labels=labels,
        colour=lambda label: f"hsl({hue(labels.index(label))} 60% 52%)" if label else "#888",
        names=(taxonomy.display_names if taxonomy else {}) | {"": "no label"},
        waiting=len(list(islice(AuditQueue(job.folder).waiting(), _MOST_WAITING + 1))),
        most_waiting=_MOST_WAITING,
        answers=answers,
        unfit=sum(x.labels is not None and not fits(x, taxonomy) for x in answers)
        if taxonomy
        else 0,
        fewest_held_out=FEWEST_HELD_OUT,
        recent=next(periods(measured, RECENT_ROWS), None),
        fall=latest_fall(measured),
        points=points,
        shares={label: [each[label] for each in shares] for label in labels[:_MOST_CHARTS]},
    )


def _latest_records(job: JobSpec, first_audited: str) -> list[Record]:
    """Those of the table, and as many more as the audit reaches back."""
    records: list[Record] = []
    for record in islice(Partitions.of_intervals(job.folder).newest_first(), LATEST_INTERVALS):
        if len(records) >= _MOST_ROWS and record.name < first_audited:
            break
        records.append(record)
    return records


def _labels(records: list[Record], taxonomy: Taxonomy | None) -> list[str]:
    """The largest first. The live model's are there even before any interval has them."""
    totals = Counter(dict.fromkeys(taxonomy.classes if taxonomy else (), 0))
    for record in records:
        totals.update({label: round(x * record.documents) for label, x in record.shares.items()})
    return [label for label, _ in totals.most_common()]
