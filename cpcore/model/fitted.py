"""A fitted model: all that prediction needs, apart from the encoder's weights."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Self

import pyarrow as pa

from cpcore.categories.category import Category, load_categories
from cpcore.categories.taxonomy import Taxonomy, is_catch_all_name
from cpcore.context.cues import Cues
from cpcore.context.evidence import ContextModel
from cpcore.model.accuracy import Accuracy
from cpcore.model.answers import Answers
from cpcore.model.decide import Decider
from cpcore.model.student import Student
from cpcore.model.thresholds import Thresholds
from cpcore.neural.files import MULTILINGUAL, NetworkSpec
from cpcore.spec.paper import PaperSettings
from cpcore.spec.settings import Preset, checked_min_score
from cpcore.text.analyser import Analyser
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Tables
from cpcore.text.languages import language_name
from cpcore.text.trimming import Parts, Trimmer
from cpcore.text.vocabulary import Vocabulary

_MOST_NAMED = 12
_POOR, _NEXT_ANSWERS = 0.7, 50


def named(ids: Sequence[str]) -> str:
    more = len(ids) - _MOST_NAMED
    return ", ".join(ids[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


@dataclass(frozen=True)
class About:
    """The part of a model that a person can read."""

    categories: tuple[Category, ...]
    preset: Preset
    seed: int
    paper: PaperSettings
    encoder: NetworkSpec | None
    language: str | None  # as the user gave it
    multi_label: bool
    min_score: float
    texts: int  # how many distinct texts it learned from
    few_texts: bool  # too few for context classifiers, so a match that has none still counts
    accuracy: Accuracy | None = None  # on texts like those that it learned from
    doubted: tuple[str, ...] = ()  # the categories on which the witnesses differ most
    columns: tuple[str, ...] = ()  # the text's, where the user named them
    id_column: str | None = None
    unsupported: tuple[str, ...] = ()  # the categories that the corpus hardly has
    recognised: str | None = None  # the language, where it was not given and is not English
    foreign: int = 0  # how many texts of an English sample were in other languages
    integer_ids: bool = False  # Python gave them as integers, and gets them back so

    @property
    def notes(self) -> list[str]:
        """What a user should know before trusting the model."""
        notes = []
        if self.recognised:
            encoder = ", so the multilingual encoder reads them" * (self.encoder == MULTILINGUAL)
            notes.append(
                f"The texts are in {language_name(self.recognised)}{encoder}. If they are not, "
                "give their language."
            )
        if self.foreign:
            notes.append(f"Texts in other languages were left out of the fit: {self.foreign:,}.")
        if self.unsupported:
            notes.append(
                f"Little or no support in the corpus for: {named(self.unsupported)}. These "
                "categories seem absent. If one is not, give it an alias or examples."
            )
        guess = self.accuracy
        if guess and not guess.is_measured and guess.value < _POOR and guess.rows < _NEXT_ANSWERS:
            doubts = f" Most in doubt: {named(self.doubted)}." * bool(self.doubted)
            notes.append(
                "These names alone do not sort this corpus well: the ways of reading them "
                f"disagree.{doubts} The next step is to answer {_NEXT_ANSWERS} texts, with "
                "`cpcore workbench` or `cpcore review`."
            )
        return notes

    def to_table(self) -> pa.Table:
        ids = [each.id for each in self.categories if is_catch_all_name(each.name)]
        return pa.table({"json": [json.dumps(asdict(self) | {"named_as_catch_alls": ids})]})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        fields = json.loads(table["json"][0].as_py())
        catch_alls = set(fields.pop("named_as_catch_alls"))
        for each in fields["categories"]:
            # A later release may read the name otherwise, and the weights were learned this way.
            was_one = each["id"] in catch_alls
            if each["catch_all"] is None and was_one != is_catch_all_name(each["name"]):
                each["catch_all"] = was_one
        fields.update(
            categories=load_categories(fields["categories"]),
            preset=Preset(fields["preset"]),
            paper=PaperSettings(**fields["paper"]),
            encoder=fields["encoder"] and NetworkSpec(**fields["encoder"]),
            accuracy=fields["accuracy"] and Accuracy(**fields["accuracy"]),
            **{name: tuple(fields.get(name, ())) for name in ("unsupported", "doubted", "columns")},
        )
        return cls(**fields)


@dataclass(frozen=True)
class Model:
    about: About
    trimmer: Trimmer | None  # the `paper` preset has none, and no student
    analyser: Analyser
    vocabulary: Vocabulary
    context: ContextModel
    cues: Cues
    answers: Answers
    student: Student | None
    thresholds: Thresholds | None  # for several labels

    @property
    def category_ids(self) -> list[str]:
        return [category.id for category in self.about.categories]

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return Taxonomy(self.about.categories)

    @cached_property
    def decider(self) -> Decider:
        return Decider(self.taxonomy)

    def with_min_score(self, min_score: float) -> Self:
        return replace(self, about=replace(self.about, min_score=checked_min_score(min_score)))

    def part(self, texts: pa.Array | Sequence[str]) -> Parts:
        return self.trimmer.part(texts) if self.trimmer else Parts.whole(texts)

    def read(self, texts: pa.Array | Sequence[str]) -> tuple[Parts, Analysis]:
        """Each text's parts, and the terms of its own part."""
        parts = self.part(texts)
        return parts, self.analyser.analyse(parts.own, self.vocabulary)

    def to_tables(self) -> Tables:
        optional = {"boilerplate": self.trimmer, "thresholds": self.thresholds}
        return {
            "about": self.about.to_table(),
            **_prefixed("analyser", self.analyser.to_tables()),
            "vocabulary": self.vocabulary.to_table(),
            "rules": self.context.rules,
            "classifiers": self.context.classifiers.table,
            "cues": self.cues.table,
            "answers": self.answers.table,
            **_prefixed("student", self.student.to_tables() if self.student else {}),
            **{name: part.to_table() for name, part in optional.items() if part},
        }

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        about = About.from_table(tables["about"])
        vocabulary = Vocabulary.from_table(tables["vocabulary"])
        topics = [topic.id for topic in Taxonomy(about.categories).topics]
        taught = about.preset is not Preset.PAPER
        return cls(
            about,
            Trimmer.from_table(tables["boilerplate"]) if taught else None,
            Analyser.from_tables(_under("analyser", tables)),
            vocabulary,
            ContextModel(
                topics,
                tables["rules"],
                tables["classifiers"],
                vocabulary,
                about.paper,
                about.few_texts,
            ),
            Cues(tables["cues"]),
            Answers(tables["answers"]),
            Student.from_tables(_under("student", tables)) if taught else None,
            Thresholds.from_table(tables["thresholds"]) if taught and about.multi_label else None,
        )


def _prefixed(prefix: str, tables: Tables) -> Tables:
    return {f"{prefix}_{name}": table for name, table in tables.items()}


def _under(prefix: str, tables: Tables) -> Tables:
    start = f"{prefix}_"
    return {
        name.removeprefix(start): table for name, table in tables.items() if name.startswith(start)
    }
