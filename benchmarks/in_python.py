"""`run` or `predict` as a Python program does it.

Usage: python -m benchmarks.in_python DOCUMENTS.parquet (MODEL | CATEGORIES PRESET)
"""

import sys

import pandas as pd

from cpcore import NameClassifier


def main(documents_path: str, given: str, preset: str | None = None) -> None:
    documents = pd.read_parquet(documents_path)
    if preset:
        NameClassifier(given, preset=preset).fit_predict(documents)
    else:
        NameClassifier.load(given).predict(documents)


if __name__ == "__main__":
    main(*sys.argv[1:])
