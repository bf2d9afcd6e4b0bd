"""The few labelled texts that a user gives a fit."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cpcore.corpus.columns import Columns, Row
from cpcore.corpus.documents import as_text, join_text
from cpcore.corpus.folders import list_files
from cpcore.corpus.formats import read_rows
from cpcore.corpus.gold import labels_in
from cpcore.corpus.writers import unescape_formula
from cpcore.files import local_copy
from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.errors import InputError, Note
from cpcore.spec.taxonomy import Taxonomy, is_catch_all_name

MAX_EXAMPLES = 50_000
NONE = "none"
SUGGESTED, AGREE = "suggested", "agree"  # columns of a review sheet
_YES = frozenset({"x", "y", "yes", "ok", "true", "1", "✓", "✔"})
_LABEL_COLUMNS = ("label", "labels", "category")


class Example(NamedTuple):
    text: str
    topics: tuple[str, ...]  # empty for a text that fits none


def example_columns(text_columns: Sequence[str]) -> Columns:
    """A review sheet has the texts joined, as `text`."""
    return Columns({}, (*text_columns, "text", *_LABEL_COLUMNS, SUGGESTED, AGREE), guesses=True)


def read_examples(
    location: str, taxonomy: Taxonomy, text_columns: Sequence[str], dialect: Dialect = DETECT
) -> tuple[Example, ...]:
    """From a table, or a folder or a glob of them."""
    with local_copy(location) as path:
        rows = (
            {
                name: unescape_formula(cell) if isinstance(cell, str) else cell
                for name, cell in row.items()
            }
            for file in list_files(path)
            for row in read_rows(file, example_columns(text_columns), dialect)
        )
        return examples_from_rows(rows, taxonomy, text_columns)


def labels_of(row: Row, taxonomy: Taxonomy) -> list[str]:
    """Those written in the row. With none, its suggestion if somebody agreed with that."""
    agreed = as_text(row.get(AGREE)).strip().casefold() in _YES
    cells = (row.get(name) for name in (*_LABEL_COLUMNS, *[SUGGESTED] * agreed))
    given = (labels_in(cell, lambda label: bool(taxonomy.named(label))) for cell in cells)
    # An empty list is how predictions say that no category fits.
    is_none = any(row.get(name) in ([], "[]") for name in _LABEL_COLUMNS)
    return next(filter(None, given), [NONE] * is_none)


def examples_from_rows(
    rows: Iterable[Row], taxonomy: Taxonomy, text_columns: Sequence[str]
) -> tuple[Example, ...]:
    """In the order of their texts. A row with no label is one that nobody has judged yet."""
    found: dict[str, set[str]] = {}
    topics, skipped = {topic.id for topic in taxonomy.topics}, 0
    for number, row in enumerate(rows, start=1):
        names = text_columns if row.keys() >= set(text_columns) else ["text"]
        if names[0] not in row:
            raise InputError(
                f"The examples have no column {text_columns[0]!r}. They need the same text columns "
                "as the documents, or `text`."
            )
        text, labels = join_text(row[name] for name in names).strip(), labels_of(row, taxonomy)
        if not text or not labels:
            skipped += 1
            continue
        ids = {id_ for label in labels for id_ in _category(label, taxonomy, number)}
        above = {id_ for topic in ids & topics for id_ in taxonomy.paths[topic]}
        if parents := sorted(ids.difference(taxonomy.classes, above)):
            raise InputError(
                f"Example {number} has the label {parents[0]!r}, which is a parent. Give one of "
                "its children."
            )
        found.setdefault(text, set()).update(ids & topics)
        if len(found) > MAX_EXAMPLES:
            raise InputError(f"There are more than {MAX_EXAMPLES:,} examples. Give fewer.")
    if not found:
        raise InputError(
            f"No example has both a text and a label. Put the labels in a column called "
            f"{' or '.join(_LABEL_COLUMNS)}."
        )
    if skipped:
        warnings.warn(f"Examples skipped for having no text or no label: {skipped:,}.", Note, 1)
    return tuple(Example(text, tuple(sorted(found[text]))) for text in sorted(found))


def _category(label: str, taxonomy: Taxonomy, number: int) -> list[str]:
    ids = taxonomy.named(label)
    if len(ids) > 1:
        raise InputError(
            f"The label {label!r} of example {number} could be {ids[0]!r} or {ids[1]!r}. "
            "Give the id."
        )
    if not ids and not is_catch_all_name(label):
        raise InputError(
            f"Example {number} has the label {label!r}, which is no category. Give an id or a "
            "name from the list, or `none`."
        )
    return ids
