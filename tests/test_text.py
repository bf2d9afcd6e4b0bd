import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpcore.text.analyser import Analyser
from cpcore.text.analysis import Analysis
from cpcore.text.tokens import split_sentences, split_words, tokenise
from cpcore.text.vocabulary import Vocabulary
from cpcore.text.wordnet import load_wordnet
from tests.strategies import as_arrow

PIECES = "outer space interest rates Mr. the . \n\n e-mail geese ¶ 東京"
WORDS = st.sampled_from(PIECES.split(" "))
TEXTS = st.text() | st.lists(WORDS).map(" ".join)


def terms_by_document(analysis):
    counts, terms = analysis.counts, analysis.vocabulary.terms
    return [
        {terms[column]: count for column, count in enumerate(row) if count}
        for row in counts.toarray()
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The U.S. doesn\u2019t", ["the", "u.s", "doesn't"]),
        ("C++ and C#, NASA's", ["c++", "and", "c#", "nasa"]),
        ("card_arrival 401k", ["card", "arrival", "401k"]),
        ("CAFE\u0301 \ufb01sh", ["café", "fish"]),
        ("हिन्दी", ["हिन्दी"]),
    ],
)
def test_words(text, words):
    assert split_words(text) == words


def test_sentences_end_at_stops_and_blank_lines_but_not_abbreviations():
    text = 'A title\n\nDr. Who left the U.S. today. "Why?" He\nknew'
    expected = ["A title", "Dr. Who left the U.S. today.", '"Why?"', "He knew"]
    assert split_sentences(text) == expected


@pytest.mark.parametrize(
    ("word", "term"),
    [
        ("geese", "goose/n"),
        ("bought", "buy/v"),
        ("earnings", "earnings/n"),
        ("larger", "large/a"),
        ("quickly", "quickly/r"),
        ("in", "in/x"),
        ("webhooks", "webhook/n"),
    ],
)
def test_a_term_is_the_commonest_lemma_and_part_of_speech(analyser, word, term):
    assert analyser.term_of(word) == term


def test_the_table_of_forms_agrees_with_nltk():
    wordnet = load_wordnet(None)
    forms = sorted(wordnet.word_forms())[::50]
    assert len(forms) > 1_000
    assert all(lemma in wordnet._morphy(form, pos) for form, lemma, pos in forms)


def test_a_multiword_term_stands_beside_its_words(analyser):
    [terms] = terms_by_document(analyser.analyse(["Interest rates"]))
    assert terms == {"interest/n": 1, "rate/n": 1, "interest_rate/n": 1}


def test_a_multiword_term_crosses_neither_sentences_nor_documents(analyser):
    analysis = analyser.analyse(["No interest. Rates of interest", "rates"])
    assert "interest_rate/n" not in analysis.vocabulary


def test_units_take_the_longest_term(analyser):
    [units] = analyser.units(["the consumer price index rose"])
    assert [unit.term for unit in units] == ["the/x", "consumer_price_index/n", "rise/v"]


@given(st.lists(TEXTS, max_size=5))
def test_a_text_is_analysed_alike_in_any_batch(analyser, texts):
    alone = [terms_by_document(analyser.analyse([text]))[0] for text in texts]
    assert terms_by_document(analyser.analyse(texts)) == alone


@given(TEXTS)
def test_every_word_has_a_sentence_to_show(analyser, text):
    sentences = split_sentences(text)
    assert all(sentences[number] for number in analyser.analyse([text]).sentences)


def test_the_analyser_and_its_output_survive_as_tables(analyser):
    texts = ["Geese in outer space.", "", "Two. Sentences"]
    copy = Analysis.from_tables(
        Analyser.from_tables(analyser.to_tables()).analyse(texts).to_tables()
    )
    assert terms_by_document(copy) == terms_by_document(analyser.analyse(texts))
    assert len(set(copy.sentences)) == 3


@given(st.lists(st.text("aAsStx1.'&#+-_ \né", max_size=25) | st.text(max_size=9), max_size=30))
def test_a_batch_has_the_words_of_each_of_its_texts(texts):
    tokens = tokenise(as_arrow(texts))
    found = [tokens.forms[word] for word in tokens.words]
    assert found == [
        word for text in texts for chunk in text.split() for word in split_words(chunk)
    ]


FORMS = ["geese", "savings", "outer space", "spaces", "means", "mean", "zorbs", "the"]


@given(st.lists(st.sampled_from(FORMS)), st.lists(st.sampled_from(FORMS)))
@settings(max_examples=8)
def test_a_restricted_analyser_reads_its_vocabulary_as_before(analyser, known, words):
    vocabulary = Vocabulary(
        [*analyser.analyse(known).vocabulary.terms, "goose/n", "saving/n"][::-1]
    )
    text = [" ".join([*words, *FORMS])]
    first, second = (
        each.analyse(text, vocabulary) for each in (analyser, analyser.restrict(vocabulary))
    )
    assert (first.counts != second.counts).nnz == 0
