"""The evidence table, and the document-category score that follows from it (section 6)."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.classifiers import Classifiers
from cpcore.context.features import extract_features
from cpcore.context.plans import CATEGORY_CLASSIFIER
from cpcore.lexicon.records import NAME
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, count_pairs, members_of, spans
from cpcore.text.vocabulary import Vocabulary

_BENEFIT_OF_DOUBT = 0.1
_WHOLE_NAME = 0.9


class ContextModel:
    """Finds rule matches, and judges each one's context."""

    def __init__(
        self,
        categories: Sequence[str],
        rules: pa.Table,
        classifiers: pa.Table,
        vocabulary: Vocabulary,
        window: int,
        few_texts: bool,
    ) -> None:
        """`rules` has the fields of `Rule`, and `prior`."""
        self.rules = rules
        self.classifiers = Classifiers(classifiers, len(vocabulary))
        self._window, self._size = window, len(categories)
        # In a large corpus, a term with too few examples is rare or misused, and is blocked.
        self._unjudged = _BENEFIT_OF_DOUBT if few_texts else 0
        owners, terms = rules["category"].to_pylist(), rules["term"].to_pylist()
        self.rule_categories = Vocabulary(list(categories)).numbers(owners)
        self.rule_terms = vocabulary.numbers(terms)
        self.is_name = np.asarray(rules["kind"].to_numpy() == NAME)
        self.priors = rules["prior"].to_numpy()
        self.rule_weights = self.priors * rules["share"].to_numpy()
        self._is_whole = rules["share"].to_numpy() == 1
        self._category_judges = self.classifiers.numbers((c, CATEGORY_CLASSIFIER) for c in owners)
        self._rule_judges = self.classifiers.numbers(zip(owners, terms, strict=True))
        self._rules_of_term = members_of(self.rule_terms, len(vocabulary))

    def evidence(
        self, corpus: Analysis, wanted: Callable[[Integers, Integers], Flags] | None = None
    ) -> pa.Table:
        """One row for each match of a rule in a document that `wanted(document, category)` passes.

        `c_h_t` and `c_r_t` are raw margins, null where there is no classifier. `weight` is the
        match's part of the score, and is 0 for a rejected match.
        """
        documents, rules = self._matches(corpus)
        if wanted:
            kept = wanted(documents, self.rule_categories[rules])
            documents, rules = documents[kept], rules[kept]
        features = extract_features(corpus, documents, self.rule_terms[rules], self._window)
        by_category = self.classifiers.margins(features, self._category_judges[rules])
        by_rule = self.classifiers.margins(features, self._rule_judges[rules])
        # fmax also turns a missing classifier's NaN into the paper's score of 0.
        direct = np.fmax(by_category, 0)
        validity = np.where(self.is_name[rules], direct, (direct + np.fmax(by_rule, 0)) / 2)
        validity[np.isnan(by_category) & np.isnan(by_rule)] = self._unjudged
        return pa.table(
            {
                "document": documents,
                "category": self.rule_categories[rules],
                "rule": rules,
                "c_h_t": pa.array(by_category, from_pandas=True),
                "c_r_t": pa.array(by_rule, from_pandas=True),
                "c_h_r": self.priors[rules],
                "weight": (validity * self.rule_weights[rules]).astype(np.float32),
            }
        )

    def misused(self, evidence: pa.Table, documents: int) -> sparse.csr_array:
        """Documents by terms: 1 for each rejected match in a document with no accepted one."""
        owners, rules = evidence["document"].to_numpy(), evidence["rule"].to_numpy()
        unsupported = np.bincount(owners, evidence["weight"].to_numpy(), documents) == 0
        judged = evidence["c_h_t"].is_valid().to_numpy(zero_copy_only=False)
        # One word of a longer name is often rejected for want of the others, not for its sense.
        kept = unsupported[owners] & judged & self._is_whole[rules]
        shape = (documents, self._rules_of_term.shape[0])
        return count_pairs(owners[kept], self.rule_terms[rules[kept]], shape)

    def named(self, evidence: pa.Table, documents: int) -> Flags:
        """Documents by categories: the accepted matches add up to the whole of a name."""
        accepted = self.rule_weights[evidence["rule"].to_numpy()] * (
            evidence["weight"].to_numpy() > 0
        )
        return _sum_by_category(evidence, accepted, documents, self._size) >= _WHOLE_NAME

    def _matches(self, corpus: Analysis) -> tuple[Integers, Integers]:
        present, starts = corpus.counts.tocoo(), self._rules_of_term.indptr
        counts = np.diff(starts)[present.col]
        rules = self._rules_of_term.indices[spans(starts[present.col], counts)]
        return np.repeat(present.row, counts), rules


def category_scores(evidence: pa.Table, documents: int, categories: int) -> Floats:
    """The dot product of each document's and each category's reweighted term vectors."""
    return _sum_by_category(evidence, evidence["weight"].to_numpy(), documents, categories)


def _sum_by_category(
    evidence: pa.Table, weights: Floats, documents: int, categories: int
) -> Floats:
    cells = (
        evidence["document"].to_numpy().astype(np.int64) * categories
        + evidence["category"].to_numpy()
    )
    totals = np.bincount(cells, weights, documents * categories)
    return totals.reshape(documents, categories).astype(np.float32)
