"""Long documents, replies, signatures and boilerplate."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcore import NameClassifier
from cpcore.neural.passages import PASSAGE_CHARACTERS, characters_read, passages
from cpcore.text.trimming import Trimmer
from tests.conftest import CATEGORIES

OWN = "a tropical shrub with yellow flowers"
CITY = "The city is a port, and the capital of a region in northern France."
FOOTER = "Sent by the city and region office of places (a.k.a. $1+), in the capital"


@pytest.mark.parametrize(
    "rest",
    [
        f"\n\nOn 3 May 2021, someone <a@example.com> wrote:\n> {CITY}\n> > {CITY}",
        f"\r\n\r\nOn 3 May 2021, someone\r\nwrote:\r\n> {CITY}\r\n",
        f"\n-----Original Message-----\n{CITY}",
        f"\nFrom: a@example.com\nSent: Monday\nTo: b@example.com\n\n{CITY}",
        f"\n-- \nThe desk\n{CITY}",
        f"\n\nKind regards,\nThe desk\n{CITY}\n",
        "\n\nSent from my city phone",
        f"\n> {CITY}" * 40,
    ],
)
def test_only_the_writers_own_words_are_evidence(models, rest):
    assert Trimmer(()).part([OWN + rest]).own.to_pylist() == [OWN]
    for preset in ("default", "lexical"):
        explanation = models[preset].explain(OWN + rest)
        assert explanation.label == "plant"
        assert all(reason["term"] in OWN for reason in explanation.evidence)
        assert "location" not in {match.category for match in explanation.matches}


@pytest.mark.parametrize(
    "text",
    [
        f"> {CITY}",
        "if a > b then\nreturn a",
        "Hello,\nThanks\nCan you tell me where my card is?",
        "Hi,\nThank you\nMy card has not arrived",
        "Title\n--\n" + f"{CITY}\n" * 9 + "End",
    ],
)
def test_what_only_looks_like_a_reply_is_kept(text):
    assert Trimmer(()).part([text]).own.to_pylist() == [text]


@pytest.mark.parametrize(
    "text", [f"> {CITY}\n\nYes, that is so, I think.", f"FYI\n-----Original Message-----\n{CITY}"]
)
def test_a_quote_tells_what_a_bare_reply_is_about(models, text):
    assert {models[preset].explain(text).best for preset in ("default", "lexical")} == {"location"}


def test_any_amount_of_boilerplate_makes_a_pattern_that_compiles():
    footer = "\n".join(f"{line} " + "这是 页脚 " * 60 for line in range(50))
    texts = [
        f"one two three four five {row}\n{footer.replace('页', chr(0x4E00 + row % 20))}"
        for row in range(200)
    ]
    trimmer = Trimmer.learn(texts)
    assert 20 < len(trimmer.boilerplate) < 1_000
    assert min(map(len, trimmer.part(texts).own.to_pylist())) < len(footer)


def test_repeated_boilerplate_changes_no_label(frame, models):
    texts = [f"{text}\n{FOOTER}" if row % 3 else text for row, text in enumerate(frame["text"])]
    model = NameClassifier(CATEGORIES, preset="lexical").fit(texts)
    assert (model.predict(texts) == models["lexical"].predict(frame)).mean() > 0.85
    signed, plain = (
        model.classify([text]).drop(columns="digest") for text in (f"{OWN}. {FOOTER}", f"{OWN}.")
    )
    assert signed.equals(plain)
    assert model.predict([FOOTER]).tolist() == [""]


@pytest.mark.parametrize(
    "form", ["Please close my account today. {}", "{}\nPlease close my account today."]
)
def test_a_repeated_sentence_that_may_tell_categories_apart_stays(frame, form):
    texts = [form.format(text) if at % 8 == 0 else text for at, text in enumerate(frame["text"])]
    assert Trimmer.learn(texts).boilerplate == ()


def test_a_long_footer_is_boilerplate_even_in_a_minority_of_texts(frame):
    texts = [f"{text}\n{FOOTER}" if at % 8 == 0 else text for at, text in enumerate(frame["text"])]
    assert Trimmer.learn(texts).part([f"{OWN}\n{FOOTER}"]).own.to_pylist() == [OWN]


@pytest.mark.parametrize(
    "text",
    [
        f"From: a@example.com\nSubject: Web form\nMessage: {CITY}",
        f"Name: A\nFrom: a@example.com\nYour-question: {CITY}\n",
        f"Hi\n--\n{CITY}",
        f"Good morning to the whole team\n--\n{CITY}",
        f"Hello,\nThanks\nThe Desk\n{CITY}",
    ],
)
def test_cleaning_never_takes_the_message(text):
    assert CITY in Trimmer(()).part([text]).own[0].as_py()


def test_explain_shows_what_cleaning_removed(models):
    explain = models["lexical"].explain
    assert explain(OWN).removed == []
    assert "Sent from my phone" in explain(f"{OWN}\n\nSent from my phone").removed
    assert explain(f"<p>{OWN}</p>").removed == ["markup or mail headers"]


def test_a_forms_fixed_sentence_is_no_boilerplate():
    texts = [f"I would like a refund for my order. Order {number}." for number in range(50)]
    assert Trimmer.learn(texts).boilerplate == ()


@given(sentence=st.text(min_size=1).filter(lambda text: "q" not in text and text.strip()))
def test_boilerplate_is_matched_as_text_and_not_as_a_pattern(sentence):
    assert Trimmer((sentence,)).part([f"qq{sentence}qq"]).own.to_pylist() == ["qqqq"]


@given(count=st.integers(0, 20_000))
def test_the_encoder_reads_from_all_over_a_text_within_its_allowance(count):
    text = " ".join(f"w{number}" for number in range(count))
    read = passages(text)
    assert sum(map(len, read)) <= characters_read(len(text)) <= 4 * PASSAGE_CHARACTERS
    numbers = [int(word[1:]) for passage in read for word in passage.split() if word[1:]]
    assert {4 * number // count for number in numbers} >= set(range(4 * (count > 200))) - {1, 2}


def test_a_topic_that_starts_after_a_long_opening_is_found():
    opening = "As we said before, there is rather a lot to go through, so do bear with us. " * 9
    endings = ["The keeper saved a late penalty. " * 12, "Shares fell as profits shrank. " * 12]
    texts = [opening + ending for ending in endings]
    labels = NameClassifier(["sport", "economy"]).fit(texts).predict(texts)
    assert labels.tolist() == ["sport", "economy"]
