"""Copy a finished run's results out of the store, to where the user asked for them."""

import json
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cpcore.corpus.documents import FileSource, Records
from cpcore.corpus.index_sink import IndexSink, Ledger
from cpcore.corpus.kept_columns import write_predictions
from cpcore.corpus.labels import Stamp
from cpcore.corpus.outputs import check_output, holding, replacing_all
from cpcore.corpus.predictions import verdicts
from cpcore.files import Folder
from cpcore.model.storage import check_model_path, save_model
from cpcore.pipeline.artifacts import Artifacts
from cpcore.report.html import render_report
from cpcore.report.overview import Overview, as_categories
from cpcore.report.summary import Summary
from cpcore.spec.errors import InputError
from cpcore.spec.settings import TableFormat

if TYPE_CHECKING:
    from cpcore.evaluation import Evaluation

_MODEL, _SUGGESTIONS, _REPORT = "model", "suggestions.yaml", "report.html"
GOLD = "labels"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    also_as: TableFormat = TableFormat.PARQUET
    texts: bool = True  # whether the report may quote documents

    @property
    def model(self) -> Path:
        return self.path / _MODEL

    @property
    def predictions(self) -> Path:
        return self.path / f"predictions.{self.also_as}"

    @property
    def report(self) -> Path:
        return self.path / _REPORT

    @property
    def _tables(self) -> list[str]:
        return list(dict.fromkeys(["predictions.parquet", self.predictions.name]))

    @property
    def names(self) -> list[str]:
        """Of all its results. The report comes last."""
        return [_MODEL, *self._files]

    @property
    def _files(self) -> list[str]:
        return [*self._tables, _SUGGESTIONS, _REPORT]

    @contextmanager
    def held(self, *inputs: Path) -> Iterator[None]:
        """Refuse, before any work, a folder in which publishing would fail or lose something."""
        for name in self.names:
            check_output(self.path / name, *inputs)
        with holding(self.path):
            check_model_path(self.model)
            for path in (self.path / name for name in self._files):
                if path.is_dir() or (path.exists() and not self.model.exists()):
                    raise InputError(
                        f"{path} is of no cpcore run. Move it, or choose another --out."
                    )
            yield

    @property
    def outdated(self) -> list[Path]:
        """Predictions in other formats. They stay, since somebody may have worked in them."""
        paths = (self.path / f"predictions.{kind}" for kind in TableFormat)
        return [path for path in paths if path.name not in self._files and path.exists()]

    def publish(
        self,
        given: Artifacts,
        evaluation: "Evaluation | None" = None,
        kept_from: FileSource | None = None,
    ) -> None:
        overview = overview_of(given)
        page = render_report(summary_of(given), given.model.about, overview, evaluation, self.texts)
        with replacing_all(self.path, self.names) as new:
            save_model(given.model, new / _MODEL)
            for name in self._tables:
                write_predictions(given["predict"].batches("predictions"), new / name, kept_from)
            suggestions = as_categories(overview["suggestions"], self.texts)
            (new / _SUGGESTIONS).write_text(suggestions, encoding="utf-8")
            (new / _REPORT).write_text(page, encoding="utf-8")


def input_notes(given: Artifacts) -> list[str]:
    """What was read, and what was removed or set aside."""
    notes: list[str] = given["ingest"].table("notes")["note"].to_pylist()
    if (trimmer := given.model.trimmer) and (removed := trimmer.boilerplate):
        shown = ", ".join(
            repr(textwrap.shorten(each, 70, placeholder="...")) for each in removed[:3]
        )
        more = f" and {len(removed) - 3:,} more" * (len(removed) > 3)
        notes.append(f"Removed as boilerplate: {shown}{more}.")
    if catch_alls := given.job.taxonomy.catch_alls.values():
        notes.append(f"Catch-alls, for what fits nothing else: {', '.join(catch_alls)}.")
    return notes


def summary_of(given: Artifacts) -> Summary:
    return Summary.from_table(given["report"].table("summary"))


def overview_of(given: Artifacts) -> Overview:
    overview: Overview = json.loads(given["report"].table("overview")["json"][0].as_py())
    return overview


def find_gold(documents: Records, column: str) -> None:
    next(documents.rows({column: "Check --label-column."}), None)


def against_gold(given: Artifacts, documents: Records, column: str | None) -> "Evaluation | None":
    """With no column named, a usable one called `labels` is taken, and any other is passed over."""
    try:
        find_gold(documents, column or GOLD)
        from cpcore.evaluation import evaluate

        rows = verdicts(given["predict"].batches("predictions"))
        return evaluate(rows, documents, column or GOLD)
    except InputError:
        if column:
            raise
        return None


def write_labels(given: Artifacts, sink: IndexSink, stamp: Stamp, folder: Folder) -> Ledger:
    ledger = Ledger()
    stamped = ((documents, stamp.on(table, documents)) for documents, table in given.predicted())
    sink.write(stamped, ledger)
    ledger.reconcile(given["ingest"].rows("documents"), folder)
    return ledger
