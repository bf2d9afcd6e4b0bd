"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cpcore.spec.settings import Preset

DEFAULT_SHARDS = 2

Documents = Annotated[
    Path, Argument(help="A Parquet, CSV or JSON Lines file, or a folder of text files.")
]
Model = Annotated[Path, Argument(help="A saved model's folder.")]
Categories = Annotated[Path, Option(metavar="FILE", help="One name a line, or YAML.")]
PresetChoice = Annotated[
    Preset,
    Option(help="default is most accurate; lexical needs no download; paper is the first step."),
]
TextColumns = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Column with the text; repeat to join several.  [default: text]"),
]
IdColumn = Annotated[
    str | None,
    Option(metavar="NAME", help="Column with the ids.  [default: id, or the row number]"),
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The documents' encoding.  [default: UTF-8, UTF-16 or Windows-1252, detected]",
    ),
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
        max=1_024,
        help="Parts of each long stage. A killed run keeps those that it finished.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
