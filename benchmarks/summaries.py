"""Clusters and summaries of AMBIENT's search results, and the time beside the peer's."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.measure import print_row
from benchmarks.nearest_name import published_encoder
from cpcore import summarize
from cpcore.text.languages import ENGLISH, Stems
from cpcore.text.terms import FUNCTION_WORDS
from cpcore.text.tokens import split_words

_stem = Stems(ENGLISH)


def mean_ari(snippets: pd.DataFrame, found: pd.DataFrame) -> float:
    """Over each query's judged texts. One in no cluster is a cluster of its own."""
    judged = snippets.assign(cluster=found["cluster"].fillna(found["id"])).dropna()
    queries = (own for _, own in judged.groupby("query"))
    return float(np.mean([adjusted_rand_score(own["subtopic"], own["cluster"]) for own in queries]))


def with_rouge(snippets: pd.DataFrame) -> pd.DataFrame:
    """The texts of the gold clusters of four or more, each with its ROUGE-1 F."""

    def rouge(text: str, description: str, query: str) -> float:
        barred = set(map(_stem, split_words(query)))
        stems = (
            (_stem(word) for word in split_words(each) if word not in FUNCTION_WORDS)
            for each in (text, description)
        )
        own, other = (Counter(stem for stem in each if stem not in barred) for each in stems)
        return 2 * (own & other).total() / max(own.total() + other.total(), 1)

    judged = snippets.dropna().groupby("subtopic").filter(lambda own: len(own) >= 4)
    return judged.assign(rouge=list(map(rouge, judged.text, judged.description, judged["query"])))


def picked_rouge(scored: pd.DataFrame, preset: str) -> float:
    found = summarize(scored, group_column="query", cluster_column="subtopic", preset=preset)
    return float(scored["rouge"][found["is_summary"]].mean())


def seconds(work: Callable[[list[str]], object], texts: list[str]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work(texts)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snippets", type=Path)
    snippets = pd.read_parquet(parser.parse_args().snippets)
    scored, texts = with_rouge(snippets), snippets["text"].tolist()
    peer = published_encoder()
    print_row("", "ARI", "Clusters a query", "ROUGE-1 F", "Time, 100 texts", "1,000 texts")
    print_row("---", *["---:"] * 5)
    for preset in ("default", "lexical", "paper"):
        found = summarize(snippets, group_column="query", preset=preset)
        ratios = (
            seconds(partial(summarize, preset=preset), texts[:size])
            / seconds(peer.encode, texts[:size])
            for size in (100, 1_000)
        )
        print_row(
            f"`{preset}`",
            f"{mean_ari(snippets, found):.3f}",
            f"{found['cluster'].nunique() / snippets['query'].nunique():.1f}",
            f"{picked_rouge(scored, preset):.3f}",
            *(f"{ratio:.2f}x" for ratio in ratios),
        )
    for name, pick in (("A random pick", "mean"), ("The best possible pick", "max")):
        print_row(
            name, "", "", f"{scored.groupby('subtopic')['rouge'].agg(pick).mean():.3f}", "", ""
        )


if __name__ == "__main__":
    main()
