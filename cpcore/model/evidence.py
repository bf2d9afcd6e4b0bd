"""The `evidence` column: what decided each document's label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcore.io.predictions import DECIMALS, EVIDENCE
from cpcore.model.fitted import Model
from cpcore.model.scoring import Scores
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, offsets_of
from cpcore.text.terms import spell

_MOST_EVIDENCE = 8
_LEAST_SHARE = 0.1  # of the weight of a document's strongest term
_LEAST_FUNCTION_SHARE = 0.9  # "Who" can decide a question, but most such words only add a little.


@dataclass(frozen=True)
class Evidence:
    model: Model
    corpus: Analysis
    scores: Scores
    chosen: Flags  # documents by topics

    @property
    def exists(self) -> Flags:
        """Whether anything but function words speaks for the document's choice."""
        if self.model.student and self.model.student.cascade:
            return np.ones(len(self.corpus), bool)
        documents, terms, _ = self._contributions
        content = documents[self.model.vocabulary.is_content[terms]]
        others = (each["document"].to_numpy() for each in (self._cues, self._accepted))
        return np.isin(np.arange(len(self.corpus)), np.concatenate([content, *others]))

    def column(self, answered: Flags, caught: Flags, written: Flags, score: Floats) -> pa.ListArray:
        """Each document's evidence, from the first of these sources that has any."""
        sources = [
            _whole_texts("example", answered, score),
            _whole_texts("catch-all", caught, score),
            self._cues,
            *([self._of_student(score)] if self.model.student else []),
            self._of_rules(),
        ]
        counts, kept = np.zeros(len(written), np.int64), []
        for source in sources:
            kept.append(source.filter((written & (counts == 0))[source["document"].to_numpy()]))
            counts += np.bincount(kept[-1]["document"].to_numpy(), minlength=len(written))
        table = pa.concat_tables(kept).sort_by("document")
        fields = [table[field.name].combine_chunks() for field in EVIDENCE]
        return pa.ListArray.from_arrays(
            offsets_of(counts), pa.StructArray.from_arrays(fields, type=EVIDENCE)
        )

    @cached_property
    def _best(self) -> Integers:
        return np.asarray(self.scores.probabilities.argmax(axis=1))

    @cached_property
    def _cues(self) -> pa.Table:
        listed = self.model.cues
        documents, cues = listed.find(self.corpus)
        own = listed.include[cues] & (listed.categories[cues] == self._best[documents])
        kept = _strongest(documents, own * 1.0)
        phrases = listed.table["terms"].take(cues[kept]).to_pylist()
        terms = pa.array((" ".join(map(spell, phrase)) for phrase in phrases), pa.string())
        return _rows(documents[kept], terms, pa.repeat("include", len(kept)), np.ones(len(kept)))

    @cached_property
    def _accepted(self) -> pa.Table:
        matches = self.scores.matches.select(["document", "category", "rule", "weight"])
        documents, categories, _, weights = (column.to_numpy() for column in matches.columns)
        return matches.filter(self.chosen[documents, categories] & (weights > 0))

    def _of_rules(self) -> pa.Table:
        documents, _, rules, weights = (column.to_numpy() for column in self._accepted.columns)
        kept, context = _strongest(documents, weights), self.model.context
        terms = self.model.vocabulary.spelled.take(context.rule_terms[rules[kept]])
        return _rows(documents[kept], terms, context.rules["kind"].take(rules[kept]), weights[kept])

    @cached_property
    def _contributions(self) -> tuple[Integers, Integers, Floats]:
        """Documents, their writers' own terms, and what each adds to a chosen topic's logit."""
        if not (self.model.student and self.scores.work):
            return np.zeros(0, int), np.zeros(0, int), np.zeros(0)
        weights = self.model.student.terms.weights
        # A lone category's terms are those that speak against being out of scope.
        weights = weights if self.chosen.shape[1] > 1 else -weights[:, 1:]
        documents, topics = np.nonzero(self.chosen)
        cells = (self.scores.work.features * (self.corpus.counts > 0))[documents].tocoo()
        added = cells.data * weights[cells.col, topics[cells.row]]
        return documents[cells.row[added > 0]], cells.col[added > 0], added[added > 0]

    def _of_student(self, score: Floats) -> pa.Table:
        """Its weightiest terms. The encoder comes first where the terms alone choose otherwise."""
        model, work = self.model, self.scores.work
        assert model.student
        assert work
        documents, terms, weights = self._contributions
        strongest = np.zeros(len(self.corpus), weights.dtype)
        np.maximum.at(strongest, documents, weights)
        rows = np.flatnonzero(work.encoded)
        by_terms = model.student.terms.logits(work.features[rows])[:, :-1]
        # The encoder weighs as much as the margin that it overcame, and no less than a term.
        overcome = np.zeros(len(self.corpus))
        overcome[rows] = by_terms.max(axis=1) - by_terms[np.arange(len(rows)), self._best[rows]]
        by_encoder = (overcome > 0) | (work.encoded & (strongest == 0))
        of_encoder = np.where(strongest > 0, np.maximum(overcome, strongest), score)
        least = np.where(model.vocabulary.is_content[terms], _LEAST_SHARE, _LEAST_FUNCTION_SHARE)
        weights = weights * (weights >= least * strongest[documents])
        kept = _strongest(documents, weights, _MOST_EVIDENCE - by_encoder)
        documents, terms = documents[kept], terms[kept]
        spelled = model.vocabulary.spelled.take(terms)
        of_terms = _rows(documents, spelled, self._kinds(documents, terms), weights[kept])
        return pa.concat_tables([_whole_texts("encoder", by_encoder, of_encoder), of_terms])

    def _kinds(self, documents: Integers, terms: Integers) -> pa.ChunkedArray:
        """The rule's kind where the term is an accepted match, and otherwise `term`."""
        context, rules = self.model.context, self._accepted["rule"].to_numpy()
        matched = self._accepted["document"].to_numpy().astype(np.int64) << 32
        keys = (documents.astype(np.int64) << 32) + terms
        found = pc.index_in(keys, pa.array(matched + context.rule_terms[rules]))
        return context.rules["kind"].take(pa.array(rules).take(found)).fill_null("term")


def _strongest(documents: Integers, weights: Floats, most: Integers | None = None) -> Integers:
    """The positions of each document's largest positive weights, by document and then by weight."""
    positive = np.flatnonzero(weights > 0)
    # A positive float's bits sort as it does, so one sort of integers orders by both.
    bits = weights[positive].astype(np.float32).view(np.int32)
    order = positive[np.argsort((documents[positive].astype(np.int64) << 32) - bits, kind="stable")]
    counts = np.bincount(documents[order])
    rank = np.arange(len(order)) - np.repeat(offsets_of(counts)[:-1], counts)
    return order[rank < (_MOST_EVIDENCE if most is None else most[documents[order]])]


def _whole_texts(kind: str, documents: Flags, weights: Floats) -> pa.Table:
    rows = np.flatnonzero(documents)
    return _rows(rows, pa.nulls(len(rows), pa.string()), pa.repeat(kind, len(rows)), weights[rows])


def _rows(documents: Integers, terms: pa.Array, kinds: pa.Array, weights: Floats) -> pa.Table:
    return pa.table(
        {
            "document": documents.astype(np.int64),
            "term": terms,
            "kind": kinds,
            "weight": weights.astype(np.float64).round(DECIMALS),
        }
    )
