"""Dias et al.: the measures, AISs, the baselines and the default scorer."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore import Background, CpcoreError, entails
from cpcore.generality import aiss as aiss_module
from cpcore.generality import baselines
from cpcore.generality.counts import CorpusCounts, presence
from cpcore.generality.measures import Contingency, associate
from cpcore.research.rte import read_pairs
from cpcore.spec.generality import Measure
from cpcore.text.tokens import tokenise
from tests.conftest import cpcore
from tests.strategies import as_arrow, tiny_texts

PETS = ["poodle dog"] * 2 + ["dog bone"] * 6 + ["cat"] * 12
BACKGROUND = Background.count(PETS)


@pytest.mark.parametrize(
    ("measure", "of_specific", "of_general"),
    [
        ("conditional", 0.1, 0.5),
        ("added-value", 0.08, 0.4),
        ("braun-blanket", 0.1, 0.5),
        ("certainty-factor", 0.0816, 0.4444),
        ("conviction", 1.8, 1.0889),
        ("reoriented-conviction", 1.0889, 1.8),
        ("gini", 0.00142, 0.00653),
        ("j-measure", 0.00843, 0.01022),
        ("laplace", 0.1078, 0.5),
    ],
)
def test_each_measure_gives_its_worked_values(measure, of_specific, of_general):
    counts = Contingency(np.array([20.0, 100]), np.array([100.0, 20]), np.array(10.0), 1_000)
    assert associate(Measure(measure), counts) == pytest.approx([of_specific, of_general], rel=3e-3)


@given(tiny_texts, tiny_texts, st.sampled_from(Measure))
def test_all_pairs_at_once_are_the_sum_over_word_pairs(documents, texts, measure):
    counts, tokens = CorpusCounts.count([documents]), tokenise(as_arrow(texts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(aiss_module, "_CELLS", 8)
        found = aiss_module.aiss(presence(tokens), tokens.forms, counts, measure)
    known = [{word for word in text.split() if word in counts.words} for text in texts]
    for (row, first), (column, second) in product(enumerate(known), repeat=2):
        pairs = ((x, y) for x in first for y in second if x != y)
        total = sum(associate(measure, counts.of([x], [y])).item() for x, y in pairs)
        assert found[row, column] == pytest.approx(total / max(len(first) * len(second), 1))
    assert np.isfinite(found).all()


@given(tiny_texts, st.integers(0, 5))
def test_counts_are_of_documents_however_they_are_batched(documents, cut):
    terms = ["a", "b", "a _ c", "unseen"]
    table = CorpusCounts.count([documents[:cut], documents[cut:]]).of(terms, terms)
    holds = np.array([[set(t.split()) - {"_"} <= set(d.split()) for d in documents] for t in terms])
    assert (table.both == holds.astype(int) @ holds.T).all()
    assert (table.documents, table.y.tolist()) == (len(documents), holds.sum(axis=1).tolist())


def test_aiss_entails_from_the_specific_to_the_general_and_a_tie_is_no():
    found = entails("poodle", "dog", BACKGROUND, "added-value")
    assert (found.entails, found.score, found.reverse_score) == (
        True,
        *map(pytest.approx, (0.6, 0.15)),
    )
    assert [(pair.hypothesis, pair.text) for pair in found.pairs] == [("dog", "poodle")]
    assert not entails("dog", "poodle", BACKGROUND, "added-value")
    assert not entails("dog bone poodle", "poodle bone dog", BACKGROUND, "gini")


def test_the_baselines():
    counts = BACKGROUND.counts
    assert baselines.glickman(["dog", "zorb"], ["poodle", "bone", "zorb"], counts) == 2 / 8 * 6 / 8
    assert baselines.glickman(["dog"], ["zorb"], counts) == 0
    assert baselines.perez(list("abcd"), list("abx")) == pytest.approx((2 / 4 + 1 / 3) / 4)
    assert baselines.perez(list("a"), list("ab")) == pytest.approx(np.exp(-1) / 4)
    assert baselines.has_commoner_words(["poodle"], ["dog"], counts)


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("The company opened a factory.", True),
        ("Factories were opened in Lisbon.", True),
        ("The company did not open a factory in Lisbon.", False),
        ("The company opened a factory in Madrid.", False),
        ("The company opened a factory in 1984.", False),
        ("People eat food.", False),
    ],
)
@pytest.mark.parametrize("measure", [None, "overlap"])
def test_the_texts_must_be_related_and_agree(hypothesis, expected, measure):
    text = "In 1998 the company opened a large new factory in Lisbon."
    assert entails(text, hypothesis, measure=measure).entails == expected


def test_the_judge_reads_syntax_and_all_of_a_long_text():
    assert entails("The dog bit the man.", "The man was bitten.")
    assert not entails("The dog bit the man.", "The man bit the dog.")
    padded = "The weather stayed dry all week. " * 90 + "Then the bridge collapsed."
    assert entails(padded, "A bridge fell down.")
    assert not entails("", "A bridge fell down.")
    with pytest.raises(CpcoreError, match="more than the judge reads"):
        entails(padded * 20, padded)


@given(st.text(max_size=20), st.text(max_size=20), st.sampled_from([None, *Measure]))
def test_empty_texts_and_unseen_words_give_defined_scores(text, hypothesis, measure):
    found = entails(f"{text} dog" * bool(text), hypothesis, BACKGROUND, measure)
    assert np.isfinite([found.score, found.reverse_score, *(p.weight for p in found.pairs)]).all()


def test_saved_counts_serve_the_command_as_the_documents_do(tmp_path):
    (documents := tmp_path / "pets.csv").write_text("\n".join(["text", *PETS]))
    cpcore("count", documents, "--out", saved := tmp_path / "c.parquet")
    arguments = ("entails", "poodle", "dog", "--measure", "conditional", "--json", "--background")
    assert cpcore(*arguments, saved) == cpcore(*arguments, documents)
    assert json.loads(cpcore(*arguments, saved).out)["reverse_score"] == 0.25
    assert entails("poodle", "dog", Background.load(saved), "conditional").score == 1
    assert "Entails: yes" in cpcore("entails", "a poodle", "poodles", "--background", saved).out
    with pytest.raises(CpcoreError, match="no saved counts"):
        Background.load(documents)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("<c><pair value='TRUE'><t>a</t>", "line 1"),
        ("<c/>", "no <pair>"),
        ("<c><pair><t>a</t><h>b</h></pair></c>", "Pair 1"),
    ],
)
def test_a_damaged_rte_file_names_the_place(tmp_path, content, words):
    (path := tmp_path / "rte.xml").write_text(content)
    with pytest.raises(CpcoreError, match=words):
        read_pairs(path)


def test_the_default_meets_its_floor_on_rte(shared):
    pairs = [pair for path in shared.glob("rte/*_test.xml") for pair in read_pairs(path)[::12]]
    assert np.mean([entails(p.text, p.hypothesis).entails == p.entails for p in pairs]) > 0.79


def test_the_study_prints_both_tables_with_the_chance_band(shared, tmp_path):
    kept = (shared / "rte/rte2_test.xml").read_text().split("</pair>")[:40]
    (tmp_path / "few.xml").write_text("</pair>".join([*kept, "</entailment-corpus>"]))
    printed = cpcore("reproduce", "generality", tmp_path).out
    assert all(words in printed for words in ("Table I, ", "Table II, ", "0.5 ± 0.155", "Pérez"))
