"""WordNet's relations, as terms of the analyser."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from cpcore.text.analyser import Analyser
from cpcore.text.languages import ENGLISH
from cpcore.text.terms import lemma_of, tag_of
from cpcore.text.wordnet import Lemma, Synset, WordNet, part_of_speech


class Word(NamedTuple):
    """A term in one of its senses."""

    term: str
    sense: str
    monosemous: bool


class Thesaurus:
    """Every list is sorted, because NLTK's order changes with the hash seed."""

    def __init__(self, wordnet: WordNet, analyser: Analyser) -> None:
        self.wordnet, self.analyser = wordnet, analyser
        self.covers = analyser.language == ENGLISH  # WordNet has no other language
        self._words_of = cache(lambda sense: self._words(sense.lemmas()))
        self._units_of = cache(analyser.units)

    def is_monosemous(self, term: str) -> bool:
        """Judged within the part of speech. A term that WordNet lacks has one sense."""
        return not self.covers or self.wordnet.sense_count(lemma_of(term), tag_of(term)) <= 1

    def synonyms(self, senses: Iterable[Synset]) -> list[Word]:
        return sorted({word for sense in senses for word in self._words_of(sense)})

    def derivations(self, senses: Iterable[Synset]) -> list[Word]:
        return self._words(
            related
            for sense in senses
            for lemma in sense.lemmas()
            for related in lemma.derivationally_related_forms()
        )

    def defining_nouns(self, senses: Iterable[Synset]) -> list[Word]:
        definitions = self._units_of(tuple(sense.definition() for sense in senses))
        nouns = {term for units in definitions for term, _ in units if tag_of(term) == "n"}
        return [
            Word(term, "", self.is_monosemous(term))
            for term in sorted(nouns)
            if all(map(is_specific, self.wordnet.synsets(lemma_of(term), "n")[:1]))
        ]

    def _words(self, lemmas: Iterable[Lemma]) -> list[Word]:
        words = set()
        for lemma in lemmas:
            spelling, sense = lemma.name().lower(), lemma.synset()
            if term := self.analyser.single_term(spelling):
                # `Windows` has one sense, but documents' `windows` is analysed as `window`.
                alone = self.wordnet.sense_count(spelling, part_of_speech(sense)) <= 1
                words.add(Word(term, sense.name(), alone and self.is_monosemous(term)))
        return sorted(words)


def is_specific(sense: Synset, general_levels: int = 5) -> bool:
    """The top of the hierarchy (`activity`, `object`) fits any context, so it is no clue."""
    return bool(sense.max_depth() > general_levels)


def hyponyms(senses: Iterable[Synset], depth: int = 1) -> list[Synset]:
    return _reach(senses, depth, lambda sense: sense.hyponyms() + sense.instance_hyponyms())


def hypernyms(senses: Iterable[Synset], depth: int = 1) -> list[Synset]:
    return _reach(senses, depth, lambda sense: sense.hypernyms() + sense.instance_hypernyms())


def meronyms(senses: Iterable[Synset]) -> list[Synset]:
    """Parts and members. A substance is left out: flour does not entail bread."""
    return _reach(senses, 1, lambda sense: sense.part_meronyms() + sense.member_meronyms())


def cohyponyms(senses: list[Synset], depth: int) -> list[Synset]:
    """Senses under a shared hypernym, `depth` steps up, that are neither above nor below these."""
    above = hypernyms(senses, depth)
    return sorted(set(hyponyms(above, depth)) - {*senses, *above, *hyponyms(senses, depth)})


def _reach(
    senses: Iterable[Synset], depth: int, step: Callable[[Synset], list[Synset]]
) -> list[Synset]:
    reached: set[Synset] = set()
    for _ in range(depth):
        senses = {following for sense in senses for following in step(sense)}
        reached |= senses
    return sorted(reached)
