"""The workbench's speed, through its routes, while a simulated person answers from gold labels.

Usage: python -m benchmarks.workbench CORPUS
"""

import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from fastapi.testclient import TestClient
from sklearn.metrics import adjusted_rand_score

from benchmarks.corpora import Corpus, Figures
from benchmarks.measure import print_row
from cpcore.categories.category import load_categories
from cpcore.io.documents import FileSource, MemorySource
from cpcore.learn.discovery import discover
from cpcore.spec.settings import Settings
from cpcore.workbench.app import guarded_app
from cpcore.workbench.asking import Asking
from cpcore.workbench.pile import Pile
from cpcore.workbench.project import Project
from cpcore.workbench.session import Session


@contextmanager
def opened(corpus: Corpus) -> Iterator[Session]:
    folder = Path(corpus.work_dir)
    corpus.documents[["id", "text"]].to_parquet(folder / "in.parquet")
    with Project.opened(folder / "out") as project:
        project.save(load_categories(corpus.categories), [])
        session = Session(
            Pile(FileSource(folder / "in.parquet")), project, Settings(seed=corpus.seed)
        )
        session.slow.wait()
        yield session
        session.slow.wait()


def simulated_use(corpus: Corpus) -> Iterator[Figures]:
    """The person skips every `test` row, so none that is scored is answered."""
    gold = corpus.train.set_index("id")["labels"]
    with opened(corpus) as session:
        asking = Asking(session)
        while sum(bool(row["labels"]) for row in session.project.answers.values()) < 100:
            id_ = asking.next("")["card"]["id"]
            asking.answer(id_, list(gold[id_]) if id_ in gold else None)
            session.quick.wait()
        rows = pd.DataFrame(row for row in session.project.answers.values() if row["labels"])
    yield {"100 answers, a third random": corpus.accuracy(corpus.classify(examples=rows)["best"])}


def discovered(corpus: Corpus) -> Iterator[Figures]:
    source, count = MemorySource(corpus.documents["text"].tolist()), len(corpus.categories)
    proposals = discover(source, count, Settings(seed=corpus.seed))
    listed = [{"name": each.name, "description": each.description} for each in proposals]
    best = replace(corpus, categories=listed).classify()["best"].fillna("")
    yield {"`discover`, then `run`: ARI": adjusted_rand_score(corpus.test["labels"].str[0], best)}


def main(folder: str) -> None:
    seconds = defaultdict(list)

    def timed(name: str, work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start, result = time.perf_counter(), work(*arguments, **options)
        seconds[name].append(time.perf_counter() - start)
        return result

    with (
        TemporaryDirectory() as scratch,
        opened(corpus := Corpus.read(Path(folder), scratch, 0)) as session,
    ):
        client = TestClient(guarded_app(session, "token", 1), "http://127.0.0.1:1/token/")
        gold = corpus.documents.set_index("id")["labels"]
        for _ in range(60):
            card = timed("The next text", client.get, "next").json()["card"]
            timed(
                "Saving an answer",
                client.post,
                "answer",
                json={"id": card["id"], "labels": list(gold[card["id"]])},
            )
            timed("A refit", session.quick.wait)
            timed("A search", client.get, "search", params={"words": card["text"].split()[0][:50]})
    print_row("", "Median, seconds", "95th percentile")
    print_row("---", "---:", "---:")
    for name, own in seconds.items():
        print_row(name, *(f"{each:.3f}" for each in np.quantile(own, [0.5, 0.95])))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
