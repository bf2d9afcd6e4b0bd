"""Accuracy after some `train` rows get their gold labels: chosen by `review`, or at random."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.corpora import Corpus, Figures, report
from cpcore.corpus.documents import MemorySource
from cpcore.review.sheet import NONE, review_sheet

_SLIPS = 0.2


def measure(corpus: Corpus) -> Iterator[Figures]:
    train = corpus.documents[corpus.documents["split"] == "train"].drop_duplicates("text")
    first, random = corpus.fit(), np.random.default_rng(corpus.seed)

    def accuracy(rows: pd.DataFrame) -> float:
        labels = [list(own) or [NONE] for own in rows["labels"]]
        examples = list(zip(rows["text"], labels, strict=True))
        return corpus.accuracy(corpus.classify(examples=examples)["best"])

    yield {"No rows": corpus.accuracy(first.classify(corpus.test["text"])["best"])}
    for count in (50, 300):
        sheet = review_sheet(first.model_, MemorySource(train["text"].tolist()), count).to_pandas()
        chosen = train.iloc[sheet["id"].astype(int)]
        yield {
            f"{count} at random": accuracy(train.sample(count, random_state=random)),
            f"{count} chosen": accuracy(chosen),
        }
    # A stand-in for a language model: it slips to the likeliest wrong category.
    guesses = (sheet["suggested"] + ", " + sheet["alternatives"]).str.split(", ")
    answers = [
        [guess for guess in own if guess not in gold][:1] if random.random() < _SLIPS else gold
        for own, gold in zip(guesses, chosen["labels"], strict=True)
    ]
    yield {"300 chosen, a fifth wrong (simulated)": accuracy(chosen.assign(labels=answers))}


if __name__ == "__main__":
    report(__doc__, measure)
