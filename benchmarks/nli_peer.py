"""The NLI peer: the judge's model reads every text against every name, on the judge's runtime.

Usage: python -m benchmarks.nli_peer DOCUMENTS.parquet CATEGORIES ROWS
It prints the seconds that it spent on reading that many rows.
"""

import sys
import time
from itertools import product

import numpy as np
import pyarrow.parquet as pq

from cpcore.categories.category import load_categories
from cpcore.neural.judge import load_judge
from cpcore.text.arrays import Integers


def entailed_names(texts: list[str], names: list[str]) -> Integers:
    pairs = list(product(texts, (f"This example is about {name}" for name in names)))
    return np.asarray(load_judge().logits(pairs).reshape(len(texts), -1).argmax(axis=1))


def main(documents: str, categories: str, rows: str) -> None:
    texts = pq.read_table(documents, columns=["text"])["text"][: int(rows)].to_pylist()
    load_judge()
    start = time.perf_counter()
    entailed_names(texts, [category.name for category in load_categories(categories)])
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
