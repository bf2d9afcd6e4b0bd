import pytest

from cpcore import CpcoreError
from cpcore.categories.category import load_categories
from cpcore.lexicon.relations import cohyponyms
from cpcore.lexicon.rules import build_hypotheses


@pytest.fixture
def hypotheses(thesaurus):
    def build(*categories):
        built = build_hypotheses(load_categories(categories), thesaurus, hyponym_depth=3)
        return {hypothesis.category: hypothesis for hypothesis in built}

    return build


def test_rules_come_from_all_four_relations(hypotheses):
    car = hypotheses({"name": "cars", "senses": ["car.n.01"]})["cars"]
    kinds = {rule.term: rule.kind for rule in car.rules}
    assert kinds["car/n"] == "name"
    assert kinds["automobile/n"] == "synonym"
    assert kinds["station_wagon/n"] == "hyponym"
    assert kinds["automobilist/n"] == "derivation"
    assert kinds["air_bag/n"] == "meronym"
    assert "vehicle/n" not in kinds


def test_a_given_sense_replaces_the_usual_one(hypotheses):
    car = hypotheses({"name": "car", "senses": "car.n.02"})["car"]
    terms = {rule.term for rule in car.rules}
    assert "railcar/n" in terms
    assert "automobile/n" not in terms


@pytest.mark.parametrize(
    ("name", "others", "sense"),
    [
        ("bass", ["guitar", "drums"], "bass.n.07"),
        ("bass", ["trout", "salmon"], "bass.n.08"),
        ("mouse", ["keyboard", "monitor"], "mouse.n.04"),
        ("mouse", ["rat", "hamster"], "mouse.n.01"),
    ],
)
def test_the_other_names_choose_the_sense(hypotheses, name, others, sense):
    assert hypotheses(name, *others)[name].senses[0] == sense


def test_the_parent_chooses_the_sense_by_its_words_or_its_id(hypotheses):
    assert hypotheses("java")["java"].senses[0] == "java.n.01"
    assert hypotheses({"name": "java", "parent": "programming"})["java"].senses[0] == "java.n.03"
    found = hypotheses({"id": "p", "name": "beverage"}, {"name": "java", "parent": "p"})
    assert found["java"].senses[0] == "coffee.n.01"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("interest rates", [["interest_rate/n"]]),
        ("money and foreign exchange", [["money/n"], ["foreign_exchange/n"]]),
        ("science/technology", [["science/n"], ["technology/n"]]),
        ("activate my card", [["activate/v", "card/n"]]),
        ("who are you", [["who/x", "are/x", "you/x"]]),
        ("Kubernetes", [["kubernete/n"]]),
    ],
)
def test_names_are_read_as_alternatives_of_terms(hypotheses, name, expected):
    assert list(map(list, hypotheses(name)[name].names)) == expected


def test_each_part_of_a_name_has_its_share(hypotheses):
    rules = hypotheses("card arrival")["card arrival"].rules
    assert {rule.share for rule in rules} == {0.5}


def test_a_name_that_wordnet_lacks_is_its_own_rule(hypotheses):
    [rule] = hypotheses("magento")["magento"].rules
    assert (rule.term, rule.kind) == ("magento/n", "name")


@pytest.mark.parametrize(
    "sense", ["space.n.99", "space.n.00", "space", "nothing.z.01", "space.n.x"]
)
def test_an_unknown_sense_is_refused_with_the_choices(hypotheses, sense):
    with pytest.raises(CpcoreError, match=r"(?s)unknown WordNet sense.*outer_space\.n\.01"):
        hypotheses({"name": "space", "senses": [sense]})


def test_monosemy_is_judged_within_the_part_of_speech(thesaurus):
    assert thesaurus.is_monosemous("motorcycle/n")  # also a verb
    assert thesaurus.is_monosemous("magento/n")
    assert not thesaurus.is_monosemous("space/n")


def test_depth_reaches_the_papers_cohyponym(thesaurus):
    christianity, islam = map(thesaurus.wordnet.synset, ["christianity.n.01", "islam.n.02"])
    assert islam not in cohyponyms([christianity], depth=1)
    assert islam in cohyponyms([christianity], depth=3)
