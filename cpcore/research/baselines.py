"""The two baselines of Barak et al. (2009), as Mirkin et al. describe them (section 7.3)."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.context.evidence import ContextModel, category_scores
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Floats, count_pairs, unit_rows, weigh
from cpcore.text.lsa import lsa_projection


def no_context(evidence: pa.Table, context: ContextModel, test: Analysis, size: int) -> Floats:
    """The cosine of the document's and the category's vectors of ones."""
    norms = context.norms(evidence, test, np.ones_like(context.priors))
    return category_scores(evidence, len(test), size, 1 / norms)


class Lsa:
    def __init__(self, train: Analysis, dimensions: int, seed: int) -> None:
        frequency = np.maximum(train.document_frequency, 1)
        self._idf = (np.log(len(train) / frequency) * train.vocabulary.is_content).astype("f4")
        tfidf = weigh(train.counts, self._idf)
        self._terms = lsa_projection(tfidf, dimensions, seed)

    def cosines(self, test: Analysis, context: ContextModel, size: int, dimensions: int) -> Floats:
        """Between the mean of a document's term vectors and the mean of a category's names'."""
        named = (context.rule_categories[context.is_name], context.rule_terms[context.is_name])

        def means(counts: sparse.csr_array) -> Floats:
            return unit_rows(weigh(counts, self._idf) @ self._terms[:, :dimensions])

        return means(test.counts) @ means(count_pairs(*named, (size, len(self._terms)))).T
