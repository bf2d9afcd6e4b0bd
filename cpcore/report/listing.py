"""The documents that a report holds, with their evidence as they write it."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from cpcore.io.documents import DOCUMENTS
from cpcore.model.fitted import Model
from cpcore.model.predict import predict_batch
from cpcore.spec.hashing import stable_hash
from cpcore.text.arrays import Floats
from cpcore.text.markup import without_markup
from cpcore.text.terms import spell
from cpcore.text.tokens import tokenise

MOST_LISTED, MOST_CHARACTERS = 20_000, 12_000_000
_LONGEST = 20_000  # characters of one text
_MOST_EXPLAINED = 500  # texts with no label
LISTED = pa.schema(
    {
        **dict.fromkeys(("id", "text", "best", "label", "unseen", "reason"), pa.string()),
        **dict.fromkeys(("labels", "evidence"), pa.list_(pa.string())),
        "score": pa.float64(),
    }
)


class Listing:
    """All the documents up to a limit, and past it a random sample. It keeps their order."""

    def __init__(self) -> None:
        self._kept: list[tuple[int, int, dict[str, Any]]] = []
        self._seen = 0

    def add(self, documents: pa.Table, predictions: pa.Table) -> None:
        ranks = np.array([stable_hash(id_) >> 1 for id_ in documents["id"].to_pylist()])
        rows = np.flatnonzero(ranks > (self._kept[0][0] if len(self._kept) == MOST_LISTED else -1))
        texts = without_markup(documents["text"].take(rows).combine_chunks()).to_pylist()
        for at, text, row in zip(rows, texts, predictions.take(rows).to_pylist(), strict=True):
            row["text"] = " ".join(text[:_LONGEST].split())
            row["evidence"] = [each["term"] for each in row["evidence"] if each["term"]]
            row["unseen"] = (row["out_of_fold"] or row)["label"]
            push = heapq.heappushpop if len(self._kept) == MOST_LISTED else heapq.heappush
            push(self._kept, (int(ranks[at]), self._seen + int(at), row))
        self._seen += len(documents)

    def table(self, model: Model, encoded: dict[str, Floats]) -> pa.Table:
        rows = [row for _, _, row in sorted(self._kept, key=lambda each: each[1])]
        if unlabelled := [row for row in rows if not row["label"]][:_MOST_EXPLAINED]:
            found = predict_batch(model, pa.Table.from_pylist(unlabelled, DOCUMENTS), encoded)
            reasons = found.abstentions.explained(found.table["label"].is_null().to_numpy())
            for row, reason in zip(unlabelled, reasons, strict=True):
                row["reason"] = reason and str(reason)
        cut = _longest_within([len(row["text"]) for row in rows], MOST_CHARACTERS)
        for row in rows:
            row["text"] = row["text"][:cut] + "…" * (len(row["text"]) > cut)
        return pa.Table.from_pylist(rows, LISTED)


def written_forms(model: Model, texts: pa.Array, terms: Iterable[str]) -> dict[str, list[str]]:
    """For each term of the evidence, the words that the texts have for it, the commonest first."""
    tokens, wanted = tokenise(texts.cast(pa.large_string())), set(terms)
    uses = np.bincount(tokens.words, minlength=len(tokens.forms)).tolist()
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for form, count in zip(tokens.forms, uses, strict=True):
        if (term := spell(model.analyser.term_of(form))) in wanted:
            forms[term][form] = count
    return {term: sorted(own, key=lambda x: (-own[x], x)) for term, own in sorted(forms.items())}


def _longest_within(lengths: list[int], total: int) -> int:
    """The length to cut texts at, so that they add up to no more than `total`."""
    ordered = np.sort([*lengths, 0])
    sums = np.cumsum(ordered) + ordered * np.arange(len(ordered))[::-1]
    return int(ordered[np.searchsorted(sums, total, side="right") - 1])
