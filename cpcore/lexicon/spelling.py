"""Names as people write them (`card_arrival`, `CardArrival`, `sci.space`, `IT`), as plain words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import regex

from cpcore.categories.category import Category
from cpcore.categories.taxonomy import Taxonomy, is_catch_all_name
from cpcore.lexicon.names import STEP
from cpcore.lexicon.relations import Thesaurus
from cpcore.text.terms import FUNCTION_WORDS

_TEXTS, _CHARACTERS = 4_000, 1_000
_HUMP = regex.compile(r"(?<=\p{L}\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_ACRONYM = re.compile(r"[A-Z](?:[&.]?[A-Z]){1,4}\.?")


def spell_out(taxonomy: Taxonomy, texts: Sequence[str], thesaurus: Thesaurus) -> list[Category]:
    """The topics, with plain names, and with `parent` as words of context."""
    speller = _Speller("\n".join(text[:_CHARACTERS] for text in texts[:_TEXTS]), thesaurus)
    steps = {topic.id: STEP.split(topic.name) for topic in taxonomy.topics}
    branches = Counter(tuple(path[:end]) for path in steps.values() for end in range(1, len(path)))
    shouting = len(steps) > 1 and all(topic.name.isupper() for topic in taxonomy.topics)
    spelled = []
    for topic in taxonomy.topics:
        # The `misc` of `talk.politics.misc` says nothing.
        *path, last = steps[topic.id]
        path += [] if path and is_catch_all_name(last) else [last]
        # Steps that other names share are context: the `sci` of `sci.space` and `sci.med`.
        shared = sum(branches[tuple(path[:end])] > 1 for end in range(1, len(path)))
        names = [" ".join(path[shared:]), *topic.aliases]
        name, *aliases = dict.fromkeys(
            reading for name in names for reading in speller.readings(name, shouting)
        )
        context = speller.plain(" ".join([taxonomy.context(topic.id), *path[:shared]]))
        spelled.append(replace(topic, name=name, aliases=tuple(aliases), parent=context))
    return spelled


class _Speller:
    """The corpus settles what the spelling alone cannot."""

    def __init__(self, corpus: str, thesaurus: Thesaurus) -> None:
        self._corpus, self._lower, self._thesaurus = corpus, corpus.lower(), thesaurus

    def plain(self, name: str) -> str:
        return " ".join(map(self._split_humps, name.replace("_", " ").split()))

    def readings(self, name: str, shouting: bool) -> list[str]:
        """The name, and for an acronym its long form."""
        name = self.plain(name)
        if not _ACRONYM.fullmatch(name):
            return [name]
        # `IT` and `US` are the words `it` and `us` to the analyser, and to the encoder.
        mistaken = name.lower() in FUNCTION_WORDS
        long_form = self._defined_in_corpus(name)
        if not long_form and self._thesaurus.covers and (mistaken or not shouting):
            long_form = self._defined_in_wordnet(name)
        if not long_form:
            return [name]
        return [long_form] if mistaken else [name, long_form]

    def _split_humps(self, word: str) -> str:
        """`CardArrival` is two words, and `JavaScript` is one because the corpus writes it so."""
        spaced: str = _HUMP.sub(" ", word)
        if spaced == word or self._lower.count(word.lower()) > self._lower.count(spaced.lower()):
            return word
        return spaced

    def _defined_in_corpus(self, acronym: str) -> str | None:
        """As in `human resources (HR)`."""
        mark = re.escape(f"({acronym})")
        before = (
            self._corpus[max(use.start() - 100, 0) : use.start()]
            for use in re.finditer(mark, self._corpus)
        )
        spelled = re.compile(rf"\b({_long_form(acronym)})\s*$", re.IGNORECASE)
        found = Counter(" ".join(m[1].lower().split()) for m in map(spelled.search, before) if m)
        return found.most_common(1)[0][0] if found else None

    def _defined_in_wordnet(self, acronym: str) -> str | None:
        spelled = re.compile(_long_form(acronym), re.IGNORECASE)
        forms = [
            form
            for sense in self._thesaurus.wordnet.synsets(acronym, "n")
            if acronym in sense.lemma_names()
            for lemma in sense.lemma_names()
            if spelled.fullmatch(form := lemma.replace("_", " "))
        ]
        used = [form for form in forms if form.lower() in self._lower]
        # With several meanings and no sign of which, a guess would do harm.
        choices = used or (forms if len(forms) == 1 else [])
        return max(choices, key=lambda form: self._lower.count(form.lower()), default=None)


def _long_form(acronym: str) -> str:
    """A pattern for words with these initials."""
    words = (rf"{letter}\w+" for letter in acronym if letter.isalpha())
    return r"[\s-]+(?:(?:and|of|for|the|&)\s+){0,2}".join(words)
