"""`cpcore run` as tasks: the ends of it that are not stages."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from cpcore.corpus.documents import FileSource
from cpcore.corpus.index_source import IndexSource
from cpcore.corpus.labels import Stamp
from cpcore.corpus.outputs import check_output
from cpcore.corpus.predictions import verdicts
from cpcore.files import Folder
from cpcore.model.storage import model_version
from cpcore.operations.fitting import Fit, run_through
from cpcore.operations.sources import open_sink, whole_source
from cpcore.operations.work import REPORT, Connect, Reference, new_folder, read_plan
from cpcore.pipeline.publish import RunFolder, write_labels
from cpcore.spec.jobs import SinkSpec, SourceSpec
from cpcore.spec.locations import is_url

if TYPE_CHECKING:
    from cpcore.evaluation import Evaluation


def start(
    source: SourceSpec, fit: Fit, out: str, sink: SinkSpec | None, connect: Connect
) -> list[Reference]:
    work = Folder(out) / "work"
    given = (source.path, fit.categories, fit.examples, *fit.rules)
    inputs = [each for each in given if isinstance(each, str)]
    if not is_url(out):
        RunFolder(Path(out)).check(*(Path(each) for each in inputs if not is_url(each)))
    with whole_source(source, connect) as documents:
        if isinstance(documents, FileSource) and not is_url(out):
            check_output(Path(work.url), documents.path)
        if sink:
            index = documents if isinstance(documents, IndexSource) else None
            open_sink(sink, source, connect).prepare(index)
        more: dict[str, Any] = {"source": dict(source), "out": out, "sink": sink and dict(sink)}
        return fit.start(documents, work.url, new_folder(work / "runs"), **more)


def publish(reference: Reference, connect: Connect) -> None:
    plan, given = read_plan(reference), run_through("report", reference, connect)
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        results = RunFolder(Path(scratch if is_url(plan["out"]) else plan["out"]))
        results.publish(given)
        if is_url(plan["out"]):
            Folder(plan["out"]).upload(results.path)
        # A later run may replace the one in `out`.
        Folder(reference["folder"]).write(REPORT, results.report.read_bytes())
        stamp = Stamp.from_now(model_version(results.model))
    if plan["sink"]:
        sink = open_sink(SinkSpec(**plan["sink"]), _source(plan), connect)
        write_labels(given, sink, stamp, Folder(reference["folder"]))


def score_against(label_column: str, reference: Reference, connect: Connect) -> "Evaluation":
    from cpcore.evaluation import evaluate  # The other tasks need no scikit-learn.

    rows = verdicts(run_through("predict", reference, connect)["predict"].batches("predictions"))
    with whole_source(_source(read_plan(reference)), connect) as documents:
        evaluation = evaluate(rows, documents, label_column)
    Folder(reference["folder"]).write_json("evaluation.json", asdict(evaluation))
    return evaluation


def _source(plan: dict[str, Any]) -> SourceSpec:
    return SourceSpec.model_validate(plan["source"])
