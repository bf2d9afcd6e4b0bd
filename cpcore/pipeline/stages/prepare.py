"""The stages that turn the input into terms, an index and vectors."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcore.context.bm25 import EmbeddedEngine
from cpcore.context.server_engine import ServerEngine
from cpcore.io.documents import FileSource, checked_batches
from cpcore.io.sample import sample_texts
from cpcore.neural.encoder import load_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Preset
from cpcore.text.arrays import rows_to_arrow
from cpcore.text.languages import ENGLISH
from cpcore.text.recognition import foreign_texts
from cpcore.text.trimming import Parts, Trimmer
from cpcore.text.vocabulary import Vocabulary

_ENCODE_BATCH = 1_024


def ingest(artifacts: Artifacts, _shard: Shard) -> Output:
    source = artifacts.job.documents
    yield from (("documents", batch) for batch in checked_batches(source))
    notes = [source.account.note(source.text_columns)] if isinstance(source, FileSource) else []
    yield "notes", pa.table({"note": pa.array(notes, pa.string())})


def sample(artifacts: Artifacts, _shard: Shard) -> Output:
    batches = (batch["text"].to_pylist() for batch in artifacts["ingest"].batches("documents"))
    texts = sample_texts(batches, artifacts.settings.limits, artifacts.settings.seed)
    if not texts:
        raise InputError("Every document is empty. Check the input, and --text-column.")
    shown = [each.text for each in artifacts.job.supervision]
    if repeated := set(shown):
        texts = shown + [text for text in texts if text.strip() not in repeated]
    if artifacts.settings.trims:
        trimmer = Trimmer.learn(texts)
        yield "boilerplate", trimmer.to_table()
        parts = trimmer.part(texts)
    else:
        parts = Parts.whole(texts)
    kept = pc.utf8_length(parts.own).to_numpy() > 0
    foreign = np.zeros(len(kept), bool)
    if artifacts.settings.assumes_english and artifacts.analyser.language == ENGLISH:
        foreign = foreign_texts(parts.own.to_pylist())
    kept &= ~foreign
    kept[: len(shown)] = True  # The harvest finds each example by its number.
    if not kept.any():
        raise InputError("No document has any words to learn from. Check --text-column.")
    yield "left_out", pa.table({"foreign": [int((foreign & ~kept).sum())]})
    yield "texts", parts.to_table().filter(kept)


def analyse(artifacts: Artifacts, _shard: Shard) -> Output:
    return artifacts.analyser.analyse(artifacts.texts).to_tables().items()


def index(artifacts: Artifacts, _shard: Shard) -> Output:
    if artifacts.job.engine:
        ServerEngine.index(artifacts.job.engine, artifacts.server_index, artifacts.analysis())
        return [("server", pa.table({"index": [artifacts.server_index]}))]
    return EmbeddedEngine.index(artifacts.analysis()).to_tables().items()


def vocabulary(artifacts: Artifacts, _shard: Shard) -> Output:
    """The corpus's common terms, and the categories' own even where the corpus lacks them."""
    terms = set(artifacts.analysis().common_terms(artifacts.settings.limits.terms))
    if artifacts.few_texts:
        terms.update(
            artifacts.analyser.analyse(
                [each.text for each in artifacts.job.examples]
            ).vocabulary.terms
        )
    for hypothesis in artifacts.hypotheses:
        terms.update(
            hypothesis.parent,
            hypothesis.description,
            (rule.term for rule in hypothesis.rules),
            *hypothesis.include,
            *hypothesis.exclude,
        )
    yield "terms", Vocabulary(sorted(terms)).to_table()


def encode(artifacts: Artifacts, shard: Shard) -> Output:
    assert artifacts.encoder
    own = shard.span(artifacts.taught(Preset.DEFAULT))
    for start in shard.track(own[::_ENCODE_BATCH]):
        texts = artifacts.parts.for_encoder(np.arange(start, min(start + _ENCODE_BATCH, own.stop)))
        vectors = load_encoder(artifacts.encoder).encode_documents(texts)
        yield "vectors", pa.table({"vector": rows_to_arrow(vectors)})
