"""The stages that turn the input into terms, rules and an index."""

from dataclasses import asdict

import pyarrow as pa

from cpcore.corpus.documents import checked_batches
from cpcore.corpus.sample import sample_texts
from cpcore.lexicon.relations import Thesaurus
from cpcore.lexicon.rules import build_hypotheses
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.search.bm25 import EmbeddedEngine
from cpcore.search.server_engine import ServerEngine
from cpcore.spec.errors import InputError
from cpcore.text.english import english_analyser
from cpcore.text.vocabulary import Vocabulary
from cpcore.wordnet import load_wordnet


def ingest(given: Artifacts, _shard: Shard) -> Output:
    return (("documents", batch) for batch in checked_batches(given.job.documents))


def analyser(given: Artifacts, _shard: Shard) -> Output:
    return english_analyser(load_wordnet(given.settings.wordnet)).to_tables().items()


def rules(given: Artifacts, _shard: Shard) -> Output:
    thesaurus = Thesaurus(load_wordnet(given.settings.wordnet), given.analyser)
    hypotheses = build_hypotheses(
        given.job.categories, thesaurus, given.settings.paper.hyponym_depth
    )
    yield "hypotheses", pa.Table.from_pylist(list(map(asdict, hypotheses)))


def sample(given: Artifacts, _shard: Shard) -> Output:
    batches = (batch["text"].to_pylist() for batch in given["ingest"].batches("documents"))
    texts = sample_texts(batches, given.settings.limits, given.settings.seed)
    if not texts:
        raise InputError("Every document is empty. Check the input, and --text-column.")
    yield "texts", pa.table({"text": texts})


def analyse(given: Artifacts, _shard: Shard) -> Output:
    return given.analyser.analyse(given.texts).to_tables().items()


def index(given: Artifacts, _shard: Shard) -> Output:
    if given.job.engine:
        ServerEngine.index(given.job.engine, given.server_index, given.analysis())
        return [("server", pa.table({"index": [given.server_index]}))]
    return EmbeddedEngine.index(given.analysis()).to_tables().items()


def vocabulary(given: Artifacts, _shard: Shard) -> Output:
    """The corpus's common terms, and the categories' own even where the corpus lacks them."""
    terms = set(given.analysis().common_terms(given.settings.limits.terms))
    for hypothesis in given.hypotheses:
        terms.update(
            hypothesis.parent, hypothesis.description, (rule.term for rule in hypothesis.rules)
        )
    yield "terms", Vocabulary(sorted(terms)).to_table()
