"""The student's accuracy with each part of the method taken away."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from benchmarks.corpora import Corpus, Figures, encoder, report
from cpcore.bootstrap.distil import from_teacher
from cpcore.bootstrap.material import Material
from cpcore.bootstrap.student import Student
from cpcore.bootstrap.teacher import teach
from cpcore.bootstrap.untaught import from_names
from cpcore.context.evidence import category_scores
from cpcore.corpus.documents import MemorySource
from cpcore.pipeline.job import Job
from cpcore.pipeline.runner import advance
from cpcore.pipeline.second_step import gather_material
from cpcore.pipeline.store import Store
from cpcore.spec.categories import load_categories
from cpcore.spec.settings import Preset, Settings
from cpcore.spec.stages import stages_for
from cpcore.text.arrays import Floats, weigh


def measure(corpus: Corpus) -> Iterator[Figures]:
    source = MemorySource(corpus.documents["text"].tolist())
    job = Job(source, load_categories(corpus.categories), Settings(seed=corpus.seed))
    given = advance(job, Store(corpus.work_dir), stages_for(Preset.DEFAULT, "bootstrap")[:-1], 1)
    whole, evidence = gather_material(given), given["evidence"].table("evidence")
    parts = given.trimmer.part(corpus.test["text"].tolist())
    own = given.analyser.analyse(parts.own, given.vocabulary)
    counts = parts.counts(own, given.analyser)
    ids = np.array([topic.id for topic in job.taxonomy.topics])

    def accuracy(student: Student) -> float:
        logits = student.logits(
            weigh(counts, student.idf),
            lambda rows: encoder().encode_documents(parts.for_encoder(rows)),
        )
        return corpus.accuracy(ids[logits[:, :-1].argmax(axis=1)])

    def taught(material: Material) -> float:
        return accuracy(from_teacher(material, teach(material, corpus.seed), corpus.seed))

    def scored(weights: Floats) -> Floats:
        table = evidence.drop_columns("weight").append_column("weight", pa.array(weights))
        return category_scores(table, whole.taught, whole.categories)

    rules = evidence["rule"].to_numpy()
    of_names = evidence["weight"].to_numpy() * given.context.is_name[rules]
    unjudged = given.context.rules["share"].to_numpy()[rules]
    no_rules = replace(whole, rules=whole.names, validated=scored(of_names))
    yield {
        "Everything": taught(whole),
        "Without WordNet's rules": taught(no_rules),
        "Without the context classifiers": taught(replace(whole, validated=scored(unjudged))),
        "Without either": taught(replace(no_rules, validated=0 * whole.validated)),
        "Without self-training": accuracy(from_names(whole)),
        "Without the encoder": taught(replace(whole, embeddings=None)),
    }


if __name__ == "__main__":
    report(__doc__, measure)
