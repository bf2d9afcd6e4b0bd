"""Search for each category's name in its sense, and see how many hits are of that category."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import print_row
from cpcore import SenseSearch
from cpcore.categories.category import load_categories


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    print_row("Corpus", "Precision of all uses", "Of the hits", "Recall", "Median s", "Most s")
    print_row("---", *["---:"] * 5)
    for folder in parser.parse_args().corpora:
        documents = pd.read_parquet(folder / "documents.parquet")
        index, figures, seconds = SenseSearch(documents["text"]), [], []
        for category in load_categories(folder / "categories.paper.yaml"):
            if not category.senses:
                continue
            start = time.perf_counter()
            uses = index.search(category.name, category.senses, category.parent, rejected=True)
            seconds.append(time.perf_counter() - start)
            right = np.array([category.id in own for own in documents["labels"][uses["id"]]])
            hit = uses["score"].to_numpy() > 0
            figures.append((right.mean(), right[hit].mean(), hit[right].mean()))
        shares = (f"{100 * each:.1f}" for each in np.mean(figures, axis=0))
        print_row(folder.name, *shares, f"{np.median(seconds):.2f}", f"{max(seconds):.2f}")


if __name__ == "__main__":
    main()
