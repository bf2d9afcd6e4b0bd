"""The stage that mines rules from the corpus, and gives each a classifier and a prior."""

from cpcore.context.classifiers import CLASSIFIERS
from cpcore.context.harvest import harvest_examples
from cpcore.context.mining import mine_rules, sure_documents
from cpcore.context.plans import Plan
from cpcore.context.priors import RULES, rules_with_priors
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output


def mine(artifacts: Artifacts, _shard: Shard) -> Output:
    if not (count := artifacts.settings.mined_rules) or artifacts.few_texts:
        return [("rules", RULES.empty_table()), ("classifiers", CLASSIFIERS.empty_table())]
    from cpcore.context.training import train_classifiers  # Most fits mine nothing.

    corpus, context = artifacts.corpus, artifacts.context_of()
    paper, seed = artifacts.settings.paper, artifacts.settings.seed
    categories = [hypothesis.category for hypothesis in artifacts.hypotheses]
    sure = sure_documents(context.evidence(corpus), len(corpus), categories)
    rules = mine_rules(artifacts.hypotheses, sure, corpus, count)
    plans = [Plan(rule.category, rule.term, (), (), (rule.term,)) for rule in rules]
    examples = harvest_examples(plans, None, corpus, paper, seed, sure)
    return [
        ("rules", rules_with_priors(rules, context.classifiers, corpus, paper, seed)),
        ("classifiers", train_classifiers(examples, corpus, paper)),
    ]
