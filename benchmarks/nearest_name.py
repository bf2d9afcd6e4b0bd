"""The peer: embed every document with cpcore's own encoder, and take the nearest name.

Usage: python -m benchmarks.nearest_name DOCUMENTS.parquet CATEGORIES OUT.parquet [ENCODER]
"""

import sys

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.encoder.files import find_encoder
from cpcore.encoder.vectors import load_encoder
from cpcore.spec.categories import load_categories


def main(documents_path: str, categories_path: str, out: str, name: str | None = None) -> None:
    documents = pq.ParquetFile(documents_path).read(["id", "text"])
    categories = load_categories(categories_path)
    encoder = load_encoder(find_encoder(name))
    names = encoder.encode([category.name for category in categories])
    nearest = (encoder.encode(documents["text"].to_pylist()) @ names.T).argmax(axis=1)
    best = [categories[number].id for number in nearest]
    pq.write_table(pa.table({"id": documents["id"], "best": best, "label": best}), out)


if __name__ == "__main__":
    main(*sys.argv[1:])
