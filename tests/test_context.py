"""Contextual Preferences, step by step, on corpora small enough to work through by hand."""

from dataclasses import asdict

import numpy as np
import pyarrow as pa
import pytest

from cpcore.categories.category import load_categories
from cpcore.context.bm25 import EmbeddedEngine
from cpcore.context.classifiers import CLASSIFIERS, Classifiers
from cpcore.context.evidence import ContextModel, category_scores
from cpcore.context.features import extract_features
from cpcore.context.harvest import harvest_examples
from cpcore.context.labelled import Labelled
from cpcore.context.plans import CATEGORY_CLASSIFIER, Plan
from cpcore.context.priors import estimate_priors
from cpcore.context.queries import Planner
from cpcore.context.query import Query
from cpcore.context.training import train_classifiers
from cpcore.lexicon.records import Rule
from cpcore.lexicon.rules import build_hypotheses
from cpcore.spec.errors import InputError
from cpcore.spec.paper import PaperSettings

SETTINGS = PaperSettings()


def plans_for(thesaurus, category, text, **settings):
    [hypothesis] = build_hypotheses(load_categories([category]), thesaurus, 2)
    planner = Planner(
        thesaurus, thesaurus.analyser.analyse([text]).vocabulary, PaperSettings(**settings)
    )
    return {plan.rule: plan for plan in planner.plans(hypothesis)}


def harvest(corpus, plan, settings=SETTINGS):
    return harvest_examples([plan], EmbeddedEngine.index(corpus), corpus, settings, seed=0)


def classifier(corpus, category, rule, intercept, **weights):
    columns = corpus.vocabulary.numbers(f"{word}/n" for word in weights)
    values = (category, rule, intercept, columns, list(weights.values()))
    return dict(zip(CLASSIFIERS.names, values, strict=True))


def test_a_category_tries_its_unambiguous_name_first_then_its_parent_as_context(thesaurus):
    category = {"name": "space", "senses": ["outer_space.n.01"], "parent": "science"}
    first, second, *_ = plans_for(thesaurus, category, "outer space science")[
        CATEGORY_CLASSIFIER
    ].positives
    assert first == Query(("outer_space/n",))
    assert second.seeds == ("space/n",)
    assert "science/n" in second.context[0]


def test_an_ambiguous_rule_follows_procedure_one(thesaurus):
    category = {"name": "automobile", "senses": ["car.n.01"]}
    plan = plans_for(thesaurus, category, "car, limousine, cab, motor vehicle, wheel")["car/n"]
    sure, unsure = ("motor_vehicle/n",), ("motor_vehicle/n", "wheel/n")
    steps = [(set(query.seeds), set(query.context[0])) for query in plan.positives]
    assert steps == [
        ({"car/n"}, {*sure}),
        ({"car/n", "limousine/n"}, {*sure}),
        ({"car/n", "limousine/n", "cab/n"}, {*sure}),
        ({"car/n", "limousine/n", "cab/n"}, {*unsure}),
    ]
    assert plan.ambiguous == ("car/n",)


def test_an_unambiguous_rule_is_queried_alone_then_with_its_synonyms(thesaurus):
    plan = plans_for(thesaurus, "cars", "automobile motorcar")["automobile/n"]
    assert plan.positives == (Query(("automobile/n",)), Query(("automobile/n", "motorcar/n")))


def test_negatives_are_cohyponyms_without_the_name(thesaurus):
    plan = plans_for(thesaurus, "cars", "car motorcycle truck", cohyponyms_for="both")[
        CATEGORY_CLASSIFIER
    ]
    assert [query.seeds for query in plan.negatives] == [
        ("motorcycle/n",),
        ("motorcycle/n", "truck/n"),
    ]
    assert {query.excluded for query in plan.negatives} == {("car/n",)}


def test_harvest_widens_until_its_quota_and_tops_negatives_up_at_random(analyser):
    corpus = analyser.analyse(["automobile"] * 4 + ["car"] * 9 + ["truck"] * 3 + ["soup"] * 400)
    queries = tuple(Query((f"{word}/n",)) for word in ("automobile", "car", "soup"))
    plan = Plan("cars", CATEGORY_CLASSIFIER, queries, (Query(("truck/n",)),), ())
    [row] = harvest(corpus, plan, PaperSettings(max_positives=6)).to_pylist()
    terms = [corpus.vocabulary.terms[term] for term in row["terms"]]
    assert terms[:9] == ["automobile/n"] * 4 + ["car/n"] * 2 + ["truck/n"] * 3
    assert row["positive"] == [True] * 6 + [False] * 18
    assert len(set(row["documents"])) == 24
    assert all(corpus.counts[np.array(row["documents"]), np.array(row["terms"])])


