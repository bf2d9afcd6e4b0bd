"""The stage that settles the language. It needs WordNet only where the cache is cold."""

from dataclasses import replace

from cpcore.io.sample import sample_texts
from cpcore.neural.files import JUDGE, download, find_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.spec.settings import Preset
from cpcore.text.analysers import analyser_for
from cpcore.text.languages import ENGLISH
from cpcore.text.markup import without_markup
from cpcore.text.recognition import main_language

_TEXTS = 1_000


def analyser(artifacts: Artifacts, _shard: Shard) -> Output:
    settings = artifacts.settings
    plain = analyser_for(settings.language or _recognised(artifacts), settings.wordnet)
    if settings.preset is Preset.DEFAULT:
        # A failed download should cost no work.
        download(find_encoder(settings.encoder, plain.language))
        if plain.language == ENGLISH:
            download(JUDGE)
    return plain.with_phrases(rule.words for rule in artifacts.job.rules).to_tables().items()


def _recognised(artifacts: Artifacts) -> str:
    batches = (batch["text"].to_pylist() for batch in artifacts["ingest"].batches("documents"))
    texts = sample_texts(batches, replace(artifacts.settings.limits, documents=_TEXTS), seed=0)
    return main_language(without_markup(texts).to_pylist())
