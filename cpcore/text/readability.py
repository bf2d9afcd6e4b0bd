"""Refuse a corpus that the English defaults cannot read."""

from collections.abc import Sequence

from cpcore.spec.errors import InputError
from cpcore.text.analyser import Analyser
from cpcore.text.languages import MULTILINGUAL
from cpcore.text.tokens import split_words

_TEXTS, _CHARACTERS = 1_000, 1_000
_FEWEST_WORDS = 4
_LEAST_KNOWN = 0.5
# WordNet has `de`, `la` and `en`, as abbreviations.
_SHORTEST_TELLING = 3


def check_english(texts: Sequence[str], analyser: Analyser) -> None:
    """Most texts that are long enough to judge must be mostly English words."""
    verdicts = []
    for text in texts[:_TEXTS]:
        words = [
            word
            for word in split_words(text[:_CHARACTERS])
            if word.isalpha() and (len(word) >= _SHORTEST_TELLING or not word.isascii())
        ]
        if len(words) >= _FEWEST_WORDS:
            verdicts.append(sum(map(analyser.knows, words)) >= _LEAST_KNOWN * len(words))
    if verdicts.count(False) > max(len(verdicts), len(texts[:_TEXTS]) / 2) / 2:
        raise InputError(
            f"{verdicts.count(False) / len(verdicts):.0%} of the texts do not read as English. "
            "Name their language with --language (such as de), and a multilingual encoder with "
            f"--encoder (such as {MULTILINGUAL}). If they are English, give --language en."
        )
