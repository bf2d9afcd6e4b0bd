"""Rules from the user's files, from a rule base and from the corpus."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore import NameClassifier, PaperSettings
from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.lexicon.records import ListedRule
from cpcore.lexicon.rule_files import name_key, read_rules
from cpcore.spec.errors import InputError
from tests.conftest import cpcore, run

LISTED = [{"id": "nhl", "name": "hockey"}, "cookery", "other"]
TAXONOMY = Taxonomy(load_categories(LISTED))
RINK, KITCHEN = "skate goal rink referee", "onion oven recipe butter"


@pytest.fixture(scope="module")
def texts():
    """`check` means one thing on the ice, and another in the kitchen."""
    sport = ["hockey zamboni", "hockey", "Zorb Valley Comets", "check"]
    food = ["cookery saffron", "cookery", "check", "check"]
    groups = [(sport, RINK), (food, KITCHEN), ([""], "invoice tax"), ([""], "train ticket")]
    return [
        f"{openings[number % len(openings)]} {words} {number}"
        for openings, words in groups
        for number in range(60)
    ]


def rules_of(model):
    return model.model_.context.rules.to_pandas().set_index("term")


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("r.txt", "# Mine\n\npuck -> NHL\r\nCrème  brûlée => cookery\n", "utf-8"),
        ("r.txt", "puck→hockey\nCrème brûlée ⇒ Cookery", "utf-16"),
        ("r.csv", "My rules\nTerm;Category\npuck;hockey\n;\nCrème brûlée;cookery\n", "cp1252"),
    ],
)
def test_a_rule_file_is_read_as_people_save_it(tmp_path, name, content, encoding):
    (path := tmp_path / name).write_bytes(content.encode(encoding))
    assert read_rules([str(path)], TAXONOMY) == (
        ListedRule("cookery", "Crème brûlée", "user", "user"),
        ListedRule("nhl", "puck", "user", "user"),
    )


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("r.txt", "puck -> nhl\npuck nhl", "Line 2 of .* not a rule"),
        ("r.txt", "\n\n -> nhl", "Line 3 of .* has the term"),
        ("r.txt", "puck -> tennis", "Line 1 of .* is for 'tennis'"),
        ("r.txt", "puck -> other", "catch-all"),
        ("r.txt", "\n", "has no rules"),
        ("r.csv", "term,category\npuck,nhl\nice,", "Rule 2 of"),
        ("r.csv", "word,class\npuck,nhl", "no column 'term'"),
        ("r.parquet", "PAR1 cut short", "Cannot read the rules in"),
    ],
)
def test_a_fault_in_a_rule_file_is_placed(tmp_path, name, content, words):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=words):
        read_rules([str(path)], TAXONOMY)


@given(st.sampled_from(["ship", "box", "class", "city", "movie", "card arrival", "match"]))
def test_a_name_has_one_key_however_it_is_written(name):
    plural = {"box": "boxes", "class": "classes", "city": "cities", "match": "matches"}
    forms = [name.upper(), name.title().replace(" ", ""), plural.get(name, f"{name}s")]
    assert set(map(name_key, forms)) == {name_key(name)}


def test_a_users_rule_has_its_own_classifier_and_prior(texts, tmp_path):
    (rules := tmp_path / "rules.txt").write_text("Zorb Valley Comets -> hockey\ncheck -> hockey")
    pd.DataFrame({"text": texts}).to_csv(documents := tmp_path / "texts.csv")
    (names := tmp_path / "names.txt").write_text("hockey\ncookery")
    run(documents, tmp_path / "out", "--preset", "paper", "--rules", rules, categories=names)
    model = NameClassifier.load(tmp_path / "out/model")
    priors = rules_of(model)["prior"]
    assert priors["zorb_valley_comets/n"] > 0.9 > 0.6 > priors["check/v"]
    [team] = [m for m in model.explain("the zorb valley comets").matches if m.source == "user"]
    assert (team.term, team.verdict, team.c_r_t > 0) == ("zorb valley comets", "accepted", True)
    [misused] = [m for m in model.explain(f"check {KITCHEN}").matches if m.term == "check"]
    assert misused.verdict == "rejected"


def test_a_rule_of_function_words_is_refused(texts, tmp_path):
    (rules := tmp_path / "rules.txt").write_text("the who -> hockey")
    with pytest.raises(InputError, match="only function words"):
        NameClassifier(LISTED, preset="paper", rules=rules).fit(texts)


def test_a_rule_base_gives_the_rules_of_these_names_that_the_corpus_uses(texts, tmp_path):
    leads = {
        "Zorb Valley Comets": "The Comets are a professional hockey team.",
        "Far Hills Rovers": "The Rovers are an amateur hockey team.",
        "Invoice": "An invoice is a commercial document.",
    }
    pd.DataFrame(leads.items(), columns=["title", "text"]).to_csv(table := tmp_path / "leads.csv")
    cpcore("wikipedia-rules", table, "--out", base := tmp_path / "base.parquet")
    rules = rules_of(NameClassifier(LISTED, preset="lexical", rules=base).fit(texts))
    found = rules[rules["source"] == "wikipedia"]
    assert found[["category", "kind"]].to_dict("index") == {
        "zorb_valley_comets/n": {"category": "nhl", "kind": "all-n"}
    }


def test_the_paper_preset_mines_rules_and_labels_texts_with_no_name(texts):
    mined = NameClassifier(LISTED[:2], preset="paper").fit(texts)
    rules = rules_of(mined).query("source == 'corpus'")["category"]
    assert (rules["zamboni/n"], rules["saffron/n"]) == ("nhl", "cookery")
    assert "invoice/n" not in rules
    assert list(mined.predict(["zamboni on the rink"])) == ["nhl"]
    plain = NameClassifier(LISTED[:2], preset="paper", paper=PaperSettings(mined_rules=0))
    assert list(plain.fit(texts).predict(["zamboni on the rink"])) == [""]


def test_under_paper_examples_teach_the_classifiers(texts):
    misuses = {f"hockey invoice tax refund {number}": "none" for number in range(40)}
    settings = {"preset": "paper", "paper": PaperSettings(mined_rules=0)}
    for examples, label in ((None, "nhl"), (misuses, "")):
        model = NameClassifier(LISTED[:2], examples=examples, **settings).fit([*texts, *misuses])
        assert list(model.predict(["a hockey invoice and a tax refund"])) == [label]


def test_tuning_keeps_what_it_chose_and_needs_examples(frame, tmp_path):
    start = PaperSettings(tune=True, mined_rules=0, max_positives=1)
    model = NameClassifier(sorted(set(frame["labels"])), preset="paper", paper=start)
    with pytest.raises(InputError, match="Tuning needs labelled texts"):
        model.fit(frame)
    model.set_params(examples=frame[:300]).fit(frame).save(tmp_path / "model")
    assert NameClassifier.load(tmp_path / "model").paper.max_positives in {50, 150}
