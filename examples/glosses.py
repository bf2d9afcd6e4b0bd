"""Write WordNet's own definitions as a corpus to sort, without the words that they define.

The `labels` column is the topic file in which WordNet's lexicographers put each sense. It is for
`cpcore evaluate` only. WordNet 3.0 is copyright 2006 by Princeton University, under a licence that
allows redistribution.
"""

import argparse
import csv
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cpcore.categories.category import load_categories
from cpcore.spec.hashing import stable_hash
from cpcore.spec.times import timestamp
from cpcore.text.wordnet import load_wordnet

CATEGORIES = Path(__file__).with_name("categories.yaml")
_FEWEST_WORDS = 8


def glosses(size: int = 5_000) -> list[dict[str, str]]:
    """A fixed sample of the definitions in the demo's topics, in their natural proportions."""
    topics = {category.id for category in load_categories(CATEGORIES)}
    wordnet = load_wordnet(None)
    files = [line.split()[1].partition(".")[2] for line in wordnet.open("lexnames")]
    rows = []
    for line in wordnet.open("data.noun"):
        if line[0].isdigit():
            offset, file, _ = line.split(maxsplit=2)
            text = line.partition("|")[2].strip()
            if files[int(file)] in topics and len(text.split()) >= _FEWEST_WORDS:
                rows.append({"id": offset, "text": text, "labels": files[int(file)]})
    return sorted(rows, key=lambda row: stable_hash(row["id"]))[:size]


def main(out: Path, size: int, days: int) -> None:
    rows, now = glosses(size), datetime.now(UTC)
    for number, row in enumerate(rows if days else []):
        row["created"] = timestamp(now - timedelta(days * number / len(rows)))
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a CSV file")
    parser.add_argument("--size", type=int, default=5_000)
    parser.add_argument("--days", type=int, default=0, help="make up times, this far back")
    main(**vars(parser.parse_args()))
