"""A fitted model: all that prediction needs, apart from the encoder's weights."""

import json
from dataclasses import asdict, dataclass
from typing import Self

import pyarrow as pa

from cpcore.bootstrap.student import Student
from cpcore.context.evidence import ContextModel
from cpcore.encoder import EncoderSpec
from cpcore.spec.categories import Category, load_categories
from cpcore.spec.settings import Preset, fewest_texts
from cpcore.text.analyser import Analyser
from cpcore.text.arrays import Tables
from cpcore.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class About:
    """The part of a model that a person can read."""

    categories: tuple[Category, ...]
    preset: Preset
    seed: int
    window: int
    encoder: EncoderSpec | None
    texts: int  # how many distinct texts it learned from
    few_texts: bool  # too few to learn from, so the names and rules decide

    @property
    def notes(self) -> list[str]:
        """What a user should know before trusting the model."""
        if not self.few_texts:
            return []
        return [
            f"Too few texts to learn from ({self.texts:,}; this list of categories needs "
            f"{fewest_texts(len(self.categories)):,}), so self-training was skipped and the names "
            "and rules decide."
        ]

    def to_table(self) -> pa.Table:
        return pa.table({"json": [json.dumps(asdict(self))]})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        fields = json.loads(table["json"][0].as_py())
        fields.update(
            categories=load_categories(fields["categories"]),
            preset=Preset(fields["preset"]),
            encoder=fields["encoder"] and EncoderSpec(**fields["encoder"]),
        )
        return cls(**fields)


@dataclass(frozen=True)
class Model:
    about: About
    analyser: Analyser
    vocabulary: Vocabulary
    context: ContextModel
    student: Student | None  # the `paper` preset has none

    @property
    def category_ids(self) -> list[str]:
        return [category.id for category in self.about.categories]

    def to_tables(self) -> Tables:
        return {
            "about": self.about.to_table(),
            **_prefixed("analyser", self.analyser.to_tables()),
            "vocabulary": self.vocabulary.to_table(),
            "rules": self.context.rules,
            "classifiers": self.context.classifiers.table,
            **_prefixed("student", self.student.to_tables() if self.student else {}),
        }

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        about = About.from_table(tables["about"])
        vocabulary = Vocabulary.from_table(tables["vocabulary"])
        ids = [category.id for category in about.categories]
        has_student = about.preset is not Preset.PAPER
        return cls(
            about,
            Analyser.from_tables(_under("analyser", tables)),
            vocabulary,
            ContextModel(
                ids,
                tables["rules"],
                tables["classifiers"],
                vocabulary,
                about.window,
                about.few_texts,
            ),
            Student.from_tables(_under("student", tables)) if has_student else None,
        )


def _prefixed(prefix: str, tables: Tables) -> Tables:
    return {f"{prefix}_{name}": table for name, table in tables.items()}


def _under(prefix: str, tables: Tables) -> Tables:
    start = f"{prefix}_"
    return {
        name.removeprefix(start): table for name, table in tables.items() if name.startswith(start)
    }
