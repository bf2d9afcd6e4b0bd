"""The nouns of a defining sentence. WordNet's word classes stand in for a parser."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from cpcore.text.terms import FUNCTION_WORDS
from cpcore.text.tokens import split_sentences
from cpcore.text.wordnet import WordNet

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_TOKEN = re.compile(r"\w[\w'’&./-]*\w|\w|[,;:]")  # noqa: RUF001
_COPULA = re.compile(r"\b(?:is|are|was|were|(?:refers?|referred) to)\b(?: (?:also|\w+ly)\b)?")
_LONGEST_LEAD = 1_500
_DETERMINERS = frozenset(
    "a an the any some one several many various each either both most more very another its "  # noqa: SIM905
    "their other all".split()
)
# `a kind of rock` is a rock.
_TRANSPARENT = frozenset(
    "kind type form sort variety species genus breed style brand class member name term example "  # noqa: SIM905
    "subclass subspecies subset subcategory variation item piece series set one any".split()
)
_JOINING = frozenset({",", "and", "or"})


class Definitions:
    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self._noun = lru_cache(100_000)(self._as_noun)

    def sentence(self, lead: str) -> str:
        """The first one, without its asides."""
        plain, removed = lead[:_LONGEST_LEAD], 1
        while removed:
            plain, removed = _BRACKETS.subn(" ", plain)
        return next(filter(None, split_sentences(plain)), "") if plain.strip() else ""

    def complements(self, sentence: str) -> list[str]:
        """The head noun of what follows `is`, and of each phrase that is joined to it."""
        return [phrase[-1] for phrase in self._complement_phrases(sentence)]

    def nouns(self, sentence: str) -> tuple[list[str], list[str]]:
        """The complements with their compounds, and then every other noun after the verb."""
        first = [
            " ".join(phrase[start:])
            for phrase in self._complement_phrases(sentence)
            for start in range(max(len(phrase) - 3, 0), len(phrase))
        ]
        verb = _COPULA.search(sentence)
        words = _TOKEN.findall(sentence[verb.end() if verb else 0 :].lower())
        others = [word for word in words if self._noun(word) > 0.5 and len(word) > 2]
        others += [f"{a} {b}" for a, b in pairwise(words) if self._joins(a, b)]
        return first, [noun for noun in others if noun not in first]

    def _complement_phrases(self, sentence: str) -> Iterator[list[str]]:
        if not (verb := _COPULA.search(sentence)):
            return
        words = _TOKEN.findall(sentence[verb.end() :])
        lower = [word.lower() for word in words]
        if lower[1:2] == ["as"]:  # is known as, is defined as
            words, lower = words[2:], lower[2:]
        start = 0
        while start < len(words):
            end, head = self._phrase(words, start)
            following = lower[end : end + 1]
            if following in (["of"], ["for"]) and self._is_transparent(lower[end - 1]):
                start = end + 1
            elif head is not None:
                yield [word for word in lower[start : head + 1] if word not in _DETERMINERS]
                if head + 1 < end or not self._continues(words, end):
                    return
                start = end + 1
            elif following and following[0] in _JOINING and (end > start or start):
                start = end + 1  # a small, nocturnal mammal
            else:
                return

    def _phrase(self, words: Sequence[str], start: int) -> tuple[int, int | None]:
        """Where the run of modifiers and nouns ends, and the last noun in it."""
        head, end = None, start
        for end, written in enumerate([*words[start:], ";"], start):
            word = written.lower()
            if word in _DETERMINERS and head is None:
                continue
            if word in FUNCTION_WORDS or not word[0].isalnum():
                break
            after = words[end + 1].lower() if end + 1 < len(words) else ";"
            closing = after in FUNCTION_WORDS or not after[0].isalnum() or after.endswith("ly")
            if head is not None and self._opens_clause(written, words[head], closing, after):
                break
            probability = self._noun(word)
            # The last word of `a board game` is its head, even if it is more often a verb.
            if probability > 0.3 or (
                probability and closing and after not in _JOINING and end > start
            ):
                head = end
            elif not self._opens_clause(written, written, closing, after):
                head = None
        return end, head

    def _opens_clause(self, written: str, head: str, closing: bool, after: str) -> bool:
        """As `developed`, `native`, `commonly` and `containing` do after a noun."""
        word, noun = written.lower(), self._noun(written.lower())
        if not written.islower():
            return False
        if word.endswith("ly") and not noun:
            return True
        inflected = self._is_participle(word)
        if inflected and head.islower() and (not word.endswith("ing") or closing):
            return noun < 0.5 or after in _DETERMINERS
        return (inflected or self._wordnet.sense_count(word, "a") > 0) and (
            noun < 0.6 and head.islower() and closing and after not in {",", ";", "that", "which"}
        )

    def _continues(self, words: Sequence[str], end: int) -> bool:
        """`an actor, singer and writer`, but not `a river, flowing north`."""
        rest = [word.lower() for word in words[end : end + 7]]
        for at, word in enumerate(rest):
            if word in {"and", "or"}:
                return rest[0] in _JOINING and any(self._noun(w) > 0.5 for w in rest[at + 1 :][:2])
            if word != "," and (word in FUNCTION_WORDS or self._noun(word) < 0.3):
                break
        return False

    def _is_participle(self, word: str) -> bool:
        return not word.endswith("s") and any(b != word for b in self._wordnet.bases(word, "v"))

    def _is_transparent(self, word: str) -> bool:
        return word in _TRANSPARENT or self._wordnet.morphy(word, "n") in _TRANSPARENT

    def _joins(self, first: str, second: str) -> bool:
        known = self._wordnet.morphy(f"{first}_{second}", "n")
        return bool(known) and first not in FUNCTION_WORDS

    def _as_noun(self, word: str) -> float:
        """The probability of being a noun. A word that WordNet lacks is one, unless hyphenated."""
        if word in FUNCTION_WORDS or not word[0].isalpha():
            return 0
        uses: dict[str, float] = {
            tag: 1 + sum(self._wordnet.lemma_frequency[lemma, tag] for lemma in lemmas)
            for tag in "nvar"
            if (lemmas := self._wordnet.bases(word, tag))
        }
        if not uses:
            return 0.2 if "-" in word else 0.6
        # A bare verb does not follow an article, so it counts for little against the noun.
        if "v" in uses and not self._is_participle(word):
            uses["v"] /= 10
        return float(uses.get("n", 0) / sum(uses.values()))
