"""SENTA (Dias, 2003): multiword units by Mutual Expectation and GenLocalMaxs, with gaps.

A shape is the offsets of a group's words from its first. Groups stay within one sentence.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, repeat
from typing import Self, TypeAlias

import numpy as np

from cpcore.spec.errors import InputError
from cpcore.text.arrays import Flags, Floats, Integers, offsets_of
from cpcore.text.tokens import Tokens

Shape: TypeAlias = tuple[int, ...]

MAX_TOKENS = 5_000_000  # which also keeps a key and its place within 64 bits
GAP = "_"
_BLOCK = 16_384
_REACH = 3  # words on each side of a pivot
# With a word deleted, a group may have no pivot, and still has to be counted.
_COUNTED = [(0, *rest) for n in range(7) for rest in combinations(range(1, 2 * _REACH + 1), n)]
SHAPES = [shape for shape in _COUNTED if any(shape[-1] - _REACH <= at <= _REACH for at in shape)]


@dataclass(frozen=True)
class Units:
    """The units of one shape."""

    shape: Shape
    words: Integers  # units by words, as indices into the forms
    expectation: Floats  # each unit's Mutual Expectation
    starts: Integers  # where each use starts
    used: Integers  # the unit of each use

    def spelled(self, forms: list[str]) -> list[str]:
        """With `_` for each word of a gap."""
        placed = (dict(zip(self.shape, words, strict=True)) for words in self.words.tolist())
        return [
            " ".join(forms[own[at]] if at in own else GAP for at in range(self.shape[-1] + 1))
            for own in placed
        ]


@dataclass(frozen=True)
class _Groups:
    """The groups of one shape that occur more than once."""

    starts: Integers  # of their uses
    groups: Integers  # of each use
    counts: Integers
    first: Integers  # where one use of each starts

    @classmethod
    def repeated(cls, starts: Integers, keys: Integers) -> Self:
        # Sorting each key with its place behind it is several times faster than an argsort.
        size = np.uint64(max(len(keys), 1))
        packed = np.sort(keys.astype(np.uint64) * size + np.arange(len(keys), dtype=np.uint64))
        ordered = packed // size
        same = np.concatenate([[False], ordered[1:] == ordered[:-1], [False]])
        uses = np.flatnonzero((same[:-1] | same[1:])[: len(keys)])
        starts, opens = starts[(packed[uses] - ordered[uses] * size).astype(np.int64)], ~same[uses]
        firsts = np.flatnonzero(opens)
        counts = np.diff(firsts, append=len(uses)).astype(np.int32)
        return cls(starts, np.cumsum(opens, dtype=np.int32) - 1, counts, starts[firsts])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        offsets = offsets_of(np.array([len(part.counts) for part in parts]))
        return cls(
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.groups + at for part, at in zip(parts, offsets, strict=False)]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.first for part in parts]),
        )


def find_units(tokens: Tokens) -> list[Units]:
    if len(tokens.words) > MAX_TOKENS:
        raise InputError(f"SENTA takes at most {MAX_TOKENS:,} words. Give it a sample.")
    counted = _count(tokens)
    scores: dict[Shape, Floats] = {}
    kept: dict[Shape, Flags] = {}
    for shape, inside in _inside(counted, len(tokens.words)).items():
        expected = sum(counted[smaller].counts[groups] for smaller, groups in inside) / len(shape)
        scores[shape] = score = counted[shape].counts.astype(float) ** 2 / expected
        kept[shape] = np.ones(len(score), bool)
        for smaller, groups in inside:
            if smaller in scores:
                holds = score >= scores[smaller][groups]
                kept[shape] &= holds
                kept[smaller][groups[holds]] = False
    return [
        _units(shape, counted[shape], scores[shape], chosen, tokens.words)
        for shape, chosen in kept.items()
        if chosen.any()
    ]


def _count(tokens: Tokens) -> dict[Shape, _Groups]:
    """A few first words at a time, so that the work stays in the processor's cache."""
    order = np.argsort(tokens.words, kind="stable").astype(np.int32)
    firsts = tokens.words[order]
    cuts = np.unique(np.searchsorted(firsts, firsts[_BLOCK::_BLOCK]))
    sentences = np.append(tokens.sentences, [-1] * 2 * _REACH)
    blocks = [_count_from(starts, tokens.words, sentences) for starts in np.split(order, cuts)]
    return {shape: _Groups.joined([block.pop(shape) for block in blocks]) for shape in _COUNTED}


