"""The peer: embed every document, and take the nearest name.

It runs the encoder's graph as published, on all cores, in unpadded batches of the fastest size.

Usage: python -m benchmarks.nearest_name DOCUMENTS.parquet CATEGORIES OUT.parquet [ENCODER]
"""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.categories.category import load_categories
from cpcore.neural.encoder import Encoder
from cpcore.neural.files import NetworkSpec, find_encoder
from cpcore.neural.runtimes import BATCH_TOKENS, Runtime, on_onnxruntime, runtime_for


def published_encoder(name: str | None = None) -> Encoder:
    def runtime(spec: NetworkSpec, folder: Path) -> Runtime:
        if not spec.is_onnx:
            return runtime_for(spec, folder)
        return on_onnxruntime(spec, folder, folder / spec.weights, BATCH_TOKENS)

    return Encoder(find_encoder(name), runtime)


def main(documents_path: str, categories_path: str, out: str, name: str | None = None) -> None:
    documents = pq.ParquetFile(documents_path).read(["id", "text"])
    categories = load_categories(categories_path)
    encoder = published_encoder(name)
    names = encoder.encode([category.name for category in categories])
    nearest = (encoder.encode(documents["text"].to_pylist()) @ names.T).argmax(axis=1)
    best = [categories[number].id for number in nearest]
    pq.write_table(pa.table({"id": documents["id"], "best": best, "label": best}), out)


if __name__ == "__main__":
    main(*sys.argv[1:])
