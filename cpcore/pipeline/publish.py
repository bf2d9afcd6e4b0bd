"""Copy a finished run's results out of the store, to where the user asked for them."""

from dataclasses import dataclass
from pathlib import Path

from cpcore.corpus.index_sink import IndexSink, Ledger
from cpcore.corpus.labels import Stamp
from cpcore.corpus.outputs import check_output, replacing
from cpcore.corpus.predictions import PREDICTIONS
from cpcore.corpus.writers import check_table_path, write_table
from cpcore.files import Folder
from cpcore.model.storage import check_model_path, save_model
from cpcore.pipeline.artifacts import Artifacts
from cpcore.spec.errors import InputError


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def model(self) -> Path:
        return self.path / "model"

    @property
    def predictions(self) -> Path:
        return self.path / "predictions.parquet"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def check(self, *inputs: Path) -> None:
        """Refuse, before any work, a folder in which publishing would fail or lose something."""
        for output in (self.model, self.predictions, self.report):
            check_output(output, *inputs)
        check_model_path(self.model)
        check_table_path(self.predictions)
        if self.report.is_dir():
            raise InputError(f"{self.report} is a folder. Move it, or choose another --out.")

    def publish(self, given: Artifacts) -> None:
        """All three are written before any earlier one is replaced."""
        with (
            replacing(self.report) as report,
            replacing(self.predictions) as predictions,
            replacing(self.model) as model,
        ):
            save_model(given.model, model)
            write_table(given["predict"].batches("predictions"), PREDICTIONS, predictions)
            report.write_text(given["report"].table("page")["html"][0].as_py(), encoding="utf-8")


def write_labels(given: Artifacts, sink: IndexSink, stamp: Stamp, folder: Folder) -> Ledger:
    ledger = Ledger()
    batches = zip(
        given["ingest"].batches("documents"), given["predict"].batches("predictions"), strict=True
    )
    sink.write(((documents, stamp.on(table, documents)) for documents, table in batches), ledger)
    ledger.reconcile(given["ingest"].rows("documents"), folder)
    return ledger
