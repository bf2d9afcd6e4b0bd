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


def rules(given: Artifacts, _shard: Shard) -> Output:
    thesaurus = Thesaurus(load_wordnet(given.settings.wordnet), given.analyser)
    topics = spell_out(given.job.taxonomy, given.texts, thesaurus)
    seen = Vocabulary.from_table(given["analyse"].table("terms"))
    listed = analyse_rules(given.job.rules, given.analyser, seen)
    hypotheses = build_hypotheses(topics, thesaurus, given.settings.paper.hyponym_depth, listed)
    yield "hypotheses", pa.Table.from_pylist(list(map(asdict, hypotheses)))


def queries(given: Artifacts, shard: Shard) -> Output:
    thesaurus = Thesaurus(load_wordnet(given.settings.wordnet), given.analyser)
    seen = Vocabulary(list(compress(given.vocabulary.terms, given.corpus.document_frequency)))
    planner = Planner(thesaurus, seen, given.settings.paper)
    plans = [asdict(plan) for each in shard.track(given.hypotheses) for plan in planner.plans(each)]
    yield "plans", pa.Table.from_pylist(plans)
