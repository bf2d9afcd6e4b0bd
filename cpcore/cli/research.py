"""The commands that reproduce the papers, and those that put their methods to other uses."""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from cpcore.cli import options
from cpcore.cli.groups import SourceOptions, with_groups
from cpcore.research.variants import PAPER, SEEDS, VARIANTS

app = typer.Typer()
reproduce = typer.Typer(no_args_is_help=True, help="Run a paper's experiment.")
app.add_typer(reproduce, name="reproduce")


@reproduce.command()
def contextual_preferences(
    corpora: Annotated[list[Path], typer.Argument(help="The folder of each corpus.")],
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How many fits of each.")] = SEEDS,
    variants: Annotated[bool, typer.Option("--variants", help="Compare them all too.")] = False,
    rules: options.Rules = None,
    as_json: options.Json = False,
) -> None:
    """Tables 1 and 2 of Mirkin et al. (2011), beside the published figures."""
    from cpcore.cli import progress, research_display
    from cpcore.pipeline.store import Store
    from cpcore.research.contextual_preferences import check_corpora, run_trials
    from cpcore.research.preference_tables import preference_tables

    check_corpora(corpora)
    names, trials = list(VARIANTS) if variants else [PAPER], []
    with progress.counter("Fit and score", len(corpora) * len(names) * seeds) as advance:
        for folder in corpora:
            with TemporaryDirectory(prefix="cpcore-") as scratch:
                for trial in run_trials(folder, names, seeds, rules or [], Store(scratch)):
                    trials.append(trial)
                    advance()
    if as_json:
        _print_json(trials)
    else:
        research_display.show_tables(preference_tables(trials))


@reproduce.command()
def generality(
    rte: Annotated[list[Path], typer.Argument(help="RTE's XML test files, or their folder.")],
    background: options.Background = None,
    text_column: options.TextColumns = None,
    as_json: options.Json = False,
) -> None:
    """Tables I and II of Dias et al. (2011), beside the published figures."""
    from cpcore.cli import inputs, research_display
    from cpcore.research.generality import generality_tables, rte_files, run_study

    files, counts = rte_files(rte), inputs.open_background(background, text_column)
    studies = [study for file in files for study in run_study(file, counts)]
    if as_json:
        _print_json(studies)
    else:
        research_display.show_tables(generality_tables(studies))


@reproduce.command()
def corpus(
    original: Annotated[Path, typer.Argument(help="Reuters-21578's or 20 Newsgroups' own files.")],
    out: options.TableOut,
) -> None:
    """Write one of the first paper's corpora as a table, for any other command."""
    from cpcore.cli import display
    from cpcore.io.outputs import check_output
    from cpcore.io.writers import write_rows
    from cpcore.research.originals import ORIGINAL, read_original

    check_output(out, original)
    write_rows(([row[x] for x in ORIGINAL.names] for row in read_original(original)), ORIGINAL, out)
    display.show_paths(documents=out)


@app.command()
def wikipedia_rules(
    dump: Annotated[Path, typer.Argument(help="A pages-articles dump: .xml, .bz2 or .gz.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The rule base, a .parquet file.")],
) -> None:
    """Make a rule base from Wikipedia, for any run's --rules."""
    from cpcore.cli import display, progress, research_display
    from cpcore.lexicon.wikipedia.rule_base import write_rule_base

    with progress.counter("Read pages", None) as advance:
        counts = write_rule_base(dump, out, advance)
    research_display.show_counts("Kind", "Rules", counts)
    display.show_paths(rules=out)


@app.command()
@with_groups
def search(
    reading: SourceOptions,
    term: Annotated[str, typer.Argument(help="A word or a phrase.")],
    sense: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Such as outer_space.n.01.")
    ] = None,
    context: Annotated[str, typer.Option(metavar="WORDS", help="Words that go with it.")] = "",
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most hits.  [default: 20; in JSON, all]")
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Find the documents that use a word in one sense."""
    from cpcore.cli import research_display

    source = reading.open()
    from cpcore.api.sense_search import SenseSearch

    uses = SenseSearch.of_source(source, seed).search(term, sense or [], context, rejected=True)
    hits = uses[uses["score"] > 0].to_dict("records")
    if as_json:
        _print_json(hits[:limit])
    else:
        research_display.show_hits(hits, len(uses), limit or 20)


def _print_json(rows: Iterable[object]) -> None:
    typer.echo(json.dumps(list(rows), indent=2))
