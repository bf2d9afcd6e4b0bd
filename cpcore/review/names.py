"""`cpcore check`: what each name means to cpcore, what supports it, and what to fix."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import reduce

import numpy as np
import pyarrow as pa
from nltk import edit_distance

from cpcore.categories.category import Category
from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.documents import Source, checked_batches
from cpcore.io.sample import sample_texts
from cpcore.lexicon.names import ALTERNATIVES
from cpcore.lexicon.records import NAME, Hypothesis
from cpcore.lexicon.relations import Thesaurus, hypernyms
from cpcore.lexicon.rules import build_hypotheses
from cpcore.lexicon.senses import sense_probabilities
from cpcore.lexicon.spelling import spell_out
from cpcore.spec.errors import InputError
from cpcore.spec.paper import PaperSettings
from cpcore.spec.settings import Limits
from cpcore.text.analysers import analyser_for
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Integers
from cpcore.text.tokens import snippets_at, split_words
from cpcore.text.trimming import Trimmer
from cpcore.text.wordnet import Synset, load_wordnet

_SAMPLE = Limits(documents=20_000, characters=10_000_000)
_HITS, _ALTERNATIVES = 3, 4
_RIVAL = 0.25  # the probability from which a sense that was not chosen is worth a look
_CLEAR_PULL = 5.0  # in standard deviations
_ALIKE = 0.7
_ENOUGH_USES = 5
_NEGATION = re.compile(r"(?i)\b(not|no|never|nothing|without|cannot)\b|n['\u2019]t\b")
_GIVE_EXAMPLES = "Add a `description`, and answer about 50 texts."


@dataclass(frozen=True)
class Sense:
    name: str
    definition: str

    @classmethod
    def of(cls, sense: Synset) -> "Sense":
        return cls(sense.name(), sense.definition())


@dataclass(frozen=True)
class Flag:
    kind: str  # absent, misspelled, ambiguous, near-duplicate, negation or tone
    why: str
    edit: str


@dataclass(frozen=True)
class NameCheck:
    id: str
    read_as: str
    senses: list[Sense]
    alternatives: list[Sense]
    named: int  # texts of the sample with the name
    supported: int  # with it, or with a word that entails it
    hits: list[str]
    flags: list[Flag] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    texts: int
    categories: list[NameCheck]


def check_names(source: Source, categories: Sequence[Category], language: str | None) -> Findings:
    batches = (batch["text"].to_pylist() for batch in checked_batches(source))
    if not (texts := sample_texts(batches, _SAMPLE, seed=0)):
        raise InputError("Every document is empty. Check the input, and --text-column.")
    own = Trimmer(()).part(texts).own
    thesaurus = Thesaurus(load_wordnet(None), analyser_for(language))
    topics = spell_out(Taxonomy(categories), own.to_pylist(), thesaurus)
    hypotheses = build_hypotheses(topics, thesaurus, PaperSettings().hyponym_depth)
    checker = _Checker(thesaurus, own, thesaurus.analyser.analyse(own), len(topics))
    checks = list(map(checker.check, topics, hypotheses))
    for first, second in _near_duplicates(topics, hypotheses):
        why = f"It means much the same as {checks[first].id!r}."
        edit = "Make one an alias of the other, or give each a `description` that tells them apart."
        checks[second].flags.append(Flag("near-duplicate", why, edit))
    return Findings(len(texts), checks)


class _Checker:
    def __init__(
        self, thesaurus: Thesaurus, texts: pa.Array, corpus: Analysis, topics: int
    ) -> None:
        self._fewest = max(len(corpus) / max(topics, 5) / 20, 1)
        self._thesaurus, self._texts, self._corpus = thesaurus, texts, corpus
        common = np.flatnonzero(corpus.document_frequency > 2)
        self._words = [corpus.vocabulary.terms[term][:-2] for term in common]

    def check(self, topic: Category, hypothesis: Hypothesis) -> NameCheck:
        named = self._with_any([*hypothesis.names, *hypothesis.include])
        related = [(rule.term,) for rule in hypothesis.rules if rule.share == 1]
        supported = np.union1d(named, self._with_any(related))
        probabilities = (
            sense_probabilities(topic.name, self._thesaurus) if self._thesaurus.covers else {}
        )
        others = [sense for sense in probabilities if sense.name() not in hypothesis.senses]
        flags = list(self._misspellings(topic.name))
        if not flags and len(supported) < self._fewest and not self._has_each_part(hypothesis):
            why = f"Texts that use it, or a word that entails it: {len(supported)}."
            edit = "Add `aliases: [...]` in the texts' own words, or remove the category."
            flags.append(Flag("absent", why, edit))
        is_tone = self._is_adjective(topic.name) and not topic.senses
        if is_tone:
            why = "It is a quality of a text, not a subject, so its uses say little."
            flags, others = [Flag("tone", why, _GIVE_EXAMPLES)], []
        if _NEGATION.search(topic.name):
            why = "Its words match the texts that say the opposite as well."
            flags.append(Flag("negation", why, f"Name what such texts do say. {_GIVE_EXAMPLES}"))
        if probabilities and not (topic.senses or topic.description or is_tone):
            pulls = {sense: self._pull(sense, named, hypothesis) for sense in probabilities}
            flags += _ambiguity(probabilities, pulls, others, len(named))
        senses = () if is_tone else hypothesis.senses
        return NameCheck(
            id=topic.id,
            read_as=topic.name,
            senses=[Sense.of(self._thesaurus.wordnet.synset(name)) for name in senses],
            alternatives=list(map(Sense.of, others[:_ALTERNATIVES])),
            named=len(named),
            supported=len(supported),
            hits=self._hits((named if len(named) else supported)[:_HITS], hypothesis),
            flags=flags,
        )

    def _is_adjective(self, name: str) -> bool:
        """As `positive` and `urgent` are, in most of their senses."""
        senses = self._thesaurus.wordnet.synsets(name.lower()) if self._thesaurus.covers else []
        return 2 * sum(sense.pos() in "as" for sense in senses) > len(senses)

    def _has_each_part(self, hypothesis: Hypothesis) -> bool:
        """A text seldom has all the words of a longer name, so it is enough that each is in use."""
        parts = defaultdict(list)
        for rule in hypothesis.rules:
            parts[rule.part].append([rule.term])
        return "" not in parts and all(len(self._with_any(own)) for own in parts.values())

    def _uses(self, word: str) -> int:
        return len(self._with_any([[self._thesaurus.analyser.term_of(word)]]))

    def _pull(self, sense: Synset, named: Integers, hypothesis: Hypothesis) -> float:
        """How much commoner the sense's own words are in the texts that have the name."""
        thesaurus, corpus = self._thesaurus, self._corpus
        words = [*thesaurus.defining_nouns([sense]), *thesaurus.synonyms(hypernyms([sense]))]
        names = {term for name in hypothesis.names for term in name}
        terms = corpus.vocabulary.numbers(sorted({word.term for word in words} - names))
        terms = terms[terms >= 0]
        seen = corpus.content[named][:, terms].sum(axis=0)
        # Long texts have more of every word.
        expected = corpus.document_frequency[terms] * corpus.content[named].nnz / corpus.content.nnz
        return float((seen - expected).sum() / np.sqrt(expected.sum() + 5))

    def _with_any(self, names: Sequence[Sequence[str]]) -> Integers:
        """The texts with every term of some name."""
        numbered = (self._corpus.vocabulary.numbers(name) for name in names)
        found = [
            reduce(np.intersect1d, map(self._corpus.holding, terms))
            for terms in numbered
            if len(terms) and terms.min() >= 0
        ]
        return np.unique(np.concatenate([np.zeros(0, int), *found]))

    def _hits(self, documents: Integers, hypothesis: Hypothesis) -> list[str]:
        corpus = self._corpus
        terms = corpus.vocabulary.numbers(rule.term for rule in hypothesis.rules)
        is_name = [rule.kind == NAME for rule in hypothesis.rules]
        places = []
        for document in documents:
            words = corpus.words[slice(*corpus.offsets[document : document + 2])]
            places.append(np.argmax(np.isin(words, terms) + 2 * np.isin(words, terms[is_name])))
        return snippets_at(self._texts.take(documents), np.array(places, int), reach=8)

    def _misspellings(self, name: str) -> Iterator[Flag]:
        """A word that neither WordNet nor the corpus has, and that is nearly one that they do."""
        analyser = self._thesaurus.analyser
        for word in split_words(name):
            if len(word) < 4 or not word.isalpha() or analyser.knows(word) or self._uses(word) > 2:
                continue
            known = {*self._words, *analyser.forms_starting(word[0])}
            close = get_close_matches(word, known, 300, _ALIKE)
            slips = {each: edit_distance(word, each, transpositions=True) for each in close}
            if min(slips.values(), default=99) <= 1 + len(word) // 8:
                right = min(slips, key=lambda each: (slips[each], -self._uses(each), each))
                fixed = json.dumps(name.casefold().replace(word, right), ensure_ascii=False)
                why = f"{word!r} is unknown, and is close to {right!r}."
                yield Flag("misspelled", why, f"Write `name: {fixed}`.")


