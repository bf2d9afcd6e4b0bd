"""What the accuracy benchmarks share: a corpus, fits that reuse each other's work, and tables."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import yaml
from joblib import cpu_count

from benchmarks.measure import print_row
from cpcore import NameClassifier
from cpcore.encoder.files import MINILM
from cpcore.encoder.vectors import Encoder, load_encoder
from cpcore.spec.yaml_files import TextLoader
from cpcore.text.arrays import Flags, Floats

Figures: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Corpus:
    documents: pd.DataFrame
    categories: list[dict[str, Any]]  # in the file's order
    work_dir: str
    seed: int

    @classmethod
    def read(cls, folder: Path, work_dir: str, seed: int) -> Self:
        listed = yaml.load((folder / "categories.yaml").read_text("utf-8"), TextLoader)
        documents = pd.read_parquet(folder / "documents.parquet")
        return cls(documents, listed["categories"], work_dir, seed)

    @property
    def ids(self) -> list[str]:
        return [category.get("id", category["name"]) for category in self.categories]

    @property
    def test(self) -> pd.DataFrame:
        return self.documents[self.documents["split"] == "test"]

    @property
    def in_scope(self) -> Flags:
        """Of each test row: some listed category is one of its gold labels."""
        listed = set(self.ids)
        return np.array([not listed.isdisjoint(labels) for labels in self.test["labels"]])

    def fit(self, **options: Any) -> NameClassifier:
        model = NameClassifier(self.categories, seed=self.seed, work_dir=self.work_dir, **options)
        return model.fit(self.documents["text"])

    def classify(self, **options: Any) -> pd.DataFrame:
        """The test rows' predictions, from a fit on all the text."""
        return self.fit(**options).classify(self.test["text"])

    def nearest_names(self) -> list[str]:
        names = encoder().encode([category["name"] for category in self.categories])
        cosines = encoder().encode(self.test["text"].tolist()) @ names.T
        return list(np.array(self.ids)[cosines.argmax(axis=1)])

    def right(self, guesses: Iterable[str | None]) -> Flags:
        pairs = zip(guesses, self.test["labels"], strict=True)
        return np.array([guess in set(labels) for guess, labels in pairs])

    def accuracy(self, guesses: Iterable[str | None]) -> float:
        return float(self.right(guesses)[self.in_scope].mean())


@cache
def encoder() -> Encoder:
    """The default encoder, made to remember: nothing here is timed, and texts recur."""
    shared = load_encoder(MINILM)
    run, known = shared.run, dict[str, Floats]()

    def remembering(texts: Sequence[str]) -> list[Floats]:
        new = [text for text in texts if text not in known]
        known.update(zip(new, run(new), strict=True))
        return [known[text] for text in texts]

    shared.run = remembering
    return shared


def report(description: str | None, measure: Callable[[Corpus], Iterator[Figures]]) -> None:
    """Print a Markdown table with a column for each corpus, in per cent."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with ProcessPoolExecutor(min(cpu_count(), len(options.corpora))) as pool:
        columns = list(pool.map(partial(_measure, measure, options.seed), options.corpora))
    print_row("", *(folder.resolve().name for folder in options.corpora), "Mean")
    print_row("---", *["---:"] * (len(columns) + 1))
    for name in dict.fromkeys(name for column in sorted(columns, key=len)[::-1] for name in column):
        values = [column.get(name) for column in columns]
        mean = np.mean([value for value in values if value is not None])
        print_row(name, *("" if each is None else f"{100 * each:.1f}" for each in [*values, mean]))


def mean_of(runs: Sequence[Figures]) -> Figures:
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}


def _measure(measure: Callable[[Corpus], Iterator[Figures]], seed: int, folder: Path) -> Figures:
    encoder()
    with TemporaryDirectory() as work_dir:
        parts = measure(Corpus.read(folder, work_dir, seed))
        return {name: value for figures in parts for name, value in figures.items()}