def _count_from(starts: Integers, words: Integers, sentences: Integers) -> dict[Shape, _Groups]:
    """A group can recur only where the group without its last word does."""
    places = starts + np.arange(2 * _REACH + 1)[:, None]
    following = np.where(
        sentences[places] == sentences[starts], words.take(places, mode="clip"), -1
    )
    counted = {_COUNTED[0]: _Groups.repeated(np.arange(len(starts), dtype=np.int32), following[0])}
    forms = int(following.max(initial=0)) + 1
    for shape in _COUNTED[1:]:
        shorter = counted[shape[:-1]]
        last = following[shape[-1]][shorter.starts]
        keys = shorter.groups.astype(np.int64) * forms + last
        counted[shape] = _Groups.repeated(shorter.starts[last >= 0], keys[last >= 0])
    return {
        shape: replace(own, starts=starts[own.starts], first=starts[own.first])
        for shape, own in counted.items()
    }


def _inside(counted: dict[Shape, _Groups], size: int) -> dict[Shape, list[tuple[Shape, Integers]]]:
    """For each shape's groups, the groups that deleting each of their words leaves."""
    wanted = defaultdict(list)
    for shape in SHAPES[1:]:
        for smaller, shift in _deletions(shape):
            wanted[smaller].append((shape, shift))
    inside: dict[Shape, list[tuple[Shape, Integers]]] = {shape: [] for shape in SHAPES[1:]}
    group_at = np.empty(size, np.int32)
    for smaller, larger in wanted.items():
        group_at[counted[smaller].starts] = counted[smaller].groups
        for shape, shift in larger:
            inside[shape].append((smaller, group_at[counted[shape].first + shift]))
    return inside


def _deletions(shape: Shape) -> list[tuple[Shape, int]]:
    """Each shape that is one word smaller, and where it starts in this one."""
    rests = combinations(shape, len(shape) - 1)
    return [(tuple(at - rest[0] for at in rest), rest[0]) for rest in rests]


def _units(shape: Shape, groups: _Groups, scores: Floats, chosen: Flags, words: Integers) -> Units:
    uses = chosen[groups.groups]
    return Units(
        shape,
        words[groups.first[chosen][:, None] + shape],
        scores[chosen],
        groups.starts[uses],
        (np.cumsum(chosen) - 1)[groups.groups[uses]],
    )


def with_units(tokens: Tokens, found: list[Units]) -> Tokens:
    """Each unit as one token, in its first word's place. Where two overlap, the stronger wins."""
    forms = list(tokens.forms)
    uses: list[tuple[float, int, int, Shape]] = []
    for units in found:
        strength, numbers = -units.expectation[units.used], units.used + len(forms)
        uses += zip(strength.tolist(), units.starts.tolist(), numbers.tolist(), repeat(units.shape))
        forms += units.spelled(tokens.forms)
    words, taken = tokens.words.tolist(), [False] * len(tokens.words)
    for _, start, form, shape in sorted(uses):
        if not any(taken[start + at] for at in shape):
            for at in shape:
                taken[start + at], words[start + at] = True, -1
            words[start] = form
    merged = np.array(words, np.int32)
    kept = merged >= 0
    offsets = np.append(0, np.cumsum(kept))[tokens.offsets]
    return Tokens(forms, merged[kept], tokens.sentences[kept], offsets)
