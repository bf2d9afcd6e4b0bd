"""`cpcore run` as tasks: the ends of it that are not stages."""

import logging
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from cpcore.elastic.source import IndexSource
from cpcore.io.documents import FileSource
from cpcore.io.outputs import check_output
from cpcore.io.stamps import Stamp
from cpcore.io.storage import Folder
from cpcore.model.storage import model_version
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.distributed import run_through, start_fit
from cpcore.pipeline.publish import RunFolder, against_gold, find_gold, input_notes, write_labels
from cpcore.pipeline.recipe import Recipe
from cpcore.pipeline.sources import open_sink, whole_source
from cpcore.pipeline.store import Store
from cpcore.pipeline.work import REPORT, Connect, Reference, new_folder, read_plan, sortable_name
from cpcore.report.html import Gold
from cpcore.spec.locations import is_url
from cpcore.spec.sources import SinkSpec, SourceSpec

if TYPE_CHECKING:
    from cpcore.review.evaluation import Evaluation

log = logging.getLogger(__name__)

_STARTED = "started"
_LONGEST_RUN = timedelta(days=1)


def start(
    source: SourceSpec,
    recipe: Recipe,
    engine: str | None,
    shards: int,
    out: str,
    sink: SinkSpec | None,
    connect: Connect,
    gold: str | None = None,
    texts: bool = True,
) -> list[Reference]:
    """`gold` is the column of gold labels, and `texts` lets the report quote documents."""
    work = Folder(out) / "work"
    named = (source.path, recipe.categories, recipe.examples, *recipe.rules)
    inputs = [each for each in named if isinstance(each, str)]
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
        (folder := new_folder(work / "runs")).write(_STARTED, b"")
        return start_fit(recipe.job(documents), work.url, folder, shards, engine, **more)


def publish(reference: Reference, connect: Connect) -> None:
    plan, artifacts = read_plan(reference), run_through("report", reference, connect)
    gold = _against_gold(artifacts, plan, connect)
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        path = Path(scratch if is_url(plan["out"]) else plan["out"])
        results = RunFolder(path, texts=plan["texts"])
        with results.held():
            results.publish(artifacts, gold)
            # A later run may replace the one in `out`.
            Folder(reference["folder"]).write(REPORT, results.report.read_bytes())
            stamp = Stamp.from_now(model_version(results.model))
        if is_url(plan["out"]):
            Folder(plan["out"]).replace(results.names, results.path)
    if not _is_in_use(Folder(plan["store"]) / "runs"):
        Store(plan["store"]).keep_only(artifacts.finished.values())
    for note in (*input_notes(artifacts), *artifacts.model.about.notes):
        log.info(note)
    if plan["sink"]:
        sink = open_sink(SinkSpec(**plan["sink"]), _source(plan), connect)
        write_labels(artifacts, sink, stamp, Folder(reference["folder"]))


def score_against_gold(reference: Reference, connect: Connect) -> "Evaluation | None":
    artifacts = run_through("predict", reference, connect)
    if not (gold := _against_gold(artifacts, read_plan(reference), connect)):
        return None
    Folder(reference["folder"]).write_json("evaluation.json", asdict(gold.evaluation))
    return gold.evaluation


def _is_in_use(runs: Folder) -> bool:
    """Whether another run with the same `out` has started lately and not published."""
    cutoff = sortable_name(datetime.now(UTC) - _LONGEST_RUN)
    return any(REPORT not in (runs / name).names() for name in runs.names() if name > cutoff)


def _against_gold(artifacts: Artifacts, plan: dict[str, Any], connect: Connect) -> Gold | None:
    with whole_source(_source(plan), connect) as documents:
        return against_gold(artifacts, documents, plan["gold"])


def _source(plan: dict[str, Any]) -> SourceSpec:
    return SourceSpec.model_validate(plan["source"])
