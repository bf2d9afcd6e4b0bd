"""The commands. Each imports what it needs when it runs, so `--help` is quick."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

import cpcore
from cpcore.cli import doctor, generality, measuring, options, research, review, starting
from cpcore.cli.groups import FitOptions, SourceOptions, with_groups
from cpcore.spec.locations import is_url
from cpcore.spec.settings import TableFormat

if TYPE_CHECKING:
    from cpcore.elastic.source import IndexSource
    from cpcore.io.documents import FileSource
    from cpcore.pipeline.artifacts import Artifacts
    from cpcore.pipeline.job import Job

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cpcore {cpcore.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Sort documents into categories given only the categories' names."""


@app.command()
@with_groups
def run(
    reading: SourceOptions,
    fitting: FitOptions,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Folder for the model, predictions and report.")
    ],
    sink: options.Sink = None,
    sink_field: options.SinkField = "cpcore",
    also_as: Annotated[
        TableFormat, typer.Option("--format", help="Also write the predictions in this format.")
    ] = TableFormat.PARQUET,
    keep_columns: options.KeepColumns = False,
    label_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Gold labels, for the report only.  [default: labels]"),
    ] = None,
    report_text: Annotated[bool, typer.Option(help="Quote documents in the report.")] = True,
) -> None:
    """Learn from the documents, label them all and write a report."""
    from cpcore.cli import display, inputs

    source = reading.open()
    from cpcore.io.stamps import Stamp
    from cpcore.io.storage import Folder
    from cpcore.io.writers import check_table_size
    from cpcore.model.storage import model_version
    from cpcore.pipeline import publish
    from cpcore.pipeline.store import Store

    folder = publish.RunFolder(out, also_as, report_text)
    kept = inputs.kept_from(source, keep_columns)
    if label_column:
        publish.find_gold(source, label_column)
    job = fitting.job(source)
    target = inputs.open_sink(sink, sink_field, source)
    source = inputs.with_sinks_ids(source, target)
    job = replace(job, documents=source)
    with folder.held(*inputs.paths_of(source, *fitting.files)):
        work = fitting.work_dir or str(out.absolute() / "work")
        if also_as is TableFormat.EXCEL:
            read = _run_job(job, source, work, fitting.shards, "ingest")["ingest"]
            check_table_size(folder.predictions, read.rows("documents"))
        artifacts = _run_job(job, source, work, fitting.shards, "report")
        folder.publish(artifacts, publish.against_gold(artifacts, source, label_column), kept)
        stamp = Stamp.from_now(model_version(folder.model))
        if not fitting.work_dir:  # Other runs may share one that the user named.
            Store(work).keep_only(artifacts.finished.values())
    display.show_lines(publish.input_notes(artifacts))
    display.show_summary(summary := publish.summary_of(artifacts))
    display.show_model(artifacts.model.about, summary.notes)
    display.show_suggestions(publish.overview_of(artifacts)["suggestions"])
    display.show_paths(predictions=folder.predictions, report=folder.report, model=folder.model)
    display.show_outdated(folder.outdated)
    if target:
        display.show_ledger(publish.write_labels(artifacts, target, stamp, Folder(str(out))))


@app.command()
@with_groups
def fit(
    reading: SourceOptions,
    fitting: FitOptions,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Folder for the model.")],
) -> None:
    """Learn from the documents and save the model."""
    from cpcore.cli import display, inputs

    source = reading.open()
    from cpcore.io.outputs import check_output
    from cpcore.model.storage import check_model_path, save_model
    from cpcore.pipeline.publish import input_notes

    check_output(out, *inputs.paths_of(source, fitting.work_dir, *fitting.files))
    check_model_path(out)
    job = fitting.job(source)
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        artifacts = _run_job(job, source, fitting.work_dir or scratch, fitting.shards, "model")
        model, notes = artifacts.model, input_notes(artifacts)
    save_model(model, out)
    display.show_lines(notes)
    display.show_rules(model)
    display.show_model(model.about)
    display.show_paths(model=out)


@app.command()
@with_groups
def predict(
    model: options.Model,
    reading: SourceOptions,
    out: options.TableOut,
    keep_columns: options.KeepColumns = False,
    min_score: options.MinScore = None,
    sink: options.Sink = None,
    sink_field: options.SinkField = "cpcore",
) -> None:
    """Label documents with a saved model, in a stream."""
    from cpcore.cli import display
    from cpcore.cli.streaming import predict_stream

    source = reading.open()
    summary, ledger = predict_stream(model, min_score, source, out, keep_columns, sink, sink_field)
    display.show_account(source)
    display.show_summary(summary)
    display.show_paths(predictions=out)
    if ledger:
        display.show_ledger(ledger)


@app.command()
def explain(
    model: options.Model,
    text: Annotated[str, typer.Argument(help="The text to explain.")],
    as_json: options.Json = False,
) -> None:
    """Show why a text gets its label, and which of its words were accepted or rejected."""
    from cpcore.cli import display
    from cpcore.model.explain import explain_text
    from cpcore.model.storage import load_model

    explanation = explain_text(load_model(model), text)
    if as_json:
        typer.echo(json.dumps(asdict(explanation), indent=2))
    else:
        display.show_explanation(explanation)


@app.command()
def download(encoder: options.Encoder = None, language: options.Language = None) -> None:
    """Fetch the encoder and the judge ahead, for machines that will have no network."""
    from cpcore.neural import files
    from cpcore.neural.encoder import load_encoder
    from cpcore.neural.judge import load_judge
    from cpcore.text.analysers import analyser_for
    from cpcore.text.languages import ENGLISH, language_code

    # Loading an analyser or a network also builds its tables or its graph, into the cache.
    analyser_for(language)
    load_encoder(spec := files.find_encoder(encoder, language_code(language)))
    typer.echo(f"The encoder {spec.repository} is in {files.download(spec)}")
    if language_code(language) == ENGLISH:
        load_judge()
        typer.echo(f"The judge {files.JUDGE.repository} is in {files.download(files.JUDGE)}")


app.add_typer(starting.app)
app.add_typer(doctor.app)
app.add_typer(measuring.app)
app.add_typer(review.app)
app.add_typer(generality.app)
app.add_typer(research.app)


def _run_job(
    job: "Job", source: "FileSource | IndexSource", work_dir: str, shards: int, last: str
) -> "Artifacts":
    from cpcore.cli import inputs, progress
    from cpcore.io.outputs import check_output
    from cpcore.pipeline.runner import run_stages
    from cpcore.pipeline.store import Store

    if not is_url(work_dir):
        check_output(Path(work_dir), *filter(Path.is_dir, inputs.paths_of(source)))
    with progress.stage_listener() as listen:
        return run_stages(job, Store(work_dir), last, shards, listen)
