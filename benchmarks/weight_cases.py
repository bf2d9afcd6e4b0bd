"""The lists and corpora on which the teacher's weights are fitted. Only `train` rows are read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.compute as pc
from joblib import Memory

from benchmarks import variants
from benchmarks.corpora import BENCHMARKS, Corpus
from benchmarks.remembered import FOLDER, remember_logits
from cpcore.categories.category import load_categories
from cpcore.io.documents import MemorySource
from cpcore.learn.data import TrainingData
from cpcore.learn.judging import Verdicts, choose_questions
from cpcore.learn.signals import Witnesses
from cpcore.learn.space import Space
from cpcore.learn.views import Views
from cpcore.neural.judge import load_judge
from cpcore.pipeline.graph import stages_for
from cpcore.pipeline.job import Job
from cpcore.pipeline.runner import advance
from cpcore.pipeline.store import Store
from cpcore.pipeline.training_data import training_data
from cpcore.spec.settings import Preset, Settings
from cpcore.text.arrays import Flags

GIVEN, HALF, ONE = "given", "half", "one"
# Each with its weight in the fit.
_OF_EVERY_LIST: dict[str, tuple[Callable[[Corpus], Corpus], float]] = {
    GIVEN: (lambda corpus: corpus, 1),
    ONE: (variants.with_one_name, 1),
    "40 documents": (partial(variants.with_few_documents, count=40, draw=0, split="train"), 0.1),
}
_OF_BENCHMARKS: dict[str, tuple[Callable[[Corpus], Corpus], float]] = {
    HALF: (variants.with_half_the_names, 0.5),
    "absent": (variants.with_absent_names, 0.4),
    "skewed": (variants.skewed, 0.4),
    "200 documents": (partial(variants.with_few_documents, count=200, draw=0, split="train"), 0.4),
}


@dataclass(frozen=True)
class Case:
    corpus: str
    variant: str
    weight: float
    data: TrainingData
    texts: list[str]
    names: list[str]
    gold: Flags  # documents by categories
    is_train: Flags

    def witnesses(self) -> Iterator[Witnesses]:
        """With the judge, with the encoder alone, and with neither."""
        remember_logits()
        views = Views.of(space := Space.build(self.data, seed=0))
        questions = choose_questions(views, self.texts, self.names)
        pairs = zip(*(questions[x].to_pylist() for x in ("premise", "hypothesis")), strict=True)
        logits = load_judge().logits(list(pairs))
        yield Witnesses(space, views, Verdicts.of(questions, logits, self.data.categories))
        yield Witnesses(space, views, None)
        space = Space(replace(self.data, embeddings=None), space.projection, space.known)
        yield Witnesses(space, Views.of(space), None)


def cases_of(folder: Path) -> list[Case]:
    """The first step is kept on disk. Delete build/remembered/joblib after a change to it."""
    return list(Memory(FOLDER, verbose=0).cache(_cases_of)(folder))


def _cases_of(folder: Path) -> list[Case]:
    with TemporaryDirectory() as work_dir:
        whole = Corpus.read(folder, work_dir, seed=0)
        whole.remember_networks()
        made = _OF_EVERY_LIST | (_OF_BENCHMARKS if folder.name in BENCHMARKS else {})
        made = made if len(whole.train) else {}
        return [_case(make(whole), name, weight) for name, (make, weight) in made.items()]


def _case(corpus: Corpus, variant: str, weight: float) -> Case:
    texts = corpus.documents["text"].tolist()
    job = Job(MemorySource(texts), load_categories(corpus.categories), Settings())
    given = advance(job, Store(corpus.work_dir), stages_for(Preset.DEFAULT, "views")[:-1], 1)
    data = training_data(given)
    rows = pc.index_in(given.parts.own[: data.size], given.trimmer.part(texts).own).fill_null(0)
    documents = corpus.documents.iloc[rows.to_numpy()]
    gold = [
        [topic.id in own for topic in job.taxonomy.topics] for own in map(set, documents.labels)
    ]
    names = [hypothesis.subject for hypothesis in given.hypotheses]
    is_train = (documents["split"] == "train").to_numpy()
    known = (data, given.texts[: data.size], names, np.array(gold), is_train)
    return Case(corpus.folder.name, variant, weight, *known)
