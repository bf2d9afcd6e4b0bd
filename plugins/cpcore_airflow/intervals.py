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
    end = timetable.infer_manual_data_interval(run_after=pendulum.instance(end)).end
    windows: list[Window] = []
    while not windows or (back_to and end > back_to):
        windows.append(Window(_tick_before(timetable, end), end))
        end = windows[-1].start
    return windows[::-1]


def _tick_before(timetable: CronDataIntervalTimetable, tick: datetime) -> datetime:
    """Asked at a tick that a clock change has moved, Airflow 3.1 gives that tick again."""
    moment = pendulum.instance(tick)
    while True:
        interval = timetable.infer_manual_data_interval(run_after=moment)
        if earlier := [each for each in (interval.end, interval.start) if each < tick]:
            return earlier[0]
        moment = moment.subtract(minutes=30)


def look_back(job: JobSpec, start: datetime) -> datetime:
    return start - timedelta(hours=job.look_back_hours)
