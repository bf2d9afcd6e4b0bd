"""The teacher: label a sample of the corpus by self-training from the names and the first step."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr, softmax

from cpcore.bootstrap import start as start_scores
from cpcore.bootstrap.material import Material, ramp, standardise
from cpcore.bootstrap.scope import chance_outside
from cpcore.bootstrap.space import Space
from cpcore.text.arrays import Flags, Floats

_ROUNDS, _TRIAL_ROUNDS = 5, 3
_SHARPNESS = 3.0
_EVEN, _SKEWED = 0.7, 0.4
_EVEN_ANCHOR = 0.2  # the start scores' weight in each round; LSA alone drifts, and gets twice it
_FEW_EACH = 12  # documents a category at which their centroid is worth no more than the name
_SHARE_PRIOR, _MATCH_PRIOR = 0.35, 0.4
_AGREEMENT_PRIOR = 0.2
_UNMENTIONED = (0.03, 0.01)  # the share of a category's documents that mention it
_UNWANTED, _OUTVOTED = (
    (0.65, 0.45),
    (0.52, 0.48),
)  # the share that would choose it by its name alone
_FEW_EXPECTED, _BENEFIT = (5, 2), 0.25
_CLEAR_LEAD, _MENTION = (0.06, 0.14), 0.05
_DOUBT, _CUE = 3.0, 3.0
_EXAMPLES, _EXAMPLE_ANCHOR = 0.5, 0.3
_BLIND_BY_NAMES, _BLIND_BY_FEW, _BLIND_BY_LENGTH = 0.09, 0.35, 0.1
_HOLD, _EXCLUSIVE = 3.0, (0.65, 0.9)


@dataclass(frozen=True)
class Teaching:
    """What the teacher makes of each of its documents."""

    beliefs: Floats  # the chance of each category, if it fits any
    by_names: Floats  # the same before self-training, as a second witness
    outside: Floats  # the chance that it fits none
    unsupported: Flags  # of each category: the corpus hardly has it
    blind_spot: float = 0  # the share of texts on which both witnesses make the same mistake


def teach(material: Material, seed: int) -> Teaching:
    space = Space.build(material, seed)
    if material.categories == 1:
        certain = np.ones((material.taught, 1), np.float32)
        return Teaching(
            certain, certain, chance_outside(material, space, certain), np.zeros(1, bool)
        )
    training = _with_priors(
        _SelfTraining(material, space, start_scores.from_names(material, space))
    )
    beliefs = training.run()
    # Self-training hands every name a cluster, whether the corpus has that topic or not.
    drifted = _drifted(material, beliefs)
    doubts = _doubts(training, beliefs) * ~drifted
    if doubts.any() or drifted.any():
        training = replace(training, bias=training.bias - _DOUBT * doubts, drifted=drifted)
        training = replace(training, kept=doubts * _clear_cases(material, training.start))
        beliefs = training.run()
    worth = 0.0
    if material.examples.any():
        shown, worth = start_scores.from_examples(material, space, beliefs)
        start = standardise(training.start + _EXAMPLES * worth * shown)
        training = replace(training, start=start, anchor=training.anchor + _EXAMPLE_ANCHOR * worth)
        beliefs = training.run()
    outside = chance_outside(material, space, beliefs)
    unsupported = _unsupported(material, beliefs, doubts)
    blind_spot = _blind_spot(material) / (1 + worth)
    return Teaching(beliefs, training.run(0), outside, unsupported, blind_spot)


@dataclass(frozen=True)
class _SelfTraining:
    material: Material
    space: Space
    start: Floats
    anchor: float = 1
    share_prior: float = 0.3
    bias: Floats | float = 0
    drifted: Flags | bool = False
    kept: Floats | float = (
        0  # the clear cases of a rare category, which its neighbours would outvote
    )

    def run(self, rounds: int = _ROUNDS) -> Floats:
        votes, material = self.start.argmax(axis=1), self.material
        beliefs = self._believe(self.start)
        for _ in range(rounds):
            sizes = beliefs.sum(axis=0) + 1e-2
            # A rare category swells with texts that its name would never have drawn.
            backed = beliefs[np.arange(len(votes)), votes]
            agreement = (np.bincount(votes, backed, len(sizes)) + 0.5) / (sizes + 1)
            swollen = np.minimum(np.log(agreement / backed.mean()), 0).astype(np.float32)
            priors = self.share_prior * np.log(sizes)
            priors += _AGREEMENT_PRIOR * material.exclusiveness**2 * swollen
            nearness = self.space.centroid_cosines(self._memberships(beliefs))
            beliefs = self._believe(standardise(nearness) + self.anchor * self.start + priors)
        return beliefs

    def _memberships(self, beliefs: Floats) -> Floats:
        """Validated mentions hold a centroid, or a large unnamed topic would carry it off."""
        material = self.material
        trust = np.maximum(_distinctness(material), self.drifted)
        hold = 1 + _HOLD * trust * material.mention_strengths
        return np.asarray(beliefs ** (1 + material.trust_in_words / 2) * hold)

    def _believe(self, scores: Floats) -> Floats:
        scores = scores + self.bias + _CUE * self.material.cues
        own = self._with_given(softmax(_SHARPNESS * scores, axis=1))
        return self._with_given(self.space.spread(own))

    def _with_given(self, beliefs: Floats) -> Floats:
        if np.ndim(self.kept):
            beliefs = beliefs * (1 - np.sum(self.kept, axis=1, keepdims=True)) + self.kept
        examples = self.material.examples
        rows = np.flatnonzero(examples.any(axis=1))
        beliefs[rows] = examples[rows] / examples[rows].sum(axis=1, keepdims=True)
        return beliefs


def _with_priors(trial: _SelfTraining) -> _SelfTraining:
    """Priors save a long tail but cost an even corpus, so a trial measures how far to fade in."""
    material = trial.material
    evenness = np.exp(entr(trial.run(_TRIAL_ROUNDS).mean(axis=0)).sum()) / material.categories
    skew = float(ramp(evenness, _EVEN, _SKEWED))
    anchor = min(_EVEN_ANCHOR + _scarcity(material), 1)
    anchor = (anchor + skew * (1 - anchor)) * (1 if material.embeddings else 2)
    winners = material.validated.argmax(axis=1)[material.validated.any(axis=1)]
    matches = np.bincount(winners, minlength=material.categories).astype(np.float32)
    bias = skew * _MATCH_PRIOR * np.log1p(matches)
    return replace(trial, anchor=anchor, share_prior=skew * _SHARE_PRIOR, bias=bias)


def _doubts(training: _SelfTraining, beliefs: Floats) -> Floats:
    """From 0 to 1: a category's documents are nearer other names, so it is absent or rare."""
    material, best = training.material, beliefs.argmax(axis=1)
    sizes = np.maximum(np.bincount(best, minlength=material.categories), 1)
    mentions = _mentions(material, beliefs)
    # Where no mention was to be expected, as in another language, their absence says nothing.
    benefit = _BENEFIT * ramp(sizes * mentions.sum() / material.taught, *_FEW_EXPECTED)

    def wanted(scores: Floats) -> Floats:
        votes = np.bincount(best, scores.argmax(axis=1) == best, material.categories)
        return np.asarray(votes / sizes + benefit)

    absent = ramp(mentions / sizes, *_UNMENTIONED) * ramp(wanted(training.start), *_UNWANTED)
    # Among names that are close to each other, being outvoted is usual.
    outvoted = ramp(wanted(training.start - _DOUBT * absent), *_OUTVOTED)
    rare = _distinctness(material) * outvoted
    return np.asarray(np.maximum(absent, rare) * ~material.examples.any(axis=0))