@pytest.mark.parametrize(("positives", "classifiers"), [(4, 0), (5, 1)])
def test_a_classifier_needs_five_positives(analyser, positives, classifiers):
    corpus = analyser.analyse(["car"] * positives + ["soup"] * 20)
    assert (
        len(harvest(corpus, Plan("cars", CATEGORY_CLASSIFIER, (Query(("car/n",)),), (), ())))
        == classifiers
    )


def test_features_join_all_uses_of_a_term_and_stay_in_their_sentences(analyser):
    corpus = analyser.analyse(["Dogs bark. The huge rocket flew to the space slowly. Space soup."])
    terms, size = corpus.vocabulary.terms, len(corpus.vocabulary)
    match = corpus.vocabulary.numbers(["space/n"])
    columns = extract_features(corpus, np.array([0]), match, SETTINGS).rows(slice(None)).indices
    document, itself, window, before, after = (
        {terms[column % size][:-2] for column in columns if column // size == block}
        for block in range(5)
    )
    assert document == {"dog", "bark", "huge", "rocket", "fly", "space", "slowly", "soup"}
    assert itself == {"space"}
    assert window == {"fly", "slowly", "soup"}
    assert before == {"rocket", "fly", "huge"}
    assert after == {"slowly", "soup"}


def test_a_trained_classifier_judges_an_ambiguous_word_by_its_context(analyser):
    texts = ["space moon rocket"] * 20 + ["disk folder"] * 60 + ["space rocket", "space disk"]
    corpus = analyser.analyse(texts)
    plan = Plan(
        "space", CATEGORY_CLASSIFIER, (Query(("space/n",), (("moon/n",),)),), (), ("space/n",)
    )
    trained = train_classifiers(harvest(corpus, plan), corpus, SETTINGS)
    matches = corpus.vocabulary.numbers(["space/n"] * 2)
    features = extract_features(corpus, np.array([80, 81]), matches, SETTINGS)
    rocket, disk = Classifiers(trained, len(corpus.vocabulary)).margins(features, np.array([0, 0]))
    assert rocket > 0 > disk


def test_priors_are_smoothed_shares_of_accepted_uses(analyser):
    texts = ["puck rink"] * 30 + ["goalie rink"] * 2 + ["goalie soup"] * 6 + ["zamboni rink hockey"]
    corpus = analyser.analyse(texts)
    table = pa.Table.from_pylist(
        [classifier(corpus, "h", CATEGORY_CLASSIFIER, -0.5, rink=1)], CLASSIFIERS
    )
    rules = [Rule("h", "hockey/n", "name")]
    rules += [Rule("h", f"{word}/n", "hyponym") for word in ("puck", "goalie", "zamboni")]
    priors = estimate_priors(rules, Classifiers(table, len(corpus.vocabulary)), corpus, SETTINGS, 0)
    assert priors == pytest.approx([1, 21 / 22, 3 / 10, 0.5])
    judges, plain = Classifiers(table, len(corpus.vocabulary)), PaperSettings(smooth_priors=False)
    assert estimate_priors(rules, judges, corpus, plain, 0) == pytest.approx([1, 1, 2 / 8, 0.5])


def hockey(analyser, settings=SETTINGS):
    corpus = analyser.analyse(["hockey rink", "puck rink", "puck soup", "goalie rink", "hockey"])
    rules = [
        {**asdict(Rule("h", f"{word}/n", kind)), "prior": prior, "documents": 1}
        for word, kind, prior in [
            ("hockey", "name", 1),
            ("puck", "hyponym", 0.8),
            ("goalie", "meronym", 0.5),
        ]
    ]
    classifiers = [
        classifier(corpus, "h", CATEGORY_CLASSIFIER, -1, rink=3),
        classifier(corpus, "h", "puck/n", 0, rink=1, soup=4),
    ]
    tables = pa.Table.from_pylist(rules), pa.Table.from_pylist(classifiers, CLASSIFIERS)
    return ContextModel(["h"], *tables, corpus.vocabulary, settings, few_texts=False), corpus


def test_the_score_weighs_each_match_as_the_paper_does(analyser):
    model, corpus = hockey(analyser)
    evidence = model.evidence(corpus)
    assert evidence["c_h_t"].to_pylist() == [2, 2, -1, 2, -1]
    assert evidence["c_r_t"].to_pylist() == [None, 1, 4, None, None]
    expected = [2, 0.8 * (2 + 1) / 2, 0.8 * (0 + 4) / 2, 0.5 * (2 + 0) / 2, 0]
    assert category_scores(evidence, 5, 1)[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("without", "expected"),
    [
        ("c_h_t", [1, 0.8 * 1, 0.8 * 4, 0, 1]),
        ("c_r_t", [2, 0.8 * 2, 0, 0.5 * 2, 0]),
        ("c_h_r", [2, 1.5, 2, 1, 0]),
    ],
)
def test_an_ablation_leaves_one_score_to_the_others(analyser, without, expected):
    model, corpus = hockey(analyser)
    assert model.weigh(model.evidence(corpus), corpus, without) == pytest.approx(expected)


def test_the_filter_needs_all_three_scores_to_accept(analyser):
    model, corpus = hockey(analyser, PaperSettings(combine="filter"))
    assert model.evidence(corpus)["weight"].to_numpy() == pytest.approx([2, 1.2, 0, 0, 0])


def test_the_cosine_divides_by_both_lengths(analyser):
    model, corpus = hockey(analyser, PaperSettings(similarity="cosine"))
    lengths = np.sqrt(np.diff(corpus.content.indptr)[1] * (1 + 0.8**2 + 0.5**2))
    assert model.evidence(corpus)["weight"][1].as_py() == pytest.approx(1.2 / lengths)


def test_sentence_features_leave_the_other_sentences_out(analyser):
    corpus = analyser.analyse(["Dogs bark. The rocket is in space. Space soup."])
    match, settings = corpus.vocabulary.numbers(["space/n"]), PaperSettings(context="sentence")
    features = extract_features(corpus, np.array([0]), match, settings)
    terms = {corpus.vocabulary.terms[column] for column in features.of_document.indices}
    assert terms == {"rocket/n", "space/n", "soup/n"}


@pytest.mark.parametrize(
    ("choice", "expected"),
    [("both", [1, 1]), ("categories", [1, 0]), ("rules", [0, 1]), ("none", [0, 0])],
)
def test_cohyponym_negatives_go_to_the_chosen_classifiers(thesaurus, choice, expected):
    plans = plans_for(thesaurus, "cars", "car automobile motorcycle", cohyponyms_for=choice)
    assert [len(plans[key].negatives) for key in (CATEGORY_CLASSIFIER, "automobile/n")] == expected


def test_each_part_of_a_name_may_have_a_classifier_of_its_own(thesaurus, analyser):
    plans = plans_for(thesaurus, "card arrival", "card arrival", split_names=True)
    assert plans["=card/n"].positives[0] == Query(("card/n",), (("arrival/n",),))
    assert "=card/n" not in plans_for(thesaurus, "card arrival", "card arrival")
    corpus = analyser.analyse(["card"])
    rows = [classifier(corpus, "c", key, 0, card=1) for key in ("=", "=card/n")]
    judges = Classifiers(pa.Table.from_pylist(rows, CLASSIFIERS), len(corpus.vocabulary))
    assert list(judges.of_categories("ccc", ["card/n", "arrival/n", ""])) == [1, 0, 0]


def test_a_labelled_use_overrules_the_search(analyser):
    corpus = analyser.analyse(["car"] * 12 + ["soup"] * 50)
    plan = Plan("cars", "car/n", (Query(("car/n",)),), (), ())
    labelled = Labelled.of([["trains"], [], ["cars"]])
    engine = EmbeddedEngine.index(corpus)
    [row] = harvest_examples([plan], engine, corpus, SETTINGS, 0, labelled).to_pylist()
    verdicts = dict(zip(row["documents"], row["positive"], strict=True))
    assert [verdicts[document] for document in range(12)] == [False, False] + [True] * 10
    assert row["documents"][0] == 2


@pytest.mark.parametrize(
    "wrong", [{"window": -1}, {"svm_cost": 0}, {"combine": "max"}, {"max_positives": 1.5}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        PaperSettings(**wrong)
