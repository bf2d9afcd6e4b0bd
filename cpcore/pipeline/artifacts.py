"""A job's finished artifacts, read back as the objects that the algorithms take."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.bm25 import EmbeddedEngine
from cpcore.context.cues import Cues
from cpcore.context.evidence import ContextModel
from cpcore.context.query import Engine
from cpcore.context.server_engine import ServerEngine
from cpcore.io.sample import leading_within
from cpcore.lexicon.records import Hypothesis
from cpcore.model.fitted import Model
from cpcore.neural.encoder import load_encoder
from cpcore.neural.files import MULTILINGUAL, NetworkSpec, find_encoder
from cpcore.neural.passages import characters_read
from cpcore.pipeline.job import Job
from cpcore.pipeline.store import Artifact
from cpcore.spec.hashing import stable_hash
from cpcore.spec.settings import Preset, fewest_texts
from cpcore.text.analyser import Analyser
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Floats, rows_from_arrow
from cpcore.text.languages import ENGLISH
from cpcore.text.trimming import Parts, Trimmer
from cpcore.text.vocabulary import Vocabulary


class Artifacts:
    """Each object is read once, so stages that run in one process share it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.settings = job.settings
        self.finished: dict[str, Artifact] = {}

    def __getitem__(self, stage: str) -> Artifact:
        return self.finished[stage]

    def forget(self, *names: str) -> None:
        """Free these objects' memory. Each is read again if it is asked for."""
        for name in names:
            vars(self).pop(name, None)

    @cached_property
    def analyser(self) -> Analyser:
        return Analyser.from_tables(self["analyser"].tables())

    @cached_property
    def encoder(self) -> NetworkSpec | None:
        if self.settings.preset is not Preset.DEFAULT:
            return None
        return self.job.encoder or find_encoder(None, self.analyser.language)

    @property
    def reads_any_language(self) -> bool:
        return bool(self.settings.encoder) or self.encoder == MULTILINGUAL

    @property
    def has_judge(self) -> bool:
        """It reads only English."""
        return self.settings.preset is Preset.DEFAULT and self.analyser.language == ENGLISH

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        return list(map(Hypothesis.from_row, self["rules"].table("hypotheses").to_pylist()))

    @cached_property
    def cues(self) -> Cues:
        return Cues.of(self.hypotheses)

    @cached_property
    def trimmer(self) -> Trimmer:
        return Trimmer.from_table(self["sample"].table("boilerplate"))

    @cached_property
    def parts(self) -> Parts:
        return Parts.from_table(self["sample"].table("texts"))

    @cached_property
    def texts(self) -> list[str]:
        return list(self.parts.own.to_pylist())

    @property
    def few_texts(self) -> bool:
        return len(self.texts) < fewest_texts(len(self.job.taxonomy.topics))

    def taught(self, preset: Preset) -> int:
        """How many of the sample's first texts the teacher labels."""
        limits = self.settings.limits
        if preset is Preset.LEXICAL:
            return min(len(self.texts), limits.teacher_documents)
        lengths = [characters_read(len(text)) for text in self.texts]
        return leading_within(lengths, limits.teacher_documents, limits.teacher_characters)

    def analysis(self) -> Analysis:
        """The sample with all of its terms. Not kept: most stages need only `corpus`."""
        return Analysis.from_tables(self["analyse"].tables())

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.from_table(self["vocabulary"].table("terms"))

    @cached_property
    def corpus(self) -> Analysis:
        return self.analysis().restrict(self.vocabulary)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """The sample's terms, with those of its quotations."""
        return self.parts.counts(self.corpus, self.analyser)

    @cached_property
    def engine(self) -> Engine:
        if self.job.engine:
            return ServerEngine.index(self.job.engine, self.server_index, self.analysis())
        return EmbeddedEngine.from_tables(self["index"].tables())

    @property
    def server_index(self) -> str:
        """Named for the work folder too, so no other job deletes it."""
        analysed = self["analyse"]
        return f"cpcore-terms-{stable_hash(analysed.folder.url, analysed.digest):016x}"

    def classifiers(self, *stages: str) -> pa.Table:
        table = pa.concat_tables(self[stage].table("classifiers") for stage in stages)
        return table.sort_by([("category", "ascending"), ("rule", "ascending")])

    @cached_property
    def context(self) -> ContextModel:
        return self.context_of("mine")

    def context_of(self, *more: str) -> ContextModel:
        """The listed rules, and those of any stages that add more."""
        return ContextModel(
            [topic.id for topic in self.job.taxonomy.topics],
            pa.concat_tables(self[stage].table("rules") for stage in ("priors", *more)),
            self.classifiers("train_categories", "train_rules", *more),
            self.vocabulary,
            self.settings.paper,
            self.few_texts,
        )

    @cached_property
    def vectors(self) -> Floats:
        return rows_from_arrow(self["encode"].table("vectors")["vector"])

    @cached_property
    def name_vectors(self) -> Floats:
        assert self.encoder
        wordings = [hypothesis.wordings for hypothesis in self.hypotheses]
        return load_encoder(self.encoder).encode_groups(wordings)

    @cached_property
    def encoded(self) -> dict[str, Floats]:
        """The fit's vectors, by what the encoder read."""
        if self.settings.preset is not Preset.DEFAULT:
            return {}
        texts = self.parts.for_encoder(np.arange(len(self.vectors)))
        return dict(zip(texts, self.vectors, strict=True))

    def predicted(self) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Each batch of documents, with its predictions."""
        documents = self["ingest"].batches("documents")
        return zip(documents, self["predict"].batches("predictions"), strict=True)

    @cached_property
    def model(self) -> Model:
        # It has its own copy of the classifiers, and no later stage needs the analysed sample.
        self.forget("context", "corpus", "counts", "engine")
        return Model.from_tables(self["model"].tables())
