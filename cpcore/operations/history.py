"""What a job's store says is still to do, and what it no longer needs. All of it is light."""

from datetime import datetime, timedelta
from itertools import chain, pairwise

from cpcore.files import Folder
from cpcore.operations.partitions import Partitions
from cpcore.operations.registry import Registry
from cpcore.operations.work import sortable_name
from cpcore.spec.jobs import JobSpec
from cpcore.spec.times import timestamp


def scheduled_until(job: JobSpec) -> datetime | None:
    """Where the last scheduled run ended, so the next can cover a pause or a failure."""
    ends = (
        each.end for each in Partitions.of_intervals(job.folder).newest_first() if each.scheduled
    )
    return datetime.fromisoformat(end) if (end := next(ends, None)) else None


def relabelling_is_due(job: JobSpec) -> bool:
    """After a change of categories or a rollback. Plain retraining leaves old labels alone."""
    last = next(Partitions.of_relabellings(job.folder).newest_first(), None)
    releases = Registry(job.folder).releases()
    return any(each.relabel and (not last or each.since > last.since) for each in releases)


def clear_old(job: JobSpec, now: datetime) -> list[str]:
    """Remove old work folders, and old versions that nothing uses. Results are never removed."""
    cutoff, registry = now - timedelta(job.retention_days), Registry(job.folder)
    work = Folder(job.folder) / "work"
    folders = [name for name in work.names() if name < sortable_name(cutoff)]
    for name in folders:
        work.remove(name)
    old = {version.id for version in registry.versions() if version.created < timestamp(cutoff)}
    releases = registry.releases()
    old -= {registry.previous(), *(release.version for release in releases[-1:])}
    # A run that is still going may have pinned any model that was live lately.
    old -= {each.version for each, next_ in pairwise(releases) if next_.since >= timestamp(cutoff)}
    results = (Partitions.of_intervals(job.folder), Partitions.of_relabellings(job.folder))
    if old:
        old -= {record.model for record in chain(*(each.newest_first() for each in results))}
    for id_ in old:
        registry.remove(id_)
    return [*(f"work/{name}" for name in folders), *(f"models/{id_}" for id_ in sorted(old))]
