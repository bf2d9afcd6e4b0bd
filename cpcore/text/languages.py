"""Languages other than English: Snowball stems and a list of function words, with no WordNet."""

import re
from collections.abc import Callable
from threading import Lock

import pyarrow as pa
import Stemmer
from stop_words import LANGUAGE_MAPPING, get_stop_words

from cpcore.spec.errors import InputError
from cpcore.text.terms import FUNCTION_TAG, guess_term, make_term
from cpcore.text.tokens import split_words

ENGLISH, OTHER = "en", "other"
_NAMES: dict[str, str] = LANGUAGE_MAPPING | {
    "et": "estonian",
    "eu": "basque",
    "ga": "irish",
    "hy": "armenian",
    "lt": "lithuanian",
    "ne": "nepali",
    "sr": "serbian",
    "ta": "tamil",
    "th": "thai",
    OTHER: OTHER,
}
_CODES = {name: code for code, name in _NAMES.items()} | {"no": "nb", "nn": "nb", "iw": "he"}


def known_language(given: str) -> str | None:
    """`de`, from `de`, `DE`, `de-AT` or `German`."""
    word = re.split("[-_]", given.strip().lower())[0]
    return word if word in _NAMES else _CODES.get(word)


def language_name(code: str) -> str:
    return "another language than English" if code == OTHER else _NAMES[code].capitalize()


def language_code(given: str | None) -> str:
    if not (code := known_language(given or ENGLISH)):
        raise InputError(
            f"Unknown language {given!r}. Give one of {', '.join(sorted(_NAMES))}. With `other`, "
            "words are taken as they are written."
        )
    return code


def term_guesser(language: str) -> Callable[[str], str]:
    """Gives the term of a word that the analyser's table lacks."""
    if language == ENGLISH:
        return guess_term
    return Stems(language)


def word_tables(language: str) -> tuple[pa.Table, pa.Table]:
    """An analyser's forms and phrases."""
    listed = get_stop_words(language) if language in LANGUAGE_MAPPING else []
    forms = sorted({words[0] for words in map(split_words, listed) if len(words) == 1})
    terms = [make_term(form, FUNCTION_TAG) for form in forms]
    return (
        pa.table([forms, terms], pa.schema({"form": pa.string(), "term": pa.string()})),
        pa.schema({"term": pa.string(), "parts": pa.list_(pa.string())}).empty_table(),
    )


class Stems:
    def __init__(self, language: str) -> None:
        self._language, name = language, _NAMES[language]
        self._stemmer = Stemmer.Stemmer(name) if name in Stemmer.algorithms() else None
        self._lock = Lock()  # A stemmer has state.

    def __call__(self, word: str) -> str:
        with self._lock:
            stem = self._stemmer.stemWord(word) if self._stemmer else word
        return make_term(stem or word, "n")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        # scikit-learn's users pickle their estimators, and a stemmer cannot be.
        return type(self), (self._language,)
