"""The commands that come before a run and after it: check, review and advise."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from cpcore.cli import options
from cpcore.cli.groups import SourceOptions, with_groups
from cpcore.spec.errors import InputError

app = typer.Typer()


@app.command()
@with_groups
def check(
    reading: SourceOptions,
    categories: options.Categories,
    language: options.Language = None,
    as_json: options.Json = False,
) -> None:
    """Before any fit, show how each name is read, what supports it, and what to fix."""
    from cpcore.cli import review_display
    from cpcore.io.category_files import read_categories
    from cpcore.pipeline.recipe import dialect_of

    source = reading.open()
    listed = read_categories(categories, dialect_of(source))
    from cpcore.review.names import check_names

    findings = check_names(source, listed, language)
    if as_json:
        typer.echo(json.dumps(asdict(findings), indent=2))
    else:
        review_display.show_findings(findings)


@app.command()
@with_groups
def review(
    model: options.Model,
    reading: SourceOptions,
    out: options.TableOut,
    rows: Annotated[int, typer.Option(min=1, max=5_000, help="How many to check.")] = 100,
    random: Annotated[
        bool, typer.Option("--random", help="Draw them all at random: an audit.")
    ] = False,
    seed: options.Seed = 0,
) -> None:
    """Write the documents most worth checking to a sheet, which goes back in as --examples."""
    from cpcore.cli import inputs, terminal
    from cpcore.io.outputs import check_output
    from cpcore.io.writers import check_table_path, write_table
    from cpcore.model.storage import load_model

    about = (fitted := load_model(model)).about
    text, id_ = reading.text_column or list(about.columns), reading.id_column or about.id_column
    source = replace(reading, text_column=text, id_column=id_).open()
    check_table_path(out)
    check_output(out, model, *inputs.paths_of(source))
    if out.exists():
        raise InputError(f"{out} exists, and may hold somebody's labels. Choose another --out.")
    from cpcore.review.sheet import review_sheet

    sheet = review_sheet(fitted, source, rows, random, seed)
    write_table([sheet], sheet.schema, out)
    terminal.line(f"Wrote {len(sheet):,} rows to {out}.")
    terminal.line("In each, put x under `agree`, or the right category or none under `label`.")
    terminal.line("Go from the top, and skip none: the random rows measure the accuracy.")
    terminal.line("Then give it to `evaluate`, to `shares --audit`, or to `run --examples`.")


@app.command()
def advise(
    sheet: Annotated[Path, typer.Argument(help="A sheet that `review` wrote.")],
    categories: options.Categories,
    url: Annotated[
        str,
        typer.Option(
            "--url", metavar="URL", help="An OpenAI-compatible API. Its key is CPCORE_API_KEY."
        ),
    ],
    model: Annotated[str, typer.Option(metavar="NAME", help="The language model to ask.")],
    max_calls: Annotated[int, typer.Option(min=0, help="The most texts to ask about now.")] = 300,
) -> None:
    """Fill a sheet's empty labels from a language model. This sends those texts to --url."""
    from cpcore.categories.taxonomy import Taxonomy
    from cpcore.cli import progress, review_display
    from cpcore.io.category_files import read_categories
    from cpcore.review import advice
    from cpcore.review.adviser import Adviser

    adviser = Adviser(url, model, Taxonomy(read_categories(categories)))
    with progress.counter("Ask the model", None) as advance:
        outcome = advice.advise(sheet, adviser, max_calls, advance)
    review_display.show_advice(outcome)
