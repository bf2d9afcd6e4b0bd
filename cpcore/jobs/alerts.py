"""Tell of a fall in measured accuracy, once."""

from itertools import islice

from cpcore.io.storage import Folder
from cpcore.jobs.answers import Answers
from cpcore.jobs.measurement import LATEST_INTERVALS, Fall, audited, latest_fall
from cpcore.jobs.partitions import Partitions

_FILE = "last-fall.json"


def new_fall(job_folder: str) -> Fall | None:
    """None where there is none, or where its rows overlap those of the last one told."""
    if not (answers := Answers(job_folder).all()):
        return None
    records = islice(Partitions.of_intervals(job_folder).newest_first(), LATEST_INTERVALS)
    fall, told = latest_fall(audited(records, answers)), Folder(job_folder).read_json(_FILE)
    return fall if fall and (not told or fall.after.start >= told["until"]) else None


def mark_told(job_folder: str, fall: Fall) -> None:
    Folder(job_folder).write_json(_FILE, {"until": fall.after.end})
