from collections import Counter
from itertools import combinations
from statistics import mean

import pytest
from hypothesis import given

from cpcore.text import senta
from cpcore.text.tokens import tokenise
from tests.strategies import as_arrow, tiny_texts


def units_of(texts):
    tokens = tokenise(as_arrow(texts))
    return {
        spelled: score
        for units in senta.find_units(tokens)
        for spelled, score in zip(units.spelled(tokens.forms), units.expectation, strict=True)
    }


def by_definition(texts):
    """A group is its (offset, word) pairs."""

    def shifted(group):
        return tuple((at - group[0][0], word) for at, word in group)

    def inside(group):
        return list(map(shifted, combinations(group, len(group) - 1)))

    counts = Counter(
        shifted(group)
        for words in (list(enumerate(text.split())) for text in texts)
        for size in range(1, 8)
        for group in combinations(words, size)
    )
    scores = {
        group: count**2 / mean(counts[smaller] for smaller in inside(group))
        for group, count in counts.items()
        if count > 1 and tuple(at for at, _ in group) in senta.SHAPES[1:]
    }
    return {
        " ".join(dict(group).get(at, "_") for at in range(group[-1][0] + 1)): score
        for group, score in scores.items()
        if all(score >= scores.get(smaller, 0) for smaller in inside(group))
        and all(score > scores[larger] for larger in scores if group in inside(larger))
    }


def test_a_window_of_three_words_each_side_has_43_shapes():
    assert len(senta.SHAPES) == 43


def test_mutual_expectation_gives_its_worked_value():
    assert units_of(["x y"] * 4 + ["y"] * 8) == {"x y": 2}


@given(tiny_texts)
def test_the_units_are_the_local_maxima(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(senta, "_BLOCK", 7)
        assert units_of(texts + texts[:1]) == pytest.approx(by_definition(texts + texts[:1]))


def test_a_unit_may_have_a_gap_and_becomes_one_token():
    texts = ["turn lamps off", "now turn radios off. Stop", "stop"]
    tokens = tokenise(as_arrow(texts))
    merged = senta.with_units(tokens, senta.find_units(tokens))
    words = [merged.forms[word] for word in merged.words]
    assert words == ["turn _ off", "lamps", "now", "turn _ off", "radios", "stop", "stop"]
    assert merged.offsets.tolist() == [0, 2, 6, 7]
