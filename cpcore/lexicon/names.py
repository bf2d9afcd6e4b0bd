"""Read a category's name as terms."""

import re
from collections.abc import Iterable, Sequence

from cpcore.text.analyser import Analyser, Unit
from cpcore.text.terms import is_content
from cpcore.text.tokens import split_words

ALTERNATIVES = re.compile(r"\s(?:and|or|&)\s|[/,;]", re.IGNORECASE)
STEP = re.compile(r"\s+>\s+|::|(?<=\w\w)\.(?=[^\W\d])(?!\w\.)")  # of a path such as `sci.space`


def read_name(name: str, analyser: Analyser) -> list[list[Unit]]:
    """The alternatives in a name, each as the units that it needs.

    `money and foreign exchange` has two of one unit each. `card arrival` has one, of two units.
    """
    whole, *pieces = analyser.units([name, *ALTERNATIVES.split(name)])
    # `research and development` is one term in WordNet.
    alternatives = [whole] if len(whole) == 1 else pieces
    meaningful = [[unit for unit in units if is_content(unit.term)] for units in alternatives]
    # A name such as `who are you` has only its function words to go by.
    return [units for units in meaningful if units] or [whole]


def phrase_terms(phrases: Iterable[str], analyser: Analyser) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(map(analyser.term_of, split_words(phrase))) for phrase in phrases)


def content_terms(texts: Sequence[str], analyser: Analyser) -> list[tuple[str, ...]]:
    terms = ((unit.term for unit in units) for units in analyser.units(texts))
    return [tuple(dict.fromkeys(filter(is_content, own))) for own in terms]
