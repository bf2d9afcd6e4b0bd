"""The stage that makes the analyser. It needs WordNet only where the cache is cold."""

from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.text.analysers import analyser_for


def analyser(given: Artifacts, _shard: Shard) -> Output:
    plain = analyser_for(given.settings.language, given.settings.wordnet)
    return plain.with_phrases(rule.words for rule in given.job.rules).to_tables().items()