def _clear_cases(material: Material, start: Floats) -> Floats:
    """From 0 to 1, for the category that each document's start scores choose."""
    chosen = np.eye(material.categories, dtype=np.float32)[start.argmax(axis=1)]
    if not material.embeddings:
        return np.asarray(chosen * material.mention_strengths)
    cosines = material.embeddings.documents @ material.embeddings.names.T
    rival = np.where(chosen, -1, cosines).max(axis=1, keepdims=True)
    return np.asarray(chosen * ramp(cosines - rival + _MENTION * material.mentions, *_CLEAR_LEAD))


def _drifted(material: Material, beliefs: Floats) -> Flags:
    """Many documents mention the category, and its own do so less than the corpus at large."""
    shares = np.bincount(beliefs.argmax(axis=1), minlength=material.categories) / material.taught
    expected = shares * material.mentions.sum(axis=0)
    return np.asarray((expected > _FEW_EACH) & (_mentions(material, beliefs) < expected))


def _unsupported(material: Material, beliefs: Floats, doubts: Floats) -> Flags:
    sizes = np.bincount(beliefs.argmax(axis=1), minlength=material.categories)
    unmentioned = _mentions(material, beliefs) <= _UNMENTIONED[0] * sizes + 1
    tiny = sizes < (0.1 + 0.15 * doubts) * material.taught / material.categories
    return np.asarray(unmentioned & tiny & ~material.examples.any(axis=0))


def _blind_spot(material: Material) -> float:
    """The witnesses err alike where names share words, texts are few, or there is no encoder."""
    blind = _BLIND_BY_NAMES * (1 - material.exclusiveness)
    blind += _BLIND_BY_FEW * max(min(_scarcity(material), 0.6) - 0.1, 0)
    if not material.embeddings:
        blind += _BLIND_BY_LENGTH * (1 - material.fullness) * (2 - material.trust_in_words) ** 2
    return blind


def _distinctness(material: Material) -> float:
    """From 0 to 1: the names are far apart, and an encoder sees that apart from the words."""
    return float(ramp(material.exclusiveness, *_EXCLUSIVE)) * bool(material.embeddings)


def _scarcity(material: Material) -> float:
    return _FEW_EACH * material.categories / material.taught


def _mentions(material: Material, beliefs: Floats) -> Floats:
    """How many of each category's documents mention it."""
    best = beliefs.argmax(axis=1)
    own = material.mentions[np.arange(len(best)), best]
    return np.asarray(np.bincount(best, own, material.categories), float)
