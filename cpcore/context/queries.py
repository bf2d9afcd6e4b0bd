"""Write the gradual queries of section 5.1: seeds widen to entailing terms, context to entailed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from cpcore.context.plans import CATEGORY_CLASSIFIER, Plan, judges_category
from cpcore.context.query import Query
from cpcore.lexicon.records import NAME, Hypothesis, Rule
from cpcore.lexicon.relations import Thesaurus, Word, cohyponyms, hypernyms, hyponyms
from cpcore.spec.paper import PaperSettings
from cpcore.text.vocabulary import Vocabulary
from cpcore.text.wordnet import Synset

# Search servers take 1,024 clauses a query.
_MOST_TERMS = 300


@dataclass(frozen=True)
class Planner:
    thesaurus: Thesaurus
    seen: Vocabulary  # the corpus's terms: no other can be found
    settings: PaperSettings

    def plans(self, hypothesis: Hypothesis) -> Iterator[Plan]:
        """The category's plan, then one for each rule whose term is in the corpus."""
        yield self._for_category(hypothesis)
        # A category may have thousands of rules, and has few senses.
        context_of = cache(lambda target: self._rule_context(target, hypothesis))
        for rule in hypothesis.rules:
            if rule.kind != NAME and rule.term in self.seen:
                yield self._for_rule(rule, hypothesis, context_of(rule.target))
            elif rule.kind == NAME and rule.part and self.settings.split_names:
                yield self._for_part(rule.part, hypothesis)

    def _for_category(self, hypothesis: Hypothesis) -> Plan:
        # Every category needs a classifier, even where its context words never occur.
        plan = self.for_sense(hypothesis)
        bare = self._query(term for name in hypothesis.names for term in name)
        return replace(plan, positives=_runnable([*plan.positives, bare]))

    def for_sense(self, hypothesis: Hypothesis) -> Plan:
        """C_h, from the uses that something shows to be in the right sense."""
        single = [name[0] for name in hypothesis.names if len(name) == 1]
        several = [name for name in hypothesis.names if len(name) > 1]
        senses = self._senses(hypothesis.senses)
        # A synonym of `card` is no example of `card arrival`.
        whole = self._senses({rule.target for rule in hypothesis.rules if rule.share == 1})
        unambiguous = [
            *filter(self.thesaurus.is_monosemous, single),
            *_monosemous(self.thesaurus.synonyms(whole)),
        ]
        positives = [
            self._query(unambiguous),
            *(self._query(name, *([part] for part in name)) for name in several),
            *self._procedure(single, whole, self._context(senses, hypothesis)),
        ]
        return self._plan(hypothesis, CATEGORY_CLASSIFIER, positives, senses)

    def _for_part(self, part: str, hypothesis: Hypothesis) -> Plan:
        """The C_h of one word of a longer name, whose other words are its context."""
        senses = self._senses({rule.target for rule in hypothesis.rules if rule.part == part})
        others = [term for name in hypothesis.names for term in name if term != part]
        context = [*_given(others), *self._context(senses, hypothesis)]
        positives = self._procedure([part], senses, context)
        return self._plan(hypothesis, CATEGORY_CLASSIFIER + part, positives, senses)

    def _for_rule(self, rule: Rule, hypothesis: Hypothesis, context: list[Word]) -> Plan:
        senses = self._senses([rule.sense])
        if (
            Word(rule.term, rule.sense, monosemous=True) in self.thesaurus.synonyms(senses)
            if senses
            else self.thesaurus.is_monosemous(rule.term)
        ):
            wider = [rule.term, *_monosemous(self._entailing(senses))]
            positives = [self._query([rule.term]), self._query(wider)]
        else:
            positives = self._procedure([rule.term], senses, context)
        return self._plan(hypothesis, rule.term, positives, senses)

    def _procedure(
        self, seeds: list[str], senses: list[Synset], context: list[Word]
    ) -> list[Query]:
        """Procedure 1 of the paper."""
        entailing = self._entailing(senses)
        all_seeds = [*seeds, *_terms(entailing)]
        # An ambiguous seed may not be its own context word: every hit would pass.
        barred = set(all_seeds)
        context = [word for word in context if word.monosemous or word.term not in barred]
        return [
            self._query(seeds, _monosemous(context)),
            self._query([*seeds, *_monosemous(entailing)], _monosemous(context)),
            self._query(all_seeds, _monosemous(context)),
            self._query(all_seeds, _terms(context)),
        ]

    def _plan(
        self, hypothesis: Hypothesis, rule: str, positives: list[Query], senses: list[Synset]
    ) -> Plan:
        own = self._known([rule, *(term for name in hypothesis.names for term in name)])
        kind = "categories" if judges_category(rule) else "rules"
        depth = self.settings.cohyponym_depth * (self.settings.cohyponyms_for in {kind, "both"})
        sisters = self.thesaurus.synonyms(cohyponyms(senses, depth))
        sisters = [word for word in sisters if word.term not in hypothesis.shares]
        negatives = [
            Query(self._known(terms), excluded=own)
            for terms in (_monosemous(sisters), _terms(sisters))
        ]
        # The parts of a longer name stay visible, as each other's context.
        seeds = self._known([*own, *_terms(self.thesaurus.synonyms(senses))])
        ambiguous = tuple(
            term
            for term in seeds
            if (term == rule or hypothesis.shares.get(term, 1) == 1)
            and not self.thesaurus.is_monosemous(term)
        )
        return Plan(
            hypothesis.category, rule, _runnable(positives), _runnable(negatives), ambiguous
        )

    def _entailing(self, senses: list[Synset]) -> list[Word]:
        return self.thesaurus.synonyms(senses) + self.thesaurus.synonyms(hyponyms(senses))

    def _rule_context(self, target: str, hypothesis: Hypothesis) -> list[Word]:
        """A rule from outside WordNet has no sense to go by, and entails the name itself."""
        if target:
            return self._context(self._senses([target]), hypothesis)
        names = _given(term for name in hypothesis.names for term in name)
        return [*names, *self._context(self._senses(hypothesis.senses), hypothesis)]

    def _context(self, senses: list[Synset], hypothesis: Hypothesis) -> list[Word]:
        return [
            *_given([*hypothesis.parent, *hypothesis.description]),
            *self.thesaurus.synonyms([*senses, *hypernyms(senses)]),
            *self.thesaurus.derivations(senses),
            *self.thesaurus.defining_nouns(senses),
        ]

    def _query(self, seeds: Iterable[str], *context: Iterable[str]) -> Query:
        return Query(self._known(seeds), tuple(map(self._known, context)))

    def _known(self, terms: Iterable[str]) -> tuple[str, ...]:
        return tuple(term for term in dict.fromkeys(terms) if term in self.seen)[:_MOST_TERMS]

    def _senses(self, names: Iterable[str]) -> list[Synset]:
        return [self.thesaurus.wordnet.synset(name) for name in sorted(names) if name]


def _given(terms: Iterable[str]) -> list[Word]:
    """The user chose these words, so they count as unambiguous."""
    return [Word(term, "", monosemous=True) for term in terms]


def _terms(words: Iterable[Word]) -> list[str]:
    return [word.term for word in words]


def _monosemous(words: Iterable[Word]) -> list[str]:
    return [word.term for word in words if word.monosemous]


def _runnable(queries: Iterable[Query]) -> tuple[Query, ...]:
    """Without repeats, and without the steps that have no seeds or no context words."""
    return tuple(query for query in dict.fromkeys(queries) if query.seeds and all(query.context))
