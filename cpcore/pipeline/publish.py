"""Copy a finished run's results out of the store, to where the user asked for them."""

import json
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from cpcore.elastic.sink import IndexSink, Ledger
from cpcore.io.documents import FileSource, Records
from cpcore.io.kept_columns import write_predictions
from cpcore.io.outputs import check_output, holding, replacing_all
from cpcore.io.predictions import verdicts
from cpcore.io.stamps import Stamp
from cpcore.io.storage import Folder
from cpcore.model.fitted import About
from cpcore.model.storage import check_model_path, save_model
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.store import Store
from cpcore.report.html import Gold, render_report
from cpcore.report.overview import Overview, as_categories
from cpcore.report.summary import Summary
from cpcore.review import evaluation
from cpcore.review.naming import Naming
from cpcore.spec.errors import InputError
from cpcore.spec.settings import TableFormat

_MODEL, _SUGGESTIONS, _REPORT = "model", "suggestions.yaml", "report.html"
_SUMMARY = "summary.json"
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
        return [*self._tables, _SUGGESTIONS, _SUMMARY, _REPORT]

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
        artifacts: Artifacts,
        gold: Gold | None = None,
        kept_from: FileSource | None = None,
    ) -> None:
        summary, about, overview = (
            summary_of(artifacts),
            artifacts.model.about,
            overview_of(artifacts),
        )
        listing = artifacts["report"].table("documents") if self.texts else None
        notes = input_notes(artifacts) if self.texts else []  # Boilerplate is a quotation too.
        page = render_report(
            summary,
            about,
            overview,
            listing,
            gold,
            notes[bool(artifacts["ingest"].rows("notes")) :],
        )
        with replacing_all(self.path, self.names) as new:
            save_model(artifacts.model, new / _MODEL)
            for name in self._tables:
                write_predictions(
                    artifacts["predict"].batches("predictions"), new / name, kept_from
                )
            suggestions = as_categories(overview["suggestions"], self.texts)
            (new / _SUGGESTIONS).write_text(suggestions, encoding="utf-8")
            (new / _SUMMARY).write_text(_as_json(summary, about), encoding="utf-8")
            (new / _REPORT).write_text(page, encoding="utf-8")


def _as_json(summary: Summary, about: About) -> str:
    fields = {
        "accuracy": about.accuracy and asdict(about.accuracy),
        "documents": summary.documents,
        "unlabelled": summary.unlabelled,
        "categories": summary.under,
        "shares": summary.shares,
        "notes": [*about.notes, *summary.notes],
    }
    return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def input_notes(artifacts: Artifacts) -> list[str]:
    """What was read, and what was removed or set aside."""
    notes: list[str] = artifacts["ingest"].table("notes")["note"].to_pylist()
    if (trimmer := artifacts.model.trimmer) and (removed := trimmer.boilerplate):
        shown = ", ".join(
            repr(textwrap.shorten(each, 70, placeholder="...")) for each in removed[:3]
        )
        more = f" and {len(removed) - 3:,} more" * (len(removed) > 3)
        notes.append(f"Removed as boilerplate: {shown}{more}.")
    if catch_alls := artifacts.job.taxonomy.catch_alls.values():
        notes.append(f"Catch-alls, for what fits nothing else: {', '.join(catch_alls)}.")
    return notes


def documents_of_run(*folders: Path) -> Iterator[pa.Table]:
    """From the first that is a run's folder with its work, and none if there is no such one."""
    for folder in (each if each.is_dir() else each.parent for each in folders):
        for key in sorted(folder.glob("work/ingest/*")):
            if read := Store(str(folder / "work")).finished(f"ingest/{key.name}"):
                return read.batches("documents")
    return iter(())


def summary_of(artifacts: Artifacts) -> Summary:
    return Summary.from_table(artifacts["report"].table("summary"))


def overview_of(artifacts: Artifacts) -> Overview:
    overview: Overview = json.loads(artifacts["report"].table("overview")["json"][0].as_py())
    return overview


def find_gold(documents: Records, column: str) -> None:
    next(documents.rows({column: "Check --label-column."}), None)


def against_gold(artifacts: Artifacts, documents: Records, column: str | None) -> Gold | None:
    """With no column named, a usable one called `labels` is taken, and any other is passed over."""
    try:
        find_gold(documents, column or GOLD)
        naming = Naming(artifacts.job.taxonomy)
        predicted = evaluation.by_id(verdicts(artifacts["predict"].batches("predictions")), naming)
        gold = evaluation.read_gold(documents, column or GOLD, naming)
        rows = {
            id_: evaluation.confusion_row(predicted[id_], labels)
            for id_, labels in gold.items()
            if id_ in predicted
        }
        return Gold(evaluation.against_gold(predicted, gold, naming), rows)
    except InputError:
        if column:
            raise
        return None


def write_labels(artifacts: Artifacts, sink: IndexSink, stamp: Stamp, folder: Folder) -> Ledger:
    ledger = Ledger()
    stamped = (
        (documents, stamp.on(table, documents)) for documents, table in artifacts.predicted()
    )
    sink.write(stamped, ledger)
    ledger.reconcile(artifacts["ingest"].rows("documents"), folder)
    return ledger
