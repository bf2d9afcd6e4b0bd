"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cpcore.spec.settings import MAX_SHARDS, Preset

DEFAULT_SHARDS = 2

Documents = Annotated[
    str,
    Argument(
        help="A table, a text a line or a mailbox; a folder, a glob or a URL; or an index such as "
        "elasticsearch://HOST:9200/INDEX."
    ),
]
Model = Annotated[Path, Argument(help="A saved model's folder.")]
Predictions = Annotated[Path, Argument(help="A run's folder, or a file of predictions.")]
Audit = Annotated[
    str | None,
    Option(
        metavar="SHEET", help="A filled review sheet.  [default: the random rows among --examples]"
    ),
]
Categories = Annotated[str, Option(metavar="FILE", help="One name a line, YAML, or a table.")]
PresetChoice = Annotated[
    Preset,
    Option(help="default is most accurate; lexical needs no download; paper is the first step."),
]
TextColumns = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="Column with the text; repeat to join several.  [default: text, or the prose]",
    ),
]
IdColumn = Annotated[
    str | None,
    Option(metavar="NAME", help="Column with the ids.  [default: id, or the row number]"),
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The text files' encoding.  [default: detected]",
    ),
]
Separator = Annotated[
    str | None,
    Option(metavar="CHARACTER", help="The tables' separator, or `tab`.  [default: detected]"),
]
KeepColumns = Annotated[
    bool, Option("--keep-columns", help="Write your own columns beside the predictions.")
]
Examples = Annotated[
    str | None,
    Option(metavar="FILE", help="A few labelled rows: the text's column, and `label`."),
]
Rules = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="Your own rules, or a Wikipedia rule base; repeat for several."),
]
MultiLabel = Annotated[bool, Option("--multi-label", help="Give every category that applies.")]
MinScore = Annotated[
    float | None,
    Option(metavar="0..1", help="Leave a document unlabelled where its score is lower."),
]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME", help="A hub name or a folder.  [default: a MiniLM for the language]"),
]
Language = Annotated[
    str | None,
    Option(metavar="CODE", help="The documents' language, such as de.  [default: recognised]"),
]
Seed = Annotated[int, Option(help="Drives all sampling.")]
WordNet = Annotated[
    str | None, Option(metavar="DIR", help="A WordNet dict folder to use in place of 3.0.")
]
WorkDir = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="Folder or fsspec URL for stage artifacts.  [default: run: DIR/work; fit: temporary]",
    ),
]
Shards = Annotated[
    int,
    Option(
        min=1,
        max=MAX_SHARDS,
        help="Parts of each long stage. A killed run keeps those that it finished.",
    ),
]
Query = Annotated[
    str | None, Option(help="Which of an index's documents: Lucene's syntax, or JSON query DSL.")
]
Engine = Annotated[
    str | None,
    Option(metavar="URL", help="A search server to harvest on.  [default: the embedded engine]"),
]
Sink = Annotated[
    str | None,
    Option(metavar="URL", help="Also write labels to this index, or into each hit with `source`."),
]
SinkField = Annotated[str, Option(metavar="NAME", help="The one field that the sink writes under.")]
TableOut = Annotated[Path, Option(metavar="FILE", help="A .parquet, .csv, .jsonl or .xlsx file.")]
Background = Annotated[
    list[str] | None,
    Option(
        metavar="SOURCE",
        help="Saved counts, an index, or any number of documents' files.  [default: WordNet]",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
