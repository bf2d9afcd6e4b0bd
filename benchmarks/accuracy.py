"""Print cpcore's accuracy beside its peers', as Markdown tables in per cent.

Each corpus is a folder with `categories.yaml` and `documents.parquet`, which has `id`, `text`,
`labels` and `split`. Vectors and the judge's logits are kept in build/remembered.
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import measures, suggestions, summaries, truth, workbench
from benchmarks.corpora import BENCHMARKS, FOREIGN, REAL, Corpus, Figures, mean_of
from benchmarks.measure import print_row
from benchmarks.remembered import remember_logits
from benchmarks.weights import LEFT_OUT
from cpcore import entails, summarize
from cpcore.learn.weights import WEIGHTS
from cpcore.research.rte import read_pairs

_BOTH = [REAL, BENCHMARKS]
_REUTERS, _OF_THE_PAPER = ("reuters10", "reuters90"), ("reuters10", "newsgroups")
# Each with the corpora of each of its tables.
SECTIONS: dict[str, tuple[Callable[[Corpus], Iterator[Figures]], Sequence[Sequence[str]]]] = {
    "names": (measures.names_alone, _BOTH),
    "nli": (measures.nli, [REAL]),
    "answers": (measures.answers, _BOTH),
    "review": (measures.review, [("banking77", "clinc150")]),
    "harder": (measures.harder_lists, [BENCHMARKS]),
    "several": (measures.several_labels, [_REUTERS]),
    "lexical": (measures.lexical, _BOTH),
    "paper": (measures.paper, [_OF_THE_PAPER]),
    "languages": (measures.names_alone, [FOREIGN]),
    "truth": (truth.measure, [*_BOTH, FOREIGN[::3]]),
    "workbench": (workbench.simulated_use, [REAL]),
    "discover": (workbench.discovered, [("newsgroups", "stackoverflow", "agnews", "products")]),
    "evidence": (measures.evidence, [("newsgroups", "agnews", "bills", "review_sentiment")]),
    "suggestions": (suggestions.measure, [("agnews", "stackoverflow")]),
}
_GENERALITY = "generality"


def _measure(options: argparse.Namespace, section: str, task: tuple[str, int]) -> Figures:
    name, seed = task
    if options.leave_one_out:
        left_out = json.loads(LEFT_OUT.read_text())
        WEIGHTS.update(left_out.get(name) or left_out["sib200-en"])  # Three are its translations.
    with TemporaryDirectory() as work_dir:
        corpus = Corpus.read(options.data / name, work_dir, seed)
        corpus.remember_networks()
        if options.on_train and len(corpus.train):
            splits = corpus.documents["split"].map({"train": "test", "test": "train"})
            corpus = replace(corpus, documents=corpus.documents.assign(split=splits))
        return {row: value for part in SECTIONS[section][0](corpus) for row, value in part.items()}


def _print_table(title: str, columns: dict[str, Figures]) -> None:
    print_row(title, *columns, "Mean")
    print_row("---", *["---:"] * (len(columns) + 1))
    for row in dict.fromkeys(row for figures in columns.values() for row in figures):
        values = [figures.get(row) for figures in columns.values()]
        mean = np.mean([value for value in values if value is not None])
        print_row(row, *("" if each is None else f"{100 * each:.1f}" for each in [*values, mean]))
    print()


def _generality(data: Path) -> dict[str, Figures]:
    remember_logits()
    pairs = [pair for path in sorted(data.glob("rte/*_test.xml")) for pair in read_pairs(path)]
    right = [entails(pair.text, pair.hypothesis).entails == pair.entails for pair in pairs]
    snippets = pd.read_parquet(next(data.glob("ambient/*.parquet")))
    return {
        "rte": {"`entails`": float(np.mean(right))},
        "ambient": {
            "ARI": summaries.mean_ari(snippets, summarize(snippets, group_column="query")),
            "ROUGE-1": summaries.picked_rouge(summaries.with_rouge(snippets), "default"),
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument("--only", nargs="+", choices=[*SECTIONS, _GENERALITY])
    parser.add_argument("--corpora", nargs="+", metavar="NAME", help="in place of a section's own")
    parser.add_argument("--seeds", type=int, default=1, help="how many to average")
    parser.add_argument("--on-train", action="store_true", help="score `train` rows, to try ideas")
    parser.add_argument(
        "--leave-one-out", action="store_true", help="needs a run of `benchmarks.weights`"
    )
    options = parser.parse_args()
    for section in options.only or [*SECTIONS, _GENERALITY]:
        if section == _GENERALITY:
            _print_table(section, _generality(options.data))
            continue
        for names in [options.corpora] if options.corpora else SECTIONS[section][1]:
            with ProcessPoolExecutor() as pool:
                tasks = product(names, range(options.seeds))
                runs = list(pool.map(partial(_measure, options, section), tasks))
            means = (
                mean_of(runs[at:][: options.seeds]) for at in range(0, len(runs), options.seeds)
            )
            _print_table(section, dict(zip(names, means, strict=True)))


if __name__ == "__main__":
    main()