def _ambiguity(
    probabilities: dict[Synset, float],
    pulls: dict[Synset, float],
    unchosen: list[Synset],
    uses: int,
) -> Iterator[Flag]:
    """The texts clearly favour a sense that was not chosen, or two senses are both common."""
    best = max(pulls, key=pulls.__getitem__)
    chosen = max((pull for sense, pull in pulls.items() if sense not in unchosen), default=0)
    common = [sense for sense, probability in probabilities.items() if probability >= _RIVAL]
    if pulls[best] > max(2 * chosen, _CLEAR_PULL):
        why = f"The texts seem to use it as {best.definition()!r}."
    elif len(common) > 1:
        best, other, *_ = sorted(common, key=lambda sense: -pulls[sense])
        why = f"It may mean {best.definition()!r}, or {other.definition()!r}."
    elif unchosen and uses >= _ENOUGH_USES and chosen < 1:
        taken = next(
            sense
            for sense in probabilities
            if sense not in unchosen or len(unchosen) == len(probabilities)
        )
        why = f"It is taken as {taken.definition()!r}, and the texts show no sign of that."
        best = max(unchosen, key=pulls.__getitem__)
    else:
        return
    yield Flag("ambiguous", why, f"Add `senses: [{best.name()}]` or another, or a `description`.")


def _near_duplicates(
    topics: Sequence[Category], hypotheses: Sequence[Hypothesis]
) -> Iterator[tuple[int, int]]:
    """Names with the same terms or the same sense, or one letter apart. Not if parents differ."""
    first_with: dict[object, int] = {}
    for number, (topic, hypothesis) in enumerate(zip(topics, hypotheses, strict=True)):
        letters = "".join(split_words(topic.name))
        signs: list[object] = [frozenset(hypothesis.names)]
        if not ALTERNATIVES.search(topic.name):
            signs += map(frozenset, hypothesis.names)
            signs += {rule.target for rule in hypothesis.rules if rule.share == 1} - {""}
        if len(letters) > 6 and letters.isalpha():
            signs += [(letters[:at] + letters[at + 1 :],) for at in range(len(letters) + 1)]
        earlier = {first_with.setdefault((topic.parent, sign), number) for sign in signs}
        yield from ((other, number) for other in sorted(earlier - {number}))
