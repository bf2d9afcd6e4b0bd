"""The commands of entailment by generality."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from cpcore.cli import options
from cpcore.cli.groups import SourceOptions, with_groups
from cpcore.spec.errors import InputError
from cpcore.spec.generality import OVERLAP, Measure, SummarySettings
from cpcore.spec.settings import Preset

app = typer.Typer()


@app.command()
@with_groups
def summarize(
    reading: SourceOptions,
    out: options.TableOut,
    group_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Cluster each of its values apart.")
    ] = None,
    cluster_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Sum up these clusters of your own.")
    ] = None,
    ban: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Words that no label may have.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page.")] = None,
    preset: Annotated[
        Preset, typer.Option(help="lexical needs no model; paper also ranks by AISs alone.")
    ] = Preset.DEFAULT,
    encoder: options.Encoder = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as de.  [default: guessed]")
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Only the query's best hits.")] = None,
) -> None:
    """Cluster short texts, label each cluster, and pick the text that sums it up."""
    from cpcore.cli import display, inputs, progress, research_display
    from cpcore.elastic.source import IndexSource
    from cpcore.generality.sources import query_words, read_texts
    from cpcore.generality.summaries import groups_of, in_input_order, summarize_group
    from cpcore.report.clusters import check_outputs, write_outputs

    source = reading.open()
    if isinstance(source, IndexSource):
        source = replace(source, best=top)
    elif top:
        raise InputError(f"--top needs an index, and {source} is a path. Leave it out.")
    check_outputs(out, html, *inputs.paths_of(source))
    settings = SummarySettings(preset, encoder, language, tuple(ban or []))
    texts, parts = read_texts(source, group_column, cluster_column), []
    with progress.counter("Summarize", len(texts)) as advance:
        for group in groups_of(texts):
            parts.append(summarize_group(group, settings, query_words(reading.query)))
            advance(len(group))
    write_outputs(texts, summaries := in_input_order(parts), out, html)
    research_display.show_clusters(texts, summaries)
    display.show_paths(summaries=out, **({"page": html} if html else {}))


@app.command()
def entails(
    text: Annotated[str, typer.Argument(help="What is given.")],
    hypothesis: Annotated[str, typer.Argument(help="What may follow from it.")],
    measure: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"Decide by word counts, with no download: {OVERLAP}, {', '.join(Measure)}.",
        ),
    ] = None,
    background: options.Background = None,
    text_column: options.TextColumns = None,
    as_json: options.Json = False,
) -> None:
    """Say whether a text entails a hypothesis."""
    from cpcore.cli import inputs, research_display
    from cpcore.generality.entailment import decide_entailment

    counts = inputs.open_background(background, text_column) if background else None
    found = decide_entailment(text, hypothesis, counts, measure)
    if as_json:
        typer.echo(json.dumps(asdict(found), indent=2))
    else:
        research_display.show_entailment(found)


@app.command()
def count(
    documents: Annotated[list[str], typer.Argument(help="Files, folders or indices.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .parquet file.")],
    text_column: options.TextColumns = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
) -> None:
    """Save which documents hold which words, for use as a --background."""
    from cpcore.cli import display, inputs
    from cpcore.generality.backgrounds import count_documents, save_counts
    from cpcore.io.outputs import check_output

    sources = [
        inputs.open_source(each, text_column, None, encoding, separator) for each in documents
    ]
    check_output(out, *(path for source in sources for path in inputs.paths_of(source)))
    save_counts(count_documents(sources), out)
    display.show_paths(counts=out)
