"""Train C_h and C_r: linear SVMs on the harvested examples."""

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.svm import LinearSVC

from cpcore.context.classifiers import CLASSIFIERS
from cpcore.context.features import extract_features
from cpcore.spec.paper import PaperSettings
from cpcore.text.analysis import Analysis

# A full intercept fits the examples' length, and would outweigh a short text's few words.
_INTERCEPT_SCALING = 0.5


def train_classifiers(examples: pa.Table, corpus: Analysis, settings: PaperSettings) -> pa.Table:
    """One row of `CLASSIFIERS` for each row of `EXAMPLES`."""
    documents, terms = (
        examples[name].combine_chunks().flatten().to_numpy() for name in ("documents", "terms")
    )
    features = extract_features(corpus, documents, terms, settings)
    rows = examples.drop_columns(["documents", "terms"]).to_pylist()
    start = 0
    for row in rows:
        positive = row.pop("positive")
        wide = features.rows(slice(start, start := start + len(positive)))
        # The solver's cost grows with the width, and most columns are empty.
        used, columns = np.unique(wide.indices, return_inverse=True)
        # Search put an ambiguous seed in every positive. As a feature it would pass any sense.
        visible = ~np.isin(used % len(corpus.vocabulary), row.pop("ambiguous"))
        narrow = sparse.csr_array(
            (wide.data * visible[columns], columns.astype(np.int32), wide.indptr)
        )
        svm = LinearSVC(
            C=settings.svm_cost,
            class_weight="balanced",
            intercept_scaling=_INTERCEPT_SCALING,
            dual=False,  # The primal solver draws no random numbers.
            tol=1e-3,
        ).fit(narrow, positive)
        row.update(intercept=svm.intercept_[0], columns=used[visible], values=svm.coef_[0][visible])
    return pa.Table.from_pylist(rows, CLASSIFIERS)
