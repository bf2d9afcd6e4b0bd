"""The accuracy benchmark's sections. Each takes a corpus and gives its figures, as shares."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks import variants
from benchmarks.corpora import Corpus, Figures, mean_of
from benchmarks.nli_peer import entailed_names
from cpcore.io.documents import MemorySource
from cpcore.io.examples import NONE
from cpcore.review.sheet import review_sheet
from cpcore.text.analysers import analyser_for
from cpcore.text.terms import spell
from cpcore.text.tokens import split_words

_PEER_ROWS = 300


def names_alone(corpus: Corpus) -> Iterator[Figures]:
    model = corpus.fit()
    predictions = model.classify(corpus.test["text"])
    best, label = (corpus.accuracy(predictions[column]) for column in ("best", "label"))
    yield {
        "Nearest name": corpus.accuracy(corpus.nearest_names()),
        "cpcore": best,
        "Lost by scoring `label`": best - label,
        "cpcore's own estimate": model.estimated_accuracy_ or 0,
    }
    yield _out_of_scope("", corpus, predictions)


def nli(corpus: Corpus) -> Iterator[Figures]:
    few = replace(corpus, documents=corpus.test[:_PEER_ROWS])
    numbers = entailed_names(few.test["text"].tolist(), [each["name"] for each in few.categories])
    best = corpus.fit().classify(few.test["text"])["best"]
    yield {"NLI": few.accuracy(np.array(few.ids)[numbers]), "cpcore": few.accuracy(best)}


def answers(corpus: Corpus) -> Iterator[Figures]:
    """Random `train` rows. Where there are none, some `test` rows, which are then not scored."""
    pool = corpus.train if len(corpus.train) else corpus.documents
    pool = pool.sample(300, random_state=corpus.seed)
    splits = corpus.documents["split"].where(~corpus.documents.index.isin(pool.index), "train")
    corpus = replace(corpus, documents=corpus.documents.assign(split=splits))
    vectors = corpus.encode(corpus.test["text"])
    for count in (20, 100, 300):
        given = pool[:count].explode("labels").dropna()
        peer = LogisticRegression(C=30, max_iter=500)
        peer.fit(corpus.encode(given["text"]), given["labels"].tolist())
        yield {
            f"{count}: logistic regression": corpus.accuracy(peer.predict(vectors)),
            f"{count}: cpcore": _with_answers(corpus, pool[:count]),
        }


def review(corpus: Corpus) -> Iterator[Figures]:
    train, first = corpus.train.drop_duplicates("text"), corpus.fit().model_
    for count in (50, 300):
        sheet = review_sheet(first, MemorySource(train["text"].tolist()), count)
        chosen = train.iloc[list(map(int, sheet["id"].to_pylist()))]
        yield {f"{count} chosen by `review`": _with_answers(corpus, chosen)}


def harder_lists(corpus: Corpus) -> Iterator[Figures]:
    absent = variants.with_absent_names(corpus)
    predictions = absent.classify()
    yield _beside_the_peer("Three absent names", absent, predictions)
    yield {"Three absent names: share taken": predictions["best"].isin(variants.ABSENT).mean()}
    half = variants.with_half_the_names(corpus)
    predictions = half.classify()
    yield _beside_the_peer("Half the names", half, predictions)
    yield {"Half the names: `label`": half.accuracy(predictions["label"])}
    yield _out_of_scope("Half the names: ", half, predictions)
    skewed = variants.skewed(corpus)
    yield _beside_the_peer("Skewed 20 to 1", skewed, skewed.classify())
    for count in (200, 30):
        draws = (variants.with_few_documents(corpus, count, draw, "test") for draw in range(5))
        yield mean_of([_beside_the_peer(f"{count} documents", x, x.classify()) for x in draws])


def several_labels(corpus: Corpus) -> Iterator[Figures]:
    yield {"Micro-F1": corpus.micro_f1(corpus.classify(multi_label=True)["labels"])}


def lexical(corpus: Corpus) -> Iterator[Figures]:
    yield {"`lexical`": corpus.accuracy(corpus.classify(preset="lexical")["best"])}


def paper(corpus: Corpus) -> Iterator[Figures]:
    senses = Corpus.read(corpus.folder, corpus.work_dir, corpus.seed, "categories.paper.yaml")
    model = replace(senses, documents=corpus.train).fit(preset="paper")
    predicted = model.classify(corpus.test["text"])["labels"]
    yield {"`paper`, fitted on `train`: micro-F1": corpus.micro_f1(predicted)}


def evidence(corpus: Corpus) -> Iterator[Figures]:
    """How often `best` changes when its evidence is deleted, or as many other words."""
    model, texts = corpus.fit(), corpus.test["text"][:500].tolist()
    before, random = model.classify(texts), np.random.default_rng(corpus.seed)
    term_of = analyser_for(None).term_of
    without: dict[str, list[str]] = {"its evidence": [], "as many other words": []}
    for text, shown in zip(texts, before["evidence"], strict=True):
        banned = {word for each in shown for word in split_words(each["term"] or "")}
        words = np.array(split_words(text), object)
        cited = np.array([not banned.isdisjoint({w, spell(term_of(w))}) for w in words], bool)
        others = random.permutation(np.flatnonzero(~cited))[: cited.sum()]
        without["its evidence"].append(" ".join(words[~cited]))
        without["as many other words"].append(" ".join(np.delete(words, others)))
    for name, cut in without.items():
        changed = model.classify(cut)["best"].fillna("") != before["best"].fillna("")
        yield {f"Changed without {name}": changed.mean()}


def _with_answers(corpus: Corpus, rows: pd.DataFrame) -> float:
    examples = list(zip(rows["text"], (list(own) or [NONE] for own in rows["labels"]), strict=True))
    return corpus.accuracy(corpus.classify(examples=examples)["best"])


def _beside_the_peer(variant: str, corpus: Corpus, predictions: pd.DataFrame) -> Figures:
    return {
        f"{variant}: nearest name": corpus.accuracy(corpus.nearest_names()),
        f"{variant}: cpcore": corpus.accuracy(predictions["best"]),
    }


def _out_of_scope(prefix: str, corpus: Corpus, predictions: pd.DataFrame) -> Figures:
    if (in_scope := corpus.in_scope).all():
        return {}
    return {
        f"{prefix}out-of-scope AUROC": roc_auc_score(in_scope, predictions["score"]),
        f"{prefix}out-of-scope rows with no label": predictions["label"][~in_scope].isna().mean(),
    }
