"""Rules from the corpus: terms that mark out the documents which the other rules are sure of."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.labelled import Labelled
from cpcore.lexicon.records import CORPUS, Hypothesis, Rule
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import members_of
from cpcore.text.terms import lemma_of

MINED = "mined"
_MOST_RULES = 1_500  # in all, since each costs a classifier
_LEAD = 0.8  # a sure document's top category has this much of its scores
_SUREST = 0.7  # of each category's such documents
_PRECISION = 0.6
_FEWEST_DOCUMENTS = 5


def sure_documents(evidence: pa.Table, documents: int, categories: Sequence[str]) -> Labelled:
    cells = (evidence["document"].to_numpy(), evidence["category"].to_numpy())
    scores = sparse.csr_array((evidence["weight"].to_numpy(), cells), (documents, len(categories)))
    top, best = scores.max(axis=1).toarray(), scores.argmax(axis=1)
    clear = (top > 0) & (top >= _LEAD * scores.sum(axis=1))
    members = {}
    for number, category in enumerate(categories):
        own = np.flatnonzero(clear & (best == number))
        members[category] = own[np.argsort(-top[own], kind="stable")][: round(_SUREST * len(own))]
    return Labelled(np.sort(np.concatenate(list(members.values()))), members)


def mine_rules(
    hypotheses: Sequence[Hypothesis], sure: Labelled, corpus: Analysis, count: int
) -> list[Rule]:
    """Up to `count` for each category. A term that is a rule of any category is left to it."""
    owners = np.full(len(corpus), len(hypotheses))
    for number, hypothesis in enumerate(hypotheses):
        owners[sure.members[hypothesis.category]] = number
    counts = (members_of(owners, len(hypotheses) + 1) @ corpus.content)[:-1]
    sizes, totals = np.bincount(owners), counts.sum(axis=0)
    taken = {rule.term for hypothesis in hypotheses for rule in hypothesis.rules}
    count = min(count, max(_MOST_RULES // len(hypotheses), 1))
    rules = []
    for number, hypothesis in enumerate(hypotheses):
        cells = slice(*counts.indptr[number : number + 2])
        terms, inside = counts.indices[cells], counts.data[cells]
        # Also compare with the whole corpus, or a large category would get its common words.
        lift = inside / sizes[number] / (corpus.document_frequency[terms] / len(corpus))
        precision = inside / (totals[terms] + 1)
        fit = (inside >= _FEWEST_DOCUMENTS) & (precision >= _PRECISION) & (lift > 1.5)
        ranked = terms[fit][np.lexsort((terms[fit], -(inside * np.log(lift))[fit]))]
        barred = taken.union(phrase[0] for phrase in hypothesis.exclude if len(phrase) == 1)
        found = [corpus.vocabulary.terms[term] for term in ranked.tolist()]
        found = [term for term in found if term not in barred and _is_telling(lemma_of(term))]
        rules += [Rule(hypothesis.category, term, MINED, source=CORPUS) for term in found[:count]]
    return rules


def _is_telling(lemma: str) -> bool:
    return len(lemma) > 1 and not lemma[0].isdigit()
