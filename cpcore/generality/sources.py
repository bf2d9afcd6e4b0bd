"""The texts to sum up, from a user's source."""

import json
import re
from typing import Any

import pyarrow as pa

from cpcore.elastic.source import IndexSource
from cpcore.generality.summaries import TEXTS
from cpcore.io.documents import (
    FileSource,
    as_text,
    join_text,
    refuse_duplicate_ids,
    text_columns_of,
)
from cpcore.spec.errors import InputError

MAX_TEXTS = 1_000_000
_KEPT = 20_000  # characters of each text: its opening, under any markup


def read_texts(
    source: FileSource | IndexSource, group: str | None, cluster: str | None
) -> pa.Table:
    """Rows of `TEXTS`."""
    required = text_columns_of(source.text_columns)
    for name, option in ((group, "--group-column"), (cluster, "--cluster-column")):
        required |= {name: f"Check {option}."} if name else {}
    rows = []
    for number, (id_, row) in enumerate(source.rows(required)):
        refuse_too_many(number + 1)
        text = join_text(row[name] for name in source.text_columns).strip()[:_KEPT]
        rows.append(
            (number, id_, text, *(name and as_text(row[name]).strip() for name in (group, cluster)))
        )
    if not rows:
        raise InputError(f"There are no documents in {source}. Give at least one.")
    table = pa.table(list(zip(*rows, strict=True)), schema=TEXTS)
    refuse_duplicate_ids(table["id"])
    return table


def refuse_too_many(texts: int) -> None:
    if texts > MAX_TEXTS:
        raise InputError(f"At most {MAX_TEXTS:,} texts can be summed up at once. Split them.")


def query_words(query: str | dict[str, Any] | None) -> str:
    """What a search asked for, without the names of its fields and clauses."""
    text = json.dumps(query, ensure_ascii=False) if isinstance(query, dict) else query or ""
    return re.sub(r"""[\w.]+"?\s*:""", " ", text)
