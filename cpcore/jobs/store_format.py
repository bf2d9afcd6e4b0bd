"""The format of a job's store. Format 1 has no number, no audits and no answers."""

from cpcore.io.storage import Folder
from cpcore.spec.errors import InputError

FORMAT = 2
_FILE, _KEY = "format.json", "cpcore_store_format"


def read_format(job_folder: str) -> int:
    found = int((Folder(job_folder).read_json(_FILE) or {_KEY: 1})[_KEY])
    if found > FORMAT:
        raise InputError(
            f"The store {job_folder} has format {found}, which is newer than this cpcore's "
            f"{FORMAT}. Upgrade cpcore."
        )
    return found


def open_for_writing(job_folder: str) -> None:
    """Format 2 only adds files and optional fields, so no stored file is rewritten."""
    if read_format(job_folder) < FORMAT:
        Folder(job_folder).write_json(_FILE, {_KEY: FORMAT})
