"""Context matching on demand: find the documents that use a word in one sense."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from cpcore.categories.category import load_categories
from cpcore.context.bm25 import EmbeddedEngine
from cpcore.context.classifiers import Classifiers
from cpcore.context.cues import Cues
from cpcore.context.features import extract_features
from cpcore.context.harvest import harvest_examples
from cpcore.context.queries import Planner
from cpcore.context.training import train_classifiers
from cpcore.io.documents import Source, checked_batches
from cpcore.io.frames import TextColumn, labels_of_rows, texts_of
from cpcore.lexicon.records import NAME, Hypothesis
from cpcore.lexicon.relations import Thesaurus
from cpcore.lexicon.rules import build_hypotheses
from cpcore.spec.errors import InputError
from cpcore.spec.hashing import stable_hash
from cpcore.spec.paper import PaperSettings
from cpcore.text.analysers import analyser_for
from cpcore.text.arrays import Floats, Integers
from cpcore.text.markup import without_markup
from cpcore.text.tokens import snippets_at
from cpcore.text.wordnet import load_wordnet

MAX_CHARACTERS = 200_000_000
_SETTINGS = PaperSettings()


class SenseSearch:
    """Indexes English texts once. Each search then trains its own classifier.

    Texts are whatever `NameClassifier` takes. A hit's `id` is its label in a pandas index, or
    else its position.
    """

    def __init__(self, texts: Any, *, text_column: TextColumn = None, seed: int = 0) -> None:
        given = without_markup(texts_of(texts, text_column)).to_pylist()
        _refuse_too_much(sum(map(len, given)))
        # In the order of digests, so that the input's order changes no score.
        self._rows = np.argsort([stable_hash(seed, text) for text in given], kind="stable")
        self._texts = [given[row] for row in self._rows]
        self._ids, self._seed = labels_of_rows(texts, len(given)), seed
        self._thesaurus = Thesaurus(load_wordnet(None), analyser_for(None))
        self._corpus = self._thesaurus.analyser.analyse(self._texts)
        self._engine = EmbeddedEngine.index(self._corpus)

    @classmethod
    def of_source(cls, source: Source, seed: int = 0) -> Self:
        ids, texts, characters = [], [], 0
        for batch in checked_batches(source):
            ids += batch["id"].to_pylist()
            texts += (more := batch["text"].to_pylist())
            _refuse_too_much(characters := characters + sum(map(len, more)))
        return cls(pd.Series(texts, ids, object), seed=seed)

    def search(
        self,
        term: str,
        sense: str | Sequence[str] = (),
        context: str = "",
        *,
        rejected: bool = False,
    ) -> pd.DataFrame:
        """The `id`, `score` and `snippet` of each document that uses `term` as meant, best first.

        Say what is meant by WordNet senses, by words of `context`, or by both. `rejected` adds
        the other uses, whose scores are 0 or less.
        """
        [category] = load_categories([{"name": term, "senses": sense, "description": context}])
        if not (category.senses or category.description):
            self._refuse_ambiguous(category.name)
        phrase = replace(category, exclude=(category.name,))
        [hypothesis] = build_hypotheses([phrase], self._thesaurus, hyponym_depth=0)
        documents, _ = Cues.of([hypothesis]).find(self._corpus)
        head = [rule.term for rule in hypothesis.rules if rule.kind == NAME][-1:]
        terms = self._corpus.vocabulary.numbers(head * len(documents))
        scores = self._judge(hypothesis, documents, terms)
        order = np.lexsort((self._rows[documents], -scores))
        order = order if rejected else order[scores[order] > 0]
        return pd.DataFrame(
            {
                "id": self._ids[self._rows[documents[order]]],
                "score": scores[order].astype(float).round(4),
                "snippet": self._snippets(documents[order], terms[order]),
            }
        )

    def _judge(self, hypothesis: Hypothesis, documents: Integers, terms: Integers) -> Floats:
        corpus = self._corpus
        if not len(documents):
            return np.zeros(0, np.float32)
        plan = Planner(self._thesaurus, corpus.vocabulary, _SETTINGS).for_sense(hypothesis)
        examples = harvest_examples([plan], self._engine, corpus, _SETTINGS, self._seed)
        if not len(examples):
            raise InputError(
                f"{len(documents):,} documents use {hypothesis.category!r}, but fewer than "
                f"{_SETTINGS.min_positives} are clear examples of that sense, or none is of "
                "another topic. Give words that go with the sense as --context."
            )
        judge = Classifiers(train_classifiers(examples, corpus, _SETTINGS), len(corpus.vocabulary))
        features = extract_features(corpus, documents, terms, _SETTINGS)
        return judge.margins(features, np.zeros(len(documents), np.int32))

    def _snippets(self, documents: Integers, terms: Integers) -> list[str]:
        """Around each document's first use of the term."""
        corpus = self._corpus
        uses = np.flatnonzero(np.isin(corpus.places[:, 0], terms[:1]))
        owners, first = np.unique(corpus.documents[uses], return_index=True)
        words = corpus.places[uses[first[np.searchsorted(owners, documents)]], 1]
        texts = pa.array([self._texts[document] for document in documents], pa.large_string())
        return snippets_at(texts, words - corpus.offsets[documents])

    def _refuse_ambiguous(self, term: str) -> None:
        senses = list(dict.fromkeys(self._thesaurus.wordnet.synsets(term.replace(" ", "_"))))
        if len(senses) > 1:
            choices = "".join(f"\n  {sense.name()}: {sense.definition()}" for sense in senses)
            raise InputError(
                f"{term!r} has several senses. Describe one with --context, or name it with "
                f"--sense:{choices}"
            )


def _refuse_too_much(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"A search holds at most {MAX_CHARACTERS:,} characters. Search a part of the corpus."
        )
