"""The model between two fits: the teacher, refitted after each answer."""

from collections.abc import Collection, Iterator

import numpy as np
from scipy.special import softmax

from cpcore.io.examples import Example
from cpcore.learn.data import Answers
from cpcore.learn.teacher import Teacher
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.stages.second_step import witnesses_of
from cpcore.pipeline.training_data import answers_of, training_data
from cpcore.review.choice import most_useful
from cpcore.spec.hashing import stable_hash
from cpcore.text.arrays import Floats
from cpcore.workbench.pile import Pile

_QUEUE = 300


class Live:
    def __init__(self, artifacts: Artifacts, pile: Pile) -> None:
        self.model, self.encoded = artifacts.model, artifacts.encoded
        self._teacher = Teacher.from_names(
            witnesses_of(artifacts, data := training_data(artifacts))
        )
        self._rows = {
            stable_hash(text): row for row, text in enumerate(artifacts.texts[: data.size])
        }
        self._documents = np.full(data.size, -1)  # the first with each of the teacher's texts
        for at, own in enumerate(self._trimmed(pile)):
            if (row := self._rows.get(stable_hash(own), -1)) >= 0 and self._documents[row] < 0:
                self._documents[row] = at
        self.refit(artifacts.job.examples)

    def refit(self, examples: tuple[Example, ...]) -> None:
        """An answered text that is not among the teacher's waits for the next fit."""
        answers = self._answers(examples)
        probabilities = softmax(self._teacher.refit(answers), axis=1)
        order = most_useful(self._teacher.space.features, probabilities, answers.rows, _QUEUE)
        self._probabilities, self._queue = probabilities, self._documents[order].tolist()

    def queue(self) -> list[int]:
        """Rows of the pile, the most useful first."""
        return [row for row in self._queue if row >= 0]

    def probabilities(self, text: str) -> Floats | None:
        """Of the topics, and then of fitting none."""
        row = self._row_of([text])[0]
        return None if row < 0 else self._probabilities[row]

    def gain(self, examples: tuple[Example, ...]) -> float | None:
        """What the second half of the answers added to the accuracy, out of fold."""
        answers = self._answers(examples)
        if (count := len(answers.rows)) < 50:
            return None
        halves = [np.arange(count) % 2 == side for side in (0, 1)]
        held_out = self._teacher.out_of_fold(answers)
        whole = answers.classes[np.arange(count), held_out.argmax(axis=1)].mean()
        for half in halves:
            held_out[half] = self._teacher.refit(answers.only(~half), answers.rows[half])
        return float(whole - answers.classes[np.arange(count), held_out.argmax(axis=1)].mean())

    def _answers(self, examples: tuple[Example, ...]) -> Answers:
        rows = np.array(self._row_of([example.text for example in examples]), np.int64)
        return answers_of(examples, rows, self.model.taxonomy.topics).only(rows >= 0)

    def _row_of(self, texts: Collection[str]) -> list[int]:
        own = self.model.part(list(texts)).own.to_pylist()
        return [self._rows.get(stable_hash(text), -1) for text in own]

    def _trimmed(self, pile: Pile) -> Iterator[str]:
        for chunk in pile.documents["text"].chunks:
            yield from self.model.part(chunk).own.to_pylist()
