"""Job files and dated documents for tests."""

from datetime import UTC, datetime, timedelta

import yaml

from cpcore.spec.jobs import load_job
from cpcore.spec.times import timestamp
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
