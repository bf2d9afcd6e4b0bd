"""The stages that load WordNet."""

from dataclasses import asdict
from itertools import compress

import pyarrow as pa

from cpcore.context.queries import Planner
from cpcore.lexicon.relations import Thesaurus
from cpcore.lexicon.rule_files import analyse_rules
from cpcore.lexicon.rules import build_hypotheses
from cpcore.lexicon.spelling import spell_out
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.text.vocabulary import Vocabulary
from cpcore.text.wordnet import load_wordnet


def rules(artifacts: Artifacts, _shard: Shard) -> Output:
    thesaurus = Thesaurus(load_wordnet(artifacts.settings.wordnet), artifacts.analyser)
    topics = spell_out(artifacts.job.taxonomy, artifacts.texts, thesaurus)
    seen = Vocabulary.from_table(artifacts["analyse"].table("terms"))
    listed = analyse_rules(artifacts.job.rules, artifacts.analyser, seen)
    hypotheses = build_hypotheses(topics, thesaurus, artifacts.settings.paper.hyponym_depth, listed)
    yield "hypotheses", pa.Table.from_pylist(list(map(asdict, hypotheses)))


def queries(artifacts: Artifacts, shard: Shard) -> Output:
    thesaurus = Thesaurus(load_wordnet(artifacts.settings.wordnet), artifacts.analyser)
    seen = Vocabulary(
        list(compress(artifacts.vocabulary.terms, artifacts.corpus.document_frequency))
    )
    planner = Planner(thesaurus, seen, artifacts.settings.paper)
    plans = [
        asdict(plan) for each in shard.track(artifacts.hypotheses) for plan in planner.plans(each)
    ]
    yield "plans", pa.Table.from_pylist(plans)
