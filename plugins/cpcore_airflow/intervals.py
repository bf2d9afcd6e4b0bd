"""Which of a job's intervals a run covers."""

from datetime import datetime, timedelta

import pendulum
from airflow.timetables.interval import CronDataIntervalTimetable

from cpcore.jobs.job_file import JobSpec
from cpcore.spec.times import Window


def windows_of(job: JobSpec, end: datetime, back_to: datetime | None = None) -> list[Window]:
    """The last whole interval by `end`, after all those that end later than `back_to`.

    They come from the schedule and not from the run, so a run with an odd interval cannot make
    partitions overlap.
    """
    timetable = CronDataIntervalTimetable(job.schedule, job.time_zone.key)
    windows: list[Window] = []
    while not windows or (back_to and end > back_to):
        interval = timetable.infer_manual_data_interval(run_after=pendulum.instance(end))
        windows.append(Window(interval.start, end if windows else interval.end))
        end = interval.start
    return windows[::-1]


def look_back(job: JobSpec, start: datetime) -> datetime:
    return start - timedelta(hours=job.look_back_hours)
