"""Global and local features of matches (section 5.1.4). All are binary."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from cpcore.spec.paper import PaperSettings
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Integers, count_pairs
from cpcore.text.terms import CONTENT_TAGS

# Each block of local features is one vocabulary wide, and all follow the document's terms.
_MATCH, _WINDOW, _NEAREST_BEFORE, _NEAREST_AFTER = range(4)
_LOCAL_BLOCKS = 4


@dataclass(frozen=True)
class Features:
    """The features of some matches. A match is every use of one term in one document."""

    of_document: sparse.csr_array  # or of the sentences that hold each match
    of_place: sparse.csr_array
    documents: Integers  # each match's row in `of_document`
    places: Integers  # each match's row in `of_place`

    def rows(self, matches: Integers | slice) -> sparse.csr_array:
        blocks = [self.of_document[self.documents[matches]], self.of_place[self.places[matches]]]
        return sparse.hstack(blocks, format="csr")


def feature_count(terms: int) -> int:
    return terms * (1 + _LOCAL_BLOCKS)


def extract_features(
    corpus: Analysis, documents: Integers, terms: Integers, settings: PaperSettings
) -> Features:
    size = len(corpus.vocabulary)
    distinct, places = np.unique(documents.astype(np.int64) * size + terms, return_inverse=True)
    owner, first, last = _uses(corpus, distinct)
    known = np.append(corpus.vocabulary.is_content, False)[corpus.words]
    rows, columns = [np.arange(len(distinct))], [distinct % size + _MATCH * size]

    def add(block: int, positions: Integers) -> None:
        inside = np.flatnonzero((positions >= 0) & (positions < len(known)))
        at = positions[inside]
        inside = inside[known[at] & (corpus.sentences[at] == corpus.sentences[first[inside]])]
        rows.append(owner[inside])
        columns.append(corpus.words[positions[inside]] + block * size)

    for distance in range(1, settings.window + 1):
        add(_WINDOW, first - distance)
        add(_WINDOW, last + distance)
    for tag in CONTENT_TAGS if settings.window else "":
        tagged = np.flatnonzero(np.append(corpus.vocabulary.tags == tag, False)[corpus.words])
        # An index past either end selects the -1, which `add` ignores.
        padded = np.append(tagged, -1)
        add(_NEAREST_BEFORE, padded[np.searchsorted(tagged, first) - 1])
        add(_NEAREST_AFTER, padded[np.searchsorted(tagged, last, side="right")])
    shape = (len(distinct), _LOCAL_BLOCKS * size)
    local = count_pairs(np.concatenate(rows), np.concatenate(columns), shape)
    local.data[:] = 1
    if settings.context == "sentence":
        sentences = _sentence_terms(corpus, owner, corpus.sentences[first], len(distinct))
        return Features(sentences, local, places, places)
    return Features(corpus.content, local, documents, places)


def _sentence_terms(
    corpus: Analysis, matches: Integers, sentences: Integers, count: int
) -> sparse.csr_array:
    """Matches by terms, from the match and the sentence of each use."""
    total, terms = int(corpus.sentences.max(initial=0)) + 1, corpus.places[:, 0]
    content = np.where(np.append(corpus.vocabulary.is_content, False)[terms], terms, -1)
    of_sentence = count_pairs(
        corpus.sentences[corpus.places[:, 1]], content, (total, len(corpus.vocabulary))
    )
    held = count_pairs(matches, sentences, (count, total)) @ of_sentence
    held.data[:] = 1
    held.sort_indices()
    return held


def _uses(corpus: Analysis, matches: Integers) -> tuple[Integers, Integers, Integers]:
    """Every use of the matches: which match it is, its first word and its last."""
    size = len(corpus.vocabulary)
    matched = np.zeros(size + 1, bool)
    matched[matches % size] = True
    candidates = np.flatnonzero(matched[corpus.places[:, 0]])
    keys = corpus.documents[candidates].astype(np.int64) * size + corpus.places[candidates, 0]
    owner = pc.index_in(keys, pa.array(matches)).fill_null(-1).to_numpy()
    uses = candidates[owner >= 0]
    return owner[owner >= 0], corpus.places[uses, 1], corpus.places[uses, 2]
