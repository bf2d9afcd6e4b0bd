"""Turn categories into hypotheses, with the rules that entail them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cpcore.categories.category import Category
from cpcore.lexicon.names import content_terms, phrase_terms, read_name
from cpcore.lexicon.records import NAME, USER, WORDNET, Hypothesis, Rule
from cpcore.lexicon.relations import Thesaurus, hyponyms, meronyms
from cpcore.lexicon.senses import Mention, choose_senses
from cpcore.spec.errors import InputError
from cpcore.text.wordnet import Synset

_SUBJECT_CHARACTERS = 120


def build_hypotheses(
    categories: Sequence[Category],
    thesaurus: Thesaurus,
    hyponym_depth: int,
    listed: Iterable[Rule] = (),
) -> list[Hypothesis]:
    """`categories` come from `spell_out`, and `listed` rules from any source but WordNet."""
    analyser = thesaurus.analyser
    listed_for = defaultdict(list)
    for rule in listed:
        listed_for[rule.category].append(rule)
    parents = content_terms([each.parent for each in categories], analyser)
    descriptions = content_terms(
        [". ".join([each.description, *each.include]) for each in categories], analyser
    )
    names = [
        _mentions(category, parent + description, thesaurus)
        for category, parent, description in zip(categories, parents, descriptions, strict=True)
    ]
    mentions = [each for own in names for name in own for each in name]
    chosen = choose_senses(mentions if thesaurus.covers else [], thesaurus)
    shared_names = Counter(category.name.casefold() for category in categories)
    hypotheses = []
    for category, own, parent, description in zip(
        categories, names, parents, descriptions, strict=True
    ):
        direct = [(each, _direct(each, len(name))) for name in own for each in name]
        whole = Rule(category.id, "", NAME)
        senses = [(sense, whole) for sense in _given_senses(category, thesaurus)] or [
            (sense, rule) for mention, rule in direct for sense in chosen.get(mention, [])
        ]
        rules = [rule for _, rule in direct]
        for sense, named in senses:
            rules.extend(_entailing(named, sense, thesaurus, hyponym_depth))
        rules += listed_for[category.id]
        barred = set(map(analyser.single_term, category.exclude))
        rules = [rule for rule in rules if rule.kind == NAME or rule.term not in barred]
        hypotheses.append(
            Hypothesis(
                category=category.id,
                names=tuple(tuple(mention.unit.term for mention in name) for name in own),
                senses=tuple(dict.fromkeys(sense.name() for sense, _ in senses)),
                parent=parent,
                description=description,
                rules=_one_for_each_term(rules),
                wordings=_wordings(category, shared_names[category.name.casefold()] > 1),
                subject=_subject(category, shared_names[category.name.casefold()] > 1),
                include=phrase_terms(category.include, analyser),
                exclude=phrase_terms(category.exclude, analyser),
            )
        )
    return hypotheses


def _wordings(category: Category, shares_its_name: bool) -> tuple[str, ...]:
    """Each name, bare and in a sentence, and then whatever else the user said of it."""
    names = category.names
    # A longer name needs no parent, which would only make its siblings more alike.
    ambiguous = shares_its_name or " " not in category.name
    in_context = (f"{category.parent} {category.name}",) if category.parent and ambiguous else ()
    if shares_its_name and in_context:
        names, in_context = (*in_context, *category.aliases), ()
    sentences = (f"This text is about {name}." for name in names)
    # Twice, to weigh as much as a name in its two forms.
    more = filter(None, [category.description, ", ".join(category.include)] * 2)
    return (*names, *sentences, *in_context, *more)


def _subject(category: Category, shares_its_name: bool) -> str:
    """The name, and the start of whatever else the user said of it."""
    name = f"{category.parent} {category.name}".strip() if shares_its_name else category.name
    more = ", ".join(filter(None, [*category.aliases, category.description, *category.include]))
    return f"{name}: {more[:_SUBJECT_CHARACTERS]}" if more else name


def _mentions(
    category: Category, context: tuple[str, ...], thesaurus: Thesaurus
) -> list[list[Mention]]:
    names = [units for name in category.names for units in read_name(name, thesaurus.analyser)]
    context += tuple(unit.term for units in names for unit in units)
    return [
        [Mention(category.id, unit, unit is units[-1], context) for unit in units]
        for units in names
    ]


def _given_senses(category: Category, thesaurus: Thesaurus) -> Iterator[Synset]:
    wordnet = thesaurus.wordnet
    if category.senses and not thesaurus.covers:
        raise InputError(f"WordNet's senses are English. Remove those of {category.id!r}.")
    for name in category.senses:
        if sense := wordnet.sense_named(name):
            yield sense
            continue
        words = (name.split(".")[0], category.name.replace(" ", "_"))
        known = dict.fromkeys(sense for word in words for sense in wordnet.synsets(word))
        choices = "".join(f"\n  {sense.name()}: {sense.definition()}" for sense in list(known)[:10])
        raise InputError(
            f"Category {category.id!r} has the unknown WordNet sense {name!r}. "
            f"Remove it to have one chosen{', or use one of these:' if known else '.'}{choices}"
        )


def _direct(mention: Mention, parts: int) -> Rule:
    term = mention.unit.term
    return Rule(mention.category, term, NAME, 1 / parts, source=USER, part=term * (parts > 1))


def _entailing(
    named: Rule, sense: Synset, thesaurus: Thesaurus, hyponym_depth: int
) -> Iterator[Rule]:
    # A kind or a part of `card` says little of `card arrival`, and there are hundreds.
    whole = [sense] if named.share == 1 else []
    below = hyponyms(whole, hyponym_depth)
    related = {
        "synonym": thesaurus.synonyms([sense]),
        "hyponym": thesaurus.synonyms(below),
        "derivation": thesaurus.derivations([sense, *below]),
        "meronym": thesaurus.synonyms(meronyms(whole)),
    }
    for kind, words in related.items():
        for term, own, _ in words:
            yield Rule(
                named.category, term, kind, named.share, own, sense.name(), WORDNET, named.part
            )


def _one_for_each_term(rules: list[Rule]) -> tuple[Rule, ...]:
    """Names win, then the user's rules, the larger share, and the closer relation: the first."""
    best: dict[str, Rule] = {}
    for rule in sorted(
        rules, key=lambda rule: (rule.kind != NAME, rule.source != USER, -rule.share)
    ):
        best.setdefault(rule.term, rule)
    return tuple(best.values())
