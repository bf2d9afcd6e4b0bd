"""The cost of a fit with thousands of rule classifiers. The rules are the corpus's common terms."""

import argparse
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.measure import measure, print_row
from cpcore.categories.category import load_categories
from cpcore.text.analysers import analyser_for
from cpcore.text.terms import spell


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rules", type=int, nargs="+", default=[1_100, 11_000])
    options = parser.parse_args()
    documents, listed = (options.corpus / name for name in ("documents.parquet", "categories.yaml"))
    analyser = analyser_for(None)
    analysis = analyser.analyse(pd.read_parquet(documents)["text"].tolist())
    # Past the very commonest, which no list of rules would hold.
    terms = [t for t in analysis.common_terms(50_000)[1_000:] if analyser.single_term(spell(t))]
    ids = [category.id for category in load_categories(listed)]
    print_row("Rules given", "Classifiers", "Seconds", "Peak GB", "Model MB")
    print_row(*["---:"] * 5)
    for count in options.rules:
        with TemporaryDirectory() as scratch:
            rules, model = Path(scratch, "rules.csv"), Path(scratch, "model")
            chosen = terms[:: max(max(options.rules) // count, 1)][:count]
            rows = zip(map(spell, chosen), cycle(ids))
            pd.DataFrame(rows, columns=["term", "category"]).to_csv(rules)
            given = ["--categories", listed, "--rules", rules, "--preset", "paper", "--out", model]
            cost = measure("cpcore", "fit", documents, *given)
            built = len(pd.read_parquet(model / "classifiers.parquet", columns=["rule"]))
            size = sum(path.stat().st_size for path in model.iterdir())
        figures = (f"{cost.seconds:.0f}", f"{cost.peak_bytes / 1e9:.2f}", f"{size / 1e6:.0f}")
        print_row(f"{count:,}", f"{built:,}", *figures)


if __name__ == "__main__":
    main()
