"""`cpcore run` as tasks: the ends of it that are not stages."""

import logging
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from cpcore.corpus.documents import FileSource
from cpcore.corpus.index_source import IndexSource
from cpcore.corpus.labels import Stamp
from cpcore.corpus.outputs import check_output
from cpcore.files import Folder
from cpcore.model.storage import model_version
from cpcore.operations.fitting import Fit, run_through
from cpcore.operations.sources import open_sink, whole_source
from cpcore.operations.work import REPORT, Connect, Reference, new_folder, read_plan
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.publish import RunFolder, against_gold, find_gold, input_notes, write_labels
from cpcore.pipeline.store import Store
from cpcore.report.html import Gold
from cpcore.spec.jobs import SinkSpec, SourceSpec
from cpcore.spec.locations import is_url

if TYPE_CHECKING:
    from cpcore.review.evaluation import Evaluation

log = logging.getLogger(__name__)


def start(
    source: SourceSpec,
    fit: Fit,
    out: str,
    sink: SinkSpec | None,
    connect: Connect,
    gold: str | None = None,
    texts: bool = True,
) -> list[Reference]:
    """`gold` is the column of gold labels, and `texts` lets the report quote documents."""
    work = Folder(out) / "work"
    given = (source.path, fit.categories, fit.examples, *fit.rules)
    inputs = [each for each in given if isinstance(each, str)]
    if not is_url(out):
        with RunFolder(Path(out)).held(*(Path(each) for each in inputs if not is_url(each))):
            pass  # Only its checks are wanted yet.
    with whole_source(source, connect) as documents:
        if isinstance(documents, FileSource) and not is_url(out):
            check_output(Path(work.url), documents.path)
        if gold:
            find_gold(documents, gold)
        if sink:
            index = documents if isinstance(documents, IndexSource) else None
            open_sink(sink, source, connect).prepare(index)
        more: dict[str, Any] = {"source": dict(source), "out": out, "sink": sink and dict(sink)}
        more |= {"gold": gold, "texts": texts}
        return fit.start(documents, work.url, new_folder(work / "runs"), **more)


def publish(reference: Reference, connect: Connect) -> None:
    plan, given = read_plan(reference), run_through("report", reference, connect)
    gold = _against_gold(given, plan, connect)
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        path = Path(scratch if is_url(plan["out"]) else plan["out"])
        results = RunFolder(path, texts=plan["texts"])
        with results.held():
            results.publish(given, gold)
            # A later run may replace the one in `out`.
            Folder(reference["folder"]).write(REPORT, results.report.read_bytes())
            stamp = Stamp.from_now(model_version(results.model))
        if is_url(plan["out"]):
            Folder(plan["out"]).replace(results.names, results.path)
    Store(plan["store"]).keep_only(given.finished.values())
    for note in (*input_notes(given), *given.model.about.notes):
        log.info(note)
    if plan["sink"]:
        sink = open_sink(SinkSpec(**plan["sink"]), _source(plan), connect)
        write_labels(given, sink, stamp, Folder(reference["folder"]))


def score_against_gold(reference: Reference, connect: Connect) -> "Evaluation | None":
    given = run_through("predict", reference, connect)
    if not (gold := _against_gold(given, read_plan(reference), connect)):
        return None
    Folder(reference["folder"]).write_json("evaluation.json", asdict(gold.evaluation))
    return gold.evaluation


def _against_gold(given: Artifacts, plan: dict[str, Any], connect: Connect) -> Gold | None:
    with whole_source(_source(plan), connect) as documents:
        return against_gold(given, documents, plan["gold"])


def _source(plan: dict[str, Any]) -> SourceSpec:
    return SourceSpec.model_validate(plan["source"])
