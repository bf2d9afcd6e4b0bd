"""Check all that a job needs, within seconds and without changing anything."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path

from cpcore.context.server_engine import check_engine
from cpcore.elastic.probes import writable
from cpcore.elastic.source import IndexSource
from cpcore.io.dated_files import DatedFiles
from cpcore.io.documents import FileSource, text_columns_of
from cpcore.io.storage import Folder, local_copy
from cpcore.jobs.job_file import JobSpec, check_schedules
from cpcore.jobs.registry import Registry
from cpcore.jobs.sources import dated_source, sink_of
from cpcore.jobs.store_format import read_format
from cpcore.jobs.stored_models import load_version
from cpcore.jobs.training import recipe_of
from cpcore.neural.files import JUDGE, NetworkSpec, check_available, find_encoder
from cpcore.pipeline.work import Connect
from cpcore.spec.errors import CpcoreError, InputError
from cpcore.spec.locations import is_url
from cpcore.spec.settings import Preset
from cpcore.text.languages import ENGLISH, language_code


@dataclass(frozen=True)
class Finding:
    subject: str
    message: str
    error: Exception | None = None  # where there is something to fix


def examine(
    job: JobSpec, connect: Connect, training: bool = True, scoring: bool = True
) -> list[Finding]:
    """One fault hides no other. A check that needs a failed connection is left out."""
    examination, findings = _Examination(job, cache(connect)), []
    names = (
        job.source.connection,
        job.sink and job.sink.connection,
        training and job.training.engine,
    )
    for name in dict.fromkeys(map(str, filter(None, names))):
        findings.append(_finding(f"connection {name}", partial(examination.server, name)))
    failed = {each.subject for each in findings if each.error}

    def reaches(*names: str | None) -> bool:
        return failed.isdisjoint(f"connection {name}" for name in names)

    checks: list[tuple[str, Callable[[], str]]] = []
    checks += [("source", examination.source)] * reaches(job.source.connection)
    if job.sink and scoring and reaches(job.sink.connection or job.source.connection):
        checks.append(("sink", examination.sink))
    checks += [("schedules", examination.schedules)] * bool(find_spec("croniter"))
    checks += [("store", examination.store), ("live model", examination.live_model)]
    if training:
        checks += [("categories", examination.categories), ("networks", examination.networks)]
        checks += [("labelled file", examination.labelled)] * bool(job.training.labelled)
        if job.training.engine and reaches(job.training.engine):
            checks.append(("engine", examination.engine))
    return findings + [_finding(*check) for check in checks]


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, check())
    except (CpcoreError, OSError) as error:
        return Finding(subject, str(error), error)


class _Examination:
    """Each check says what it found, or raises."""

    def __init__(self, job: JobSpec, connect: Connect) -> None:
        self._job, self._connect = job, connect
        self._newest_index: str | None = None
        self._is_readable = False

    @cached_property
    def _source(self) -> DatedFiles | IndexSource:
        return dated_source(self._job, self._connect)

    def server(self, name: str) -> str:
        server = self._connect(name)
        return f"{server} is {server.address.product}, version {server.version}."

    def source(self) -> str:
        fields = f"{', '.join(self._job.source.text)} and {self._job.time_field}"
        if isinstance(self._source, IndexSource):
            self._newest_index, self._is_readable = self._source.check(), True
            count, undated = self._source.count(), self._source.count_undated()
            return f"{count:,} documents with {fields}. {undated:,} have no time."
        # It reads on only while no time is usable, and at the end says why.
        is_dated = any(batch["time"].null_count < len(batch) for batch in self._source.batches())
        return f"The files have {fields}." if is_dated else "The files have no dated row yet."

    def sink(self) -> str:
        sink = sink_of(self._job, self._connect)
        assert sink
        index = (
            self._source if self._is_readable and isinstance(self._source, IndexSource) else None
        )
        if sink.index is not None:
            sink.check(index)
            return f"{sink.index} can be written."
        if not index:
            return "Not checked, since the source has a fault."
        # An interval's run writes to the indices with its documents, so older ones may be shut.
        sink.check(index, {self._newest_index} if self._newest_index else None)
        shut = len(index.mappings) - len(writable(sink.server, list(index.mappings)))
        return "Labels can be written." + f" {shut:,} read-only indices keep theirs." * bool(shut)

    def schedules(self) -> str:
        check_schedules(self._job)
        return f"It scores at {self._job.schedule}, and trains at {self._job.training.schedule}."

    def store(self) -> str:
        folder = self._job.folder
        number = read_format(folder)
        if is_url(folder):
            Folder(folder).check_bucket()
            return f"{folder} can be read. Only a run can show that it can be written."
        nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write in {nearest}. Fix its permissions, or `store`.")
        return (
            f"{folder} has format {number}."
            if nearest == Path(folder)
            else f"{folder} can be made."
        )

    def live_model(self) -> str:
        if not (live := (registry := Registry(self._job.folder)).live()):
            return "None yet. The training DAG makes one."
        if encoder := load_version(registry, live.version).about.encoder:
            check_available(encoder.repository, encoder)
        return f"{live.version} opens."

    def categories(self) -> str:
        job = recipe_of(self._job).job(DatedFiles("", (), ""))
        counts = {"categories": job.categories, "examples": job.examples, "rules": job.rules}
        return ", ".join(f"{len(each):,} {name}" for name, each in counts.items() if each) + "."

    def networks(self) -> str:
        if self._job.settings.preset is not Preset.DEFAULT:
            return "This preset needs none."
        return " ".join(check_available(*each) for each in self._networks())

    def labelled(self) -> str:
        limits = self._job.training
        wanted = text_columns_of(self._job.source.text)
        wanted[limits.label_column] = "Name the gold labels' column in `training.label_column`."
        with local_copy(str(limits.labelled)) as path:
            next(FileSource(path, self._job.source.text).rows(wanted), None)
        return f"It has {', '.join(wanted)}."

    def engine(self) -> str:
        check_engine(self._connect(str(self._job.training.engine)))
        return "It can make its index."

    def _networks(self) -> Iterator[tuple[str, NetworkSpec | None]]:
        default = find_encoder(None, language := language_code(self._job.language))
        yield (self._job.encoder, None) if self._job.encoder else (default.repository, default)
        if language == ENGLISH:
            yield JUDGE.repository, JUDGE
