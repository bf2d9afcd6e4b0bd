"""What a job's store says is still to do, and what it no longer needs. All of it is light."""

from datetime import datetime, timedelta
from itertools import chain, pairwise

from cpcore.io.storage import Folder
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.partitions import Partitions
from cpcore.jobs.registry import Registry
from cpcore.jobs.set_aside import SetAside
from cpcore.jobs.store_format import read_format
from cpcore.pipeline.work import sortable_name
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
    """Remove old work, old texts set aside, and old versions that nothing uses. Results stay."""
    read_format(job.folder)
    cutoff, registry = now - timedelta(job.retention_days), Registry(job.folder)
    work = Folder(job.folder) / "work"
    folders = [name for name in work.names() if name < sortable_name(cutoff)]
    for name in folders:
        work.remove(name)
    audits = SetAside(job.folder).clear(cutoff if job.audit_rows else now)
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
    removed = {"work": folders, "audit": audits, "models": sorted(old)}
    return [f"{kind}/{name}" for kind, names in removed.items() for name in names]
