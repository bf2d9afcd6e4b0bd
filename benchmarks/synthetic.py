"""Any number of distinct texts, made from a real corpus, with a vocabulary that keeps growing."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.categories.category import load_categories
from cpcore.io.documents import DOCUMENTS
from cpcore.text.analysers import analyser_for
from cpcore.text.terms import spell, tag_of

_BATCH = 10_000
_NEW_WORD_EVERY = 25
_LETTERS = str.maketrans("0123456789", "bakedimotu")


def write_texts(corpus: Path, count: int, out: Path) -> None:
    """Each is the opening of one document and the end of another of its category."""
    documents = pd.read_parquet(corpus / "documents.parquet")
    ordered = documents.assign(label=documents["labels"].map(str)).sort_values("label")
    with pq.ParquetWriter(out, DOCUMENTS) as writer:
        texts = _spliced(
            [text.split(" ") for text in ordered["text"]], np.random.default_rng(count)
        )
        for start in range(0, count, _BATCH):
            numbers = range(start, min(start + _BATCH, count))
            columns = [list(map(str, numbers)), [f"{next(texts)} {n}" for n in numbers]]
            writer.write_table(pa.table(columns, schema=DOCUMENTS))


def write_names(corpus: Path, count: int, out: Path) -> None:
    """The corpus's own, and then its nouns from the fairly common down."""
    names = [category.name for category in load_categories(corpus / "categories.yaml")]
    texts = pd.read_parquet(corpus / "documents.parquet")["text"][:5_000].tolist()
    terms = analyser_for(None).analyse(texts).common_terms(20_000)[200:]
    nouns = [spell(term) for term in terms if tag_of(term) == "n" and spell(term).isalpha()]
    listed = dict.fromkeys([*map(str.lower, names), *(noun for noun in nouns if len(noun) > 4)])
    out.write_text("\n".join(list(listed)[:count]), encoding="utf-8")


def _spliced(documents: list[list[str]], random: np.random.Generator) -> Iterator[str]:
    while True:
        number = int(random.integers(len(documents)))
        first, second = documents[number], documents[number - int(random.integers(1, 50))]
        words = first[: len(first) // 2] + second[len(second) // 2 :]
        ranks = random.zipf(1.2, len(words) // _NEW_WORD_EVERY + 1).tolist()
        yield " ".join([*words, *(f"zu{rank}".translate(_LETTERS) for rank in ranks)])
