"""Does cpcore tell the truth? Its guesses, its scores, and simulated audits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.corpora import Corpus, Figures, mean_of
from cpcore.io.examples import NONE
from cpcore.io.predictions import verdict_of
from cpcore.model.accuracy import wilson
from cpcore.review.audit import Audited
from cpcore.review.naming import Naming
from cpcore.review.shares import share_table

_AUDITS, _ROWS, _BINS = 200, 100, 10
_POPULATION = 3_000
_GROUPS = 4


def measure(corpus: Corpus) -> Iterator[Figures]:
    """The population is a corpus's first 3,000 documents. The fits see all of them."""
    corpus = replace(corpus, documents=corpus.documents.reset_index(drop=True))
    model, population = corpus.fit(), corpus.documents[:_POPULATION]
    naming = Naming(model.model_.taxonomy)
    gold = [naming.ids(labels) for labels in population["labels"]]
    rows = list(map(verdict_of, model.classify(population["text"]).to_dict("records")))
    right, guess = np.array(list(map(naming.is_right, rows, gold))), model.accuracy_
    assert guess
    yield {
        "No answers: accuracy": right.mean(),
        "No answers: estimate": guess.value,
        "No answers: points off": abs(guess.value - right.mean()),
        "No answers: in the range": guess.low <= right.mean() <= guess.high,
    }
    # Groups that differ in their categories, as months and teams do: by the length of the text.
    lengths = population["text"].str.len().rank(method="first")
    groups = {str(at): (str(x),) for at, x in enumerate(pd.qcut(lengths, _GROUPS, labels=False))}
    truth = _true_shares(gold, naming, [()] * len(gold))
    by_group = _true_shares(gold, naming, list(groups.values()))
    random, audits = np.random.default_rng(corpus.seed), []
    for _ in range(_AUDITS):
        drawn = random.choice(len(rows), _ROWS, replace=False)
        audit = [Audited(str(at), gold[at], "") for at in drawn]
        low, high = wilson(right[drawn].mean(), _ROWS)
        table = share_table(rows.copy, naming, audit.copy).to_pandas().fillna({"category": ""})
        true = table["category"].map(truth[()]).fillna(0)
        counted = (
            table["category"]
            .map(_true_shares([x.labels for x in audit], naming, [()] * _ROWS)[()])
            .fillna(0)
        )
        figures = {
            "Accuracy's interval holds": low <= right.mean() <= high,
            "Shares' intervals hold": true.between(table["low"], table["high"])[true > 0].mean(),
            "Their width, over Wilson's": (table["high"] - table["low"]).sum()
            / sum(np.diff(wilson(x, _ROWS))[0] for x in counted),
            "Misplaced: counting the labels": (table["counted"] - true).abs().sum() / 2,
            "Misplaced: counting the audit": (counted - true).abs().sum() / 2,
            "Misplaced: corrected": (table["share"] - true).abs().sum() / 2,
        }
        table = share_table(rows.copy, naming, audit.copy, groups, ["group"]).to_pandas()
        cells = zip(table["group"], table["category"].fillna(""), strict=True)
        true = pd.Series([by_group[(group,)].get(id_, 0) for group, id_ in cells])
        holds = true.between(table["low"], table["high"])[true > 0].mean()
        audits.append(figures | {"By group, intervals hold": holds})
    yield mean_of(audits)
    yield _after_an_audit(corpus, population, naming, gold)


def _after_an_audit(
    corpus: Corpus, population: pd.DataFrame, naming: Naming, gold: list[frozenset[str]]
) -> Figures:
    drawn = population.sample(_ROWS, random_state=corpus.seed)
    labels = [list(own) or [NONE] for own in drawn["labels"]]
    model = corpus.fit(examples=drawn.assign(labels=labels, drawn="random"))
    table = model.classify(population["text"])
    rows = map(verdict_of, table.to_dict("records"))
    right = np.array(list(map(naming.is_right, rows, gold)))
    unseen = (table["out_of_fold"].isna() & table["label"].notna()).to_numpy()
    scores, measured = table["score"].to_numpy()[unseen], model.accuracy_
    assert measured
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return {
        "100 answers: accuracy": right.mean(),
        "100 answers: measured": measured.value,
        "100 answers: in the interval": measured.low <= right.mean() <= measured.high,
        "100 answers: calibration error": np.abs(np.bincount(bins, scores - right[unseen])).sum()
        / len(scores),
    }


def _true_shares(
    gold: list[frozenset[str]], naming: Naming, groups: list[tuple[str, ...]]
) -> dict[tuple[str, ...], dict[str, float]]:
    shares: dict[tuple[str, ...], dict[str, float]] = {group: {} for group in groups}
    sizes = {group: groups.count(group) for group in shares}
    for labels, group in zip(gold, groups, strict=True):
        for id_ in naming.with_ancestors(labels) or [""]:
            shares[group][id_] = shares[group].get(id_, 0) + 1 / sizes[group]
    return shares
