"""The commands that need no categories: discover and workbench."""

import os
from pathlib import Path
from typing import Annotated

import typer

from cpcore.cli import options
from cpcore.cli.groups import SourceOptions, with_groups
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Preset, Settings

app = typer.Typer()


@app.command()
@with_groups
def discover(
    reading: SourceOptions,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .yaml file.")],
    count: Annotated[
        int | None, typer.Option(min=2, max=200, help="How many categories.  [default: chosen]")
    ] = None,
    preset: options.PresetChoice = Preset.DEFAULT,
    encoder: options.Encoder = None,
    language: options.Language = None,
    seed: options.Seed = 0,
) -> None:
    """Propose a categories file from the documents alone."""
    from cpcore.cli import display, inputs, progress, terminal
    from cpcore.io.outputs import check_output, replacing
    from cpcore.learn import discovery

    source = reading.open()
    check_output(out, *inputs.paths_of(source))
    if out.exists() or out.suffix.lower() not in {".yaml", ".yml"}:
        raise InputError(f"{out} exists, or is no .yaml file. Choose another --out.")
    with progress.counter("Look for categories", None):
        found = discovery.discover(source, count, Settings(preset, seed, None, encoder, language))
    with replacing(out) as new:
        new.write_text(discovery.as_file(found), encoding="utf-8")
    display.show_account(source)
    rows = [(each.name, f"{each.documents:,}", each.description) for each in found]
    terminal.table(["Category", ">Documents", "Description"], rows, terminal.MOST_ROWS)
    display.show_paths(categories=out)


@app.command()
def workbench(
    documents: options.Documents,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Folder for the categories, answers and results.")
    ],
    categories: Annotated[str | None, typer.Option(metavar="FILE", help="To start from.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = 8642,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    lexical: Annotated[bool, typer.Option("--lexical", help="Download nothing.")] = False,
    multi_label: options.MultiLabel = False,
    encoder: options.Encoder = None,
    language: options.Language = None,
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    seed: options.Seed = 0,
) -> None:
    """Name categories, answer texts and see the results, in a browser on this machine."""
    import webbrowser
    from threading import Thread

    from cpcore.cli import display, inputs, terminal
    from cpcore.io.category_files import read_categories
    from cpcore.io.documents import FileSource
    from cpcore.io.outputs import check_output
    from cpcore.pipeline.recipe import dialect_of

    try:
        from cpcore.workbench.project import ANSWERS, CATEGORIES, EXPORT, WORK
        from cpcore.workbench.server import serve
    except ModuleNotFoundError as error:
        raise InputError(f"{error}. Run: pip install 'cpcore[workbench]'") from None
    source = inputs.open_source(documents, text_column, id_column, encoding, separator)
    if not isinstance(source, FileSource):
        raise InputError("The workbench reads files. Export the index to one.")
    for name in (ANSWERS, CATEGORIES, EXPORT, WORK):
        check_output(out / name, *inputs.paths_of(source))
    listed = read_categories(categories, dialect_of(source)) if categories else ()
    preset = Preset.LEXICAL if lexical else Preset.DEFAULT

    def announce(address: str, is_overruled: bool) -> None:
        display.show_account(source)
        if is_overruled:
            terminal.line(f"Going on with the categories saved in {out}, not with {categories}.")
        terminal.line(f"The workbench is at {address}")
        terminal.line("Stop it with Ctrl-C. Every answer is saved as it is given.")
        if browser and os.isatty(1):
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    settings = Settings(preset, seed, None, encoder, language, multi_label)
    serve(source, listed, settings, out, port, announce)
