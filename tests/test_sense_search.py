import json

import pandas as pd
import pytest

from cpcore import SenseSearch
from cpcore.spec.errors import InputError
from tests.conftest import cpcore

GROUPS = {
    "sky": "Hello.\n\nThe rocket left for outer space and its orbit, said Dr. Zorb.",
    "orbit": "A rocket in orbit needs space. So it goes.",
    "disk": "No space is left on the disk for this folder.",
    "files": "The disk holds a folder.",
    "soup": "Onion soup and butter.",
}


@pytest.fixture(scope="module")
def texts():
    return pd.Series({f"{k}-{n}": f"{text} {n}" for k, text in GROUPS.items() for n in range(20)})


@pytest.fixture(scope="module")
def index(texts):
    return SenseSearch(texts)


def groups(hits):
    return hits["id"].str.partition("-")[0].value_counts().to_dict()


def test_a_sense_or_a_few_words_choose_the_uses(index):
    assert groups(index.search("space", "outer_space.n.01")) == {"sky": 20, "orbit": 20}
    assert groups(index.search("Spaces", context="disk")) == {"disk": 20}


def test_hits_come_best_first_with_the_words_around_the_match(index):
    uses = index.search("space", "outer_space.n.01", rejected=True)
    assert uses["score"].is_monotonic_decreasing
    assert set(uses["snippet"]) == {
        "The rocket left for outer space and its orbit, said Dr. Zorb.",
        "A rocket in orbit needs space.",
        GROUPS["disk"],
    }


def test_the_order_of_the_texts_changes_no_score(index, texts):
    found = (each.search("space", context="rocket") for each in (index, SenseSearch(texts[::-1])))
    first, second = (dict(zip(hits["id"], hits["score"], strict=True)) for hits in found)
    assert first == second


def test_a_phrase_must_occur_whole_and_an_unseen_word_has_no_hits(index):
    assert groups(index.search("onion soup")) == {"soup": 20}
    assert index.search("soup onion").empty
    assert index.search("zorbix").empty


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("space",), r"outer_space\.n\.01: any location"),
        (("space", "space.n.99"), "unknown WordNet sense"),
        (("space", "space.n.08"), "fewer than 5 are clear examples"),
    ],
)
def test_a_search_that_cannot_be_judged_says_why(index, arguments, words):
    with pytest.raises(InputError, match=words):
        index.search(*arguments)


def test_the_command_prints_the_hits(texts, tmp_path):
    texts.rename("text").to_csv(path := tmp_path / "texts.csv", index_label="id")
    hits = json.loads(cpcore("search", path, "space", "--context", "disk", "--json").out)
    assert {hit["id"] for hit in hits} == {f"disk-{number}" for number in range(20)}
    assert "20 of the 60 documents" in cpcore("search", path, "space", "--context", "disk").out
