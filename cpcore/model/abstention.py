"""Decide which texts get no label, and why."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from cpcore.model.answers import Found
from cpcore.model.fitted import Model
from cpcore.model.rarity import rarity
from cpcore.model.scoring import Scores
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Floats, Integers, softmax

_CERTAIN = 0.999665  # a logit of 8


class Reason(StrEnum):
    EMPTY = "the text is empty"
    ANSWERED = "you answered that it fits no category"
    EXCLUDED = "it has an `exclude` term of every category"
    UNREADABLE = "the model knows hardly any of its words; it may be in another language"
    NOVEL = "it is unlike the texts that the model learned from"
    OUT_OF_SCOPE = "it seems to be on a topic that the list lacks"
    NO_EVIDENCE = "none of its words speaks for a category"
    LOW_SCORE = "its score is below the minimum"


_REASONS = list(Reason)


@dataclass(frozen=True)
class Abstentions:
    probability: Floats  # that the text fits no category
    reasons: Integers  # positions in `Reason`

    @property
    def fits(self) -> Flags:
        """Only a minimum score can still withhold these texts' labels."""
        return np.asarray(self.reasons == _REASONS.index(Reason.LOW_SCORE))

    def explained(self, unlabelled: Flags) -> list[Reason | None]:
        return [_REASONS[n] if n >= 0 else None for n in np.where(unlabelled, self.reasons, -1)]


def abstain(
    model: Model,
    scores: Scores,
    corpus: Analysis,
    written: Flags,
    answers: Found,
    has_evidence: Flags,
) -> Abstentions:
    known, topics = answers.known, answers.topics
    probability, novelty = scores.out_of_scope, 0 * scores.out_of_scope
    included, excluded = (scores.cues > 0).any(axis=1), (scores.cues < 0).all(axis=1)
    unreadable = np.zeros(len(corpus), bool)
    if student := model.student:
        rarities = rarity(corpus, student.idf)
        unreadable = (rarities > student.rarest) | (np.diff(corpus.offsets) == 0)
        novelty = _novelty(model, scores, np.where(unreadable, 0, rarities))
        # Each is a way to fit nothing, so their odds add up.
        odds = sum(each / np.maximum(1 - each, 1e-12) for each in (probability, novelty))
        probability = np.select(
            [excluded, included, unreadable], [_CERTAIN, 1 - _CERTAIN, _CERTAIN], odds / (1 + odds)
        )
    probability = np.where(known, ~topics.any(axis=1), probability)
    is_out = probability >= 0.5
    signs = {
        Reason.EMPTY: ~written,
        Reason.ANSWERED: is_out & known,
        Reason.EXCLUDED: is_out & excluded,
        Reason.UNREADABLE: is_out & unreadable,
        Reason.NOVEL: is_out & (novelty > scores.out_of_scope),
        Reason.OUT_OF_SCOPE: is_out & bool(student),
        # Without evidence, the top category is only the commonest one.
        Reason.NO_EVIDENCE: is_out | ~(known | has_evidence),
        Reason.LOW_SCORE: np.ones(len(corpus), bool),
    }
    return Abstentions(probability, np.argmax([signs[reason] for reason in Reason], axis=0))


def _novelty(model: Model, scores: Scores, rarities: Floats) -> Floats:
    """The probability of being unlike the corpus. A sure text of common words is not."""
    novelty = np.zeros(len(rarities))
    if model.student and (cascade := model.student.cascade) and (work := scores.work):
        rows = np.flatnonzero(work.encoded | (rarities > cascade.rare_above))
        if len(rows):
            likeness = cascade.prototypes.logits(work.vectors(rows)).max(axis=1)
            novelty[rows] = softmax(np.column_stack([np.zeros(len(rows)), likeness]))[:, 0]
    return novelty
