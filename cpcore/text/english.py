"""Derive the English analyser's tables from WordNet."""

import pyarrow as pa

from cpcore.text.terms import FUNCTION_TAG, FUNCTION_WORDS, guess_term, is_content, make_term
from cpcore.text.tokens import split_words
from cpcore.text.wordnet import PARTS_OF_SPEECH, WordNet, load_wordnet

_LONGEST_PHRASE = 4
_SHORTEST_INFLECTED = 3  # or `gs` and `ms` would be the plurals of letters


def english_tables(folder: str | None) -> tuple[pa.Table, pa.Table]:
    """Its forms and its phrases."""
    wordnet = load_wordnet(folder)
    term_of = _commonest_readings(wordnet)
    term_of |= {word: make_term(word, FUNCTION_TAG) for word in FUNCTION_WORDS}
    phrases = _noun_phrases(wordnet, term_of)
    return (
        pa.table({"form": list(term_of), "term": list(term_of.values())}).sort_by("form"),
        pa.table({"term": list(phrases.values()), "parts": list(phrases)}),
    )


def _commonest_readings(wordnet: WordNet) -> dict[str, str]:
    """Each word form's most frequent lemma and part of speech, which stands in for a tagger."""
    frequency = wordnet.lemma_frequency
    precedence = {pos: rank for rank, pos in enumerate(PARTS_OF_SPEECH)}
    best: dict[str, tuple[int, bool, int, str, str]] = {}
    for form, lemma, pos in wordnet.word_forms():
        if form == lemma or len(form) >= _SHORTEST_INFLECTED:
            reading = (-frequency.get((lemma, pos), 0), form != lemma, precedence[pos], lemma, pos)
            if form not in best or reading < best[form]:
                best[form] = reading
    return {form: make_term(lemma, pos) for form, (_, _, _, lemma, pos) in best.items()}


def _noun_phrases(wordnet: WordNet, term_of: dict[str, str]) -> dict[tuple[str, ...], str]:
    """WordNet's nouns of several words, by the terms of those words."""
    phrases: dict[tuple[str, ...], str] = {}
    lemmas = sorted(lemma for lemma in wordnet.all_lemma_names("n") if not lemma.isalnum())
    for lemma in lemmas:
        parts = tuple(term_of.get(word) or guess_term(word) for word in split_words(lemma))
        # `has-been` and `the_city` would match ordinary prose.
        if 1 < len(parts) <= _LONGEST_PHRASE and is_content(parts[0]) and is_content(parts[-1]):
            phrases.setdefault(parts, make_term(lemma, "n"))
    return phrases
