"""Each part of the learner alone, on made-up clusters."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax

from cpcore.learn import linear_models
from cpcore.learn.calibration import inverse_temperature
from cpcore.learn.data import Answers, Embeddings, TrainingData
from cpcore.learn.distil import distil
from cpcore.learn.judging import Verdicts, choose_questions
from cpcore.learn.novelty import prototypes
from cpcore.learn.regression import Penalties, Regression
from cpcore.learn.self_training import propagate
from cpcore.learn.signals import Witnesses
from cpcore.learn.space import Space
from cpcore.learn.teacher import Teacher
from cpcore.learn.views import Views
from cpcore.text.arrays import count_pairs, idf_of, unit_rows, weigh

TERMS, WIDTH = 60, 24
PENALTIES = Penalties(views=4, bias=1, linear=0.2)


def corpus(size=600, topics=3, named=3, seed=0):
    """Each topic has its own terms and its own direction. The names point there only roughly."""
    random = np.random.default_rng(seed)
    gold = np.arange(size) % topics
    centres = np.eye(topics, WIDTH)
    rates = 0.05 + 0.4 * (np.arange(TERMS) % topics == gold[:, None])
    counts = sparse.csr_array((random.random((size, TERMS)) < rates).astype(np.float32))
    names = sparse.csr_array(np.eye(named, TERMS, dtype=np.float32))
    vectors = (centres[gold] + random.normal(0, 0.3, (size, WIDTH)), centres[:named])
    noise = random.normal(0, 0.3, (named, WIDTH))
    data = TrainingData(
        counts=counts,
        more_counts=counts[:0],
        idf=idf_of(counts),
        is_content=np.ones(TERMS, bool),
        names=names,
        rules=names,
        validated=(counts @ names.T).toarray(),
        cues=np.zeros((size, named), np.float32),
        embeddings=Embeddings(
            *(unit_rows(x).astype("f4") for x in (vectors[0], vectors[1] + noise))
        ),
    )
    return data, gold


def witnesses_of(data):
    space = Space.build(data, seed=0)
    return Witnesses(space, Views.of(space), None)


def answers_of(rows, labels, categories=3):
    topics, ones = np.eye(categories + 1, categories, dtype=bool)[labels], np.ones(len(labels))
    return Answers(np.asarray(rows, int), topics, ones.astype("f4"), 0 * ones.astype(int))


NO_ANSWERS = answers_of([], [])


@pytest.fixture(scope="module")
def made():
    data, gold = corpus()
    return witnesses_of(data), gold


def accuracy(scores, gold):
    return np.mean(scores.argmax(axis=1) == gold)


def test_label_spreading_keeps_each_row_a_distribution_and_fixes_stray_labels(made):
    witnesses, gold = made
    noisy = np.where(np.arange(len(gold)) % 10 == 0, (gold + 1) % 3, gold)
    spread = witnesses.space.spread_labels(np.eye(3)[noisy])
    assert spread.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert accuracy(spread, gold) > 0.95


def test_a_stored_space_finds_the_neighbours_of_added_documents(made):
    data, gold = made[0].space.data, made[1]
    first = replace(
        data,
        counts=data.counts[:500],
        validated=data.validated[:500],
        embeddings=replace(data.embeddings, documents=data.embeddings.documents[:500]),
    )
    space = Space.from_tables(data, Space.build(first, seed=0).to_tables())
    known = np.eye(3)[gold] * (np.arange(600) < 500)[:, None]
    assert accuracy(space.spread_labels(known)[500:], gold[500:]) > 0.95


def test_self_training_improves_on_the_names_and_holds_answers(made):
    witnesses, gold = made
    views = witnesses.views
    assert accuracy(views.self_trained, gold) > accuracy(views.names, gold) + 0.05
    held = propagate(witnesses.space, views.names, answers_of([0], [2]))
    assert held[0].tolist() == [0, 0, 1]


def test_the_regression_learns_which_view_to_trust_and_the_priors():
    random = np.random.default_rng(0)
    gold = random.choice(3, 400, p=[0.7, 0.2, 0.1])
    useful, useless = (random.normal(size=(400, 3)).astype("f4") for _ in range(2))
    useful += np.eye(3, dtype="f4")[gold]
    likelihoods = np.log(np.eye(3, dtype="f4")[gold] + 1e-9)
    features, rows = np.zeros((400, 2), "f4"), np.arange(400)
    fitted = Regression.fit(features, [useful, useless], rows, likelihoods, [0.5, 0.5], PENALTIES)
    assert fitted.view_weights == pytest.approx([1, 0], abs=0.2)
    assert softmax(fitted.bias) == pytest.approx(np.bincount(gold) / 400, abs=0.06)


def test_an_answer_that_allows_every_class_teaches_nothing(made):
    features, views = made[0].space.features, [made[0].views.names]
    fitted = Regression.fit(features, views, np.arange(9), np.zeros((9, 3), "f4"), [1], PENALTIES)
    assert fitted.logits(features, views) == pytest.approx(views[0], abs=1e-4)


def test_the_judge_reads_within_its_budget_and_less_where_the_views_agree(made):
    agreeing = made[0].views
    differing = replace(agreeing, self_trained=np.roll(agreeing.self_trained, 1, axis=1))
    texts = ["word " * 500] * 600
    few, many = (choose_questions(each, texts, "abc") for each in (agreeing, differing))
    assert len(few) < 0.6 * len(many)
    assert sum(len(each.split()) for each in many["premise"].to_pylist()) < 60_000


def test_the_judge_can_turn_the_labels_away_from_the_clusters(made):
    witnesses, _ = made
    across = (witnesses.space.data.embeddings.documents[:, 10] > 0).astype(int)
    unclustered = replace(witnesses.views, self_trained=np.full((600, 3), 1 / 3, "f4"))
    verdicts = Verdicts((12 * np.eye(3)[across[:400]] - 6).astype("f4"))
    without, judged = (
        Teacher.from_names(Witnesses(witnesses.space, unclustered, each)).label(NO_ANSWERS)
        for each in (None, verdicts)
    )
    before, after = (accuracy(x.probabilities[400:, :-1], across[400:]) for x in (without, judged))
    assert after > before + 0.15


def test_a_topic_that_the_list_lacks_is_the_likeliest_out_of_scope():
    data, gold = corpus(800, topics=4)
    out = Teacher.from_names(witnesses_of(data)).label(NO_ANSWERS).probabilities[:, -1]
    assert np.median(out[gold == 3]) > np.quantile(out[gold < 3], 0.9)


def test_answers_overrule_the_names_and_the_estimate_is_out_of_fold(made):
    witnesses, gold = made
    teacher, renamed = Teacher.from_names(witnesses), (gold + 1) % 3
    answers = answers_of(range(90), renamed[:90])
    assert accuracy(teacher.refit(answers), renamed) > 0.9
    at_random = np.random.default_rng(0).integers(3, size=90)
    assert teacher.label(answers_of(range(90), at_random)).accuracy < 0.55


def test_the_temperature_gives_the_confidence_that_is_asked_for():
    logits = np.random.default_rng(0).normal(size=(200, 5))
    probabilities = softmax(inverse_temperature(logits, 0.7) * logits, axis=1)
    assert probabilities.max(axis=1).mean() == pytest.approx(0.7, abs=0.01)


def test_prototypes_tell_a_novel_text_from_the_corpus(made):
    embeddings = made[0].space.data.embeddings
    likeness = prototypes(embeddings, made[1], abundance=1).logits
    assert (likeness(embeddings.documents).max(axis=1) > 0).mean() > 0.95
    assert likeness(unit_rows(-embeddings.documents.mean(axis=0, keepdims=True))).max() < 0


def student_logits(data, fitted_on):
    answers = answers_of([], [], fitted_on.categories)
    labels = Teacher.from_names(witnesses_of(fitted_on)).label(answers)
    student = distil(fitted_on, labels, answers, seed=0)
    vectors = data.embeddings.documents
    return student.logits(weigh(data.counts, student.idf), vectors.__getitem__)[0]


def test_the_student_labels_texts_that_it_never_saw(made):
    unseen, gold = corpus(seed=1)
    assert accuracy(student_logits(unseen, made[0].space.data)[:, :-1], gold) > 0.95


@settings(max_examples=25)
@given(size=st.integers(1, 40), named=st.integers(1, 4), seed=st.integers(0, 9))
def test_any_size_of_corpus_and_list_gives_finite_logits(size, named, seed):
    data, _ = corpus(size, topics=4, named=named, seed=seed)
    assert np.isfinite(student_logits(data, data)).all()


def test_very_many_categories_are_learned_in_groups_about_as_well_as_together(monkeypatch):
    random, count = np.random.default_rng(0), 60
    labels = np.arange(4_000) % count
    own = labels[:, None] * 10 + random.integers(0, 25, (len(labels), 3))
    words = np.hstack([own, random.integers(0, 700, (len(labels), 6))])
    counts = count_pairs(np.repeat(np.arange(len(labels)), 9), words.ravel(), (len(labels), 700))
    features, seen = weigh(counts, np.ones(700, np.float32)), np.arange(len(labels)) < 3_000
    targets = linear_models.Targets(labels, 1.0 * seen, np.zeros(len(labels)), np.ones(len(labels)))

    def accuracy():
        logits = linear_models.on_terms(targets, features, 0).logits(features[~seen])
        return np.mean(logits[:, :-1].argmax(axis=1) == labels[~seen])

    together = accuracy()
    monkeypatch.setattr(linear_models, "_MOST_TOGETHER", 10)
    monkeypatch.setattr(linear_models, "_GROUP", 7)
    assert accuracy() > together - 0.02 > 0.5
