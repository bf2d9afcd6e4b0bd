"""C_h(r): how often a rule's term is used in its category's sense in this corpus (section 5.2)."""

from collections.abc import Sequence

import numpy as np

from cpcore.context.classifiers import Classifiers
from cpcore.context.features import extract_features
from cpcore.context.plans import CATEGORY_CLASSIFIER
from cpcore.lexicon.records import NAME, Rule
from cpcore.spec.hashing import stable_hash
from cpcore.spec.settings import PaperSettings
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Floats

UNKNOWN_PRIOR = 0.5
_FEWEST_USES = 2


def estimate_priors(
    rules: Sequence[Rule],
    classifiers: Classifiers,
    corpus: Analysis,
    settings: PaperSettings,
    seed: int,
) -> Floats:
    """The smoothed share of sampled uses that C_h accepts. A name's prior is 1."""
    priors = np.array([1 if rule.kind == NAME else UNKNOWN_PRIOR for rule in rules], np.float32)
    terms = corpus.vocabulary.numbers(rule.term for rule in rules)
    judges = classifiers.numbers((rule.category, CATEGORY_CLASSIFIER) for rule in rules)
    judged = np.flatnonzero(
        (priors < 1) & (judges >= 0) & (corpus.document_frequency[terms] >= _FEWEST_USES)
    )
    if not len(judged):
        return priors
    samples = []
    for number in judged.tolist():
        start, stop = corpus.postings.indptr[terms[number] : terms[number] + 2]
        uses = corpus.postings.indices[start:stop]
        rule = rules[number]
        random = np.random.default_rng(stable_hash(seed, "prior", rule.category, rule.term))
        samples.append(random.choice(uses, min(len(uses), settings.prior_sample), replace=False))
    sizes = np.array([len(sample) for sample in samples])
    owner = np.repeat(judged, sizes)
    features = extract_features(corpus, np.concatenate(samples), terms[owner], settings.window)
    accepted = np.bincount(owner, classifiers.margins(features, judges[owner]) > 0)[judged]
    priors[judged] = (accepted + 1) / (sizes + 2)
    return priors
