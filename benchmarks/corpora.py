"""What the accuracy benchmarks share: a corpus, and fits that reuse each other's work."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import yaml

from benchmarks.remembered import remember_logits, remember_vectors
from cpcore import NameClassifier
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.neural.encoder import load_encoder
from cpcore.neural.files import MINILM, MULTILINGUAL
from cpcore.spec.yaml_files import TextLoader
from cpcore.text.arrays import Flags, Floats

Figures: TypeAlias = dict[str, float]

# These keep their owners' own category names.
REAL = (
    *("app_reviews", "bills", "huffpost", "it_tickets", "nhs_survey_multi", "osha", "products"),
    *("review_sentiment", "trec"),
)
BENCHMARKS = (
    *("newsgroups", "clinc150", "reuters90", "stackoverflow", "banking77", "reuters10", "agnews"),
    "sib200-en",
)
FOREIGN = ("sib200-de", "sib200-fr", "sib200-es", "gnad_de")


@dataclass(frozen=True)
class Corpus:
    folder: Path
    documents: pd.DataFrame
    categories: list[dict[str, Any]]  # in the file's order
    work_dir: str
    seed: int

    @classmethod
    def read(cls, folder: Path, work_dir: str, seed: int, names: str = "categories.yaml") -> Self:
        listed = yaml.load((folder / names).read_text("utf-8"), TextLoader)
        documents = pd.read_parquet(folder / "documents.parquet")
        return cls(folder, documents, listed["categories"], work_dir, seed)

    @property
    def ids(self) -> list[str]:
        return [category.get("id", category["name"]) for category in self.categories]

    @property
    def topics(self) -> list[str]:
        return [topic.id for topic in Taxonomy(load_categories(self.categories)).topics]

    @property
    def train(self) -> pd.DataFrame:
        return self.documents[self.documents["split"] == "train"]

    @property
    def test(self) -> pd.DataFrame:
        return self.documents[self.documents["split"] == "test"]

    @property
    def in_scope(self) -> Flags:
        """Of each test row: some listed category is one of its gold labels."""
        listed = set(self.ids)
        return np.array([not listed.isdisjoint(labels) for labels in self.test["labels"]])

    def remember_networks(self) -> None:
        remember_vectors(MULTILINGUAL if self.folder.name in FOREIGN else MINILM)
        remember_logits()

    def encode(self, texts: Iterable[str]) -> Floats:
        spec = MULTILINGUAL if self.folder.name in FOREIGN else MINILM
        return load_encoder(spec).encode(list(texts))

    def fit(self, **options: Any) -> NameClassifier:
        model = NameClassifier(self.categories, seed=self.seed, work_dir=self.work_dir, **options)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # the fit's notes
            return model.fit(self.documents["text"])

    def classify(self, **options: Any) -> pd.DataFrame:
        """The test rows' predictions, from a fit on all the text."""
        return self.fit(**options).classify(self.test["text"])

    def nearest_names(self) -> list[str]:
        names = self.encode(category["name"] for category in self.categories)
        return list(np.array(self.ids)[(self.encode(self.test["text"]) @ names.T).argmax(axis=1)])

    def right(self, guesses: Iterable[str | None]) -> Flags:
        pairs = zip(guesses, self.test["labels"], strict=True)
        return np.array([guess in set(labels) for guess, labels in pairs])

    def accuracy(self, guesses: Iterable[str | None]) -> float:
        return float(self.right(guesses)[self.in_scope].mean())

    def micro_f1(self, predicted: Iterable[Sequence[str]]) -> float:
        pairs = [(set(a), set(b)) for a, b in zip(predicted, self.test["labels"], strict=True)]
        return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def mean_of(runs: Sequence[Figures]) -> Figures:
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}
