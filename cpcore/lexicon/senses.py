"""Choose the senses of names from their own words, their parents and the other names."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from cpcore.lexicon.relations import Thesaurus, hypernyms, is_specific
from cpcore.text.analyser import Unit
from cpcore.text.terms import is_content, lemma_of, tag_of
from cpcore.text.wordnet import Synset, WordNet

_OWN_CONTEXT = 6.0
_OTHER_NAMES = 2.5
_MOST_SENSES = 2
_CLOSE_CALL = 0.7
_USUAL = 0.5


@dataclass(frozen=True)
class Mention:
    """A unit of a name whose sense is to be chosen."""

    category: str
    unit: Unit
    is_head: bool
    context: tuple[str, ...]  # the category's other terms: names, parent and description


def choose_senses(mentions: Sequence[Mention], thesaurus: Thesaurus) -> dict[Mention, list[Synset]]:
    """Each mention's best sense, with the next if that is close. None if WordNet lacks the word.

    A sense scores by how common it is, and by how much of its signature (definition, synonyms,
    hypernyms, domains) is found in the mention's context and in the other categories' names.
    """
    candidates = {mention: _candidates(mention, thesaurus.wordnet) for mention in mentions}
    signatures = _signatures({sense for found in candidates.values() for sense in found}, thesaurus)
    profiles: dict[str, Counter[str]] = {mention.category: Counter() for mention in mentions}
    for mention, found in candidates.items():
        profile = profiles[mention.category]
        profile[lemma_of(mention.unit.term)] += 1
        for sense, probability in found.items():
            profile.update(dict.fromkeys(signatures[sense], probability / 2))
    everyone: Counter[str] = Counter()
    for profile in profiles.values():
        everyone.update(profile)

    def signature(mention: Mention, sense: Synset) -> list[str]:
        return [lemma for lemma in signatures[sense] if lemma != lemma_of(mention.unit.term)]

    def in_context(mention: Mention, sense: Synset) -> int:
        return len(set(map(lemma_of, mention.context)).intersection(signature(mention, sense)))

    def score(mention: Mention, sense: Synset) -> float:
        own = profiles[mention.category]
        shared = sum(min(everyone[lemma] - own[lemma], 1) for lemma in signature(mention, sense))
        # A long list of names overlaps every sense's signature by chance.
        in_others = shared / max(1, math.sqrt(len(profiles) / 4))
        evidence = _OWN_CONTEXT * math.sqrt(in_context(mention, sense)) + _OTHER_NAMES * in_others
        return math.log(candidates[mention][sense]) + evidence

    chosen = {}
    for mention, found in candidates.items():
        scores = {sense: score(mention, sense) for sense in found}
        ranked = sorted(found, key=lambda sense: -scores[sense])[:_MOST_SENSES]
        best = [sense for sense in ranked if scores[sense] > scores[ranked[0]] - _CLOSE_CALL]
        # The other names are only a hint, so they may add a sense but never remove the usual one.
        if best and not in_context(mention, best[0]):
            best += [sense for sense in found if found[sense] > _USUAL and sense not in best]
        chosen[mention] = best
    return chosen


def sense_probabilities(name: str, thesaurus: Thesaurus) -> dict[Synset, float]:
    """Of a name that is a single unit, the commonest first. A longer one is its own context."""
    [units] = thesaurus.analyser.units([name])
    found = (
        _candidates(Mention("", units[0], True, ()), thesaurus.wordnet) if len(units) == 1 else {}
    )
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def _candidates(mention: Mention, wordnet: WordNet) -> dict[Synset, float]:
    """The unit's senses, each with its probability before any context is seen."""
    term, written = mention.unit
    if not is_content(term):
        return {}
    word = lemma_of(term) if " " in written else written
    # Categories are things: `shipping` is a trade, not a form of `to ship`.
    senses = (mention.is_head and wordnet.synsets(word, "n")) or wordnet.synsets(word, tag_of(term))
    weights = {}
    for rank, sense in enumerate(dict.fromkeys(senses), start=1):
        keys = [
            lemma.key()
            for lemma in sense.lemmas()
            if lemma.name().lower() in {word, lemma_of(term)}
        ]
        seen = sum(wordnet.sense_frequency.get(key, 0) for key in keys)
        weights[sense] = (1 + seen) / math.sqrt(rank)
    return {sense: weight / sum(weights.values()) for sense, weight in weights.items()}


def _signatures(senses: set[Synset], thesaurus: Thesaurus) -> dict[Synset, list[str]]:
    ordered = sorted(senses)
    descriptions = []
    for sense in ordered:
        above = [other for other in hypernyms([sense], depth=4) if is_specific(other, 4)]
        related = [sense, *above, *sense.topic_domains()]
        names = (name for other in related for name in other.lemma_names())
        descriptions.append(". ".join([sense.definition(), *names]))
    content = (analysis := thesaurus.analyser.analyse(descriptions)).content
    terms = analysis.vocabulary.terms
    return {
        sense: sorted({lemma_of(terms[term]) for term in content.indices[start:stop]})
        for sense, (start, stop) in zip(ordered, pairwise(content.indptr), strict=True)
    }
