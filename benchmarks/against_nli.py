"""The time of `cpcore run` on each real list, beside the NLI peer's, scaled from some rows."""

import argparse
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from benchmarks.corpora import REAL
from benchmarks.measure import measure, print_row


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.against_nli", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument("--rows", type=int, default=300)
    options, speeds = parser.parse_args(), []
    measure("cpcore", "download")
    print_row("Corpus", "NLI, seconds", "`run`, seconds", "Speed")
    print_row("---", *["---:"] * 3)
    for folder in (options.data / name for name in REAL):
        documents, categories = folder / "documents.parquet", folder / "categories.yaml"
        peer = measure("benchmarks.nli_peer", documents, categories, options.rows)
        unread = pq.read_metadata(documents).num_rows / options.rows - 1
        scaled = peer.seconds + unread * float(peer.log.split()[-1])
        with TemporaryDirectory() as out:
            own = measure("cpcore", "run", documents, "--categories", categories, "--out", out)
        speeds.append(scaled / own.seconds)
        print_row(folder.name, f"{scaled:.0f}", f"{own.seconds:.1f}", f"{speeds[-1]:.1f}x")
    print_row("Geometric mean", "", "", f"{geometric_mean(speeds):.1f}x")


if __name__ == "__main__":
    main()
