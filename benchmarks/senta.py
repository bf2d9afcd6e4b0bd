"""SENTA's time and memory, from texts to units, on 100,000 words of a corpus and on 1,000,000."""

import argparse
import resource
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.measure import print_row
from benchmarks.summaries import seconds
from cpcore.text.senta import find_units
from cpcore.text.tokens import tokenise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    texts = pd.read_parquet(parser.parse_args().corpus / "documents.parquet")["text"].tolist()
    ends = tokenise(pa.array(texts[:10_000])).offsets
    print_row("Words", "Seconds", "Peak GB so far")
    print_row(*["---:"] * 3)
    for words in (100_000, 1_000_000):
        count = int(np.searchsorted(ends, words))
        time = seconds(lambda own: find_units(tokenise(pa.array(own))), texts[:count])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print_row(f"{ends[count]:,}", f"{time:.2f}", f"{peak:.2f}")


if __name__ == "__main__":
    main()
