"""Answers: texts with their labels, who gave them, and how the texts were drawn."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from cpcore.categories.taxonomy import Taxonomy, is_catch_all_name
from cpcore.io.columns import Columns, Row
from cpcore.io.documents import as_text, join_text
from cpcore.io.folders import list_files
from cpcore.io.formats import read_rows
from cpcore.io.gold import labels_in
from cpcore.io.storage import local_copy
from cpcore.io.writers import unescape_formula
from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.errors import InputError, Note

MAX_EXAMPLES = 50_000
NONE = "none"
# The columns of a review sheet, and the values of the last.
SUGGESTED, AGREE, LABELLED_BY, DRAWN = "suggested", "agree", "labelled_by", "drawn"
RANDOM, CHOSEN, BY_MODEL = "random", "chosen", "model:"
_YES = frozenset({"x", "y", "yes", "ok", "true", "1", "✓", "✔"})
_LABEL_COLUMNS = ("label", "labels", "category")
SHEET_COLUMNS = (*_LABEL_COLUMNS, SUGGESTED, AGREE, LABELLED_BY, DRAWN)


class Example(NamedTuple):
    text: str
    topics: tuple[str, ...]  # empty for a text that fits none
    one_of: bool = False  # the label was their parent
    by_person: bool = True
    audited: int = 0  # how many documents with this text were drawn at random for a person


def example_columns(text_columns: Sequence[str]) -> Columns:
    """A review sheet has the texts joined, as `text`."""
    return Columns({}, (*text_columns, "text", "id", *SHEET_COLUMNS), guesses=True)


def rows_of_sheets(location: str, columns: Columns, dialect: Dialect) -> Iterator[Row]:
    """From a table, or a folder or a glob of them."""
    with local_copy(location) as path:
        # `advise` keeps its journal beside the sheet.
        for file in (x for x in list_files(path) if x == path or ".advice." not in x.name):
            for row in read_rows(file, columns, dialect):
                yield {k: unescape_formula(v) if isinstance(v, str) else v for k, v in row.items()}


def read_examples(
    location: str, taxonomy: Taxonomy, text_columns: Sequence[str], dialect: Dialect = DETECT
) -> tuple[Example, ...]:
    rows = rows_of_sheets(location, example_columns(text_columns), dialect)
    return examples_from_rows(rows, taxonomy, text_columns)


def labels_of(row: Row, is_label: Callable[[str], bool]) -> list[str]:
    """Those written in the row. With none, its suggestion if somebody agreed with that."""
    agreed = as_text(row.get(AGREE)).strip().casefold() in _YES
    cells = (row.get(name) for name in (*_LABEL_COLUMNS, *[SUGGESTED] * agreed))
    # An empty list is how predictions say that no category fits.
    is_none = any(row.get(name) in ([], "[]") for name in _LABEL_COLUMNS)
    return next(filter(None, (labels_in(cell, is_label) for cell in cells)), [NONE] * is_none)


def origin_of(row: Row) -> tuple[bool, bool]:
    """Whether a person gave the answer, and whether the row was drawn at random."""
    by, drawn = (as_text(row.get(name)).strip().casefold() for name in (LABELLED_BY, DRAWN))
    return not by.startswith(BY_MODEL), drawn == RANDOM


def examples_from_rows(
    rows: Iterable[Row], taxonomy: Taxonomy, text_columns: Sequence[str]
) -> tuple[Example, ...]:
    """In the order of their texts. A row with no label is one that nobody has judged yet."""
    found: defaultdict[str, dict[bool, set[str]]] = defaultdict(dict)  # by whether a person's
    drawn: defaultdict[str, set[str]] = defaultdict(set)
    skipped = blank = 0
    for number, row in enumerate(rows, start=1):
        names = text_columns if row.keys() >= set(text_columns) else ["text"]
        if names[0] not in row:
            raise InputError(
                f"The examples have no column {text_columns[0]!r}. They need the same text columns "
                "as the documents, or `text`."
            )
        text, (by_person, is_random) = join_text(map(row.get, names)).strip(), origin_of(row)
        labels = labels_of(row, lambda label: bool(taxonomy.named(label)))
        if not text or not labels:
            skipped, blank = skipped + 1, blank + is_random
            continue
        ids = {id_ for label in labels for id_ in _category(label, taxonomy, number)}
        found[text].setdefault(by_person, set()).update(ids)
        if by_person and is_random:
            drawn[text].add(as_text(row.get("id")))
        if len(found) > MAX_EXAMPLES:
            raise InputError(f"There are more than {MAX_EXAMPLES:,} examples. Give fewer.")
    if not found:
        raise InputError(
            f"No example has both a text and a label. Put the labels in a column called "
            f"{' or '.join(_LABEL_COLUMNS)}."
        )
    if skipped:
        biased = f" Of those, {blank:,} were drawn at random, which may bias the audit." * bool(
            blank
        )
        warnings.warn(
            f"Examples skipped for having no text or no label: {skipped:,}.{biased}", Note, 1
        )
    return tuple(_example(text, found[text], len(drawn[text]), taxonomy) for text in sorted(found))


def _example(text: str, given: dict[bool, set[str]], draws: int, taxonomy: Taxonomy) -> Example:
    """A person's answer outranks a model's. A parent alone stands for one of its children."""
    ids = given[by_person := True in given]
    own = [topic.id for topic in taxonomy.topics if topic.id in ids]
    parents = set() if own else ids.difference(taxonomy.classes)
    under = [
        x.id for x in taxonomy.topics if parents and parents.intersection(taxonomy.paths[x.id])
    ]
    return Example(text, tuple(own or under), bool(under), by_person, draws)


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
