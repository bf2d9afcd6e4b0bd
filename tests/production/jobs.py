"""Job files, dated documents, and a job's runs through the functions that its tasks call."""

from datetime import UTC, datetime, timedelta

import pandas as pd
import yaml

from cpcore.jobs import scoring, training
from cpcore.jobs.job_file import load_job
from cpcore.jobs.selection import select_intervals, select_outdated
from cpcore.spec.times import Window, timestamp
from tests.conftest import CATEGORIES

# Midnight in Berlin. The week that starts here holds a change to summer time, and so 167 hours.
START = datetime(2024, 3, 27, 23, tzinfo=UTC)
HOURS = 167


def write_job(path, **keys):
    job = {
        "source": {"path": "documents.parquet"},
        "time_field": "created",
        "categories": str(CATEGORIES),
        "time_zone": "Europe/Berlin",
        "store": "store",
        "preset": "lexical",
    }
    path.write_text(yaml.safe_dump(job | keys))
    return path


def make_job(folder, **keys):
    return load_job(write_job(folder / "job.yaml", **keys))


def dated(frame):
    """Each on a whole hour of the week, so some are on every boundary."""
    times = [timestamp(START + timedelta(hours=number % HOURS)) for number in range(len(frame))]
    return frame.assign(created=times)


DAYS = [Window(START + timedelta(day), START + timedelta(day + 1)) for day in range(-1, 7)]
EMPTY, FIRST, SECOND = DAYS[:3]


def train(job, publish=True, connect=None):
    [reference, *_] = training.start(job, connect)
    version = training.gate(job, reference, connect)
    if version and publish:
        training.publish(job, reference, f"trained {version.id}")
    return reference


def finish(job, references, connect=None):
    for reference in references:
        scoring.score(job, reference)
        if job.sink:
            scoring.write_back(job, reference, connect)
    return scoring.record(job, references[0])


def score(job, *windows, model="recorded", connect=None, scheduled=False):
    return finish(job, select_intervals(job, connect, windows, model, scheduled), connect)


def relabel(job, connect=None):
    [record] = finish(job, select_outdated(job, connect), connect)
    return set(pd.read_parquet(f"{job.folder}/relabelled/{record.name}.parquet")["id"])


def stored(job):
    return pd.read_parquet(f"{job.folder}/predictions")
