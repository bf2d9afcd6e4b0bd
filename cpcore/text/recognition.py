"""Recognise the language of texts, with CLD2."""

from collections.abc import Iterable, Sequence

import numpy as np
import pycld2
import regex

from cpcore.text.arrays import Flags
from cpcore.text.languages import ENGLISH, OTHER, known_language

_TEXTS, _CHARACTERS = 2_000, 400
_FEWEST_BYTES = 50  # of letters. A shorter text is too often taken for another language.
_REFUSED = regex.compile(r"\p{C}")  # CLD2 raises on control and unassigned characters.


def main_language(texts: Sequence[str]) -> str:
    """The language of most of the text. Jargon and tables count as English."""
    code, _ = _detect(" ".join(text[:_CHARACTERS] for text in texts[:_TEXTS]))
    return known_language(code) or OTHER


def foreign_texts(texts: Iterable[str]) -> Flags:
    """True for each text that is clearly not in English."""
    found = (_detect(text[:_CHARACTERS]) for text in texts)
    return np.array([code != ENGLISH and size >= _FEWEST_BYTES for code, size in found], bool)


def _detect(text: str) -> tuple[str, int]:
    text = text if text.isprintable() else _REFUSED.sub(" ", text)
    _, size, [(_, code, *_), *_] = pycld2.detect(text, isPlainText=True, hintLanguage=ENGLISH)
    return ENGLISH if code in {"un", "sco"} else code, size
