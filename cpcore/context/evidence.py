"""The evidence table, and the document-category score that follows from it (section 6)."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.classifiers import Classifiers
from cpcore.context.features import extract_features
from cpcore.lexicon.records import NAME
from cpcore.spec.paper import PaperSettings
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, count_pairs, members_of, spans
from cpcore.text.vocabulary import Vocabulary

Score: TypeAlias = Literal["c_h_t", "c_r_t", "c_h_r"]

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
        settings: PaperSettings,
        few_texts: bool,
    ) -> None:
        """The tables are of `RULES` and `CLASSIFIERS`."""
        self.rules = rules
        self.classifiers = Classifiers(classifiers, len(vocabulary))
        self._settings, self._size = settings, len(categories)
        # In a large corpus, a term with too few examples is rare or misused, and is blocked.
        self._unjudged = _BENEFIT_OF_DOUBT if few_texts else 0
        owners, terms = rules["category"].to_pylist(), rules["term"].to_pylist()
        self.rule_categories = Vocabulary(list(categories)).numbers(owners)
        self.rule_terms = vocabulary.numbers(terms)
        self.is_name = np.asarray(rules["kind"].to_numpy() == NAME)
        self.priors = rules["prior"].to_numpy()
        self._shares = rules["share"].to_numpy()
        self.rule_weights = self.priors * self._shares
        self._category_judges = self.classifiers.of_categories(owners, rules["part"].to_pylist())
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
        features = extract_features(corpus, documents, self.rule_terms[rules], self._settings)
        by_category = self.classifiers.margins(features, self._category_judges[rules])
        by_rule = self.classifiers.margins(features, self._rule_judges[rules])
        table = pa.table(
            {
                "document": documents,
                "category": self.rule_categories[rules],
                "rule": rules,
                "c_h_t": pa.array(by_category, from_pandas=True),
                "c_r_t": pa.array(by_rule, from_pandas=True),
                "c_h_r": self.priors[rules],
            }
        )
        return table.append_column("weight", pa.array(self.weigh(table, corpus)))

    def weigh(self, evidence: pa.Table, corpus: Analysis, without: Score | None = None) -> Floats:
        """Each match's part of the score. Where one is left out, the others stand for it."""
        rules = evidence["rule"].to_numpy()
        margins = [evidence[name].to_numpy() for name in ("c_h_t", "c_r_t")]
        # fmax also turns a missing classifier's NaN into the paper's score of 0.
        by_category, by_rule = np.fmax(margins, 0)
        if without == "c_h_t":
            by_category = np.where(self.is_name[rules], 1, by_rule)
        by_rule = np.where(self.is_name[rules] | (without == "c_r_t"), by_category, by_rule)
        priors = np.ones_like(self.priors) if without == "c_h_r" else self.priors
        validity = (by_category + by_rule) / 2
        if self._settings.combine == "filter":
            validity *= (by_category > 0) & (by_rule > 0) & (priors[rules] >= 0.5)
        if self._unjudged:
            validity[np.isnan(margins).all(axis=0)] = self._unjudged
        weights = validity * (priors * self._shares)[rules]
        if self._settings.similarity == "cosine":
            weights /= self.norms(evidence, corpus, priors)
        return np.asarray(weights, np.float32)

    def norms(self, evidence: pa.Table, corpus: Analysis, priors: Floats) -> Floats:
        """For each match: the length of its document's term vector, times its category's."""
        entries = priors * self._shares * (self.rules["documents"].to_numpy() > 0)
        of_category = np.bincount(self.rule_categories, entries**2, self._size)
        of_document = np.diff(corpus.content.indptr)
        documents, categories = (evidence[name].to_numpy() for name in ("document", "category"))
        return np.asarray(np.sqrt(np.maximum(of_document[documents] * of_category[categories], 1)))

    def misused(self, evidence: pa.Table, documents: int) -> sparse.csr_array:
        """Documents by terms: 1 for each rejected match in a document with no accepted one."""
        owners, rules = evidence["document"].to_numpy(), evidence["rule"].to_numpy()
        unsupported = np.bincount(owners, evidence["weight"].to_numpy(), documents) == 0
        judged = evidence["c_h_t"].is_valid().to_numpy(zero_copy_only=False)
        # One word of a longer name is often rejected only because the others are missing.
        kept = unsupported[owners] & judged & (self._shares[rules] == 1)
        shape = (documents, self._rules_of_term.shape[0])
        return count_pairs(owners[kept], self.rule_terms[rules[kept]], shape)

    def named(self, evidence: pa.Table, documents: int) -> Flags:
        """Documents by categories: the accepted matches add up to the whole of a name."""
        accepted = self.rule_weights[evidence["rule"].to_numpy()] * (
            evidence["weight"].to_numpy() > 0
        )
        return category_scores(evidence, documents, self._size, accepted) >= _WHOLE_NAME

    def _matches(self, corpus: Analysis) -> tuple[Integers, Integers]:
        present, starts = corpus.counts.tocoo(), self._rules_of_term.indptr
        counts = np.diff(starts)[present.col]
        rules = self._rules_of_term.indices[spans(starts[present.col], counts)]
        return np.repeat(present.row, counts), rules


def category_scores(
    evidence: pa.Table, documents: int, categories: int, weights: Floats | None = None
) -> Floats:
    """The dot product of each document's and each category's reweighted term vectors."""
    weights = evidence["weight"].to_numpy() if weights is None else weights
    cells = (
        evidence["document"].to_numpy().astype(np.int64) * categories
        + evidence["category"].to_numpy()
    )
    totals = np.bincount(cells, weights, documents * categories)
    return totals.reshape(documents, categories).astype(np.float32)
