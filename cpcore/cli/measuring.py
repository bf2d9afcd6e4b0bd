"""The commands that measure labels: evaluate, shares and diff."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cpcore.cli import options
from cpcore.spec.settings import Period

app = typer.Typer()


@app.command()
def evaluate(
    predictions: options.Predictions,
    documents: Annotated[
        str, typer.Argument(help="A review sheet, or a table or an index with gold labels.")
    ],
    label_column: Annotated[
        str, typer.Option(help="Column with one category id, or a list.")
    ] = "labels",
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    as_json: options.Json = False,
) -> None:
    """Score predictions against an audit, or against gold labels."""
    from cpcore.cli import display, inputs
    from cpcore.io.predictions import read_predictions
    from cpcore.pipeline.recipe import dialect_of
    from cpcore.review import evaluation
    from cpcore.review.audit import Sheet
    from cpcore.review.naming import Naming

    source = inputs.open_source(documents, None, id_column, encoding, separator)
    naming = Naming.beside(predictions)
    predicted = evaluation.by_id(read_predictions(predictions), naming)
    if path := inputs.sheet_in(source):
        sheet = Sheet.read(path, naming, dialect_of(source))
        found = evaluation.against_sheet(predicted, sheet, naming)
    else:
        gold = evaluation.read_gold(source, label_column, naming)
        found = evaluation.against_gold(predicted, gold, naming)
    if as_json:
        typer.echo(json.dumps(asdict(found), indent=2))
    else:
        display.show_evaluation(found)


@app.command()
def shares(
    predictions: options.Predictions,
    documents: options.Documents,
    out: options.TableOut,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Group by it; repeat for several.")
    ] = None,
    audit: options.Audit = None,
    per: Annotated[Period, typer.Option(help="How to group a column of dates.")] = Period.MONTH,
    date_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="Such as %d/%m/%Y, where that is unclear.")
    ] = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    query: options.Query = None,
) -> None:
    """Write each category's share. With an audit they are corrected, and have intervals."""
    from cpcore.cli import display, inputs
    from cpcore.io.outputs import check_output
    from cpcore.io.predictions import predictions_in, read_predictions
    from cpcore.io.writers import check_table_path, write_table
    from cpcore.pipeline.recipe import dialect_of
    from cpcore.review.audit import Sheet
    from cpcore.review.naming import Naming
    from cpcore.review.shares import groups_of, share_table

    source = inputs.open_source(documents, None, id_column, encoding, separator, query)
    check_table_path(out)
    check_output(out, predictions_in(predictions), *inputs.paths_of(source, audit))
    naming, dialect = Naming.beside(predictions), dialect_of(source)
    table = share_table(
        lambda: read_predictions(predictions),
        naming,
        (lambda: Sheet.read(audit, naming, dialect).audit()) if audit else None,
        groups_of(source, by or [], per, date_format),
        by or [],
    )
    write_table([table], table.schema, out)
    display.show_shares(table)
    display.show_paths(shares=out)


@app.command()
def diff(
    before: options.Predictions,
    after: Annotated[Path, typer.Argument(help="Another.")],
    audit: options.Audit = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write each document that moved.")
    ] = None,
    documents: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="For the texts in --out.  [default: a run's own]"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show which documents changed label between two runs, and whether that helped."""
    from cpcore.cli import inputs, review_display
    from cpcore.io.outputs import check_output
    from cpcore.io.predictions import predictions_in
    from cpcore.io.writers import EXCEL_CHARACTERS, write_table
    from cpcore.pipeline.publish import documents_of_run
    from cpcore.review.changes import MOVED, compare

    changes = compare(before, after, audit)
    if out:
        others = [Path(each) for each in (audit, documents) if each]
        check_output(out, predictions_in(before), predictions_in(after), *others)
        source = documents and inputs.open_source(documents)
        batches = source.batches() if source else documents_of_run(after, before)
        moved = set(changes.moved["id"].to_pylist())
        rows = (row for batch in batches for row in batch.to_pylist() if row["id"] in moved)
        texts = {row["id"]: row["text"][:EXCEL_CHARACTERS] for row in rows}
        write_table([changes.with_texts(texts)], MOVED, out)
    if as_json:
        moves = {"moved": len(changes.moved), "moves": [each._asdict() for each in changes.moves]}
        effect = changes.effect and asdict(changes.effect) | {"verdict": changes.effect.verdict}
        typer.echo(json.dumps(vars(changes) | moves | {"effect": effect}, indent=2))
    else:
        review_display.show_changes(changes)
