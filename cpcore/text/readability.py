"""Keep other languages out of a fit with the English defaults, and refuse a corpus full of them."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from stop_words import LANGUAGE_MAPPING, get_stop_words

from cpcore.spec.errors import InputError
from cpcore.text.analyser import Analyser
from cpcore.text.arrays import Flags, Floats
from cpcore.text.languages import ENGLISH, MULTILINGUAL
from cpcore.text.tokens import tokenise

_CHARACTERS = 400
_FEWEST_WORDS = 4
_HARDLY_ENGLISH, _PARTLY_ENGLISH, _SOME_FOREIGN = 0.3, 0.65, 0.12  # shares of a text's words
_SHORTEST_TELLING = 3  # WordNet has `de`, `la` and `en`, as abbreviations.


def english_texts(texts: pa.Array, analyser: Analyser) -> Flags:
    """False for each text in another language. Jargon and tables are no other language."""
    tokens = tokenise(pc.utf8_slice_codeunits(texts, 0, _CHARACTERS))
    owners = np.repeat(np.arange(len(texts)), np.diff(tokens.offsets))

    def count(flags: list[bool]) -> Floats:
        weights = np.array(flags, bool)[tokens.words]
        return np.asarray(np.bincount(owners, weights, len(texts)), float)

    telling = [form if _is_telling(form) else "" for form in tokens.forms]
    unknown = [form if not analyser.knows(form) else "" for form in telling]
    words = count(list(map(bool, telling)))
    english = words - count(list(map(bool, unknown)))
    foreign_words = count([not form.isascii() or form in _foreign_words() for form in unknown])
    judged = words >= _FEWEST_WORDS
    foreign = judged & (english < _PARTLY_ENGLISH * words) & (foreign_words > _SOME_FOREIGN * words)
    # A language with no list of function words shows only in the whole corpus.
    unread = (foreign | (judged & (english < _HARDLY_ENGLISH * words))).sum()
    if unread > max(judged.sum(), len(texts) / 2) / 2:
        raise InputError(
            f"{unread / judged.sum():.0%} of the texts do not read as English. Name their language "
            "with --language (such as de), and a multilingual encoder with --encoder (such as "
            f"{MULTILINGUAL}). If they are English, give --language en."
        )
    return np.asarray(~foreign)


def _is_telling(word: str) -> bool:
    return len(word) >= _SHORTEST_TELLING and word.isalpha() if word.isascii() else True


@cache
def _foreign_words() -> frozenset[str]:
    lists = (get_stop_words(language) for language in LANGUAGE_MAPPING if language != ENGLISH)
    return frozenset(word for words in lists for word in words)
