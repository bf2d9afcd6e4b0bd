"""The one place where a job is assembled from what a user names."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cpcore.categories.category import CategoryList
from cpcore.categories.taxonomy import Taxonomy
from cpcore.elastic.client import Server
from cpcore.elastic.source import IndexSource
from cpcore.io.category_files import read_categories
from cpcore.io.documents import FileSource, Source
from cpcore.io.examples import Example, read_examples
from cpcore.lexicon.rule_files import read_rules
from cpcore.pipeline.job import Job, named_columns
from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.settings import Settings


@dataclass(frozen=True)
class Recipe:
    """All of a fit but its documents. The files that it names are read by `job`."""

    categories: CategoryList
    settings: Settings
    examples: Any = None  # a file's location, or in Python a table, a mapping or pairs
    rules: Sequence[str] = ()  # files' locations
    text_columns: Sequence[str] = ("text",)  # the examples'

    def job(self, documents: Source, engine: Server | None = None) -> Job:
        dialect = dialect_of(documents)
        categories = read_categories(self.categories, dialect)
        taxonomy = Taxonomy(categories)
        examples, rules = (
            self._examples(taxonomy, dialect),
            read_rules(self.rules, taxonomy, dialect),
        )
        columns = (
            named_columns(documents)
            if isinstance(documents, FileSource | IndexSource)
            else ((), None)
        )
        return Job(documents, categories, self.settings, engine, examples, rules, columns)

    def _examples(self, taxonomy: Taxonomy, dialect: Dialect) -> tuple[Example, ...]:
        if self.examples is None:
            return ()
        if isinstance(self.examples, str | os.PathLike):
            return read_examples(os.fspath(self.examples), taxonomy, self.text_columns, dialect)
        from cpcore.io.frames import examples_of  # pandas is slow to import.

        return examples_of(self.examples, taxonomy, self.text_columns)


def dialect_of(documents: object) -> Dialect:
    """For the other tables that come with the documents."""
    return documents.dialect.of_other_tables if isinstance(documents, FileSource) else DETECT
