import pytest

from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.lexicon.spelling import spell_out

CORPUS = ["We use JavaScript.", "Ask human resources (HR) about the automated teller machine."]


@pytest.mark.parametrize(
    ("listed", "names", "parent"),
    [
        (["card_arrival"], ["card arrival"], ""),
        (["CardArrival"], ["Card Arrival"], ""),
        (["TopUpFailed"], ["Top Up Failed"], ""),
        (["lostATMCard"], ["lost ATM Card"], ""),
        (["JavaScript"], ["JavaScript"], ""),
        (["iPhone"], ["iPhone"], ""),
        (["Web 2.0"], ["Web 2.0"], ""),
        (["U.S. politics"], ["U.S. politics"], ""),
        (["sci.space"], ["sci space"], ""),
        (["sci.space", "sci.med"], ["space"], "sci"),
        (["talk.politics.misc", "talk.politics.guns"], ["politics"], "talk"),
        (["Billing > Refunds", "Billing > Invoices"], ["Refunds"], "Billing"),
        (["HR", "sales"], ["HR", "human resources"], ""),
        (["ATM", "sales"], ["ATM", "automated teller machine"], ""),
        (["IT", "sales"], ["information technology"], ""),
        (["IT", "SALES"], ["information technology"], ""),
        (["OIL", "GAS"], ["OIL"], ""),
        (
            [{"name": "java", "parent": "p"}, {"id": "p", "name": "hot_drinks"}],
            ["java"],
            "hot drinks",
        ),
    ],
)
def test_names_are_read_as_plain_words(thesaurus, listed, names, parent):
    first = listed[0] if isinstance(listed[0], str) else listed[0]["name"]
    spelled = spell_out(Taxonomy(load_categories(listed)), CORPUS, thesaurus)
    [found] = (topic for topic in spelled if topic.id == first)
    assert (list(found.names), found.parent) == (names, parent)


def test_the_spelling_of_names_changes_no_prediction(fit, frame):
    plain = fit({"a": "body parts", "b": "food and drink", "c": "chemical elements", "d": "plants"})
    coded = fit({"a": "BodyParts", "b": "food_and_drink", "c": "CHEMICAL_ELEMENTS", "d": "Plants"})
    assert coded.classify(frame).equals(plain.classify(frame))
