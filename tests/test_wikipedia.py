import bz2
import tracemalloc
from xml.sax.saxutils import escape

import pandas as pd
import pytest

from benchmarks.definitions import marked_definitions, precision_and_recall
from cpcore.lexicon.wikipedia.definitions import Definitions
from cpcore.lexicon.wikipedia.dump import read_pages
from tests.conftest import cpcore

LEAD = """{{Infobox|size=is a number}}
[[File:Puck.jpg|thumb|This is a [[picture]] of it]]
A '''puck''' (from an old word) is a hard [[rubber]] disk<ref>It is a book.</ref> used in
[[Ice hockey|shinny]]. It is a toy too.
== History ==
See [[Ice hockey#Rules|icing]] and [[Category:Sport|sorted]]."""


def page(title, text="", redirect="", space=0):
    target = f'<redirect title="{redirect}"/>' if redirect else ""
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title><ns>{space}</ns>{target}{revision}</page>\n"


def dump(*pages):
    return f'<mediawiki xmlns="urn:export">\n{"".join(pages)}</mediawiki>'.encode()


DUMP = dump(
    page("Puck (sports)", LEAD.replace("in\n", "in ")),
    page("Biscuit", "#REDIRECT [[Puck (sports)]]", "Puck (sports)"),
    page("Talk:Puck", "This is a [[chat|talk]] page.", space=1),
)


def test_a_dump_gives_all_five_kinds_of_rule(tmp_path):
    (path := tmp_path / "pages[1].xml.bz2").write_bytes(bz2.compress(DUMP))
    outcome = cpcore("wikipedia-rules", path, "--out", tmp_path / "rules.parquet")
    assert outcome.code == 0, outcome.err
    rules = pd.read_parquet(tmp_path / "rules.parquet")
    assert set(rules[["term", "entails", "kind"]].itertuples(index=False, name=None)) == {
        ("biscuit", "puck", "redirect"),
        ("puck", "biscuit", "redirect"),
        ("puck", "sports", "parenthesis"),
        ("shinny", "ice hockey", "link"),
        *(("puck", noun, "be-comp") for noun in ("disk", "rubber disk", "hard rubber disk")),
        *(("puck", noun, "all-n") for noun in ("rubber", "hard rubber", "shinny")),
    }


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("d.xml", DUMP[:-50], "after the page 'Biscuit'"),
        ("d.xml.bz2", bz2.compress(DUMP)[:-30], "cut short or damaged"),
        ("d.xml.gz", DUMP, "cut short or damaged before its first page"),
        ("d.xml", b"<html></html>", "gives no rule"),
    ],
    ids=["xml", "bz2", "gz", "html"],
)
def test_a_damaged_dump_leaves_the_earlier_rule_base(tmp_path, name, content, words):
    (path := tmp_path / name).write_bytes(content)
    (out := tmp_path / "rules.parquet").write_text("earlier")
    outcome = cpcore("wikipedia-rules", path, "--out", out)
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err
    assert (out.read_text(), len(list(tmp_path.iterdir()))) == ("earlier", 2)


def test_pages_are_not_kept(tmp_path):
    (path := tmp_path / "d.xml").write_bytes(dump(*[page("Puck", "word " * 2_000)] * 2_000))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_pages(path)) == 2_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 5
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("sentence", "nouns"),
    [
        ("Zorb is a small, nocturnal mammal native to Peru.", ["mammal"]),
        ("Zorb was a French actor, singer and writer.", ["actor", "singer", "writer"]),
        ("Zorb is a kind of rock formed under water.", ["rock"]),
        ("Zorb is one of the largest rivers in Asia.", ["rivers"]),
        ("Zorb is a compound consisting entirely of carbon.", ["compound"]),
        ("Zorb is found in Peru.", []),
        ("Zorb is", []),
        ("Zorb sings.", []),
    ],
)
def test_the_complement_of_a_defining_sentence(thesaurus, sentence, nouns):
    assert Definitions(thesaurus.wordnet).complements(sentence) == nouns


def test_the_extractor_is_as_precise_as_the_published_one(shared):
    marked = list(marked_definitions(shared / "wikipedia/wcl-definitions.txt"))
    precision, recall = precision_and_recall(marked)
    assert precision > 0.8
    assert recall > 0.7
