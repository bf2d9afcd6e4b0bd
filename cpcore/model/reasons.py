"""The `evidence` column: for each document, the reasons of the best kind that it has."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from cpcore.corpus.predictions import DECIMALS, EVIDENCE
from cpcore.model.fitted import Model
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, offsets_of
from cpcore.text.terms import spell

_MOST_EVIDENCE = 8


def cue_reasons(model: Model, corpus: Analysis, best: Integers) -> pa.Table:
    documents, cues = model.cues.find(corpus)
    kept = _strongest(
        documents, model.cues.include[cues] * (model.cues.categories[cues] == best[documents]) * 1.0
    )
    phrases = model.cues.table["terms"].take(cues[kept]).to_pylist()
    terms = pa.array((" ".join(map(spell, phrase)) for phrase in phrases), pa.string())
    return _reasons(documents[kept], terms, "include", np.ones(len(kept)))


def rule_reasons(model: Model, matches: pa.Table, labelled: Flags) -> pa.Table:
    """`labelled` is documents by categories."""
    documents, weights = matches["document"].to_numpy(), matches["weight"].to_numpy()
    kept = _strongest(documents, weights * labelled[documents, matches["category"].to_numpy()])
    rules = matches["rule"].to_numpy()[kept]
    terms = model.vocabulary.spelled.take(model.context.rule_terms[rules])
    return _reasons(documents[kept], terms, model.context.rules["kind"].take(rules), weights[kept])


def term_reasons(
    model: Model, term_weights: Floats, features: sparse.csr_array, best: Integers
) -> pa.Table:
    cells = features.tocoo()
    weights = cells.data * term_weights[cells.col, best[cells.row]]
    kept = _strongest(cells.row, weights * model.vocabulary.is_content[cells.col])
    terms = model.vocabulary.spelled.take(cells.col[kept])
    return _reasons(cells.row[kept], terms, "term", weights[kept])


def whole_text_reasons(kind: str, documents: Flags, weights: Floats) -> pa.Table:
    rows = np.flatnonzero(documents)
    return _reasons(rows, pa.nulls(len(rows), pa.string()), kind, weights[rows])


def first_tier_of_each(tiers: list[pa.Table], documents: int) -> pa.ListArray:
    """For each document, its reasons from the first tier that has any."""
    counts = np.zeros(documents, np.int64)
    kept = []
    for tier in tiers:
        kept.append(tier.filter(counts[tier["document"].to_numpy()] == 0))
        counts += np.bincount(kept[-1]["document"].to_numpy(), minlength=documents)
    reasons = pa.concat_tables(kept).sort_by("document")
    fields = [reasons[field.name].combine_chunks() for field in EVIDENCE]
    return pa.ListArray.from_arrays(
        offsets_of(counts), pa.StructArray.from_arrays(fields, type=EVIDENCE)
    )


def _strongest(documents: Integers, weights: Floats) -> Integers:
    """The positions of each document's largest positive weights, by document and then by weight."""
    positive = np.flatnonzero(weights > 0)
    # A positive float's bits sort as it does, so one sort of integers orders by both.
    bits = weights[positive].astype(np.float32).view(np.int32)
    order = positive[np.argsort((documents[positive].astype(np.int64) << 32) - bits, kind="stable")]
    counts = np.bincount(documents[order])
    rank = np.arange(len(order)) - np.repeat(offsets_of(counts)[:-1], counts)
    return order[rank < _MOST_EVIDENCE]


def _reasons(
    documents: Integers, terms: pa.Array, kinds: pa.ChunkedArray | str, weights: Floats
) -> pa.Table:
    return pa.table(
        {
            "document": documents.astype(np.int64),
            "term": terms,
            "kind": pa.repeat(kinds, len(terms)) if isinstance(kinds, str) else kinds,
            "weight": weights.astype(np.float64).round(DECIMALS),
        }
    )
