"""C_h(r): how often a rule's term is used in its category's sense in this corpus (section 5.2)."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cpcore.context.classifiers import Classifiers
from cpcore.context.features import extract_features
from cpcore.lexicon.records import NAME, Rule
from cpcore.spec.hashing import stable_hash
from cpcore.spec.paper import PaperSettings
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Floats

RULES = pa.schema(
    {
        **dict.fromkeys(("category", "term", "kind", "sense", "target", "source"), pa.string()),
        "part": pa.string(),
        "share": pa.float64(),
        "documents": pa.int64(),  # of the fit, that hold the term
        "prior": pa.float32(),
    }
)
UNKNOWN_PRIOR = 0.5
FEWEST_USES = 2


def rules_with_priors(
    rules: Sequence[Rule],
    classifiers: Classifiers,
    corpus: Analysis,
    settings: PaperSettings,
    seed: int,
) -> pa.Table:
    """The rows of `RULES`."""
    columns = {name: [getattr(rule, name) for rule in rules] for name in RULES.names[:-2]}
    uses = corpus.document_frequency[corpus.vocabulary.numbers(columns["term"])]
    priors = estimate_priors(rules, classifiers, corpus, settings, seed)
    return pa.table({**columns, "documents": uses, "prior": priors}, RULES)


def estimate_priors(
    rules: Sequence[Rule],
    classifiers: Classifiers,
    corpus: Analysis,
    settings: PaperSettings,
    seed: int,
) -> Floats:
    """The share of sampled uses that C_h accepts. A name's prior is 1."""
    priors = np.array([1 if rule.kind == NAME else UNKNOWN_PRIOR for rule in rules], np.float32)
    terms = corpus.vocabulary.numbers(rule.term for rule in rules)
    judges = classifiers.of_categories([r.category for r in rules], [r.part for r in rules])
    judged = np.flatnonzero(
        (priors < 1) & (judges >= 0) & (corpus.document_frequency[terms] >= FEWEST_USES)
    )
    if not len(judged):
        return priors
    samples = []
    for number in judged.tolist():
        rule, uses = rules[number], corpus.holding(terms[number])
        random = np.random.default_rng(stable_hash(seed, "prior", rule.category, rule.term))
        samples.append(random.choice(uses, min(len(uses), settings.prior_sample), replace=False))
    sizes = np.array([len(sample) for sample in samples])
    owner = np.repeat(judged, sizes)
    features = extract_features(corpus, np.concatenate(samples), terms[owner], settings)
    accepted = np.bincount(owner, classifiers.margins(features, judges[owner]) > 0)[judged]
    priors[judged] = (accepted + 1) / (sizes + 2) if settings.smooth_priors else accepted / sizes
    return priors
