"""A corpus with gold labels and a split, from its folder."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from cpcore.categories.category import Category, load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.documents import FileSource, as_text
from cpcore.io.examples import Example
from cpcore.io.gold import labels_in
from cpcore.research.originals import read_original
from cpcore.spec.errors import InputError
from cpcore.spec.hashing import stable_hash
from cpcore.text.arrays import Flags

_LISTS = ("categories.paper.yaml", "categories.yaml", "categories.txt")
_MOST_UNLISTED, _LARGEST = 20, 10


@dataclass(frozen=True)
class LabelledCorpus:
    categories: tuple[Category, ...]
    train: list[Example]
    test: list[Example]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Documents with none of the categories are left out, as the paper leaves them."""
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Give the one that holds a corpus.")
        table = folder / "documents.parquet"
        wanted = dict.fromkeys(("text", "labels", "split"), "A study needs this column.")
        rows = list(
            (row for _, row in FileSource(table).rows(wanted))
            if table.exists()
            else read_original(folder)
        )
        rows = [row for row in rows if as_text(row["split"]).lower() in {"train", "test"}]
        labels = [labels_in(row["labels"], lambda _label: True) for row in rows]
        categories = _categories(folder, Counter(label for own in labels for label in own))
        topics = {topic.id for topic in Taxonomy(categories).topics}
        splits: dict[str, list[Example]] = {"train": [], "test": []}
        for row, own in zip(rows, labels, strict=True):
            if kept := tuple(sorted(topics.intersection(own))):
                splits[row["split"].lower()].append(Example(as_text(row["text"]).strip(), kept))
        for name, documents in splits.items():
            if not documents:
                raise InputError(
                    f"{folder} has no {name} document with one of the categories. The study needs "
                    "both splits: give the whole collection."
                )
        return cls(categories, **splits)

    @property
    def gold(self) -> Flags:
        """The test documents by the topics."""
        topics = Taxonomy(self.categories).topics
        return np.array([[topic.id in own.topics for topic in topics] for own in self.test])

    def sample(self, size: int, seed: int) -> tuple[Example, ...]:
        """Training documents with their labels, for the variants that learn from some."""
        written = {example.text: example for example in self.train if example.text}.values()
        drawn = sorted(written, key=lambda example: stable_hash(seed, "sample", example.text))
        return tuple(sorted(drawn[:size]))


def _categories(folder: Path, sizes: Counter[str]) -> tuple[Category, ...]:
    """The folder's list. With none, the labels are the names; of very many, the ten largest."""
    for name in _LISTS:
        if (folder / name).exists():
            return load_categories(folder / name)
    if not sizes:
        raise InputError(f"{folder} has no labelled train or test document. Check its files.")
    kept = sizes.most_common(_LARGEST if len(sizes) > _MOST_UNLISTED else None)
    return load_categories([label for label, _ in kept])
