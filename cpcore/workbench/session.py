"""A workbench at work: it keeps the model and the results in step with the project."""

from dataclasses import dataclass
from threading import RLock

import pyarrow as pa

from cpcore.categories.taxonomy import Taxonomy
from cpcore.learn.discovery import Proposal, discover
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.graph import Stage
from cpcore.pipeline.job import Job, named_columns
from cpcore.pipeline.publish import overview_of, summary_of
from cpcore.pipeline.runner import run_stages
from cpcore.pipeline.store import Store
from cpcore.report.overview import Suggestion
from cpcore.report.summary import Summary
from cpcore.review.names import Flag, check_names
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Settings
from cpcore.workbench import editing
from cpcore.workbench.background import Background
from cpcore.workbench.export import export
from cpcore.workbench.live import Live
from cpcore.workbench.pile import Pile
from cpcore.workbench.project import WORK, Project

_ANSWERS_A_FIT = 20


@dataclass(frozen=True)
class Results:
    artifacts: Artifacts
    predictions: pa.Table
    summary: Summary
    suggestions: list[Suggestion]
    gain: float | None
    revision: int  # the project's, when the work began


class Session:
    def __init__(self, pile: Pile, project: Project, settings: Settings) -> None:
        pile.refuse_other_texts(project.answers.values())
        self.pile, self.project, self.settings, self.lock = pile, project, settings, RLock()
        self.slow, self.quick = Background(), Background()
        self.live: Live | None = None
        self.results: Results | None = None
        self.advice: dict[str, list[Flag]] = {}
        self.proposals: list[Proposal] = []
        self.progress, self.exported, self.revision, self.version = ("", 0.0), False, 0, 0
        self.fits = 0  # how much background work has ended, so that the page knows to look again
        self._fitted_at = 0  # a revision
        self._count: int | None = None  # of categories to discover
        self._store = Store(str((project.folder / WORK).absolute()))
        self._categories_changed()

    def edit(self, edits: list[editing.Edit], version: int) -> None:
        with self.lock:
            if version != self.version:
                raise InputError("The categories were changed in another tab. Try again.")
            edited = editing.Edited(
                list(self.project.categories), list(self.project.answers.values())
            )
            for edit in edits:
                edited = editing.apply(edit, *edited)
            self.project.save(*edited)
            self._categories_changed()

    def answers_changed(self) -> None:
        self.revision, self.exported = self.revision + 1, False
        self.quick.ask(self._refit)
        if self.revision - self._fitted_at >= _ANSWERS_A_FIT and not self.slow.is_busy:
            self.slow.ask(self._fit)

    @property
    def is_stale(self) -> bool:
        return not self.results or self.results.revision != self.revision

    def want_results(self) -> None:
        if self.taxonomy and self.is_stale and not (self.slow.has(self._label) or self.slow.error):
            self.slow.ask(self._label)

    def want_proposals(self, count: int | None) -> None:
        self._count = count
        self.slow.ask(self._discover)

    def want_export(self) -> None:
        if not self.taxonomy:
            raise InputError("Add some categories first.")
        self.slow.ask(self._export)

    def _categories_changed(self) -> None:
        listed = self.project.categories
        self.taxonomy = Taxonomy(listed) if listed else None
        self.version, self.revision, self.exported = self.version + 1, self.revision + 1, False
        self.live = self.results = None
        self.slow.ask(self._fit, self._check, self._label)

    def _run(self, last: str) -> tuple[Artifacts, int] | None:
        """None where there are no categories, or they changed in the meantime."""
        with self.lock:
            if not self.taxonomy:
                return None
            source, revision, version = self.pile.source, self.revision, self.version
            examples, columns = self.project.examples(), named_columns(source)
            job = Job(source, self.project.categories, self.settings, None, examples, (), columns)
            self._fitted_at = revision
        artifacts = run_stages(job, self._store, last, listen=self._listen)
        if artifacts["ingest"].table("documents") != self.pile.documents:
            raise InputError(f"{source} has changed. Start the workbench again.")
        live = self.live or Live(artifacts, self.pile)
        with self.lock:
            if version != self.version:
                return None
            self.live, live.model = live, artifacts.model
            self.fits += 1
            self.quick.ask(self._refit)
        return artifacts, revision

    def _fit(self) -> None:
        self._run("model")

    def _refit(self) -> None:
        with self.lock:
            live, examples = self.live, self.project.examples() if self.live else ()
        if live:
            live.refit(examples)

    def _label(self) -> None:
        if self.is_stale and (done := self._run("report")) and (live := self.live):
            artifacts, revision = done
            summary, suggestions = summary_of(artifacts), overview_of(artifacts)["suggestions"]
            predictions, gain = (
                artifacts["predict"].table("predictions"),
                live.gain(artifacts.job.examples),
            )
            results = Results(artifacts, predictions, summary, suggestions, gain, revision)
            with self.lock:
                self.results = results if live is self.live else None
                self.fits += 1
            self._store.keep_only(artifacts.finished.values())

    def _check(self) -> None:
        if listed := self.project.categories:
            self.progress = "Check the names", 0
            language = self.live.model.analyser.language if self.live else self.settings.language
            found = check_names(self.pile.source, listed, language)
            self.advice = {each.id: each.flags for each in found.categories}
            self.fits += 1

    def _discover(self) -> None:
        self.progress = "Look for categories", 0
        self.proposals = discover(self.pile.source, self._count, self.settings)
        self.fits += 1

    def _export(self) -> None:
        if done := self._run("report"):
            self.progress = "Write the files", 0
            export(done[0], self.project, self.pile)
            self.exported, self.fits = done[1] == self.revision, self.fits + 1

    def _listen(self, stage: Stage, done: float | None) -> None:
        self.progress = stage.title, done or 0
