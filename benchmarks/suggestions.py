"""With each category removed in turn: how much of the largest suggestion is that category."""

from collections.abc import Iterator

from benchmarks.corpora import Corpus, Figures
from cpcore.categories.category import load_categories
from cpcore.io.documents import MemorySource
from cpcore.pipeline.job import Job
from cpcore.pipeline.publish import overview_of
from cpcore.pipeline.runner import run_stages
from cpcore.pipeline.store import Store
from cpcore.spec.settings import Settings


def measure(corpus: Corpus) -> Iterator[Figures]:
    source, gold = MemorySource(corpus.documents["text"].tolist()), corpus.documents["labels"]
    shares = {}
    for removed in corpus.ids:
        kept = [
            each for each, id_ in zip(corpus.categories, corpus.ids, strict=True) if id_ != removed
        ]
        job = Job(source, load_categories(kept), Settings(seed=corpus.seed))
        suggestions = overview_of(run_stages(job, Store(corpus.work_dir), "report"))["suggestions"]
        rows = [int(id_) for each in suggestions[:1] for id_ in each["ids"]]
        shares[removed] = sum(removed in gold[row] for row in rows) / max(len(rows), 1)
    yield {"Cases above a half": sum(share > 0.5 for share in shares.values()) / len(shares)}
