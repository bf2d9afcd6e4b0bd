"""Accuracy with a few labelled examples, beside a supervised model on the same examples.

The supervised model is a logistic regression on the same encoder's vectors. Examples are drawn at
random from the `train` rows, or where there are none from `test` rows that are then not scored.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.corpora import Corpus, Figures, encoder, report

_COUNTS = (1, 5, 20)
_PARTIAL = 5


def measure(corpus: Corpus) -> Iterator[Figures]:
    documents = corpus.documents
    pool = documents[documents["split"] == "train"]
    pool = (pool if len(pool) else documents).sample(frac=1, random_state=corpus.seed)
    pool = pool.explode("labels").dropna().groupby("labels").head(max(_COUNTS))
    splits = documents["split"].where(~documents.index.isin(pool.index), "train")
    corpus = replace(corpus, documents=documents.assign(split=splits))
    unguided = corpus.classify()["best"]
    yield {"No examples": corpus.accuracy(unguided)}
    vectors = encoder().encode(corpus.test["text"].tolist())
    for count in _COUNTS:
        examples = pool.groupby("labels").head(count)
        supervised = LogisticRegression(C=30, class_weight="balanced", max_iter=500)
        supervised.fit(encoder().encode(examples["text"].tolist()), examples["labels"].tolist())
        yield {
            f"{count} each: supervised": corpus.accuracy(supervised.predict(vectors)),
            f"{count} each: cpcore": corpus.accuracy(corpus.classify(examples=examples)["best"]),
        }
    shown = corpus.ids[::2]
    examples = pool[pool["labels"].isin(shown)].groupby("labels").head(_PARTIAL)
    guided = corpus.classify(examples=examples)["best"]
    is_shown = np.array([not set(shown).isdisjoint(labels) for labels in corpus.test["labels"]])
    for name, rows in (("those", is_shown), ("the others", ~is_shown & corpus.in_scope)):
        gain = corpus.right(guided)[rows].mean() - corpus.right(unguided)[rows].mean()
        yield {f"{_PARTIAL} for half the categories: gain on {name}": gain}


if __name__ == "__main__":
    report(__doc__, measure)
